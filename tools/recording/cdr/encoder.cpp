#include "cdr/encoder.hpp"

namespace tools::recording::cdr {
namespace {

using floe::Kind;
using floe::Shape;
using std::uint64_t;

class Encoder {
public:
    Encoder(const Layout& layout, std::string_view bytes, Buffer& out)
        : layout_(layout), bytes_(bytes), out_(out), unvisited_(bytes.size()) {
        out_.append(header);
        origin_ = out_.size();
    }

    void put_all() {
        const Shape& root = layout_.root();
        if (!layout_.is_slice()) return put(root, 0);
        const uint64_t count = bytes_.size() / root.size;
        put_length(count);
        put_elements(root, 0, count);
    }

private:
    bool is_aligned(std::uint32_t alignment) const {
        return ((out_.size() - origin_) & (alignment - 1)) == 0;
    }

    void align(uint64_t alignment) {
        while (!is_aligned(static_cast<std::uint32_t>(alignment))) out_.put('\0');
    }

    void copy(uint64_t offset, uint64_t count) {
        const auto size = static_cast<std::size_t>(count);
        if (is_blank_) {
            std::memset(out_.extend(size), 0, size);
        } else {
            out_.append({bytes_.data() + offset, size});
        }
    }

    template <class T>
    T load(uint64_t offset) const {
        T value{};
        if (!is_blank_) std::memcpy(&value, bytes_.data() + offset, sizeof value);
        return value;
    }

    void put_length(uint64_t length) {
        align(sizeof(std::uint32_t));
        out_.put(static_cast<std::uint32_t>(length));
    }

    void put(const Shape& shape, uint64_t offset) {
        if (is_number(shape)) align(shape.size);
        if (const auto block = layout_.block_alignment(shape); block != 0 && is_aligned(block))
            return copy(offset, shape.size);
        if (shape.kind == Kind::boolean) return out_.put(load<char>(offset) != 0);
        if (shape.kind == Kind::structure) return put_fields(shape, offset);
        if (shape.kind == Kind::array)
            return put_elements(layout_.element_of(shape), offset, shape.length);
        put_list(shape, offset);
    }

    void put_fields(const Shape& shape, uint64_t offset) {
        if (shape.fields.empty()) return out_.put('\0');  // As ROS 2 has it.
        const bool was_blank = is_blank_;
        is_blank_ =
            is_blank_ || (is_optional(shape) && load<char>(offset + shape.fields[1].offset) == 0);
        for (const floe::Field& field : shape.fields)
            put(layout_.shape(field.shape), offset + field.offset);
        is_blank_ = was_blank;
    }

    bool is_optional(const Shape& shape) const {
        return shape.fields.size() == 2 &&
               layout_.shape(shape.fields[1].shape).kind == Kind::boolean &&
               shape.name.rfind("std::optional<", 0) == 0;
    }

    void put_list(const Shape& shape, uint64_t offset) {
        const Shape& element = layout_.element_of(shape);
        uint64_t count = 0;
        if (!shape.is_part()) {
            count = std::min<uint64_t>(load<std::uint32_t>(offset), shape.length);
            offset += layout_.description().elements_offset(shape);
        } else if (const auto part = load<floe::Part>(offset);
                   part.lies_within(layout_.root().size, bytes_.size(), element.size,
                                    element.alignment) &&
                   part.size * element.size <= unvisited_) {
            count = part.size;
            offset = part.offset;
            unvisited_ -= count * element.size;
        }
        put_length(is_string(shape) ? count + 1 : count);
        put_elements(element, offset, count);
        if (is_string(shape)) out_.put('\0');
    }

    void put_elements(const Shape& element, uint64_t offset, uint64_t count) {
        const std::uint32_t block = layout_.block_alignment(element);
        const bool are_blocks = block != 0 && element.size % block == 0;
        for (; count != 0; --count, offset += element.size) {
            if (are_blocks && is_aligned(block)) return copy(offset, count * element.size);
            put(element, offset);
        }
    }

    const Layout& layout_;
    std::string_view bytes_;
    Buffer& out_;
    std::size_t origin_ = 0;  ///< From which alignment counts.
    /// What parts may still take. Without this bound, parts that overlap could make it endless.
    uint64_t unvisited_;
    bool is_blank_ = false;  ///< Within an empty `std::optional`, whose old value reads as zeros.
};

}  // namespace

void encode(const Layout& layout, std::string_view bytes, Buffer& out) {
    Encoder(layout, bytes, out).put_all();
}

}  // namespace tools::recording::cdr
