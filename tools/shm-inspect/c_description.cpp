#include "c_description.hpp"

#include <array>

#include "identifiers.hpp"
#include "text.hpp"

namespace tools::shm_inspect {
namespace {

constexpr const char* next_member = ",\n    ";

std::string c_fields(const floe::Shape& shape, const std::vector<std::string>& inner,
                     const std::string& declared) {
    Identifiers members;
    std::string text;
    for (std::size_t index = 0; index < shape.fields.size(); ++index) {
        const floe::Field& field = shape.fields[index];
        const std::string member = members.take(floe::field_name(shape, index));
        const bool is_own_name = member == field.name;
        text += concat(next_member, is_own_name ? "FLOE_FIELD(" : "FLOE_NAMED_FIELD(", declared,
                       ", ", member, ", ", is_own_name ? "" : c_literal(field.name) + ", ",
                       inner[field.shape], ')');
    }
    return text;
}

std::string c_any_type(const floe::Shape& shape, const std::vector<std::string>& inner,
                       const std::string& name) {
    static constexpr std::array kinds{
        "OPAQUE",       "BOOLEAN",     "CHARACTER", "SIGNED_INTEGER", "UNSIGNED_INTEGER",
        "FLOATING",     "ENUMERATION", "STRUCTURE", "ARRAY",          "FIXED_VECTOR",
        "FIXED_STRING", "VECTOR",      "STRING"};
    std::string text = concat(".kind = FLOE_KIND_", kinds.at(static_cast<std::size_t>(shape.kind)));
    if (!name.empty()) text += ", .name = " + c_literal(name);
    text += concat(", .size = ", shape.size, ", .alignment = ", shape.alignment);
    if (shape.kind == floe::Kind::enumeration || shape.is_sequence())
        text += concat(next_member, ".element = ", inner[shape.element]);
    if (shape.length != 0) text += concat(", .length = ", shape.length);
    return text;
}

}  // namespace

std::string c_type_macro(const floe::Description& description, const floe::Shape& shape,
                         const std::vector<std::string>& inner) {
    const std::uint64_t usual_alignment = !shape.is_sequence() ? shape.size
                                          : shape.is_part()    ? alignof(std::uint32_t)
                                          : shape.kind == floe::Kind::array
                                              ? description.shapes[shape.element].alignment
                                              : description.elements_offset(shape);
    if (!shape.unit.empty() || shape.alignment != usual_alignment) return "";
    switch (shape.kind) {
        case floe::Kind::boolean: return "FLOE_BOOL";
        case floe::Kind::character: return "FLOE_CHAR";
        case floe::Kind::signed_integer: return concat("FLOE_INT", 8 * shape.size);
        case floe::Kind::unsigned_integer: return concat("FLOE_UINT", 8 * shape.size);
        case floe::Kind::floating: return shape.size == 4 ? "FLOE_FLOAT" : "FLOE_DOUBLE";
        case floe::Kind::array:
            return concat("FLOE_ARRAY(", inner[shape.element], ", ", shape.length, ')');
        case floe::Kind::fixed_vector:
            return concat("FLOE_FIXED_VECTOR(", inner[shape.element], ", ", shape.length, ')');
        case floe::Kind::fixed_string: return concat("FLOE_FIXED_STRING(", shape.length, ')');
        case floe::Kind::vector: return concat("FLOE_VECTOR(", inner[shape.element], ')');
        case floe::Kind::string: return "FLOE_STRING";
        default: return "";
    }
}

std::string c_type_members(const floe::Shape& shape, const std::vector<std::string>& inner,
                           const std::string& declared, const std::string& name) {
    std::string text;
    if (!shape.fields.empty()) {
        text = concat("FLOE_STRUCT(", declared, ", ", c_literal(name),
                      c_fields(shape, inner, declared), ')');
    } else if (!shape.enumerators.empty()) {
        text = concat("FLOE_ENUM(", inner[shape.element], ", ", c_literal(name));
        for (const floe::Enumerator& one : shape.enumerators)
            text += concat(next_member, '{', c_literal(one.name), ", ", one.value, '}');
        text += ')';
    } else if (shape.kind == floe::Kind::opaque) {
        text = concat("FLOE_OPAQUE(", declared, ", ", c_literal(name), ')');
    } else {
        text = c_any_type(shape, inner, name);
    }
    return shape.unit.empty() ? text : concat(text, next_member, ".unit = ", c_literal(shape.unit));
}

}  // namespace tools::shm_inspect
