#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "floe/log.hpp"

namespace floe::detail {

void append(std::string& text, const char* part);
void append(std::string& text, std::string_view part);

template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
void append(std::string& text, Integer number) {
    text += std::to_string(number);
}

/// Joins strings and integers into one string.
template <class... Parts>
std::string concat(const Parts&... parts) {
    std::string text;
    (append(text, parts), ...);
    return text;
}

/// A name in quotes, for where no literal on each side can hold them.
std::string quote(std::string_view name);

}  // namespace floe::detail
