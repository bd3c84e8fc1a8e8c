#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "core/service/connection.hpp"
#include "floe/client.hpp"

namespace floe::detail {

class Inbox;

/// One request in flight. Its fields are its inbox's business.
class PendingCore final : public Waitable {
public:
    Inbox& inbox() const noexcept { return *inbox_; }

    bool is_ready() noexcept override;
    std::optional<Arrivals> arrivals() noexcept override;
    Deadline arm() noexcept override;
    bool connect(const Outlet& outlet) noexcept override;
    bool shares_route() const noexcept override { return true; }
    const ParticipantCore* participant() const noexcept override;

private:
    friend class Inbox;

    bool has_server() const noexcept { return server_.row->tenancy.load() == server_.tenancy; }

    std::atomic<bool> in_use_{false};
    std::atomic<u64> request_{0};  ///< 0 once it wants no more responses.
    Inbox* inbox_ = nullptr;
    Subscription server_;  ///< To which it was sent.
    bool finished_ = false;
    bool told_of_loss_ = false;  ///< Whether a take has given `peer_gone`.
    u64 received_ = 0;
    u32 waiting_ = 0;  ///< Responses that are set aside for it, from `first_` to `last_`.
    u32 first_ = 0;
    u32 last_ = 0;
    std::optional<Error> error_;
};

/// Sorts one client's responses by request. Its mutex guards those, for wait sets and for handles
/// on other threads. It deletes itself when its client and its last request have gone.
class Inbox {
public:
    /// The connection lasts as long as any of the client's requests.
    Inbox(Endpoint<Connection> connection, u32 max_in_flight);

    void close() noexcept;

    const ParticipantCore& participant() const noexcept { return *participant_; }
    SubscriberCore& responses() const noexcept { return *responses_; }

    /// Takes every response that has come, and keeps it for its request.
    void set_all_aside() noexcept;
    /// On the client's thread: makes room for the responses to one request in the present session,
    /// and numbers it.
    Result<Endpoint<PendingCore>> expect(u64& request) noexcept;
    void forget(PendingCore& pending) noexcept;

    Failure take(PendingCore& pending, RawSample& out) noexcept;
    /// `timeout` is for the message.
    Failure take(PendingCore& pending, Deadline deadline, Timeout timeout, RawSample& out) noexcept;
    bool is_ready(PendingCore& pending) noexcept;
    Arrivals arrivals(PendingCore& pending) noexcept;
    bool connect(const Outlet& outlet) noexcept;

private:
    ~Inbox() = default;

    struct SetAside {
        RawSample sample;
        u32 next;
    };

    bool find_unused() noexcept;
    Failure collect(const PendingCore& pending, u32 wanted = 1) noexcept;
    void collect_all() noexcept;
    void keep_for_take(Failure failure) noexcept;
    bool is_drained(Failure failure) noexcept;
    void set_aside(const RawSample& sample) noexcept;
    Failure next(PendingCore& pending, RawSample& out) noexcept;
    void set_request(PendingCore& pending, u64 request) noexcept;
    void abandon(PendingCore& pending) noexcept;
    void vacate(PendingCore& pending) noexcept;
    void discard(PendingCore& pending) noexcept;
    const RawSample& pop(PendingCore& pending) noexcept;

    Endpoint<Connection> connection_;
    ParticipantCore* participant_;
    SubscriberCore* responses_;
    ServiceSubscription& shared_;
    Atomic<u32>* awaited_;  ///< Null if something has overwritten its place.

    std::vector<PendingCore> pendings_;
    std::size_t latest_ = 0;  ///< The last one used, and so the likeliest to be free.
    u64 sent_ = 0;
    HandleCount handles_;

    Mutex mutex_;
    /// An error that came up where no take could give it. The next one that finds nothing does.
    std::optional<Error> unreported_;
    u64 errors_ = 0;                                 ///< How many there have been.
    std::array<SetAside, max_handles> set_aside_{};  ///< By pin, of which each sample has its own.
    const SubscriptionEntry* wait_set_ = nullptr;
    u32 attached_ = 0;
};

inline void close_core(Inbox* inbox) noexcept {
    inbox->close();
}

}  // namespace floe::detail
