// Types and shapes in words.

#include <algorithm>

#include "base/text.hpp"
#include "floe/type.hpp"

namespace floe {
namespace {

std::string spell_type(const TypeInfo& type, const char* suffix, const char* more) {
    return detail::concat(type.name, suffix, " (", type.size, " bytes", more, ", aligned to ",
                          type.alignment,
                          type.version != 0 ? detail::concat(", version ", type.version) : "", ")");
}

std::string spell_shape(const Description& description, const Shape& shape) {
    using detail::concat;
    const auto element = [&] {
        return spell_shape(description, description.shapes[shape.element]);
    };
    switch (shape.kind) {
        case Kind::opaque:
            return concat(shape.name, shape.name.empty() ? "" : " as ", "opaque<", shape.size, ">");
        case Kind::boolean: return "bool";
        case Kind::character: return "char";
        case Kind::signed_integer: return concat("int", 8 * shape.size);
        case Kind::unsigned_integer: return concat("uint", 8 * shape.size);
        case Kind::floating: return concat("float", 8 * shape.size);
        case Kind::enumeration:
            return concat("enum ", shape.name, shape.name.empty() ? "" : " ", "of ", element());
        case Kind::structure: return shape.name.empty() ? "struct" : shape.name;
        case Kind::fixed_vector: return concat("FixedVector<", element(), ",", shape.length, ">");
        case Kind::fixed_string: return concat("FixedString<", shape.length, ">");
        case Kind::vector: return concat("Vector<", element(), ">");
        case Kind::string: return "String";
        case Kind::array: break;
    }
    // As in C, the outermost length comes first.
    std::string lengths;
    const Shape* inner = &shape;
    for (; inner->kind == Kind::array; inner = &description.shapes[inner->element]) {
        lengths += concat("[", inner->length, "]");
    }
    return spell_shape(description, *inner) + lengths;
}

}  // namespace

bool Description::has_parts() const noexcept {
    return std::any_of(shapes.begin(), shapes.end(),
                       [](const Shape& one) { return one.is_part(); });
}

std::uint64_t Description::elements_offset(const Shape& sequence) const noexcept {
    if (sequence.kind == Kind::array) return 0;
    return std::max<std::uint64_t>(sizeof(std::uint32_t), shapes[sequence.element].alignment);
}

std::string Description::spell(const Shape& shape) const noexcept try {
    return spell_shape(*this, shape);
} catch (const std::bad_alloc&) {
    return {};
}

std::string field_name(const Shape& structure, std::size_t index) noexcept try {
    if (!structure.fields[index].name.empty()) return structure.fields[index].name;
    std::string name = detail::concat("f", index);
    const auto has_it = [&](const Field& one) { return one.name == name; };
    while (std::any_of(structure.fields.begin(), structure.fields.end(), has_it)) name += '_';
    return name;
} catch (const std::bad_alloc&) {
    return {};
}

std::string to_string(const SampleType& type) noexcept try {
    std::string text =
        spell_type(type.payload, type.slice ? "[]" : "", type.variable ? " and its parts" : "");
    if (!type.encoding.name.empty()) text += " in " + type.encoding.name;
    if (!type.encoding.schema_name.empty()) text += " as " + type.encoding.schema_name;
    if (type.header.size != 0) text += " with header " + spell_type(type.header, "", "");
    return text;
} catch (const std::bad_alloc&) {
    return {};
}

}  // namespace floe
