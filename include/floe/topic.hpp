#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "floe/detail/export.hpp"

namespace floe {

/// The name under which publishers and subscribers meet. Case-sensitive. Creating an endpoint
/// fails with `bad_name` if the name is empty, holds a NUL or is longer than `max_length`.
class Topic {
public:
    static constexpr std::size_t max_length = 512;  ///< In bytes.

    /// These keep a copy of the name, and check nothing. Null counts as empty.
    Topic(const char* name) : name_(name != nullptr ? name : "") {}
    Topic(std::string name) noexcept : name_(std::move(name)) {}
    Topic(std::string_view name) : name_(name) {}

    /// The topic "service/instance/event". Inside a part `/` becomes `%2F` and `%` becomes `%25`,
    /// so different triples never give the same name.
    Topic(std::string_view service, std::string_view instance, std::string_view event)
        : name_(escaped(service) + '/' + escaped(instance) + '/' + escaped(event)) {}

    /// The whole name, with a triple's escapes.
    const std::string& name() const noexcept { return name_; }

    /// Byte for byte. Wildcards count only in `matches`.
    friend bool operator==(const Topic& a, const Topic& b) noexcept { return a.name_ == b.name_; }
    friend bool operator!=(const Topic& a, const Topic& b) noexcept { return !(a == b); }

private:
    static std::string escaped(std::string_view part) {
        std::string text;
        for (const char c : part) {
            if (c == '/' || c == '%') {
                text += c == '/' ? "%2F" : "%25";
            } else {
                text += c;
            }
        }
        return text;
    }

    std::string name_;
};

/// Whether `topic` matches `pattern` as in a shell: `*` stands for any text, `/` included, `?` for
/// one byte and `[a-z]` for one of a set, and `\` escapes them. So `{"Radar", "*", "Objects"}` is
/// any instance.
FLOE_API bool matches(const Topic& pattern, const std::string& topic) noexcept;
/// Whether it `matches` any of them.
FLOE_API bool matches_any(const std::vector<std::string>& globs, const std::string& topic) noexcept;

/// A choice of names, by globs as `matches` takes them.
struct TopicFilter {
    static constexpr std::size_t max_globs = 256;  ///< In each list.

    std::vector<std::string> globs{};   ///< A name must match one of these,
    std::vector<std::string> except{};  ///< and none of these,
    std::vector<std::string> within{};  ///< and one of these too, if there are any.

    bool selects(const std::string& name) const noexcept {
        return matches_any(globs, name) && !matches_any(except, name) &&
               (within.empty() || matches_any(within, name));
    }
};

}  // namespace floe
