#include "base/text.hpp"

#include <cstdint>

namespace floe {
namespace {

bool is_harmless(std::uint32_t point) {
    const bool control = point < 0x20 || (point >= 0x7f && point < 0xa0);
    const bool reorders = point == 0x61c || point == 0x200e || point == 0x200f ||
                          (point >= 0x2028 && point <= 0x202e) ||
                          (point >= 0x2066 && point <= 0x2069);
    const bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return !control && !reorders && !surrogate && point <= 0x10ffff;
}

/// The length of the first character if it is valid UTF-8 and harmless, else 0.
std::size_t harmless_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) return is_harmless(lead) ? 1 : 0;
    if (lead < 0xc0 || lead >= 0xf8) return 0;
    const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (text.size() < length) return 0;
    std::uint32_t point = lead & (0x7fU >> length);
    for (std::size_t i = 1; i < length; ++i) {
        const auto next = static_cast<unsigned char>(text[i]);
        if ((next & 0xc0U) != 0x80) return 0;
        point = point << 6 | (next & 0x3fU);
    }
    constexpr std::uint32_t shortest[] = {0x80, 0x800, 0x10000};
    return point >= shortest[length - 2] && is_harmless(point) ? length : 0;
}

}  // namespace

std::string printable(std::string_view text) noexcept try {
    std::string safe;
    while (!text.empty()) {
        if (const std::size_t length = harmless_length(text)) {
            safe += text.substr(0, length);
            text.remove_prefix(length);
        } else {
            const auto byte = static_cast<unsigned char>(text[0]);
            constexpr const char* digits = "0123456789abcdef";
            safe += {'\\', 'x', digits[byte >> 4], digits[byte & 15]};
            text.remove_prefix(1);
        }
    }
    return safe;
} catch (const std::bad_alloc&) {
    return {};
}

}  // namespace floe

namespace floe::detail {

void append(std::string& text, const char* part) {
    text += part;
}

void append(std::string& text, std::string_view part) {
    text += part;
}

std::string quote(std::string_view name) {
    return concat("'", name, "'");
}

}  // namespace floe::detail
