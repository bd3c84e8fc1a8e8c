// For libFuzzer, through `tools/dev fuzz recordings`. An input is an MCAP file. Each of its
// messages is decoded, as its own type and as one of the specimens.

#include <sys/mman.h>
#include <unistd.h>

#include "cdr/decoder.hpp"
#include "cdr/encoder.hpp"
#include "cdr/ros2msg.hpp"
#include "mcap/writer.hpp"
#include "recording.hpp"
#include "types/specimens.hpp"

namespace {

using namespace tools::recording;

constexpr std::uint64_t most_bytes = 1 << 20;
std::vector<floe::SampleType> seeds;

void write_seed(const std::string& path, const floe::SampleType& type) {
    const Storage storage(type, false);
    const auto channel = std::make_shared<mcap::Channel>(storage.channel(1, "t", 1, {}, false));
    mcap::Writer writer(File::create(path, true).value(),
                        static_cast<mcap::Compression>(seeds.size() % 7 % 3), "");
    const std::string bytes(static_cast<std::size_t>(type.payload.size), '\1');
    mcap::ChunkBuilder builder;
    for (std::uint64_t time = 1; time < 3; ++time) {
        builder.add(channel, 0, time, time,
                    [&](Buffer& out) { cdr::encode(*storage.payload(), bytes, out); });
        writer.write(builder.seal([] { return Buffer(); }));
    }
    writer.write_metadata(missed_record, {{"t", "1"}});
    if (seeds.size() % 2 == 0) writer.finish();
}

void decode_as(const floe::SampleType& wanted, const Entry& entry) {
    try {
        const cdr::Plan plan(cdr::Layout::of_payload(entry.track->form->type),
                             cdr::Layout::of_payload(wanted), {});
        const auto size = cdr::measure(plan, entry.payload);
        if (!size || *size > most_bytes) return;
        std::vector<std::byte> sample(static_cast<std::size_t>(*size));
        if (!cdr::decode(plan, entry.payload, sample.data())) return;
        Buffer again;
        cdr::encode(plan.target(), {reinterpret_cast<const char*>(sample.data()), sample.size()},
                    again);
        cdr::to_ros2msg(plan.target(), wanted.payload.name);
    } catch (const cdr::Unconvertible& /*as it may well be*/) {
    }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.

/// In place of the real one, which would stop nearly every change at the door. To MCAP, 0 is none.
extern "C" std::uint32_t libdeflate_crc32(std::uint32_t /*so_far*/, const void* /*bytes*/,
                                          std::size_t /*size*/) {
    return 0;
}

/// Puts the first inputs into the directory that the last argument names.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    specimens::for_each([&](const floe::SampleType& type) {
        if (type.payload.size > 2000) return;
        write_seed(std::string((*argv)[*argc - 1]) + "/seed" + std::to_string(seeds.size()), type);
        seeds.push_back(type);
    });
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const std::string path = "/proc/self/fd/" + std::to_string(::memfd_create("input", 0));
    File::create(path, true)->write({{reinterpret_cast<const char*>(data), size}});
    std::optional<Recording> recording;
    try {
        recording.emplace(std::vector{path}, most_bytes,
                          [](const std::string&, const mcap::Damage&) {});
    } catch (const std::runtime_error& /*it is no MCAP file*/) {
        return 0;
    }
    for (int left = 16; const auto entry = recording->next();) {
        if (entry->track->form->content != Content::samples || left-- <= 0) continue;
        decode_as(entry->track->form->type, *entry);
        decode_as(seeds[(size + entry->log_time) % seeds.size()], *entry);
    }
    return 0;
}

// NOLINTEND(readability-identifier-naming)
