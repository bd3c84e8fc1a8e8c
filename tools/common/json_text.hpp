#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace tools {

inline constexpr int on_one_line = -1;

/// With a newline at its end.
inline std::string dumped(const nlohmann::ordered_json& document, int indent = 2) {
    // Names are arbitrary bytes. Pure ASCII leaves a terminal nothing to obey, and `replace` turns
    // what is not UTF-8 into U+FFFD.
    constexpr bool ascii_only = true;
    return document.dump(indent, ' ', ascii_only,
                         nlohmann::ordered_json::error_handler_t::replace) +
           '\n';
}

}  // namespace tools
