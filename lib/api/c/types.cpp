#include "api/c/types.hpp"

#include <algorithm>
#include <map>

#include "api/c/options.hpp"
#include "base/guarded.hpp"
#include "base/text.hpp"
#include "types/checking.hpp"
#include "types/coding.hpp"

namespace floe::detail::c {
namespace {

static_assert(FLOE_KIND_OPAQUE == static_cast<int>(Kind::opaque) &&
              FLOE_KIND_STRING == static_cast<int>(Kind::string));
static_assert(sizeof(floe_part) == sizeof(Part));

Error bad_type(const std::string& path, std::string_view why) {
    return {Errc::invalid_argument, concat("the floe_type of ", printable(path), " ", why)};
}

/// Turns one tree into shapes.
class TreeReader {
public:
    Description description;

    /// The index of the type's shape. `path` leads to it, as in "Ego.wheels[]".
    Result<u32> add(const floe_type* type, const std::string& path, std::size_t depth) {
        if (type == nullptr) return bad_type(path, "is null; give one, such as FLOE_INT32");
        if (const auto known = indices_.find(type); known != indices_.end()) return known->second;
        if (depth > Description::max_depth)
            return bad_type(path.substr(0, path.find('.')),
                            concat("is too deep: ", too_deep_fault));
        if (number_of(type->kind) >= FLOE_KIND_SLICE) {
            return bad_type(path,
                            "is a slice, or of no kind; only a whole payload may be a slice, "
                            "so use FLOE_ARRAY or FLOE_VECTOR");
        }
        if (type->alignment > max_alignment)
            return bad_type(path, "is aligned to more than 4096 bytes; align it less");

        Shape shape{static_cast<Kind>(type->kind), type->size, static_cast<u32>(type->alignment),
                    text_of(type->name), text_of(type->unit)};
        if (shape.kind == Kind::structure) {
            FLOE_TRY(add_fields(*type, shape, path, depth));
        } else if (shape.kind == Kind::enumeration || shape.is_sequence()) {
            const auto element = add(type->element, path + "[]", depth + 1);
            if (!element) return element.error();
            shape.element = *element;
            shape.length = type->length;
            derive_size(shape);
        }
        for (const floe_enumerator* one = type->enumerators; one != nullptr && one->name != nullptr;
             ++one)
            shape.enumerators.push_back({one->name, one->value});
        return indices_[type] = append(std::move(shape));
    }

private:
    /// Each `FLOE_FLOAT` is an object of its own, and they all get one shape.
    u32 append(Shape shape) {
        std::vector<Shape>& shapes = description.shapes;
        const auto is_same_number = [&](const Shape& one) {
            return one.kind < Kind::enumeration && one.kind == shape.kind &&
                   one.size == shape.size && one.alignment == shape.alignment &&
                   one.name == shape.name && one.unit == shape.unit;
        };
        const auto index = static_cast<u32>(
            std::find_if(shapes.begin(), shapes.end(), is_same_number) - shapes.begin());
        if (index == shapes.size()) shapes.push_back(std::move(shape));
        return index;
    }

    void derive_size(Shape& shape) const {
        const Shape& element = description.shapes[shape.element];
        u64 size = element.size;
        u32 alignment = element.alignment;
        if (shape.is_part()) {
            size = sizeof(Part);
            alignment = alignof(Part);
        } else if (shape.kind == Kind::array) {
            size *= shape.length;
        } else if (shape.is_sequence()) {
            alignment = static_cast<u32>(description.elements_offset(shape));
            size = align_up(
                alignment + size * (shape.length + (shape.kind == Kind::fixed_string ? 1 : 0)),
                alignment);
        }
        if (shape.size == 0) shape.size = size;
        if (shape.alignment == 0) shape.alignment = alignment;
    }

    Result<void> add_fields(const floe_type& type, Shape& shape, const std::string& path,
                            std::size_t depth) {
        std::multimap<std::size_t, const floe_field*> by_offset;
        for (const floe_field* one = type.fields; one != nullptr && one->name != nullptr; ++one)
            by_offset.emplace(one->offset, one);

        // What alignment does not explain may be a member that was left out, as in C++.
        u64 end = 0;
        const auto keep_gap = [&](u64 next, u64 next_alignment) {
            if (next > end && align_up(end, next_alignment) != next && !by_offset.empty())
                shape.fields.push_back(
                    {"", end, append({Kind::opaque, next - end, 1, "", unlisted_unit})});
        };
        for (const auto& [offset, field] : by_offset) {
            const std::string inner = concat(path, ".", field->name);
            const auto index = add(field->type, inner, depth + 1);
            if (!index) return index.error();
            const Shape& member = description.shapes[*index];
            if (member.size != field->size) {
                return bad_type(inner,
                                concat("has ", member.size, " bytes, and the member ", field->size,
                                       "; give FLOE_FIELD the member's own type"));
            }
            if (offset < end)
                return bad_type(
                    inner,
                    "overlaps another field; list each member once, and a union as FLOE_OPAQUE");
            keep_gap(offset, member.alignment);
            shape.fields.push_back({field->name, offset, *index});
            end = offset + field->size;
        }
        keep_gap(shape.size, shape.alignment);
        return {};
    }

    std::map<const floe_type*, u32> indices_;
};

/// Returns whether the type has parts.
Result<bool> read_tree(const floe_type* type, const char* role, TypeInfo& out) {
    const bool has_name = type != nullptr && type->name != nullptr;
    const std::string path = has_name ? type->name : role;
    TreeReader reader;
    FLOE_TRY(reader.add(type, path, 1));
    const Description& description = reader.description;
    if (const char* fault = find_fault(description))
        return bad_type(path, concat("is faulty: ", fault));
    out = {has_name ? type->name : TypeInfo::unnamed, description.root().size,
           std::max(description.root().alignment, alignment_of_parts(description)), type->version,
           write_description(description)};
    return description.has_parts();
}

}  // namespace

Result<SampleType> to_sample_type(const floe_type& payload, const floe_type* header) {
    SampleType type;
    type.slice = number_of(payload.kind) == FLOE_KIND_SLICE;
    const auto has_parts =
        read_tree(type.slice ? payload.element : &payload, "the payload", type.payload);
    if (!has_parts) return has_parts.error();
    type.variable = *has_parts;
    if (header != nullptr) FLOE_TRY(read_tree(header, "the user header", type.header));
    return type;
}

TypeTree::TypeTree(const TypeInfo& type, bool is_slice)
    : description_(Description::decode(type.description).value_or({{{Kind::opaque, type.size}}})) {
    description_.shapes.back().name = type.name;
    // So that nothing moves.
    types_.reserve(description_.shapes.size() + 1);
    for (const Shape& shape : description_.shapes) {
        floe_type& one = types_.emplace_back();
        one.kind = static_cast<floe_kind>(shape.kind);
        one.name = shape.name.c_str();
        one.unit = shape.unit.c_str();
        one.size = static_cast<std::size_t>(shape.size);
        one.alignment = shape.alignment;
        one.length = static_cast<std::size_t>(shape.length);
        if (shape.kind == Kind::enumeration || shape.is_sequence())
            one.element = &types_[shape.element];

        std::vector<floe_field>& fields = fields_.emplace_back();
        for (const Field& field : shape.fields) {
            const floe_type& member = types_[field.shape];
            fields.push_back(
                {field.name.c_str(), static_cast<std::size_t>(field.offset), member.size, &member});
        }
        fields.push_back({});
        one.fields = fields.data();

        std::vector<floe_enumerator>& enumerators = enumerators_.emplace_back();
        for (const Enumerator& named : shape.enumerators)
            enumerators.push_back({named.name.c_str(), named.value});
        enumerators.push_back({});
        one.enumerators = enumerators.data();
    }
    types_.back().version = type.version;
    if (!description_.has_parts()) types_.back().alignment = type.alignment;
    if (is_slice) {
        floe_type slice{};
        slice.kind = FLOE_KIND_SLICE;
        slice.element = &types_.back();
        types_.push_back(slice);
    }
}

}  // namespace floe::detail::c
