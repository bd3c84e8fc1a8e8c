#pragma once

// What a type must be like. It may have come from a user, from shared memory or from the network.

#include "base/numbers.hpp"
#include "floe/type.hpp"

namespace floe::detail {

/// The unit of the bytes that `FLOE_FIELDS` may have left out of a class. They are never compared.
inline constexpr const char* unlisted_unit = "unlisted";

inline constexpr const char* too_deep_fault =
    "a type may be nested 64 deep, and cannot hold a Vector of itself; flatten it, with indices "
    "for links";

/// The strictest alignment of the elements of any part.
u32 alignment_of_parts(const Description& description);

/// What is wrong with it, and the fix, or null. A value of a description that has no fault can be
/// walked with no further check, except of the counts in containers and of parts.
const char* find_fault(const Description& description);
/// The same for all but its descriptions, which is enough to place its samples in chunks.
const char* find_fault_in_sizes(const SampleType& type) noexcept;
const char* find_fault(const SampleType& type);

}  // namespace floe::detail
