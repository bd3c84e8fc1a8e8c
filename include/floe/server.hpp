#pragma once

#include <utility>

#include "floe/call.hpp"
#include "floe/detail/handles.hpp"

namespace floe {

namespace detail {
class ServerCore;
FLOE_API void close_core(ServerCore* core) noexcept;
FLOE_API Failure take(ServerCore& core, RawSample& out) noexcept;
FLOE_API Failure take(ServerCore& core, Timeout timeout, RawSample& out) noexcept;
FLOE_API Failure loan(ServerCore& core, const Call& call, std::size_t count, RawLoan& out) noexcept;
FLOE_API Failure respond(ServerCore& core, RawLoan& loan, bool last) noexcept;
FLOE_API bool is_abandoned(const ServerCore& core, const Call& call) noexcept;
FLOE_API SubscriberCore& requests(const ServerCore& core) noexcept;
FLOE_API Waitable& waitable(ServerCore& core) noexcept;
}  // namespace detail

/// Whether a response is its request's last.
enum class Then : bool { finished, more };

/// Answers the requests of one service, in any order. `In` and `Out` may be slices. By default it
/// never waits for a client. One thread uses it at a time.
template <class In, class Out>
class Server {
    using Element = detail::Element<Out>;

public:
    /// Names the request that is being answered: a `Request`, or a copy of its `header()`.
    struct To {
        To(const Request<In>& request) noexcept : call(request.header()) {}
        To(const Call& header) noexcept : call(header) {}
        Call call;
    };

    /// The next request, or `empty`. They come in the order in which they were sent. Fails
    /// with `limit_reached`, consuming nothing, while `max_held` requests are held.
    Result<Request<In>> take() noexcept {
        return detail::obtain<Request<In>>(
            [&](auto& raw) { return detail::take(detail::live(core_), raw); });
    }

    /// Like `take()`, but sleeps until there is one, or fails with `timed_out`.
    Result<Request<In>> take(Timeout timeout) noexcept {
        return detail::obtain<Request<In>>(
            [&](auto& raw) { return detail::take(detail::live(core_), timeout, raw); });
    }

    /// Whether nobody waits for a response any more: its `call` has timed out, its `Pending` is
    /// finished or destroyed, or its client has gone. Such a request is still delivered, and a
    /// response to it is discarded, so ask this before and during long work.
    bool is_abandoned(To request) const noexcept {
        return detail::is_abandoned(detail::live(core_), request.call);
    }

    /// A chunk for a response. Fails like `Publisher::loan`, and with `peer_gone` if the client has
    /// died, or has closed along with all its `Pending`s. The first for each client allocates.
    Result<CallLoan<Out>> loan(To to) noexcept {
        return borrow(to, detail::one_value<Out>(), detail::default_initialised<Out>(1));
    }

    /// The same for a slice of `count` elements, or a message with `count` bytes for its parts.
    Result<CallLoan<Out>> loan(To to, std::size_t count) noexcept {
        return borrow(to, detail::amount<Out>(count), detail::default_initialised<Out>(count));
    }

    /// Hands the loan to its client. Fails with `peer_gone`, or with `limit_reached` if the
    /// client's queue is still full after `max_block`. On failure the caller keeps the loan.
    Result<void> respond(CallLoan<Out>&& loan, Then then = Then::finished) noexcept {
        const auto failure =
            detail::respond(detail::live(core_), detail::Access::raw(loan), then == Then::finished);
        if (failure != nullptr) return *failure;
        return {};
    }

    /// Responds with a copy of `value`. Fails like `loan` and `respond`.
    Result<void> respond(To to, const Element& value, Then then = Then::finished) noexcept {
        static_assert(!detail::is_slice<Out>, "floe: a slice needs respond(request, elements, n).");
        return send(borrow(to, 1, detail::copied_from(&value, 1)), then);
    }

    /// Responds with a copy of `count` elements as a slice.
    Result<void> respond(To to, const Element* elements, std::size_t count,
                         Then then = Then::finished) noexcept {
        static_assert(detail::is_slice<Out>, "floe: only a slice T[] takes a count.");
        return send(borrow(to, count, detail::copied_from(elements, count)), then);
    }

    /// How many requests are waiting, and how many a server that is not `lossless` has skipped.
    std::size_t unread() const noexcept { return detail::unread(requests()); }
    std::uint64_t lost() const noexcept { return detail::lost(requests()); }

    /// Hides the service from discovery and from clients, whose `send` fails with `peer_gone` until
    /// the next `offer`. It keeps the name, and may still answer what was sent before.
    void withdraw() noexcept { detail::set_offered(requests(), false); }
    void offer() noexcept { detail::set_offered(requests(), true); }
    bool is_offered() const noexcept { return detail::is_offered(requests()); }

    /// The id under which discovery lists it.
    Id id() const noexcept { return detail::id(requests()); }

private:
    friend struct detail::Access;
    explicit Server(detail::Endpoint<detail::ServerCore> core) noexcept : core_(std::move(core)) {}

    detail::SubscriberCore& requests() const noexcept {
        return detail::requests(detail::live(core_));
    }

    template <class Construct>
    Result<CallLoan<Out>> borrow(const To& to, std::size_t count, Construct construct) {
        return detail::borrow<Out, Call>(
            [&](auto& raw) { return detail::loan(detail::live(core_), to.call, count, raw); },
            construct);
    }

    Result<void> send(Result<CallLoan<Out>>&& loaned, Then then) noexcept {
        if (!loaned) return loaned.error();
        return respond(std::move(*loaned), then);
    }

    detail::Endpoint<detail::ServerCore> core_;
};

}  // namespace floe
