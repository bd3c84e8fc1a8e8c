// Globs, byte by byte. `fnmatch` follows the locale, and a pattern must select the same names in
// its own process as in each publisher's.

#include <algorithm>
#include <optional>

#include "floe/topic.hpp"

namespace floe {
namespace {

using Byte = unsigned char;

/// Takes one byte off the glob, or with a backslash two.
Byte take_literal(std::string_view& glob) noexcept {
    if (glob.size() > 1 && glob[0] == '\\') glob.remove_prefix(1);
    const auto byte = static_cast<Byte>(glob[0]);
    glob.remove_prefix(1);
    return byte;
}

/// Takes a class such as "[:digit:]" off the glob, and gives its ranges as pairs of bytes.
std::string_view take_class(std::string_view& glob) noexcept {
    constexpr std::string_view classes[][2] = {
        {"[:alnum:]", "09AZaz"},   {"[:alpha:]", "AZaz"},
        {"[:blank:]", "\t\t  "},   {"[:cntrl:]", "\1\37\177\177"},
        {"[:digit:]", "09"},       {"[:graph:]", "!~"},
        {"[:lower:]", "az"},       {"[:print:]", " ~"},
        {"[:punct:]", "!/:@[`{~"}, {"[:space:]", "\t\r  "},
        {"[:upper:]", "AZ"},       {"[:xdigit:]", "09AFaf"}};
    for (const auto& [name, ranges] : classes) {
        if (glob.substr(0, name.size()) != name) continue;
        glob.remove_prefix(name.size());
        return ranges;
    }
    return {};
}

/// Takes the set that starts the glob off it, and says whether that has the byte. None, with
/// nothing taken, if the set has no end.
std::optional<bool> take_set(std::string_view& glob, Byte byte) noexcept {
    std::string_view rest = glob.substr(1);
    const bool is_negated = !rest.empty() && (rest[0] == '!' || rest[0] == '^');
    if (is_negated) rest.remove_prefix(1);
    bool has_it = false;
    const auto add = [&](Byte low, Byte high) { has_it = has_it || (byte >= low && byte <= high); };
    for (bool is_first = true; !rest.empty(); is_first = false) {
        if (rest[0] == ']' && !is_first) {
            glob = rest.substr(1);
            return has_it != is_negated;
        }
        const std::string_view ranges = take_class(rest);
        for (std::size_t at = 0; at < ranges.size(); at += 2)
            add(static_cast<Byte>(ranges[at]), static_cast<Byte>(ranges[at + 1]));
        if (!ranges.empty()) continue;
        const Byte low = take_literal(rest);
        const bool is_range = rest.size() > 1 && rest[0] == '-' && rest[1] != ']';
        if (is_range) rest.remove_prefix(1);
        add(low, is_range ? take_literal(rest) : low);
    }
    return std::nullopt;
}

/// Takes what stands for one byte off the glob, and says whether that matches.
bool take_one(std::string_view& glob, Byte byte) noexcept {
    if (glob.empty() || glob == "\\") return false;
    if (const auto has_it = glob[0] == '[' ? take_set(glob, byte) : std::nullopt) return *has_it;
    const bool is_any = glob[0] == '?';
    return take_literal(glob) == byte || is_any;
}

bool glob_matches(std::string_view glob, std::string_view name) noexcept {
    // After a mismatch only the last star has to take one more byte.
    std::optional<std::pair<std::string_view, std::string_view>> after_star;
    while (!glob.empty() || !name.empty()) {
        if (!glob.empty() && glob[0] == '*') {
            glob.remove_prefix(1);
            if (glob.empty()) return true;
            after_star = {glob, name};
        } else if (!name.empty() && take_one(glob, static_cast<Byte>(name[0]))) {
            name.remove_prefix(1);
        } else if (after_star && !after_star->second.empty()) {
            after_star->second.remove_prefix(1);
            glob = after_star->first;
            name = after_star->second;
        } else {
            return false;
        }
    }
    return true;
}

}  // namespace

bool matches(const Topic& pattern, const std::string& topic) noexcept {
    return glob_matches(pattern.name(), topic);
}

bool matches_any(const std::vector<std::string>& globs, const std::string& topic) noexcept {
    return std::any_of(globs.begin(), globs.end(),
                       [&](const std::string& glob) { return glob_matches(glob, topic); });
}

}  // namespace floe
