#pragma once

// The protocol between two gateways.
//
// A flow carries one topic from one gateway to another, as numbered frames. DDS keeps them in order
// and repairs lost packets, but only while both ends stay matched, and it acknowledges a frame
// before anyone has used it. So the sender keeps each frame until the receiver has published its
// samples, and has at most `window` bytes under way. That bounds the memory of both, and lets a
// flow go on after a restart or a cut.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <floe/id.hpp>

#include "flow_types.hpp"

namespace gateway {

inline constexpr std::uint32_t protocol_version = 2;
/// Small samples share a frame and large ones are split, so that topics can take turns.
inline constexpr std::size_t frame_bytes = std::size_t{120} << 10;
inline constexpr std::size_t largest_frame = std::max(2 * frame_bytes, largest_type);
inline constexpr std::size_t window = std::size_t{2} << 20;
inline constexpr std::size_t max_peers = 64;
inline constexpr std::size_t max_globs = 128;
inline constexpr bool is_big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

/// What each gateway tells all others, several times a second. Its form never changes, so that one
/// of another protocol can be refused by name.
struct Hello {
    std::uint32_t protocol = protocol_version;
    std::uint64_t host = 0;  ///< Stays the same when the gateway restarts.
    std::uint64_t run = 0;   ///< Does not.
    bool big_endian = is_big_endian;
    bool leaving = false;
    std::string name;
    std::vector<std::string> wants;    ///< The globs that it accepts.
    std::vector<std::uint64_t> hears;  ///< The runs whose hellos reach it.
};

/// A publisher on the sending host.
struct Source {
    floe::Id id = 0;
    std::uint32_t history = 0;
    bool offered = true;
    std::uint64_t type_digest = 0;
    SharedType type{};  ///< It does not travel here. The receiver looks it up, and may not find it.

    void set_type(SharedType shared) {
        type_digest = shared->digest;
        type = std::move(shared);
    }

    bool operator==(const Source& other) const {
        return id == other.id && history == other.history && offered == other.offered;
    }
};

/// The content of a numbered frame. Each names its publisher, so a flow can resume at any
/// sample.
struct Load {
    /// If set, `sources` lists all of the topic's publishers and there are no samples. If not, it
    /// names the one publisher of the samples.
    bool roster = false;
    bool lossless = false;
    std::uint64_t header_size = 0;  ///< Of each sample.
    std::vector<Source> sources;
    std::uint64_t first = 0;           ///< The sequence of the first sample. The others follow it.
    std::uint64_t offset = 0;          ///< For a piece of one sample: the bytes that came before.
    std::vector<std::uint64_t> sizes;  ///< Of each whole payload.
    std::vector<std::byte> bytes;      ///< Each sample's user header, then its payload.

    /// Whether it holds a piece of a sample, and not the last one.
    bool continues() const {
        return sizes.size() == 1 && offset + bytes.size() < header_size + sizes[0];
    }
    /// How many samples end in it.
    std::size_t samples() const { return continues() ? 0 : sizes.size(); }
    /// Its share of the window. The constant stands for the topic's name and the bookkeeping.
    std::size_t cost() const {
        return 2048 + bytes.size() + sizes.size() * sizeof(std::uint64_t) + sources.size() * 32;
    }
};

enum class Kind : std::uint32_t {
    data,     ///< From the sender: frame `number`.
    probe,    ///< From the sender: every frame below `number` was sent before this one.
    ack,      ///< From the receiver: it has finished with every frame below `number`.
    resend,   ///< From the receiver: the probe of this `round` showed that frames are missing.
    restart,  ///< From the receiver: it needs a new flow, which starts with the history.
    type,     ///< From the sender: a type that the frames after it name.
};

struct Frame {
    std::uint64_t host = 0;  ///< This and `run` are those of the gateway that wrote it.
    std::uint64_t run = 0;
    Kind kind = Kind::data;
    std::string topic;
    std::uint64_t flow = 0;  ///< Rises with each flow that a run opens.
    std::uint64_t number = 0;
    std::uint64_t base = 0;   ///< The oldest frame that the sender still has.
    std::uint64_t round = 0;  ///< How often the sender has gone back to `base`.
    /// For `data`. A `probe` may have a roster that is newer than all frames before it. If no
    /// publisher is left, that lists the youngest, whose samples may still be waiting.
    std::shared_ptr<Load> load;
    SharedType type{};  ///< For `type`.
};

/// Why this gateway cannot talk to the sender of a hello, or empty.
std::string find_fault(const Hello& hello);

/// What is wrong with the structure of a load from the network, or null. If it has samples, its
/// source must have its type. After this check its sizes and offset can be trusted to lie within
/// its bytes.
const char* find_fault(const Load& load);

}  // namespace gateway
