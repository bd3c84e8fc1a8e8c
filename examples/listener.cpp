// Callbacks on a background thread.

#include <future>
#include <iostream>

#include <floe/floe.hpp>

int main() {
    auto self = floe::Participant::join("display").value();
    auto in = self.subscriber<int>("count", floe::lossless(8)).value();
    std::promise<void> done;

    floe::ThreadOptions thread;
    thread.name = "display";  // Also: priority and cpus.
    auto listener = self.listener(thread).value();
    const auto on_count = [&] {
        if (const auto count = in.take()) {
            std::cout << "count " << **count << '\n';
            if (**count == 3) done.set_value();
        } else {
            std::cerr << count.error().message() << '\n';
        }
    };
    listener.attach(in, on_count).value();

    auto out = self.publisher<int>("count").value();
    for (int count = 1; count <= 3; ++count) out.publish(count).value();
    done.get_future().wait();
}
