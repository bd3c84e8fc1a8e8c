#pragma once

// iceoryx's names, and the floe topics that stand for them.

#include <optional>
#include <string>
#include <string_view>

#include "api.hpp"

namespace floe::iox {

/// A service, an instance and an event, each cut to `longest_name` as iceoryx cuts them.
class Service {
public:
    Service(const char* service, const char* instance, const char* event);

    /// The description behind a `topic()`. None if that is no such topic.
    static std::optional<iox_service_description_t> parse(std::string_view topic);

    const iox_service_description_t& description() const noexcept { return description_; }
    /// "service/instance/event".
    const std::string& topic() const noexcept { return topic_; }

private:
    iox_service_description_t description_{};
    std::string topic_;
};

/// A pattern that only `topic` matches.
std::string literal_pattern(std::string_view topic);

/// Writes as much of `name` as fits before a NUL, and returns its whole length.
std::uint64_t copy_name(std::string_view name, char* out, std::uint64_t capacity) noexcept;

}  // namespace floe::iox
