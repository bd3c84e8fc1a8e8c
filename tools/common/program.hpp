#pragma once

// What floe's command-line tools have in common: exit statuses, complaints, and their `main`.

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <floe/result.hpp>

namespace tools {

/// The process's exit status.
enum class Status : std::uint8_t { fine = 0, problem = 1, wrong_usage = 2 };

/// Prints one line on stderr, so that stdout holds nothing but data.
void complain(std::string_view message);

/// Prints `error`, and returns the exit status that goes with it.
Status fail(const floe::Error& error);

/// The value. Otherwise it throws, and for a bad name `std::invalid_argument`.
template <class T>
T must(floe::Result<T>&& result) {
    if (result) return std::move(result).value();
    if (result.error().code() == floe::Errc::bad_name)
        throw std::invalid_argument(result.error().message());
    throw std::runtime_error(result.error().message());
}

/// Runs the program of that name. An exception is a problem, and `std::invalid_argument` is wrong
/// usage.
int run_program(const char* name, const std::function<Status()>& body);

}  // namespace tools
