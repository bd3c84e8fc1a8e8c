#pragma once

#include <cstddef>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace tools {

/// The parts as a stream prints them.
template <class... Parts>
std::string concat(const Parts&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

/// In double quotes, so that a space at either end shows.
std::string quote(std::string_view name);

/// With a backslash before each quote and backslash, as a string of TOML or DOT needs.
std::string string_literal(std::string_view text);

/// "a, b, c". Past `most` items it ends in "and 2 more".
std::string listed(const std::vector<std::string>& items, std::size_t most = 5);

/// Two lower-case digits for each byte.
std::string to_hex(std::string_view bytes);
/// The reverse. White space may stand between the pairs of digits.
std::optional<std::string> from_hex(const std::string& text);

}  // namespace tools
