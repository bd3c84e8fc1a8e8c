#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "floe/detail/handles.hpp"
#include "floe/result.hpp"
#include "floe/sample.hpp"
#include "floe/timeout.hpp"

namespace floe {

/// Receives the samples of one topic: in the order in which they were published. One thread
/// uses it at a time.
template <class T, class Header = void>
class Subscriber {
public:
    /// The next sample, or `empty`. Fails with `limit_reached`, consuming nothing, while `max_held`
    /// samples are held. In place of `empty` it reports a publisher that it cannot receive from,
    /// with `type_mismatch`, `permission_denied` or `delivery_mismatch`, and `deadline_missed`.
    Result<Sample<T, Header>> take() noexcept {
        return detail::obtain<Sample<T, Header>>(
            [this](auto& raw) { return detail::take(detail::live(core_), raw); });
    }

    /// Like `take()`, but sleeps until there is a sample, or fails with `timed_out` or `shut_down`.
    /// It repeats a refusal that it has reported before only after sleeping for up to 100 ms.
    Result<Sample<T, Header>> take(Timeout timeout) noexcept {
        return detail::obtain<Sample<T, Header>>(
            [&](auto& raw) { return detail::take(detail::live(core_), timeout, raw); });
    }

    /// Calls `use(sample)` for each sample that is waiting now, and returns how many there were.
    /// `use` may take the `Sample` by const reference, or by value to keep it. It fails like
    /// `take()`, even after some calls of `use`, but never with `empty`.
    template <class Use>
    Result<std::size_t> drain(Use&& use) {
        std::size_t count = 0;
        // Bounded, so that a fast publisher cannot keep the caller here.
        for (const std::size_t most = std::max<std::size_t>(unread(), 1); count < most; ++count) {
            auto sample = take();
            if (!sample && sample.error().code() == Errc::empty) break;
            if (!sample) return sample.error();
            use(std::move(*sample));
        }
        return count;
    }

    /// Calls `use(payload)` or, with a user header, `use(payload, header)` for up to `most` waiting
    /// samples, and returns how many. It fails like `take()` if there was none. For a lossless
    /// subscriber it is quicker than single takes. `use` must neither keep the references nor use
    /// this subscriber. If it throws, that sample stays unread.
    template <class Use>
    Result<std::size_t> take_batch(std::size_t most, Use&& use) {
        static_assert(!detail::is_slice<T> && !detail::is_variable<T>,
                      "floe: a batch needs a type of fixed size.");
        const auto visit = [&]([[maybe_unused]] const void* header, const void* payload,
                               std::size_t) {
            if constexpr (std::is_void_v<Header>) {
                use(*static_cast<const T*>(payload));
            } else {
                use(*static_cast<const T*>(payload), *static_cast<const Header*>(header));
            }
        };
        return detail::in_batches<const std::byte>(detail::live(core_), most, visit);
    }

    /// How many samples are waiting.
    std::size_t unread() const noexcept { return detail::unread(detail::live(core_)); }

    /// Exactly how many samples were skipped so far. A lossless subscriber skips none.
    std::uint64_t lost() const noexcept { return detail::lost(detail::live(core_)); }

    /// How many publishers it receives from, less those that have closed or withdrawn.
    std::size_t publisher_count() const noexcept {
        return detail::publisher_count(detail::live(core_));
    }

    /// Sleeps until it has at least `count` publishers, or fails with `timed_out`. In place of
    /// that it reports a publisher that it cannot receive from, like `take()`.
    Result<void> wait_for_publishers(Timeout timeout, std::size_t count = 1) noexcept {
        return detail::wait_for_publishers(detail::live(core_), count, timeout);
    }

    /// A descriptor for `epoll` and the like. It turns readable when there is something to take,
    /// and stays so until `take` fails. After a shutdown it turns readable once more, and `take`
    /// gives `shut_down` in place of `empty`. Do not read or close it. The first call starts a
    /// thread, and attaches the subscriber to a wait set of its own, so it fails like
    /// `Participant::wait_set` and `WaitSet::attach`. The subscriber closes it.
    Result<int> descriptor() noexcept { return detail::descriptor(detail::live(core_)); }

    /// The id under which `inspect` lists it.
    Id id() const noexcept { return detail::id(detail::live(core_)); }

protected:
    friend struct detail::Access;
    explicit Subscriber(detail::Endpoint<detail::SubscriberCore> core) noexcept
        : core_(std::move(core)) {}

    detail::Endpoint<detail::SubscriberCore> core_;
};

}  // namespace floe
