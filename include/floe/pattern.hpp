#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "floe/untyped.hpp"

namespace floe {

namespace detail {
class PatternCore;
FLOE_API void close_core(PatternCore* core) noexcept;
FLOE_API Waitable& waitable(PatternCore& core) noexcept;
}  // namespace detail

/// One topic that a `PatternSubscriber` has subscribed to.
struct Match {
    std::string topic;
    /// Whether that is the name of an event. Each of its samples is then the event's 32-bit id.
    bool is_event = false;
    UntypedSubscriber subscriber;
};

/// Subscribes to each topic that a filter selects, and hands out the subscribers. Whoever makes a
/// topic's first publisher also makes its subscriber, so that gets the very first sample, even
/// while this process is stopped. One thread uses it at a time.
///
/// A subscriber that was taken outlives this object, and the others close with it. If one is
/// destroyed, its topic's next publisher brings a new one.
class FLOE_API PatternSubscriber {
public:
    /// The next topic, or `empty`. A publisher never fails for want of room for a subscriber, of
    /// which all patterns together get half of the domain's. This then fails once, with
    /// `limit_reached` or the like: see `catch_up`.
    Result<Match> take() noexcept;
    /// Sleeps until there is one, or fails with `timed_out` or `shut_down`.
    Result<Match> take(Timeout timeout) noexcept;

    /// How many publishers have so far started with no subscriber of this object's, for want of
    /// room.
    std::uint64_t unmatched() const noexcept;

    /// Subscribes to the selected topics that have a publisher but no subscriber of this object's,
    /// as far as it can, for `take` to hand out. Fails like `Participant::subscriber`.
    Result<void> catch_up() noexcept;

    /// One more subscriber of a topic, with a depth that suits the publishers that it has now.
    Result<UntypedSubscriber> subscribe(const Topic& topic, bool lossless) noexcept;

    /// If the subscriber has no publisher and nothing unread, closes it and returns its last
    /// `lost()`. It is then as if moved from. Unlike destroying it, this cannot cut off a publisher
    /// that is just starting. It also does nothing if the registry is busy for 1 ms.
    static std::optional<std::uint64_t> retire(UntypedSubscriber& subscriber) noexcept;

private:
    friend struct detail::Access;
    explicit PatternSubscriber(detail::Endpoint<detail::PatternCore> core) noexcept
        : core_(std::move(core)) {}

    detail::Endpoint<detail::PatternCore> core_;
};

}  // namespace floe
