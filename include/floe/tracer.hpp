#pragma once

#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

#include "floe/detail/core.hpp"

namespace floe {

namespace detail {
class TracerCore;
FLOE_API void close_core(TracerCore* core) noexcept;
}  // namespace detail

/// One part of a sample's stay at one subscriber.
struct Stage {
    /// Whether it runs from the take to the release. Otherwise it runs from the publish to the
    /// take.
    bool is_hold = false;
    Id subscriber = 0;
    Id publisher = 0;
    Id origin = 0;  ///< The publisher's participant.
    std::uint64_t sequence = 0;
    std::chrono::steady_clock::time_point from;
    std::chrono::steady_clock::time_point to;
};

/// While it exists, the subscribers of the topics and events that match its pattern note when they
/// take and release each sample, and their publishers read the clock. That ends when it is
/// destroyed, or its process dies. One thread uses it at a time.
class FLOE_API Tracer {
public:
    /// Adds the stages that have ended since the last call, and starts to trace any subscriber that
    /// is new. Call it every few milliseconds: each subscriber keeps only its last 2,048 stages, or
    /// fewer in a small registry. Fails like `Participant::subscriber`, and has then still added
    /// those of the others.
    Result<void> collect(std::vector<Stage>& stages) noexcept;

    /// How many stages were overwritten before they were collected.
    std::uint64_t missed() const noexcept;

private:
    friend struct detail::Access;
    explicit Tracer(detail::Endpoint<detail::TracerCore> core) noexcept : core_(std::move(core)) {}

    detail::Endpoint<detail::TracerCore> core_;
};

}  // namespace floe
