#include "cdr/layout.hpp"

#include <algorithm>

#include "value.hpp"

namespace tools::recording::cdr {

Layout::Layout(floe::Description description, bool is_slice)
    : description_(std::move(description)), is_slice_(is_slice) {
    for (const floe::Shape& one : description_.shapes)
        block_alignments_.push_back(find_block_alignment(one));
}

Layout Layout::of_payload(const floe::SampleType& type) {
    // With no description, nothing says where its parts are.
    if (type.variable && type.payload.description.empty())
        return Layout({{{floe::Kind::opaque, 1}}}, true);
    return Layout(describe(type.payload), type.slice);
}

Layout Layout::of_header(const floe::SampleType& type) {
    return Layout(describe(type.header));
}

// A `bool` is no block, since its byte may hold more than 0 or 1.
std::uint32_t Layout::find_block_alignment(const floe::Shape& one) const {
    using floe::Kind;
    if (is_number(one)) return static_cast<std::uint32_t>(one.size);
    if (one.kind == Kind::opaque || one.kind == Kind::character) return 1;
    if (one.kind == Kind::array) {
        const std::uint32_t each = block_alignments_[one.element];
        return each != 0 && element_of(one).size % each == 0 ? each : 0;
    }
    std::uint32_t alignment = 0;
    std::uint64_t end = 0;
    for (const floe::Field& field : one.fields) {
        const std::uint32_t own = block_alignments_[field.shape];
        if (own == 0 || field.offset != end || end % own != 0) return 0;
        alignment = std::max(alignment, own);
        end += shape(field.shape).size;
    }
    return end == one.size ? alignment : 0;
}

}  // namespace tools::recording::cdr
