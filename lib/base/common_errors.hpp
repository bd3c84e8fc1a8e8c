#pragma once

// Errors that any handle may give. They are never destroyed, since handles in static storage may
// ask for them to the very end.

#include "floe/error.hpp"

namespace floe::detail {

/// For every call on a handle that a forked child inherited.
const Error& inherited_handle() noexcept;

/// For every wait after `Participant::shutdown`.
const Error& shut_down_error() noexcept;

}  // namespace floe::detail
