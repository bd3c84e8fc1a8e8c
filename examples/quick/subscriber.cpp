#include <floe/floe.hpp>
#include <iostream>

struct Objects {
    unsigned count;
    float range[64];
};
FLOE_FIELDS(Objects, count, range);

int main() {
    auto planner = floe::Participant::join("planner").value();
    auto in = planner.subscriber<Objects>("Radar/Front/Objects", floe::keep_latest(8)).value();
    auto sample = in.take(floe::forever).value();  // The same physical bytes.
    std::cout << sample->count << " objects\n";
}
