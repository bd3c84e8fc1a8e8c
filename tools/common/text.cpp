#include "text.hpp"

#include <algorithm>
#include <cctype>

namespace tools {

std::string quote(std::string_view name) {
    return concat('"', name, '"');
}

std::string string_literal(std::string_view text) {
    std::string escaped;
    for (const char byte : text) {
        if (byte == '"' || byte == '\\') escaped += '\\';
        escaped += byte;
    }
    return quote(escaped);
}

std::string listed(const std::vector<std::string>& items, std::size_t most) {
    std::string text;
    for (std::size_t i = 0; i < std::min(items.size(), most); ++i) {
        text += concat(i == 0 ? "" : ", ", items[i]);
    }
    return items.size() > most ? concat(text, " and ", items.size() - most, " more") : text;
}

std::string to_hex(std::string_view bytes) {
    constexpr const char* digits = "0123456789abcdef";
    std::string text;
    text.reserve(2 * bytes.size());
    for (const char byte : bytes) {
        text += digits[static_cast<unsigned char>(byte) >> 4];
        text += digits[byte & 15];
    }
    return text;
}

std::optional<std::string> from_hex(const std::string& text) {
    const auto is_digit = [](unsigned char byte) { return std::isxdigit(byte) != 0; };
    std::string bytes;
    std::istringstream words(text);
    for (std::string word; words >> word;) {
        if (word.size() % 2 != 0 || !std::all_of(word.begin(), word.end(), is_digit)) return {};
        for (std::size_t at = 0; at < word.size(); at += 2) {
            bytes += static_cast<char>(std::stoi(word.substr(at, 2), nullptr, 16));
        }
    }
    return bytes;
}

}  // namespace tools
