#pragma once

#include <cstdint>
#include <utility>

#include "floe/detail/core.hpp"

namespace floe {

namespace detail {
class NotifierCore;
FLOE_API void close_core(NotifierCore* core) noexcept;
}  // namespace detail

/// Something that happened. It has no payload, and needs no chunk.
struct Event {
    std::uint32_t id;  ///< The notifier's choice.
    Id origin;         ///< The `id()` of the notifier's participant.
};

/// Sends events under one name. One thread uses it at a time.
class FLOE_API Notifier {
public:
    /// Never waits and never fails, whether or not anyone listens. In a forked child it does
    /// nothing.
    void notify(std::uint32_t id = 0) noexcept;

private:
    friend struct detail::Access;
    explicit Notifier(detail::Endpoint<detail::NotifierCore> core) noexcept
        : core_(std::move(core)) {}

    detail::Endpoint<detail::NotifierCore> core_;
};

/// Receives the events of one name that are sent after its creation, in that order. It
/// keeps the newest `max_depth` of each notifier. One thread uses it at a time.
class FLOE_API EventSubscriber {
public:
    /// The next event, or `empty`.
    Result<Event> take() noexcept;
    /// Sleeps until there is one, or fails with `timed_out`.
    Result<Event> take(Timeout timeout) noexcept;
    /// Exactly how many events were skipped so far.
    std::uint64_t lost() const noexcept { return detail::lost(detail::live(core_)); }

private:
    friend struct detail::Access;
    explicit EventSubscriber(detail::Endpoint<detail::SubscriberCore> core) noexcept
        : core_(std::move(core)) {}

    detail::Endpoint<detail::SubscriberCore> core_;
};

}  // namespace floe
