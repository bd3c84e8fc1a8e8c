#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

#include "floe/detail/core.hpp"

namespace floe {

namespace detail {
class WaitSetCore;
FLOE_API void close_core(WaitSetCore* core) noexcept;
}  // namespace detail

/// When a source that has something to take is reported.
enum class Report : bool {
    while_ready,  ///< Until there is nothing left.
    on_arrival,   ///< Only if something has arrived since its last report.
};

/// The sources that one `wait` found ready. It is valid until the next, or the set's end.
class Ready {
public:
    /// One ready source. Tell it by its tag, or with `contains`.
    struct Entry {
        const void* source;  ///< Opaque, and not the address of the handle.
        std::uint64_t tag;   ///< As given to `attach`.
    };

    /// A view of `entries`, which it does not own.
    Ready(const Entry* entries, std::size_t count) noexcept : begin_(entries), count_(count) {}

    /// A `wait` that succeeds gives at least one entry, and each source once.
    const Entry* begin() const noexcept { return begin_; }
    const Entry* end() const noexcept { return begin_ + count_; }
    std::size_t size() const noexcept { return count_; }

    /// Whether `source` is among them.
    template <class Source>
    bool contains(const Source& source) const noexcept {
        const void* wanted = &detail::Access::source(source);
        return std::any_of(begin(), end(), [&](const Entry& one) { return one.source == wanted; });
    }

private:
    const Entry* begin_;
    std::size_t count_;
};

/// Lets one thread sleep on many sources: any mix of `Subscriber`, `Latest`, `Server`, `Pending`,
/// `EventSubscriber`, `PatternSubscriber`, `Discovery`, `Timer` and `Trigger`.
///
/// It is level-triggered: a source is reported exactly while a `take` would give something new. So
/// one that holds `max_held` samples is not, until one of them is released.
/// One thread waits at a time, and any may attach and detach. Sources and the set may be moved,
/// and destroyed in any order.
class FLOE_API WaitSet {
public:
    /// `tag` comes back in `Ready`. Fails with `limit_reached` past `max_sources`, and with
    /// `invalid_argument` if the source is attached somewhere already, belongs to another domain,
    /// or is a `Pending` whose client has one in another set.
    template <class Source>
    Result<void> attach(Source& source, std::uint64_t tag = 0,
                        Report when = Report::while_ready) noexcept {
        return add(detail::Access::source(source), tag, when);
    }

    /// The same with a callback for `run`, which is as for `Listener::attach`. Its tag is 0.
    template <class Source>
    Result<void> attach(Source& source, const std::function<void()>& callback,
                        Report when = Report::while_ready) noexcept {
        return add(detail::Access::source(source), callback, when);
    }

    /// Does nothing if the source is not attached here. On another thread than that of `run`, it
    /// waits for the source's running callback.
    template <class Source>
    void detach(Source& source) noexcept {
        remove(detail::Access::source(source));
    }

    /// Sleeps until some source is ready, and gives all that are, each first in turn. Fails with
    /// `timed_out`, `shut_down`, and during `run` with `invalid_argument`.
    Result<Ready> wait(Timeout timeout = forever) noexcept;

    /// Waits, and runs the callback of each ready source on this thread, until the participant is
    /// shut down or the set destroyed. Then it succeeds. It fails with `system_error` when a
    /// callback throws, and with `invalid_argument` when a source with no callback is ready. After
    /// either it may be called again.
    Result<void> run() noexcept;

    /// A descriptor for `epoll` and the like. It turns readable when a source is ready, and stays
    /// so until a `wait` finds none: call `wait(0s)` until it fails. Do not read or close it. The
    /// first call starts a thread, and must not come during `wait` or `run`. The set closes it.
    Result<int> descriptor() noexcept;

private:
    friend struct detail::Access;
    explicit WaitSet(detail::Endpoint<detail::WaitSetCore> core) noexcept
        : core_(std::move(core)) {}

    Result<void> add(detail::Waitable& source, std::uint64_t tag, Report when) noexcept;
    Result<void> add(detail::Waitable& source, const std::function<void()>& callback,
                     Report when) noexcept;
    void remove(detail::Waitable& source) noexcept;

    detail::Endpoint<detail::WaitSetCore> core_;
};

}  // namespace floe
