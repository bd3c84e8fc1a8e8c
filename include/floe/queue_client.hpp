#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "floe/call.hpp"
#include "floe/detail/handles.hpp"

namespace floe {

namespace detail {
class Connection;
FLOE_API void close_core(Connection* core) noexcept;
FLOE_API Failure loan(Connection& core, std::size_t count, RawLoan& out) noexcept;
FLOE_API Result<std::uint64_t> send(Connection& core, RawLoan& loan) noexcept;
FLOE_API Result<void> wait_for_server(Connection& core, Timeout timeout) noexcept;
FLOE_API SubscriberCore& responses(const Connection& core) noexcept;
FLOE_API Waitable& waitable(Connection& core) noexcept;
}  // namespace detail

/// A client with no `Pending`s: the responses to all its requests come in one queue, as the C
/// interfaces of iceoryx and ROS 2 have them. So nothing tells it that a request will stay
/// unanswered. In a wait set it is ready when there is a response. One thread uses it at a time.
template <class In, class Out>
class QueueClient {
public:
    /// A chunk for a request. Fails like `Publisher::loan`.
    Result<CallLoan<In>> loan() noexcept { return borrow(detail::one_value<In>()); }

    /// The same for a slice of `count` elements, or a message with `count` bytes for its parts.
    Result<CallLoan<In>> loan(std::size_t count) noexcept {
        return borrow(detail::amount<In>(count));
    }

    /// Hands the loan to the server, and returns the request's number. The numbers count from 1,
    /// and each response has its request's as `header().request`. Fails like `Client::send`.
    Result<std::uint64_t> send(CallLoan<In>&& loan) noexcept {
        return detail::send(detail::live(core_), detail::Access::raw(loan));
    }

    /// The next response. These four are like a subscriber's.
    Result<Response<Out>> take() noexcept {
        return detail::obtain<Response<Out>>(
            [this](auto& raw) { return detail::take(responses(), raw); });
    }
    Result<Response<Out>> take(Timeout timeout) noexcept {
        return detail::obtain<Response<Out>>(
            [&](auto& raw) { return detail::take(responses(), timeout, raw); });
    }
    std::size_t unread() const noexcept { return detail::unread(responses()); }
    std::uint64_t lost() const noexcept { return detail::lost(responses()); }

    /// Like `Client::wait_for_server`.
    Result<void> wait_for_server(Timeout timeout) noexcept {
        return detail::wait_for_server(detail::live(core_), timeout);
    }

    /// Hides the client from discovery and from its server, whose `respond` fails with `peer_gone`.
    /// Until the next `offer`, `send` fails with `not_offered`. What is queued can still be taken.
    void withdraw() noexcept { detail::set_offered(responses(), false); }
    void offer() noexcept { detail::set_offered(responses(), true); }
    bool is_offered() const noexcept { return detail::is_offered(responses()); }

    /// The id under which discovery lists it.
    Id id() const noexcept { return detail::id(responses()); }

private:
    friend struct detail::Access;
    explicit QueueClient(detail::Endpoint<detail::Connection> core) noexcept
        : core_(std::move(core)) {}

    detail::SubscriberCore& responses() const noexcept {
        return detail::responses(detail::live(core_));
    }

    Result<CallLoan<In>> borrow(std::size_t count) {
        return detail::borrow<In, Call>(
            [&](auto& raw) { return detail::loan(detail::live(core_), count, raw); },
            detail::default_initialised<In>(count));
    }

    detail::Endpoint<detail::Connection> core_;
};

}  // namespace floe
