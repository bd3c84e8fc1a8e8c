#pragma once

// A value as JSON, and for people.

#include <cstdint>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "value.hpp"

namespace tools::shm_inspect {

struct JsonValue {
    nlohmann::ordered_json value;
    /// The whole length of each list or text that was cut short, by its path.
    nlohmann::ordered_json cut = nlohmann::ordered_json::object();
};

/// Each list shows up to `items` elements, or all for 0. If that is not given, only a list of over
/// 16 KiB is cut short, along with those in it. `path` is the value's own.
JsonValue to_json_value(const Value& value, std::optional<std::uint64_t> items,
                        const std::string& path = "");

/// On one line, with no newline. It cuts each list after `items`, by default after 8, and each text
/// after 32 times as many bytes.
std::string to_line(const Value& value, std::optional<std::uint64_t> items);
/// The same as indented lines, with one for each field of a struct.
std::string to_lines(const Value& value, std::optional<std::uint64_t> items);

}  // namespace tools::shm_inspect
