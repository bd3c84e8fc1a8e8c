#include "types/checking.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "floe/config.hpp"
#include "types/coding.hpp"
#include "types/naming.hpp"

namespace floe::detail {
namespace {

bool is_alignment(u64 value) noexcept {
    return value != 0 && value <= max_alignment && (value & (value - 1)) == 0;
}

bool is_name(const std::string& name) noexcept {
    return name.size() <= TypeInfo::max_name_length && name.find('\0') == std::string::npos;
}

/// Whether the size of a shape that is no struct is what its kind and elements need.
bool has_right_size(const Description& description, const Shape& shape) {
    const Shape& element = description.shapes[shape.element];
    switch (shape.kind) {
        case Kind::opaque:
        case Kind::structure: return true;
        case Kind::boolean:
        case Kind::character: return shape.size == 1;
        case Kind::signed_integer:
        case Kind::unsigned_integer: return shape.size <= 8 && is_alignment(shape.size);
        case Kind::floating: return shape.size == 4 || shape.size == 8;
        case Kind::enumeration:
            return shape.size == element.size &&
                   (element.kind == Kind::signed_integer || element.kind == Kind::unsigned_integer);
        case Kind::vector:
        case Kind::string: return shape.size == sizeof(Part);
        case Kind::array:
            return shape.size % element.size == 0 && shape.length == shape.size / element.size;
        case Kind::fixed_vector:
        case Kind::fixed_string: break;
        default: return false;
    }
    if (shape.length == 0 || shape.length > 0xffffffff || shape.length > shape.size / element.size)
        return false;
    const u64 count = shape.length + (shape.kind == Kind::fixed_string ? 1 : 0);
    const u64 start = description.elements_offset(shape);
    return shape.size == align_up(start + count * element.size, start);
}

const char* fault_in_fields(const Description& description, const Shape& shape, std::size_t index) {
    u64 end = 0;
    for (const Field& field : shape.fields) {
        if (field.shape >= index) return "a shape may refer only to those before it; reorder them";
        const u64 size = description.shapes[field.shape].size;
        if (field.offset < end || field.offset > shape.size || size > shape.size - field.offset) {
            return "a struct's fields must lie inside it, in order and apart; mend their offsets";
        }
        end = field.offset + size;
    }
    return nullptr;
}

/// Whether each item that has a name has an identifier of its own.
template <class Named>
bool are_well_named(const std::vector<Named>& items) {
    const std::vector<u64> hashes = hash_names(items);
    for (std::size_t at = 0; at < items.size(); ++at) {
        if (items[at].name.empty() && std::is_same_v<Named, Field>) continue;
        if (!is_identifier(items[at].name) ||
            std::count(hashes.data(), &hashes[at], hashes[at]) != 0)
            return false;
    }
    return true;
}

const char* fault_in_shape(const Description& description, std::size_t index) {
    const Shape& shape = description.shapes[index];
    if (shape.size == 0 || shape.size > PoolConfig::max_size || !is_alignment(shape.alignment)) {
        return "a shape needs a size from 1 byte to 1 TiB, and an alignment that is a power of two "
               "up to 4096";
    }
    if (!is_name(shape.name) || !is_name(shape.unit)) {
        return "a shape's name and unit may each have 512 bytes and no NUL";
    }
    const bool has_element = shape.kind == Kind::enumeration || shape.is_sequence();
    if (has_element ? shape.element >= index : shape.element != 0) {
        return "only an enum or a sequence has an element, and that must come before it";
    }
    const bool is_text = shape.kind == Kind::string || shape.kind == Kind::fixed_string;
    const bool has_length = shape.is_sequence() && !shape.is_part();
    if (!has_right_size(description, shape) || (!has_length && shape.length != 0) ||
        (is_text && description.shapes[shape.element].kind != Kind::character) ||
        (shape.kind != Kind::structure && !shape.fields.empty()) ||
        (shape.kind != Kind::enumeration && !shape.enumerators.empty())) {
        return "a shape's size, length, element or members do not suit its kind; see floe::Kind";
    }
    if (shape.fields.size() > Description::max_struct_fields ||
        shape.enumerators.size() > Description::max_enumerators) {
        return "a struct may have 1,024 fields, and an enum 256 enumerators; split it";
    }
    if (!are_well_named(shape.fields) || !are_well_named(shape.enumerators)) {
        return "the name of a field or enumerator must be an identifier of up to 255 bytes, which "
               "its type has once; rename it";
    }
    return fault_in_fields(description, shape, index);
}

const char* fault_in_sizes(const TypeInfo& type) noexcept {
    if (!is_name(type.name)) {
        return "a type's name may have 512 bytes and no NUL; name it with floe::TypeTraits";
    }
    if (!is_alignment(type.alignment))
        return "a type's alignment must be a power of two up to 4096";
    return type.size > PoolConfig::max_size ? "a type's size may be 1 TiB at most" : nullptr;
}

const char* fault_in_description(const TypeInfo& type, bool variable) {
    if (type.description.empty()) return nullptr;
    Description description;
    if (const char* fault = read_description(type.description, description)) return fault;
    if (description.root().size != type.size) return "a type's description must have its size";
    if (description.has_parts() != variable) {
        return "only a payload may have a Vector or a String, and exactly then it is `variable`";
    }
    if (alignment_of_parts(description) > type.alignment) {
        return "a type's alignment must cover the elements of its parts; raise it";
    }
    return nullptr;
}

const char* fault_in_encoding(const SampleType& type) {
    const Encoding& encoding = type.encoding;
    if (encoding.empty()) return nullptr;
    if (!type.slice || type.payload.size != 1) {
        return "only a slice of bytes can have an encoding; publish std::byte[]";
    }
    if (encoding.name.empty()) return "a schema needs the name of its encoding; give that too";
    if (!is_name(encoding.name) || !is_name(encoding.schema_name) ||
        !is_name(encoding.schema_encoding)) {
        return "the names in an encoding may each have 512 bytes and no NUL";
    }
    return encoding.schema.size() > Encoding::max_schema_size
               ? "a schema may have 128 KiB; leave out what its message does not use"
               : nullptr;
}

}  // namespace

u32 alignment_of_parts(const Description& description) {
    u32 alignment = 1;
    for (const Shape& shape : description.shapes) {
        if (shape.is_part())
            alignment = std::max(alignment, description.shapes[shape.element].alignment);
    }
    return alignment;
}

const char* find_fault(const Description& description) {
    if (description.shapes.empty()) return "a description needs a shape";
    struct Extent {
        u64 depth = 1;
        u64 fields = 0;
    };
    std::vector<Extent> extents(description.shapes.size());
    for (std::size_t index = 0; index < extents.size(); ++index) {
        if (const char* fault = fault_in_shape(description, index)) return fault;
        const Shape& shape = description.shapes[index];
        Extent& extent = extents[index];
        extent.fields = shape.enumerators.size();
        const auto include = [&](u32 inner) {
            extent.depth = std::max(extent.depth, extents[inner].depth + 1);
            extent.fields += extents[inner].fields + 1;
        };
        if (shape.is_sequence()) include(shape.element);
        for (const Field& field : shape.fields) include(field.shape);
        if (extent.depth > Description::max_depth) return too_deep_fault;
        if (extent.fields > Description::max_fields) {
            return "a type may have 100,000 fields and enumerators, with those of its members; use "
                   "arrays, or make a part of it opaque with floe::TypeTraits";
        }
    }
    return nullptr;
}

const char* find_fault_in_sizes(const SampleType& type) noexcept {
    if (type.payload.size == 0) return "a payload's size must be at least 1";
    if (type.header.size > 0xffffffff) return "a user header must be smaller than 4 GiB";
    if (type.variable && (type.slice || type.payload.size > max_variable_size)) {
        return "a payload with parts is no slice, and must be smaller than 4 GiB";
    }
    const char* fault = fault_in_sizes(type.payload);
    return fault != nullptr ? fault : fault_in_sizes(type.header);
}

const char* find_fault(const SampleType& type) {
    if (const char* fault = find_fault_in_sizes(type)) return fault;
    if (const char* fault = fault_in_encoding(type)) return fault;
    if (const char* fault = fault_in_description(type.payload, type.variable)) return fault;
    return fault_in_description(type.header, false);
}

}  // namespace floe::detail
