#pragma once

// Below the rmw functions, failures are exceptions. Those functions catch them all.

#include <stdexcept>
#include <utility>

#include <floe/result.hpp>

namespace floe::ros {

struct Failure : std::runtime_error {
    using runtime_error::runtime_error;
};

/// Bytes that are no message of the expected type.
struct Malformed : Failure {
    using Failure::Failure;
};

/// A peer has made no room in time.
struct TimedOut : Failure {
    using Failure::Failure;
};

template <class T>
T checked(Result<T>&& result) {
    if (!result) throw Failure(result.error().message());
    return std::move(result).value();
}

}  // namespace floe::ros
