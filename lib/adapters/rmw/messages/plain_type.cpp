#include "messages/plain_type.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include <floe/description.hpp>

namespace floe::ros {
namespace {

constexpr std::size_t longest_initialised_array = 1024;  // In bytes.

template <class Member>
std::size_t element_size(const Member& member) {
    if (member.type_id_ == field::ROS_TYPE_MESSAGE) return nested(member).size_of_;
    return member.type_id_ == field::ROS_TYPE_BOOLEAN ? 1 : number_size(member.type_id_);
}

template <class Members>
bool is_plain(const Members& members) {
    const FieldsOf fields(members);
    return std::all_of(fields.begin(), fields.end(), [](const auto& member) {
        return !is_sequence(member) && element_size(member) != 0 &&
               (member.type_id_ != field::ROS_TYPE_MESSAGE || is_plain(nested(member)));
    });
}

class Describer {
public:
    template <class Members>
    Description describe(const Members& members) {
        structure(members);
        return std::move(description_);
    }

private:
    std::uint32_t add(const std::string& key, Shape shape) {
        const auto [known, is_new] =
            indexes_.emplace(key, static_cast<std::uint32_t>(description_.shapes.size()));
        if (is_new) description_.shapes.push_back(std::move(shape));
        return known->second;
    }

    std::uint32_t scalar(std::uint8_t type) {
        Shape shape{Kind::boolean, 1};
        with_number(type, [&](auto zero) {
            using Number = decltype(zero);
            shape = {std::is_floating_point_v<Number> ? Kind::floating
                     : std::is_signed_v<Number>       ? Kind::signed_integer
                                                      : Kind::unsigned_integer,
                     sizeof zero, alignof(Number)};
        });
        if (type == field::ROS_TYPE_OCTET) shape.name = "byte";  // For a recording's definition.
        return add(std::to_string(type), std::move(shape));
    }

    template <class Members>
    std::uint32_t structure(const Members& members) {
        const std::string name = name_of(members, "::");
        if (const auto known = indexes_.find(name); known != indexes_.end()) return known->second;
        Shape shape{Kind::structure, members.size_of_, 1, name};
        for (const auto& member : FieldsOf(members)) {
            std::uint32_t index = member.type_id_ == field::ROS_TYPE_MESSAGE
                                      ? structure(nested(member))
                                      : scalar(member.type_id_);
            const std::uint32_t alignment = description_.shapes[index].alignment;
            if (member.is_array_) {
                const std::size_t length = member.array_size_;
                index = add(
                    std::to_string(index) + '*' + std::to_string(length),
                    {Kind::array, length * element_size(member), alignment, {}, {}, index, length});
            }
            shape.alignment = std::max(shape.alignment, alignment);
            shape.fields.push_back({member.name_, member.offset_, index});
        }
        return add(name, std::move(shape));
    }

    Description description_;
    std::map<std::string, std::uint32_t> indexes_;
};

}  // namespace

template <class Members>
bool PlainType::survey(const Members& members, std::size_t offset) {
    bool has_flags = false;
    for (const auto& member : FieldsOf(members)) {
        const std::size_t each = element_size(member);
        const Range range{offset + member.offset_, length_of(member) * each};
        bool is_or_has_flag = member.type_id_ == field::ROS_TYPE_BOOLEAN;
        if (is_or_has_flag) flags_.push_back(range);
        const std::size_t arrays_before = long_arrays_.size();
        if (member.type_id_ == field::ROS_TYPE_MESSAGE) {
            is_or_has_flag = survey(nested(member), range.offset);
            for (std::size_t at = each; is_or_has_flag && at < range.size; at += each)
                survey(nested(member), range.offset + at);
        }
        if (member.is_array_ && !is_or_has_flag && range.size > longest_initialised_array) {
            long_arrays_.resize(arrays_before);
            long_arrays_.push_back(range);
        }
        has_flags = has_flags || is_or_has_flag;
    }
    return has_flags;
}

std::optional<PlainType> PlainType::of(const MessageType& type) {
    return type.visit([&](const auto& members) -> std::optional<PlainType> {
        if (!is_plain(members)) return std::nullopt;
        const Description description = Describer().describe(members);
        auto encoded = description.encode();
        if (!encoded) return std::nullopt;
        const Shape& root = description.root();
        PlainType plain(type);
        plain.sample_type_.payload = {root.name, root.size, root.alignment, 0, std::move(*encoded)};
        plain.survey(members, 0);
        return plain;
    });
}

bool PlainType::is_valid(const std::byte* message) const {
    return std::all_of(flags_.begin(), flags_.end(), [&](const Range& range) {
        const std::byte* first = message + range.offset;
        return std::all_of(first, first + range.size,
                           [](std::byte one) { return one <= std::byte{1}; });
    });
}

void PlainType::make_valid(std::byte* message) const {
    for (const Range& range : flags_) {
        for (std::byte& one : Span(message + range.offset, range.size))
            one = std::min(one, std::byte{1});
    }
}

void PlainType::find_defaults() {
    const std::size_t size = type_.size();
    std::vector<std::max_align_t> storage(size / sizeof(std::max_align_t) + 1);
    type_.construct(storage.data());
    const std::string_view model(reinterpret_cast<const char*>(storage.data()), size);
    std::vector<Defaults> found;
    std::size_t start = 0;
    for (const Range& array : long_arrays_) {
        if (model.substr(array.offset, array.size).find_first_not_of('\0') !=
            std::string_view::npos)
            continue;
        found.push_back({start, std::string(model.substr(start, array.offset - start))});
        start = array.offset + array.size;
    }
    found.push_back({start, std::string(model.substr(start))});
    defaults_ = std::move(found);
}

void PlainType::initialise(std::byte* message) {
    if (defaults_.empty()) find_defaults();
    for (const auto& [offset, bytes] : defaults_)
        std::memcpy(message + offset, bytes.data(), bytes.size());
}

}  // namespace floe::ros
