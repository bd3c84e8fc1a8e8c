#pragma once

#include <chrono>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <floe/floe.hpp>

namespace selftest {

/// Far longer than anything takes on a system that works.
inline constexpr std::chrono::seconds patience(10);

/// One line of the report. `run` has a process of its own, and throws the cause of a failure.
struct Check {
    const char* name;
    void (*run)();
};

/// What floe assumes of every system, and of those that this back end is for.
std::vector<Check> system_probes();
std::vector<Check> backend_probes();
/// Gives an object `bytes` of memory as this back end does. Returns an `errno` value.
int grow(int descriptor, std::size_t bytes);

/// floe itself, between processes.
std::vector<Check> library_checks();

/// A small domain of this run's own.
const floe::ParticipantOptions& domain();

inline void require(bool condition, const std::string& cause) {
    if (!condition) throw std::runtime_error(cause);
}

/// For a call that gives an `errno` value.
void require_success(int reason, const char* call, const char* advice);

template <class T>
T must(floe::Result<T>&& result) {
    if (!result) throw std::runtime_error(result.error().message());
    return std::move(result).value();
}

/// Waits until `condition` holds. False if patience ran out.
bool eventually(const std::function<bool()>& condition);

}  // namespace selftest
