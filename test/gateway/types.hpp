#pragma once

#include <cstdint>

namespace cargo {

/// Who sent a sample, and which of theirs it is. The payload's words follow from it.
struct Label {
    std::uint64_t sender;
    std::uint64_t index;
};

struct Small {
    std::uint64_t words[16];
};
/// Differs from `Small` in name only.
struct Other {
    std::uint64_t words[16];
};
struct Large {
    std::uint64_t words[750'000];
};

inline std::uint64_t word(const Label& label, std::uint64_t at) {
    return (label.sender << 56) + (label.index << 24) + at;
}

}  // namespace cargo
