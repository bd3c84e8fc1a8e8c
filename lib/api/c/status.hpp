#pragma once

// How the C interface fails: with a status, and a message that the thread can ask for.

#include "base/guarded.hpp"
#include "floe/floe.h"

/// Returns from the calling function if the argument is null.
#define FLOE_NEED(argument) \
    if ((argument) == nullptr) return floe::detail::c::is_null(__func__, #argument)

/// The same for what the function is to fill, which it empties.
#define FLOE_EMPTY_OUT(argument) \
    FLOE_NEED(argument);         \
    *(argument) = {}

namespace floe::detail::c {

/// Makes it this thread's last failure.
floe_status fail(const Error& error) noexcept;

/// `function` and `argument` must be literals.
[[gnu::cold]] floe_status is_null(const char* function, const char* argument) noexcept;
/// `why` follows the names of the two, as in "is closed; open another".
[[gnu::cold]] floe_status refuse(const char* function, const char* argument,
                                 const char* why) noexcept;

inline floe_status status_of(const Error* failure) noexcept {
    return failure == nullptr ? FLOE_OK : fail(*failure);
}

inline floe_status status_of(const Result<void>& result) noexcept {
    return result ? FLOE_OK : fail(result.error());
}

/// Copies the value, if there is one.
template <class T>
floe_status status_of(const Result<T>& result, T* out) noexcept {
    if (!result) return fail(result.error());
    *out = *result;
    return FLOE_OK;
}

/// Runs `work`, which may allocate, and returns a `Result<void>`.
template <class Work>
floe_status attempt(Work work) noexcept {
    return status_of(guarded(work));
}

}  // namespace floe::detail::c
