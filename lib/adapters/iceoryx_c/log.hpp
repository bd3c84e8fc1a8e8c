#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "floe/result.hpp"

namespace floe::iox {

/// Each prints one line to stderr, if the level of `iox_set_loglevel` admits it.
void log_info(std::string_view text) noexcept;
void log_warning(std::string_view text) noexcept;
void log_error(std::string_view text) noexcept;

/// Prints at any level, and aborts. For calls that cannot report a failure, as in iceoryx.
[[noreturn]] void die(std::string_view text) noexcept;

template <class T>
T or_die(Result<T>&& result) noexcept {
    if (!result) die(result.error().message());
    return std::move(*result);
}

/// Logs the errors of one endpoint, but not the same kind twice in a row, since callers retry.
class Complaints {
public:
    void add(const Error& error) noexcept {
        if (std::exchange(last_, error.code()) != error.code()) log_warning(error.message());
    }

private:
    std::optional<Errc> last_;
};

}  // namespace floe::iox
