#pragma once

#include "core/participant/participant_core.hpp"

namespace floe::detail {

/// Why a loan for `subject` has found no chunk in that pool or the others of its size, and who has
/// them. `reason` is a `ChunkCache::shortage`.
Error explain_shortage(ParticipantCore& participant, Segment& segment, u32 pool, int reason,
                       const Error::Subject& subject) noexcept;

}  // namespace floe::detail
