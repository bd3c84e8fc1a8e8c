#pragma once

// The way to one field, such as "wheels[2].slip".

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "value.hpp"

namespace tools {

/// Each step is a field's name or an index.
using FieldPath = std::vector<std::variant<std::string, std::uint64_t>>;

/// None if it is not of that form.
std::optional<FieldPath> parse_field_path(std::string_view text);

/// The index of the struct's field with this name. "f2" also names the third, whatever its name.
std::optional<std::size_t> find_field(const floe::Shape& structure, const std::string& name);
/// What to say if there is none. `owner` is the path to the struct.
std::string no_such_field(const std::string& owner, const floe::Shape& structure,
                          const std::string& name);

/// "wheels[2]" and "slip" give "wheels[2].slip". An empty `owner` is the whole message.
std::string path_to(const std::string& owner, const std::string& field);
/// The path itself, or words for the whole message.
std::string subject_of(const std::string& path);

/// None if this sample has too few elements somewhere. Throws if no sample can have such a field.
std::optional<Value> pick(Value value, const FieldPath& path);

}  // namespace tools
