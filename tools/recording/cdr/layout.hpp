#pragma once

// How a described type lies in CDR, as ROS 2 uses it: after a header of four bytes come the fields
// in order, each number aligned to its size. A list or a text has a 32-bit length before it, and a
// text a NUL after it.

#include <string_view>
#include <vector>

#include <floe/type.hpp>

namespace tools::recording::cdr {

/// Plain CDR, little-endian.
inline constexpr std::string_view header("\0\1\0\0", 4);

/// A payload's or a user header's shapes, and what follows from them.
class Layout {
public:
    explicit Layout(floe::Description description, bool is_slice = false);
    /// Each throws if the description is faulty. A type that has none is opaque.
    static Layout of_payload(const floe::SampleType& type);
    static Layout of_header(const floe::SampleType& type);

    const floe::Description& description() const { return description_; }
    /// The whole, or for a slice one element.
    const floe::Shape& root() const { return description_.root(); }
    const floe::Shape& shape(std::uint32_t index) const { return description_.shapes[index]; }
    const floe::Shape& element_of(const floe::Shape& one) const { return shape(one.element); }
    bool is_slice() const { return is_slice_; }

    /// If a value's bytes are the same in memory and in CDR wherever it starts at a multiple of
    /// some number, that number. Otherwise 0.
    std::uint32_t block_alignment(const floe::Shape& one) const {
        return block_alignments_[static_cast<std::size_t>(&one - description_.shapes.data())];
    }

private:
    std::uint32_t find_block_alignment(const floe::Shape& one) const;

    floe::Description description_;
    bool is_slice_;
    std::vector<std::uint32_t> block_alignments_;
};

/// Whether it is an integer, a floating-point number or an enum.
inline bool is_number(const floe::Shape& shape) {
    return shape.kind >= floe::Kind::signed_integer && shape.kind <= floe::Kind::enumeration;
}

inline bool is_string(const floe::Shape& shape) {
    return shape.kind == floe::Kind::string || shape.kind == floe::Kind::fixed_string;
}

}  // namespace tools::recording::cdr
