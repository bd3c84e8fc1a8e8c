#pragma once

#include <utility>

#include "floe/call.hpp"
#include "floe/detail/handles.hpp"

namespace floe {

namespace detail {
class ClientCore;
FLOE_API void close_core(ClientCore* core) noexcept;
class PendingCore;
FLOE_API void close_core(PendingCore* core) noexcept;
FLOE_API Failure loan(ClientCore& core, std::size_t count, RawLoan& out) noexcept;
FLOE_API Result<Endpoint<PendingCore>> send(ClientCore& core, RawLoan& loan) noexcept;
FLOE_API Failure call(ClientCore& core, RawLoan& loan, Timeout timeout, RawSample& out) noexcept;
FLOE_API Result<void> wait_for_server(ClientCore& core, Timeout timeout) noexcept;
FLOE_API Failure take(PendingCore& core, RawSample& out) noexcept;
FLOE_API Failure take(PendingCore& core, Timeout timeout, RawSample& out) noexcept;
FLOE_API Waitable& waitable(PendingCore& core) noexcept;
}  // namespace detail

/// The responses to one request, in order. Destroying it, on any thread, discards those that are
/// left. It may outlive its client. Of one client's, only one may sleep in `take` at a time.
template <class Out>
class Pending {
public:
    /// The next response, or `empty`. Fails with `finished` after the last, and with `peer_gone` if
    /// the server closed or died before it sent that. Fails with `limit_reached` while its client
    /// has `max_handles` responses held, or set aside for its other requests.
    Result<Response<Out>> take() noexcept {
        return detail::obtain<Response<Out>>(
            [&](auto& raw) { return detail::take(detail::live(core_), raw); });
    }

    /// Like `take()`, but sleeps until there is a response, or fails with `timed_out`.
    Result<Response<Out>> take(Timeout timeout) noexcept {
        return detail::obtain<Response<Out>>(
            [&](auto& raw) { return detail::take(detail::live(core_), timeout, raw); });
    }

private:
    friend struct detail::Access;
    explicit Pending(detail::Endpoint<detail::PendingCore> core) noexcept
        : core_(std::move(core)) {}

    detail::Endpoint<detail::PendingCore> core_;
};

/// Sends requests to whichever server the service has at the time. `In` and `Out` may be slices.
/// One thread uses it at a time.
template <class In, class Out>
class Client {
    using Element = detail::Element<In>;

public:
    /// A chunk for a request. Fails like `Publisher::loan`.
    Result<CallLoan<In>> loan() noexcept {
        return borrow(detail::one_value<In>(), detail::default_initialised<In>(1));
    }

    /// The same for a slice of `count` elements, or a message with `count` bytes for its parts.
    Result<CallLoan<In>> loan(std::size_t count) noexcept {
        return borrow(detail::amount<In>(count), detail::default_initialised<In>(count));
    }

    /// Hands the loan to the server. Fails with `peer_gone` if there is none,
    /// `limit_reached` at `max_in_flight`, and `timed_out` after `max_block`. The first call that
    /// meets a new server allocates, and may fail like `Participant::client`. On failure the caller
    /// keeps the loan.
    Result<Pending<Out>> send(CallLoan<In>&& loan) noexcept {
        return detail::Access::wrap<Pending<Out>>(
            detail::send(detail::live(core_), detail::Access::raw(loan)));
    }

    /// Sends a copy of `value`. Fails like `loan` and `send`.
    Result<Pending<Out>> send(const Element& value) noexcept {
        static_assert(!detail::is_slice<In>, "floe: a slice needs send(elements, count).");
        return dispatch(borrow(1, detail::copied_from(&value, 1)));
    }

    /// Sends a copy of `count` elements as a slice.
    Result<Pending<Out>> send(const Element* elements, std::size_t count) noexcept {
        static_assert(detail::is_slice<In>, "floe: only a slice T[] takes a count.");
        return dispatch(borrow(count, detail::copied_from(elements, count)));
    }

    /// Sends a copy of `value`, sleeps until the first response, and discards any later ones.
    /// `timeout` covers the send too. Fails like `send` and `Pending::take`.
    Result<Response<Out>> call(const Element& value, Timeout timeout) noexcept {
        static_assert(!detail::is_slice<In>, "floe: a slice needs call(loan, timeout).");
        auto loaned = borrow(1, detail::copied_from(&value, 1));
        if (!loaned) return loaned.error();
        return call(std::move(*loaned), timeout);
    }

    /// The same for a loan.
    Result<Response<Out>> call(CallLoan<In>&& loan, Timeout timeout) noexcept {
        return detail::obtain<Response<Out>>([&](auto& raw) {
            return detail::call(detail::live(core_), detail::Access::raw(loan), timeout, raw);
        });
    }

    /// Sleeps until the service has a server, or fails with `timed_out`. With one that it cannot
    /// talk to, it fails like `Participant::client`.
    Result<void> wait_for_server(Timeout timeout) noexcept {
        return detail::wait_for_server(detail::live(core_), timeout);
    }

private:
    friend struct detail::Access;
    explicit Client(detail::Endpoint<detail::ClientCore> core) noexcept : core_(std::move(core)) {}

    template <class Construct>
    Result<CallLoan<In>> borrow(std::size_t count, Construct construct) {
        return detail::borrow<In, Call>(
            [&](auto& raw) { return detail::loan(detail::live(core_), count, raw); }, construct);
    }

    Result<Pending<Out>> dispatch(Result<CallLoan<In>>&& loaned) noexcept {
        if (!loaned) return loaned.error();
        return send(std::move(*loaned));
    }

    detail::Endpoint<detail::ClientCore> core_;
};

}  // namespace floe
