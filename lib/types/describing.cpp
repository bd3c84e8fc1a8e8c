// From what the compiler knows of a type to its description.

#include <algorithm>
#include <optional>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "floe/type.hpp"
#include "types/checking.hpp"
#include "types/coding.hpp"
#include "types/locating.hpp"
#include "types/naming.hpp"

namespace floe::detail {
namespace {

/// "3-9", counting from the lowest bit of the byte at `origin`.
std::string spell_bits(const FieldPlace& place, u64 origin) {
    const u64 first = 8 * (place.start - origin) + place.first_bit;
    return place.bits == 1 ? concat(first) : concat(first, "-", first + place.bits - 1);
}

class Describer {
public:
    Description description;
    std::optional<Undescribed> failure;

    /// The index of the type's shape, or none if it holds nothing.
    std::optional<u32> add(Reflection::Function reflect, std::size_t depth) {
        for (std::size_t index = 0; index < sources_.size(); ++index) {
            if (sources_[index] == reflect) return static_cast<u32>(index);
        }
        // This also ends a type that has a `Vector` of itself.
        if (depth > Description::max_depth) failure = Undescribed::too_deep;
        Reflection type;
        if (!failure) reflect(type);
        if (type.size == 0) return std::nullopt;

        Shape shape{type.kind, type.size, static_cast<u32>(type.alignment)};
        shape.name = name_in(type).substr(0, TypeInfo::max_name_length);
        if (type.period[0] != 0) {
            shape.unit =
                concat(type.period[0], type.period[1] != 1 ? concat("/", type.period[1]) : "", " s",
                       type.clock);
        }
        if (!type.unit.empty()) shape.unit = type.unit;
        if (type.kind == Kind::structure) {
            add_fields(shape, type, depth);
        } else if (type.element != nullptr) {
            shape.element = add(type.element, depth + 1).value_or(0);
            shape.length = type.length;
            if (type.listed_names != nullptr)
                shape.enumerators = enumerators_in_signature(type.listed_names);
        }
        return append_shape(std::move(shape), reflect);
    }

    u32 append_shape(Shape shape, Reflection::Function source = nullptr) {
        description.shapes.push_back(std::move(shape));
        sources_.push_back(source);
        return static_cast<u32>(sources_.size() - 1);
    }

private:
    struct Member {
        Field field;
        FieldPlace place;
    };

    bool is_integer(u32 index) const {
        const Kind kind = description.shapes[index].kind;
        return kind >= Kind::boolean && kind <= Kind::enumeration && kind != Kind::floating;
    }

    /// Those that are in the object, by offset.
    std::vector<Member> find_members(const Reflection& type, std::size_t depth) {
        std::vector<FieldPlace> places(type.length);
        std::vector<u32> shapes(type.length);
        for (std::size_t index = 0; index < type.length; ++index) {
            const auto shape = add(type.fields[index], depth + 1);
            if (!shape) continue;
            shapes[index] = *shape;
            places[index].size = static_cast<std::size_t>(description.shapes[*shape].size);
            places[index].is_integer = is_integer(*shape);
        }
        locate_fields(type, places);

        std::vector<Member> members;
        std::string_view listed = type.listed_names != nullptr ? type.listed_names : "";
        for (std::size_t index = 0; index < type.length; ++index) {
            std::string name(take_name(listed));
            if (type.found_names != nullptr) name = field_in_signature(type.found_names[index]);
            if (!is_identifier(name)) name.clear();
            const FieldPlace& place = places[index];
            if (place.size != 0 && place.end == 0 && type.listed_names != nullptr)
                failure = Undescribed::static_member;
            if (place.end == 0) continue;
            const auto is_later = [&](const Member& one) {
                return std::pair(one.place.start, one.place.first_bit) >
                       std::pair(place.start, place.first_bit);
            };
            members.insert(std::find_if(members.begin(), members.end(), is_later),
                           {{std::move(name), place.start, shapes[index]}, place});
        }
        return members;
    }

    void add_fields(Shape& shape, const Reflection& type, std::size_t depth) {
        u64 end = 0;
        bool follows_bits = false;
        // What alignment does not explain may be a member that `FLOE_FIELDS` has left out.
        const auto keep_gap = [&](u64 next, u64 next_alignment) {
            if (type.is_complete || next <= end) return;
            if (type.has_padding && align_up(end, next_alignment) == next) return;
            shape.fields.push_back(
                {"", end, append_shape({Kind::opaque, next - end, 1, "", unlisted_unit})});
        };
        for (auto& [field, place] : find_members(type, depth)) {
            if (place.start < end && !(follows_bits && place.bits != 0)) {
                shape.kind = Kind::opaque;  // Its members overlap, as in an anonymous union.
                return shape.fields.clear();
            }
            if (place.start < end) {  // Bit-fields that share a byte are one field.
                Shape& bytes = description.shapes[shape.fields.back().shape];
                bytes.size = std::max<u64>(end, place.end) - shape.fields.back().offset;
                Field& run = shape.fields.back();
                bytes.unit = concat(bytes.unit, ",", spell_bits(place, run.offset))
                                 .substr(0, TypeInfo::max_name_length);
                const bool has_names = !run.name.empty() && !field.name.empty();
                run.name = has_names ? concat(run.name, "_", field.name)
                                           .substr(0, Description::max_identifier_length)
                                     : "";
            } else {
                keep_gap(place.start, description.shapes[field.shape].alignment);
                if (place.bits != 0) {
                    field.shape = append_shape({Kind::opaque, place.end - place.start, 1, "",
                                                "bits " + spell_bits(place, place.start)});
                }
                shape.fields.push_back(std::move(field));
            }
            end = std::max<u64>(end, place.end);
            follows_bits = place.bits != 0;
        }
        keep_gap(shape.size, shape.alignment);
    }

    std::vector<Reflection::Function> sources_;  ///< Of each shape.
};

void fill_in(TypeInfo& info, const TypeSource& source) noexcept try {
    info.size = source.size;
    info.alignment = static_cast<u32>(source.alignment);
    info.version = source.version;
    Reflection named;
    source.name(named);
    info.name = name_in(named);

    Describer describer;
    if (!describer.add(source.reflect, 1)) {
        describer.append_shape({Kind::structure, info.size, info.alignment,
                                info.name.substr(0, TypeInfo::max_name_length)});
    }
    if (describer.failure) {
        info.description = failed_description(*describer.failure);
        return;
    }
    describer.description.may_lack_namespaces = source.may_lack_namespaces;
    info.alignment = std::max(info.alignment, alignment_of_parts(describer.description));
    info.description = write_description(describer.description);
} catch (const std::bad_alloc&) {
    info.description = failed_description(Undescribed::no_memory);
}

}  // namespace

Described::Described(const TypeSource& payload, bool slice, bool variable,
                     const TypeSource* header) noexcept {
    type.slice = slice;
    type.variable = variable;
    fill_in(type.payload, payload);
    if (header != nullptr) fill_in(type.header, *header);
}

Described::~Described() = default;

}  // namespace floe::detail
