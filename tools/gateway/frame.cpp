#include "frame.hpp"

#include <algorithm>

#include <floe/options.hpp>
#include <floe/topic.hpp>

namespace gateway {

std::string find_fault(const Hello& hello) {
    if (hello.protocol != protocol_version) {
        return std::string("it is ") + (hello.protocol < protocol_version ? "older" : "newer") +
               ", and speaks protocol " + std::to_string(hello.protocol) +
               " where this gateway speaks " + std::to_string(protocol_version) +
               "; run the same floe-gateway on all hosts";
    }
    if (hello.big_endian != is_big_endian)
        return "its byte order differs, and samples are raw bytes";
    const auto too_long = [](const std::string& glob) {
        return glob.size() > floe::Topic::max_length;
    };
    if (hello.host == 0 || hello.run == 0 || hello.wants.size() > max_globs ||
        hello.hears.size() > max_peers ||
        std::any_of(hello.wants.begin(), hello.wants.end(), too_long)) {
        return "its greeting is malformed";
    }
    return {};
}

const char* find_fault(const Load& load) {
    // No sum of sizes below this limit can overflow in a frame.
    constexpr std::uint64_t largest = floe::PoolConfig::max_size;
    if (load.cost() > 2 * frame_bytes) return "it is longer than a frame may be";
    for (const Source& source : load.sources) {
        if (source.history > floe::max_depth) return "a history is longer than floe allows";
    }
    if (load.roster) return load.sizes.empty() ? nullptr : "a list of publishers holds samples";

    if (load.sources.size() != 1) return "its samples do not have one publisher";
    if (load.sizes.empty()) return "it holds no sample";
    const floe::SampleType& type = load.sources[0].type->sample;
    if (type.payload.size == 0) return "its type has no size";
    if (type.header.size != load.header_size) return "its user header is not its type's";
    if (load.header_size > largest || load.offset > largest || load.first >> 62 != 0) {
        return "a size, offset or sequence is out of range";
    }
    std::uint64_t total = 0;
    for (const std::uint64_t size : load.sizes) {
        if (size > largest) return "a sample's size is out of range";
        total += load.header_size + size;
    }
    const bool adds_up = load.sizes.size() == 1 ? load.offset + load.bytes.size() <= total
                                                : load.offset == 0 && load.bytes.size() == total;
    return adds_up ? nullptr : "its samples' sizes do not add up to its length";
}

}  // namespace gateway
