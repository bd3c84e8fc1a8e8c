#include "config/table.hpp"

#include <algorithm>
#include <limits>

#include "config/size.hpp"
#include "platform/accounts.hpp"

namespace floe::detail {
namespace {

std::string string_of(const toml::value& value) {
    return value.as_string();
}

std::string describe(const toml::value& value) {
    if (value.is_integer()) {
        // toml11 3.7 clamps to these, so they are not what the file says.
        using Range = std::numeric_limits<std::int64_t>;
        if (value.as_integer() == Range::max()) return "too large";
        if (value.as_integer() == Range::min()) return "negative";
        return concat(value.as_integer());
    }
    if (value.is_string()) return concat("the text ", excerpt(string_of(value)));
    if (value.is_floating()) return "a floating-point number";
    if (value.is_boolean()) return value.as_boolean() ? "true" : "false";
    if (value.is_array()) return "an array";
    return value.is_table() ? "a single table" : "a date or time";
}

std::optional<std::uint64_t> unsigned_of(const toml::value& value) {
    if (!value.is_integer() || value.as_integer() < 0) return std::nullopt;
    return static_cast<std::uint64_t>(value.as_integer());
}

}  // namespace

std::vector<std::string> Table::keys() const {
    std::vector<std::string> names;
    names.reserve(value_->as_table().size());
    for (const auto& entry : value_->as_table()) names.push_back(entry.first);
    std::sort(names.begin(), names.end());
    return names;
}

std::size_t Table::line(const std::string& key) const {
    const toml::value* value = find(key);
    return line_of(value != nullptr ? *value : *value_);
}

std::optional<Table> Table::table(const std::string& key) const {
    const toml::value* value = find(key);
    if (value == nullptr) return std::nullopt;
    if (!value->is_table()) {
        refuse(key, concat("write it as [", path_to(key), "], with single brackets"));
    }
    return Table(*value, path_to(key));
}

std::vector<Table> Table::tables(const std::string& key) const {
    std::vector<Table> found;
    const toml::value* value = find(key);
    if (value == nullptr) return found;
    const std::string path = path_to(key);
    const std::string fix = concat("start each one with [[", path, "]], with double brackets");
    if (!value->is_array()) refuse(key, fix);
    for (const toml::value& entry : value->as_array()) {
        if (!entry.is_table()) throw Refusal(line(key), concat(key, " must list tables; ", fix));
        found.emplace_back(entry, path);
    }
    return found;
}

std::optional<std::string> Table::text(const std::string& key) const {
    const toml::value* value = find(key);
    if (value == nullptr) return std::nullopt;
    if (!value->is_string()) refuse(key, "use text in quotes");
    return string_of(*value);
}

std::optional<bool> Table::flag(const std::string& key) const {
    const toml::value* value = find(key);
    if (value == nullptr) return std::nullopt;
    if (!value->is_boolean()) refuse(key, "use true or false, without quotes");
    return value->as_boolean();
}

std::optional<std::uint64_t> Table::number(const std::string& key, std::uint64_t max) const {
    const toml::value* value = find(key);
    if (value == nullptr) return std::nullopt;
    const std::uint64_t found = unsigned_of(*value).value_or(0);
    if (found < 1 || found > max) {
        refuse(key, concat(max == 1 ? "use 1" : concat("use a whole number from 1 to ", max),
                           value->is_string() ? ", without quotes" : ""));
    }
    return found;
}

std::optional<std::uint64_t> Table::size(const std::string& key, std::uint64_t min,
                                         std::uint64_t max) const {
    const toml::value* value = find(key);
    if (value == nullptr) return std::nullopt;
    const auto bytes = value->is_string() ? parse_size(string_of(*value)) : unsigned_of(*value);
    if (!bytes && !value->is_integer()) {
        refuse(key,
               "use a whole number of bytes, such as 128 or \"6 MiB\" (the units are B, KiB, MiB, "
               "GiB and TiB)");
    }
    if (!bytes || *bytes < min || *bytes > max) {
        refuse(key, concat("use from ", min, " to ", max, " bytes"));
    }
    return bytes;
}

std::string Table::group(const std::string& key) const {
    const toml::value* value = find(key);
    if (value == nullptr) return {};
    const auto id = unsigned_of(*value);
    if (!id && !value->is_string()) refuse(key, "use a group's name in quotes, or its number");
    std::string name = id ? concat(*id) : string_of(*value);
    // A name with a NUL gets a message of its own later.
    if (!name.empty() && name.find('\0') == std::string::npos && !find_group(name)) {
        throw Refusal(line(key), concat(key, " names the group ", excerpt(name),
                                        ", which this system does not have; correct the name, or "
                                        "create the group (groupadd)"));
    }
    return name;
}

const toml::value* Table::find(const std::string& key) const {
    const auto& entries = value_->as_table();
    const auto entry = entries.find(key);
    return entry == entries.end() ? nullptr : &entry->second;
}

std::string Table::path_to(const std::string& key) const {
    return path_.empty() ? key : concat(path_, ".", key);
}

void Table::refuse(const std::string& key, const std::string& fix) const {
    throw Refusal(line(key), concat(key, " is ", describe(*find(key)), "; ", fix));
}

}  // namespace floe::detail
