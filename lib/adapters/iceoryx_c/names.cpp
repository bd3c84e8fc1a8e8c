#include "names.hpp"

#include <algorithm>

#include "floe/log.hpp"
#include "floe/topic.hpp"
#include "log.hpp"

namespace floe::iox {
namespace {

using Part = char[IOX_CONFIG_SERVICE_STRING_SIZE];

void set_part(Part& part, const char* name) {
    if (copy_name(name != nullptr ? name : "", part, sizeof part) <= longest_name) return;
    log_warning("only the first 100 bytes of '" + printable(name) +
                "' count, as in iceoryx; shorten it if another name starts alike");
}

/// Undoes the escapes of `Topic`. False if the result is too long.
bool read_part(std::string_view escaped, Part& part) {
    std::string name;
    for (std::size_t at = 0; at < escaped.size(); ++at) {
        const std::string_view next = escaped.substr(at, 3);
        name += next == "%2F" ? '/' : escaped[at];
        if (next == "%2F" || next == "%25") at += 2;
    }
    return copy_name(name, part, sizeof part) <= longest_name;
}

}  // namespace

Service::Service(const char* service, const char* instance, const char* event) {
    set_part(description_.serviceString, service);
    set_part(description_.instanceString, instance);
    set_part(description_.eventString, event);
    topic_ =
        Topic(description_.serviceString, description_.instanceString, description_.eventString)
            .name();
}

std::optional<iox_service_description_t> Service::parse(std::string_view topic) {
    if (std::count(topic.begin(), topic.end(), '/') != 2) return std::nullopt;
    const std::size_t first = topic.find('/');
    const std::size_t last = topic.rfind('/');
    iox_service_description_t found{};
    const bool fits = read_part(topic.substr(0, first), found.serviceString) &&
                      read_part(topic.substr(first + 1, last - first - 1), found.instanceString) &&
                      read_part(topic.substr(last + 1), found.eventString);
    return fits ? std::optional(found) : std::nullopt;
}

std::string literal_pattern(std::string_view topic) {
    std::string pattern;
    for (const char c : topic) {
        if (c == '*' || c == '?' || c == '[' || c == '\\') pattern += '\\';
        pattern += c;
    }
    return pattern;
}

std::uint64_t copy_name(std::string_view name, char* out, std::uint64_t capacity) noexcept {
    if (capacity != 0) {
        const auto fits = std::min<std::uint64_t>(name.size(), capacity - 1);
        out[name.copy(out, static_cast<std::size_t>(fits))] = '\0';
    }
    return name.size();
}

}  // namespace floe::iox
