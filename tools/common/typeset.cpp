#include "typeset.hpp"

#include <clocale>
#include <cstdlib>
#include <cwchar>
#include <vector>

#include <floe/log.hpp>

namespace tools {
namespace {

std::vector<std::string> characters_of(const std::string& text) {
    std::vector<std::string> characters;
    for (const char byte : text) {
        const bool continues = (static_cast<unsigned char>(byte) & 0xc0U) == 0x80;
        if (!continues || characters.empty()) characters.emplace_back();
        characters.back() += byte;
    }
    return characters;
}

std::vector<std::string> words_of(const std::string& text) {
    std::vector<std::string> words(1);
    bool quoted = false;
    for (const char byte : text) {
        if (byte == '"') quoted = !quoted;
        if (byte == ' ' && !quoted) {
            words.emplace_back();
        } else {
            words.back() += byte;
        }
    }
    return words;
}

}  // namespace

std::size_t width_of(const std::string& text) {
    // The text is UTF-8 whatever the user's locale says.
    static const bool knows_utf8 = std::setlocale(LC_CTYPE, "C.UTF-8") != nullptr;
    std::wstring wide(text.size(), L'\0');
    const std::size_t length = std::mbstowcs(wide.data(), text.c_str(), wide.size());
    if (!knows_utf8 || length > wide.size()) return text.size();
#ifdef HAVE_WCSWIDTH  // QNX does not document it.
    if (const int width = ::wcswidth(wide.data(), length); width >= 0) {
        return static_cast<std::size_t>(width);
    }
#endif
    return length;
}

std::string shortened(const std::string& text, std::size_t width) {
    if (width_of(text) <= width) return text;
    if (width == 0) return {};
    // Names differ at either end more often than in the middle.
    const std::vector<std::string> characters = characters_of(text);
    std::string start;
    std::string end;
    std::size_t used = 1;
    for (std::size_t front = 0, back = characters.size(); front < back;) {
        const bool at_front = front < characters.size() - back;
        const std::string& next = characters[at_front ? front++ : --back];
        used += width_of(next);
        if (used > width) break;
        if (at_front) {
            start += next;
        } else {
            end.insert(0, next);
        }
    }
    return start + '~' + end;
}

std::string paragraph(const std::string& label, std::string_view text) {
    constexpr std::size_t line_width = 80;
    std::string lines = label;
    std::size_t used = label.size();
    for (const std::string& word : words_of(floe::printable(text))) {
        const std::size_t width = width_of(word);
        if (used > label.size()) {
            const bool fits = used + 1 + width <= line_width;
            lines += fits ? " " : '\n' + std::string(label.size(), ' ');
            used = fits ? used + 1 : label.size();
        }
        lines += word;
        used += width;
    }
    return lines + '\n';
}

}  // namespace tools
