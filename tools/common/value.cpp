#include "value.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "text.hpp"

namespace tools {

floe::Description describe(const floe::TypeInfo& type) {
    if (type.description.empty()) {
        if (type.size == 0)
            throw std::runtime_error("the type has been overwritten; restart its owner");
        return {{{floe::Kind::opaque, type.size, std::max(type.alignment, 1U), type.name}}};
    }
    auto decoded = floe::Description::decode(type.description);
    if (decoded && decoded->root().size == type.size) return std::move(*decoded);
    throw std::runtime_error(
        concat("cannot read the fields of ", quote(type.name), ": ",
               decoded ? "they do not have its size" : decoded.error().message()));
}

Message::Message(const floe::Description& description, std::string_view bytes, bool is_slice)
    : description_(description), bytes_(bytes) {
    if (is_slice) {
        slice_ = {floe::Kind::array, bytes.size()};
        slice_->element = static_cast<std::uint32_t>(description.shapes.size() - 1);
        slice_->length = bytes.size() / description.root().size;
    } else if (bytes.size() < description.root().size) {
        throw std::runtime_error("a sample is shorter than its type");
    }
}

Value Message::root() {
    unvisited_ = bytes_.size();
    return {*this, slice_ ? *slice_ : description_.root(), 0};
}

const floe::Shape& Value::element_shape() const {
    return message_->description_.shapes[shape_->element];
}

bool Value::is_slice() const {
    return message_->slice_ && shape_ == &*message_->slice_;
}

std::string_view Value::bytes() const {
    return message_->bytes_.substr(static_cast<std::size_t>(offset_),
                                   static_cast<std::size_t>(shape_->size));
}

std::uint64_t Value::as_unsigned() const {
    switch (shape_->size) {
        case 1: return load<std::uint8_t>();
        case 2: return load<std::uint16_t>();
        case 4: return load<std::uint32_t>();
        default: return load<std::uint64_t>();
    }
}

std::int64_t Value::as_signed() const {
    const std::uint64_t sign = std::uint64_t{1} << (8 * shape_->size - 1);
    return static_cast<std::int64_t>((as_unsigned() ^ sign) - sign);
}

double Value::as_floating() const {
    if (shape_->size == sizeof(double)) return load<double>();
    const auto value = load<float>();
    for (int digits = 6; digits <= 9 && std::isfinite(value); ++digits) {
        char text[32];
        std::snprintf(text, sizeof text, "%.*g", digits, static_cast<double>(value));
        const double shorter = std::strtod(text, nullptr);
        if (static_cast<float>(shorter) == value) return shorter;
    }
    return value;
}

std::string Value::enumerator() const {
    const bool is_signed = element_shape().kind == floe::Kind::signed_integer;
    const std::int64_t number = is_signed ? as_signed() : static_cast<std::int64_t>(as_unsigned());
    for (const floe::Enumerator& one : shape_->enumerators) {
        if (one.value == number) return one.name;
    }
    return {};
}

Value Value::field(std::size_t index) const {
    const floe::Field& field = shape_->fields[index];
    return {*message_, message_->description_.shapes[field.shape], offset_ + field.offset};
}

std::optional<Value::Elements> Value::elements() const {
    const floe::Description& description = message_->description_;
    if (!shape_->is_part()) {
        const std::uint64_t count =
            shape_->kind == floe::Kind::array
                ? shape_->length
                : std::min<std::uint64_t>(load<std::uint32_t>(), shape_->length);
        return Elements{message_, shape_, offset_ + description.elements_offset(*shape_), count};
    }
    const auto part = load<floe::Part>();
    if (part.size == 0) return Elements{message_, shape_, 0, 0};
    const floe::Shape& element = element_shape();
    if (!part.lies_within(description.root().size, message_->bytes_.size(), element.size,
                          element.alignment) ||
        part.size * element.size > message_->unvisited_) {
        return std::nullopt;
    }
    message_->unvisited_ -= part.size * element.size;
    return Elements{message_, shape_, part.offset, part.size};
}

Value Value::Elements::operator[](std::uint64_t index) const {
    const floe::Shape& element = message->description_.shapes[sequence->element];
    return {*message, element, start + index * element.size};
}

std::string_view Value::Elements::text() const {
    const std::string_view all =
        message->bytes_.substr(static_cast<std::size_t>(start), static_cast<std::size_t>(count));
    const bool is_slice = Value(*message, *sequence, start).is_slice();
    return sequence->kind == floe::Kind::array && !is_slice ? all.substr(0, all.find('\0')) : all;
}

}  // namespace tools
