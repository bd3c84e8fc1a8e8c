#pragma once

#include <cstddef>
#include <cstring>
#include <new>
#include <type_traits>
#include <utility>

#include "floe/detail/handles.hpp"
#include "floe/loan.hpp"
#include "floe/result.hpp"

namespace floe {

/// Sends samples of `T` on one topic. One thread uses it at a time. Destroying it ends the offer;
/// its subscribers still get what it published.
template <class T, class Header = void>
class Publisher {
    using Element = detail::Element<T>;

public:
    /// A chunk for one `T`, default-initialised and never zeroed. A user header is
    /// value-initialised. It never waits for a subscriber. Fails with `limit_reached` at
    /// `max_loans`, `pool_exhausted` or `out_of_memory`.
    Result<Loan<T, Header>> loan() noexcept {
        return borrow(detail::one_value<T>(), detail::default_initialised<T>(1));
    }

    /// A chunk for a slice of `count` elements, which may be 0, or for a message with `count` bytes
    /// of room for its parts. Also fails with `too_large`.
    Result<Loan<T, Header>> loan(std::size_t count) noexcept {
        return borrow(detail::amount<T>(count), detail::default_initialised<T>(count));
    }

    /// Hands the loan to every subscriber. Waits up to `max_block` for a full
    /// lossless subscriber, then fails with `timed_out`. Fails with `invalid_argument` if the loan
    /// is empty or another publisher's. On failure the caller keeps the loan.
    Result<void> publish(Loan<T, Header>&& loan) noexcept {
        detail::RawLoan& raw = detail::Access::raw(loan);
        if (const auto failure = detail::publish(detail::live(core_), raw)) return *failure;
        raw = {};
        return {};
    }

    /// The same for a sample that is replayed, which gets this `original_time()`. Fails with
    /// `invalid_argument` unless the publisher has `replays` set.
    Result<void> republish(Loan<T, Header>&& loan, WallTime original) noexcept {
        detail::RawLoan& raw = detail::Access::raw(loan);
        const std::int64_t time = original.time_since_epoch().count();
        if (const auto failure = detail::republish(detail::live(core_), raw, time)) return *failure;
        raw = {};
        return {};
    }

    /// Publishes a copy of `value`. This and the next four fail like `loan` and `publish`.
    Result<void> publish(const Element& value) noexcept {
        static_assert(!detail::is_slice<T>, "floe: a slice needs publish(elements, count).");
        return send(borrow(1, detail::copied_from(&value, 1)));
    }

    /// Publishes a copy of `count` elements as a slice.
    Result<void> publish(const Element* elements, std::size_t count) noexcept {
        static_assert(detail::is_slice<T>, "floe: only a slice T[] takes a count.");
        return send(borrow(count, detail::copied_from(elements, count)));
    }

    /// Constructs a `T` from `arguments` in shared memory, and publishes it.
    template <class... Arguments>
    Result<void> emplace(Arguments&&... arguments) {
        static_assert(!detail::is_slice<T>, "floe: a slice needs publish_with(count, fill).");
        return send(borrow(detail::one_value<T>(), [&](void* payload) {
            detail::construct<T>(payload, std::forward<Arguments>(arguments)...);
        }));
    }

    /// Loans, calls `fill(payload)` or, with a user header, `fill(payload, header)`, and publishes.
    template <class Fill>
    Result<void> publish_with(Fill&& fill) {
        auto loaned = loan();
        if (!loaned) return loaned.error();
        if constexpr (std::is_void_v<Header>) {
            std::forward<Fill>(fill)(**loaned);
        } else {
            std::forward<Fill>(fill)(**loaned, loaned->header());
        }
        return publish(std::move(*loaned));
    }

    /// Calls `loan(count)`, then `fill(loan)`, which may shrink a slice, and publishes. For a
    /// message with parts `fill` may return a `Result<void>`, and if that is an error nothing is
    /// published.
    template <class Fill>
    Result<void> publish_with(std::size_t count, Fill&& fill) {
        auto loaned = loan(count);
        if (!loaned) return loaned.error();
        if constexpr (detail::is_variable<T> &&
                      std::is_same_v<std::invoke_result_t<Fill, Loan<T, Header>&>, Result<void>>) {
            if (auto filled = std::forward<Fill>(fill)(*loaned); !filled) return filled;
        } else {
            std::forward<Fill>(fill)(*loaned);
        }
        return publish(std::move(*loaned));
    }

    /// Publishes `count` samples, up to 64 at a time, which is quicker for small ones. It calls
    /// `fill(index, payload)` or, with a user header, `fill(index, payload, header)`, which must
    /// not use this publisher. It waits up to `max_block` in all, and returns how many it
    /// published: call it again for the rest. It fails like `loan` and `publish` if it published
    /// none, but `max_loans` does not apply. If `fill` throws, the samples before are published.
    template <class Fill>
    Result<std::size_t> publish_batch(std::size_t count, Fill&& fill) {
        static_assert(!detail::is_slice<T> && !detail::is_variable<T>,
                      "floe: a batch needs a type of fixed size.");
        const auto visit = [&](void* header, void* payload, std::size_t index) {
            detail::default_initialised<T>(1)(payload);
            if constexpr (std::is_void_v<Header>) {
                fill(index, *static_cast<T*>(payload));
            } else {
                fill(index, *static_cast<T*>(payload), *::new (header) Header());
            }
        };
        return detail::in_batches<std::byte>(detail::live(core_), count, visit);
    }

    /// How many subscribers get the next sample.
    std::size_t subscriber_count() const noexcept {
        return detail::subscriber_count(detail::live(core_));
    }

    /// Sleeps until it has at least `count` subscribers, or fails with `timed_out`.
    Result<void> wait_for_subscribers(Timeout timeout, std::size_t count = 1) noexcept {
        return detail::wait_for_subscribers(detail::live(core_), count, timeout);
    }

    /// Hides the topic from discovery and from `publisher_count`, and keeps the history from
    /// newcomers. Until the next `offer`, `publish` fails with `not_offered`. None of these waits.
    void withdraw() noexcept { detail::set_offered(detail::live(core_), false); }
    void offer() noexcept { detail::set_offered(detail::live(core_), true); }
    bool is_offered() const noexcept { return detail::is_offered(detail::live(core_)); }

    /// What its samples give as `publisher()`.
    Id id() const noexcept { return detail::id(detail::live(core_)); }

private:
    friend struct detail::Access;
    explicit Publisher(detail::Endpoint<detail::PublisherCore> core) noexcept
        : core_(std::move(core)) {}

    template <class Construct>
    Result<Loan<T, Header>> borrow(std::size_t count, Construct construct) {
        const auto fetch = [&](detail::RawLoan& raw) {
            const detail::Failure failure = detail::loan(detail::live(core_), count, raw);
            if constexpr (std::is_same_v<Header, detail::AnyHeader>) {
                if (failure == nullptr) std::memset(raw.header, 0, raw.header_size);
            } else if constexpr (!std::is_void_v<Header>) {
                if (failure == nullptr) ::new (static_cast<void*>(raw.header)) Header();
            }
            return failure;
        };
        return detail::borrow<T, Header>(fetch, construct);
    }

    Result<void> send(Result<Loan<T, Header>>&& loaned) noexcept {
        if (!loaned) return loaned.error();
        return publish(std::move(*loaned));
    }

    detail::Endpoint<detail::PublisherCore> core_;
};

}  // namespace floe
