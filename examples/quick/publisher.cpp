#include <floe/floe.hpp>

struct Objects {
    unsigned count;
    float range[64];
};
FLOE_FIELDS(Objects, count, range);  // Names, for checks and tools. C++20 finds them by itself.

int main() {
    auto radar = floe::Participant::join("radar").value();
    auto out = radar.publisher<Objects>("Radar/Front/Objects").value();
    out.wait_for_subscribers(floe::forever).value();
    auto loan = out.loan().value();  // A chunk of shared memory.
    loan->count = 3;
    out.publish(std::move(loan)).value();
}
