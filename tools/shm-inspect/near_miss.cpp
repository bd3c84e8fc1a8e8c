#include "near_miss.hpp"

#include <algorithm>
#include <string_view>

namespace tools::shm_inspect {
namespace {

/// In lower case, and without separators.
std::string letters_of(const std::string& name) {
    std::string letters;
    for (const char byte : name) {
        if (std::string_view("/\\_-.: \t\r\n").find(byte) != std::string_view::npos) continue;
        letters += byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
    }
    return letters;
}

bool is_one_slip_from(std::string_view a, std::string_view b) {
    // In a short name one letter is the meaning, as in "pos/x" and "pos/y".
    constexpr std::size_t shortest = 5;
    const bool is_short = std::min(a.size(), b.size()) < shortest;
    while (!a.empty() && !b.empty() && a.front() == b.front()) {
        a.remove_prefix(1);
        b.remove_prefix(1);
    }
    while (!a.empty() && !b.empty() && a.back() == b.back()) {
        a.remove_suffix(1);
        b.remove_suffix(1);
    }
    // "camera/1" and "camera/2" are two cameras.
    if ((std::string(a) + std::string(b)).find_first_of("0123456789") != std::string::npos)
        return false;
    const bool is_swap = a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0];
    return is_swap || (!is_short && a.size() <= 1 && b.size() <= 1);
}

}  // namespace

std::optional<std::string> find_near_miss(const std::string& name,
                                          const std::vector<std::string>& candidates) {
    const std::string letters = letters_of(name);
    std::optional<std::string> found;
    for (const std::string& candidate : candidates) {
        const std::string other = letters_of(candidate);
        if (other == letters) return candidate;
        if (!found && is_one_slip_from(letters, other)) found = candidate;
    }
    return found;
}

}  // namespace tools::shm_inspect
