#pragma once

#include <optional>

#include "cdr/plan.hpp"

namespace tools::recording::cdr {

/// The CDR of a struct with no fields, for a plan whose source was not recorded.
inline constexpr std::string_view nothing("\0\1\0\0\0", 5);

// The bytes may be anything. Both functions throw `Unconvertible` at a value that does not fit its
// field.

/// The size of the sample that the CDR gives. None if it turns out not to be of the recorded type.
std::optional<std::uint64_t> measure(const Plan& plan, std::string_view cdr);

/// Writes that many bytes, with zeros for all padding and unused room. False for the same cause.
bool decode(const Plan& plan, std::string_view cdr, std::byte* out);

}  // namespace tools::recording::cdr
