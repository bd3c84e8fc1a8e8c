// What the recorder is measured with. It says "ready", starts at a line of input, and then ends.
//
//     bench-recorded frames COUNT        publishes frames of 6 MB as fast as they are taken
//     bench-recorded write COUNT FILE    writes as many to a file
//     bench-recorded stream COUNT        publishes a million samples of 64 bytes in each second

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <iostream>
#include <memory>

#include <floe/floe.hpp>

namespace {

struct Frame {
    std::uint64_t number;
    std::uint8_t pixels[6'000'000 - sizeof number];
};
FLOE_FIELDS(Frame, number, pixels);

/// With padding, as most structs have, so that it cannot be stored with one copy.
struct Reading {
    std::uint64_t number;
    std::uint8_t source;
    double values[5];
    float quality;
    bool is_valid;
};
FLOE_FIELDS(Reading, number, source, values, quality, is_valid);
static_assert(sizeof(Reading) == 64);

void await_start() {
    std::cout << "ready" << std::endl;
    std::cin.get();
}

// Neither of the next two draws a frame, which would only add the same time to both.

void publish_frames(std::uint64_t count) {
    floe::PublisherOptions options;
    options.max_block = floe::forever;
    auto out =
        floe::Participant::join("camera").value().publisher<Frame>("frames", options).value();
    await_start();
    for (std::uint64_t number = 0; number < count; ++number)
        out.publish_with([&](Frame& frame) { frame.number = number; }).value();
}

bool write_frames(std::uint64_t count, const char* path) {
    const auto frame = std::make_unique<Frame>();
    const int file = ::open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
    await_start();
    for (frame->number = 0; frame->number < count; ++frame->number) {
        if (::write(file, frame.get(), sizeof *frame) != sizeof *frame) return false;
    }
    return ::close(file) == 0;
}

/// The publisher is new when it starts, and after any pause it catches up as fast as it can.
void publish_stream(std::uint64_t count) {
    const auto self = floe::Participant::join("sensor").value();
    await_start();
    auto out = self.publisher<Reading>("stream").value();
    auto due = std::chrono::steady_clock::now();
    for (std::uint64_t number = 0; number < count; ++number, due += std::chrono::microseconds(1)) {
        while (std::chrono::steady_clock::now() < due) {
        }
        out.publish({number, 1, {1, 2, 3, 4, 5}, 1, true}).value();
    }
}

}  // namespace

int main(int argc, char** argv) {
    if (argc < 3) return 2;
    const std::string mode = argv[1];
    const std::uint64_t count = std::stoull(argv[2]);
    if (mode == "write") return argc == 4 && write_frames(count, argv[3]) ? 0 : 1;
    mode == "frames" ? publish_frames(count) : publish_stream(count);
}
