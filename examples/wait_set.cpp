// One thread sleeps on a subscriber, a timer and a trigger that a signal handler fires.

#include <csignal>
#include <iostream>

#include <floe/floe.hpp>

using namespace std::chrono_literals;

const floe::Trigger stop = floe::Trigger::create().value();

int main() {
    auto self = floe::Participant::join("cycle").value();
    auto out = self.publisher<int>("count").value();
    auto in = self.subscriber<int>("count", floe::lossless(8)).value();
    auto tick = floe::Timer::every(10ms).value();
    std::signal(SIGINT, [](int) { stop.fire(); });

    auto set = self.wait_set().value();
    set.attach(in).value();
    set.attach(tick).value();
    set.attach(stop).value();
    for (int sent = 0;;) {
        const floe::Ready ready = set.wait().value();
        if (ready.contains(stop)) break;
        if (ready.contains(tick)) out.publish(++sent).value();
        if (!ready.contains(in)) continue;
        if (const auto count = in.take()) {
            std::cout << "count " << **count << '\n';
            if (**count == 3) std::raise(SIGINT);
        } else {
            std::cerr << count.error().message() << '\n';  // Such as a publisher of another type.
        }
    }
    std::cout << "stopped\n";
}
