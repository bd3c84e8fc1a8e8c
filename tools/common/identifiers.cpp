#include "identifiers.hpp"

#include <algorithm>

namespace tools {
namespace {

/// Keywords, and what compilers and the included headers define.
constexpr std::string_view reserved_words =
    " _Alignas _Alignof _Atomic _Bool _Complex _Generic _Imaginary _Noreturn _Pragma _Static_assert"
    " _Thread_local alignas alignof and and_eq asm assert auto bitand bitor bool break case catch "
    "char char8_t"
    " char16_t char32_t class co_await co_return co_yield compl concept const const_cast consteval"
    " constexpr constinit continue decltype default delete do double dynamic_cast else enum EOF"
    " errno explicit export extern false float floe for friend goto if inline int linux long main"
    " mutable namespace new noexcept not not_eq NULL nullptr offsetof operator or or_eq private"
    " protected public register reinterpret_cast requires restrict return short signed sizeof "
    "static"
    " static_assert static_cast std stderr stdin stdout struct switch template this thread_local"
    " throw true try typedef typeid typename typeof union unix unsigned using virtual void volatile"
    " wchar_t while xor xor_eq ";

bool is_word_byte(char byte) {
    return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') ||
           (byte >= 'A' && byte <= 'Z') || byte == '_';
}

}  // namespace

std::string Identifiers::take(std::string wanted) {
    while (reserved_words.find(' ' + wanted + ' ') != std::string_view::npos ||
           !taken_.insert(wanted).second) {
        wanted += '_';
    }
    return wanted;
}

std::string unqualified(std::string_view type_name, const char* otherwise) {
    type_name = type_name.substr(0, type_name.find_first_of("<["));
    const auto start = std::find_if_not(type_name.rbegin(), type_name.rend(), is_word_byte).base();
    std::string name(start, type_name.end());
    if (name.empty() || name[0] == '_' || name[0] <= '9') return otherwise;
    // The C library's own names, such as `time` and `size_t`, start in lower case.
    if (name[0] >= 'a') name[0] = static_cast<char>(name[0] - 'a' + 'A');
    return name;
}

std::string c_literal(std::string_view text) {
    std::string literal = "\"";
    for (const char byte : text) {
        const auto code = static_cast<unsigned char>(byte);
        if (code >= ' ' && code <= '~' &&
            std::string_view("\"\\?*").find(byte) == std::string_view::npos) {
            literal += byte;
        } else {
            literal +=
                {'\\', static_cast<char>('0' + (code >> 6)),
                 static_cast<char>('0' + (code >> 3 & 7)), static_cast<char>('0' + (code & 7))};
        }
    }
    return literal + '"';
}

}  // namespace tools
