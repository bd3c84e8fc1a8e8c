#pragma once

// From JSON to the bytes of a sample.

#include <string>

#include <nlohmann/json.hpp>

#include <floe/type.hpp>

namespace tools {

/// The JSON in `argument`, or for "-" on the standard input. Throws `std::invalid_argument`.
nlohmann::json parse_json_argument(const std::string& argument);

/// A payload or user header with this value. What the value leaves out is zero or empty, and so is
/// all padding. Throws, with the field's name, if anything does not fit.
std::string bytes_from_json(const nlohmann::json& value, floe::Description type, bool is_slice);

}  // namespace tools
