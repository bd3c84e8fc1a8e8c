#pragma once

#include "core/service/call_types.hpp"
#include "core/topic/publisher_core.hpp"
#include "core/topic/subscriber_core.hpp"
#include "floe/queue_client.hpp"
#include "registry/sessions.hpp"

namespace floe::detail {

/// A client's publisher of requests, its subscriber of responses, and its session with the present
/// server. It is all that a `QueueClient` needs. A `Client` adds an `Inbox`.
class Connection {
public:
    /// `pendings` is how many requests the client can say that it awaits. With 0 it awaits all.
    [[gnu::cold]] static Result<Endpoint<Connection>> open(
        const std::shared_ptr<ParticipantCore>& participant, const std::string& service,
        const CallTypes& types, const QueueClientOptions& options, u32 pendings);
    [[gnu::cold]] void close() noexcept;

    ParticipantCore& participant() const noexcept { return *participant_; }
    const Error::Subject& service() const noexcept { return service_; }
    SubscriberCore& responses() const noexcept { return *responses_; }
    const Session& session() const noexcept { return session_; }

    Failure loan(std::size_t count, RawLoan& out) noexcept;
    /// Makes sure of a session in which it can send. It does not wait past `deadline`.
    Failure reach_server(Deadline deadline) noexcept {
        return session_.is_offered() ? nullptr : reconnect(deadline);
    }
    /// After that: sends the loan as `request`. It waits up to `max_block`, and not past
    /// `deadline`.
    Failure send(RawLoan& loan, u64 request, Deadline deadline) noexcept;
    /// Both of them, with the next number.
    Result<u64> send(RawLoan& loan) noexcept;
    Result<void> wait_for_server(Timeout timeout) noexcept;

private:
    Connection(std::shared_ptr<ParticipantCore> participant, const std::string& service,
               CallTypes types, const QueueClientOptions& options);
    ~Connection();

    Result<void> connect(Deadline deadline);
    void end_session() noexcept;
    [[gnu::cold]] Failure reconnect(Deadline deadline) noexcept;
    [[gnu::cold]] Error no_server(Errc code, Timeout waited) const noexcept;
    [[gnu::cold]] Failure queue_full(Timeout waited) noexcept;

    std::shared_ptr<ParticipantCore> participant_;
    Error::Subject service_;
    CallTypes types_;
    Timeout max_block_;
    Timeout wait_for_backlog_;
    Endpoint<PublisherCore> requests_;
    Endpoint<SubscriberCore> responses_;
    Session session_;
    u64 sent_ = 0;
    std::optional<Error> error_;
};

}  // namespace floe::detail
