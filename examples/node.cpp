// A node's main loop: a callback for each source, one `run`, and a signal that ends it.

#include <csignal>
#include <iostream>

#include <floe/floe.hpp>

using namespace std::chrono_literals;

const floe::Participant self = floe::Participant::join("node").value();

int main() {
    auto out = self.publisher<int>("count").value();
    auto in = self.subscriber<int>("count", floe::lossless(8)).value();
    auto tick = floe::Timer::every(10ms).value();
    int sent = 0;
    const auto on_tick = [&] {
        if (sent < 3 && out.publish(sent + 1)) ++sent;
    };
    const auto on_count = [&] {
        const auto count = in.take();
        if (!count) {
            std::cerr << count.error().message() << '\n';
            return;
        }
        std::cout << "count " << **count << '\n';
        if (**count == 3) std::raise(SIGINT);
    };

    std::signal(SIGINT, [](int) { self.shutdown(); });
    auto set = self.wait_set().value();
    set.attach(tick, on_tick).value();
    set.attach(in, on_count).value();
    set.run().value();
    std::cout << "stopped\n";
}
