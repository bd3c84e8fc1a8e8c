#include "field_path.hpp"

#include <algorithm>
#include <stdexcept>

#include "text.hpp"

namespace tools {

std::optional<FieldPath> parse_field_path(std::string_view text) {
    FieldPath path;
    while (!text.empty()) {
        if (text.front() == '[') {
            constexpr std::size_t most_digits = 18;
            const std::size_t end = text.find_first_not_of("0123456789", 1);
            if (end == 1 || end > most_digits + 1 || text[end] != ']') return std::nullopt;
            path.emplace_back(std::uint64_t{std::stoull(std::string(text.substr(1, end - 1)))});
            text.remove_prefix(end + 1);
            continue;
        }
        if (text.front() == '.') {
            text.remove_prefix(1);
        } else if (!path.empty()) {
            return std::nullopt;
        }
        const std::string_view name = text.substr(0, text.find_first_of(".[]"));
        if (name.empty()) return std::nullopt;
        path.emplace_back(std::string(name));
        text.remove_prefix(name.size());
    }
    if (path.empty()) return std::nullopt;
    return path;
}

std::optional<std::size_t> find_field(const floe::Shape& structure, const std::string& name) {
    std::optional<std::size_t> by_position;
    for (std::size_t index = 0; index < structure.fields.size(); ++index) {
        if (floe::field_name(structure, index) == name) return index;
        if (name == 'f' + std::to_string(index)) by_position = index;
    }
    return by_position;
}

std::string no_such_field(const std::string& owner, const floe::Shape& structure,
                          const std::string& name) {
    std::vector<std::string> names;
    for (std::size_t index = 0; index < structure.fields.size(); ++index) {
        names.push_back(floe::field_name(structure, index));
    }
    return concat(subject_of(owner), " has no field ", quote(name),
                  names.empty() ? "" : "; it has ", listed(names, 32));
}

std::string path_to(const std::string& owner, const std::string& field) {
    return owner.empty() ? field : owner + '.' + field;
}

std::string subject_of(const std::string& path) {
    return path.empty() ? "the value" : path;
}

std::optional<Value> pick(Value value, const FieldPath& path) {
    std::string so_far;
    for (const auto& step : path) {
        const floe::Shape& shape = value.shape();
        if (const auto* name = std::get_if<std::string>(&step)) {
            if (shape.is_sequence()) {
                throw std::runtime_error(concat(subject_of(so_far),
                                                " is a list; pick an element first, as in ", so_far,
                                                "[0].", *name));
            }
            const auto index = find_field(shape, *name);
            if (!index) throw std::runtime_error(no_such_field(so_far, shape, *name));
            value = value.field(*index);
            so_far = path_to(so_far, *name);
            continue;
        }
        const std::uint64_t index = std::get<std::uint64_t>(step);
        if (!shape.is_sequence())
            throw std::runtime_error(subject_of(so_far) + " is no list, and takes no index");
        if (!value.is_slice() && !shape.is_part() && index >= shape.length) {
            throw std::runtime_error(concat(subject_of(so_far), " has no element ", index,
                                            "; use an index below ", shape.length));
        }
        const auto elements = value.elements();
        if (!elements || index >= elements->count) return std::nullopt;
        value = (*elements)[index];
        so_far += concat('[', index, ']');
    }
    return value;
}

}  // namespace tools
