// Subscribing to every topic that matches, from its very first sample.

#include <iostream>

#include <floe/floe.hpp>

int main() {
    auto self = floe::Participant::join("logger").value();
    auto cameras = self.pattern_subscriber({{"camera/*"}}).value();
    self.publisher<int>("camera/front").value().publish(7).value();  // It comes, and goes.

    while (auto match = cameras.take()) {
        while (const auto sample = match->subscriber.take()) {
            std::cout << match->topic << ": " << sample->size() << " bytes\n";
        }
    }
}
