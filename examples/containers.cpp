// Text and lists inside a payload.

#include <iostream>

#include <floe/floe.hpp>

struct Track {
    floe::FixedString<16> label;
    floe::FixedVector<float, 2> ranges;
};
FLOE_FIELDS(Track, label, ranges);

int main() {
    auto self = floe::Participant::join("tracker").value();
    auto in = self.subscriber<Track>("tracks", floe::keep_latest(1)).value();
    auto out = self.publisher<Track>("tracks").value();

    auto track = out.loan().value();
    track->label = "cyclist";
    for (const float range : {4.5F, 4.1F, 3.8F}) {
        const auto added = track->ranges.push_back(range);
        if (!added) std::cout << added.error().message() << '\n';
    }
    out.publish(std::move(track)).value();

    const auto sample = in.take().value();
    std::cout << sample->label.view() << " at " << sample->ranges[1] << " m\n";
}
