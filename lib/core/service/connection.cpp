#include "core/service/connection.hpp"

#include "base/guarded.hpp"
#include "platform/closing.hpp"

namespace floe::detail {

Result<Endpoint<Connection>> Connection::open(const std::shared_ptr<ParticipantCore>& participant,
                                              const std::string& service, const CallTypes& types,
                                              const QueueClientOptions& options, u32 pendings) {
    Endpoint<Connection> self(new Connection(participant, service, types, options));
    const Address address{TopicKind::requests, service};
    PublisherOptions sending;
    sending.max_loans = options.max_loans;
    sending.max_block = options.max_block;
    sending.segment = options.segment;
    auto requests =
        PublisherCore::make(participant, address, types.request, types.untyped, sending);
    if (!requests) return requests.error();
    self->requests_ = std::move(*requests);

    SubscriptionRequest queue{{TopicKind::responses, service}, &types.response, options.responses};
    queue.options.max_held = options.max_held;
    queue.options.attributes = options.attributes;
    queue.sent_type = &types.request;
    auto responses = SubscriberCore::open(participant, queue, [&](const EndpointContext& context) {
        return open_responses(context, queue, pendings);
    });
    if (!responses) return responses.error();
    self->responses_ = std::move(*responses);

    const auto channel = participant->with_registry([&](const EndpointContext& context) {
        return open_requests(context, {address, types.request, sending, self->requests_->segment()},
                             self->responses_->subscription());
    });
    if (!channel) return channel.error();
    FLOE_TRY(self->requests_->bind(*channel));
    FLOE_TRY(self->connect(never));
    return self;
}

Connection::Connection(std::shared_ptr<ParticipantCore> participant, const std::string& service,
                       CallTypes types, const QueueClientOptions& options)
    : participant_(std::move(participant)),
      service_(std::make_shared<const std::string>(service)),
      types_(std::move(types)),
      max_block_(options.max_block),
      wait_for_backlog_(options.wait_for_backlog) {}

void Connection::close() noexcept {
    if (participant_->fork_guard().inherited()) return;
    if (responses_) responses_->leave_wait_set();  // A callback may still be sending.
    delete this;
}

// The channel of requests closes last, since that tells the server that the client has gone.
Connection::~Connection() {
    responses_.reset();
    end_session();
}

void Connection::end_session() noexcept {
    // If the server has adopted the channel, this fails and changes nothing.
    if (session_.responses) {
        detail::close(participant_->registry(), session_.responses, Phase::closed);
    }
    session_ = {};
}

/// Opens a session with the present server, unless it has that or there is none.
Result<void> Connection::connect(Deadline deadline) {
    if (session_.is_open()) return {};
    end_session();
    if (!find_server(participant_->context(), *service_)) return {};
    const auto session = participant_->with_registry(
        [this](const EndpointContext& context) {
            return open_session(context,
                                {*service_, types_.request, types_.response, requests_->channel(),
                                 responses_->subscription(), wait_for_backlog_});
        },
        wait_for_backlog_, deadline);
    if (!session) return session.error();
    session_ = *session;
    return {};
}

Failure Connection::reconnect(Deadline deadline) noexcept {
    const auto connected = guarded([&] { return connect(deadline); });
    if (!connected) return &error_.emplace(connected.error());
    // A server that has just come may have gone again, which the request's take then reports.
    if (session_.server && session_.server->endpoint.is_offered()) return nullptr;
    return &error_.emplace(no_server(Errc::peer_gone, Timeout::zero()));
}

Failure Connection::loan(std::size_t count, RawLoan& out) noexcept {
    const Failure failure = detail::loan(*requests_, count, out);
    if (failure == nullptr) write_call(out.header, {});
    return failure;
}

Failure Connection::send(RawLoan& loan, u64 request, Deadline deadline) noexcept {
    if (loan.core == &*requests_) {
        write_call(loan.header, {request, session_.responses.tenancy.generation(),
                                 static_cast<u16>(session_.responses.index), 0});
        if (!requests_->has_room()) {
            const Timeout patience = std::min(max_block_, Timeout(deadline - Clock::now()));
            Timeout left = patience;
            const auto has_gone = [this] { return !session_.is_offered(); };
            if (const Failure failure = requests_->wait_for_room(left, has_gone)) {
                return failure->code() == Errc::timed_out ? queue_full(patience) : failure;
            }
            if (has_gone()) {
                return &error_.emplace(
                    Errc::peer_gone,
                    "the server of '{s}' has closed, died or withdrawn before it "
                    "had room for this request; send the loan again",
                    service_);
            }
        }
    }
    const Failure failure = publish(*requests_, loan);
    if (failure == nullptr) loan = {};
    return failure;
}

Result<u64> Connection::send(RawLoan& loan) noexcept {
    if (participant_->fork_guard().inherited()) return inherited_handle();
    if (!responses_->is_offered()) {
        return Error(Errc::not_offered,
                     "the client of '{s}' is withdrawn; call offer(), and send again", service_);
    }
    if (const Failure failure = reach_server(never)) return *failure;
    if (const Failure failure = send(loan, sent_ + 1, never)) return *failure;
    return ++sent_;
}

Result<void> Connection::wait_for_server(Timeout timeout) noexcept {
    if (participant_->fork_guard().inherited()) return inherited_handle();
    const Deadline deadline = deadline_after(timeout);
    Result<void> outcome;
    const auto found = [&] {
        if (participant_->is_shut_down()) {
            outcome = shut_down_error();
            return true;
        }
        if (session_.server) participant_->cleaner().check(session_.server.tenancy.owner());
        outcome = guarded([&] { return connect(deadline); });
        return !outcome || session_.is_offered();
    };
    const bool ended = participant_->wait_until(requests_->channel()->room, deadline, found);
    return ended ? outcome : no_server(Errc::timed_out, timeout);
}

Error Connection::no_server(Errc code, Timeout waited) const noexcept {
    return {code,
            code == Errc::peer_gone
                ? "service '{s}' has no server{p}; start one, or call wait_for_server first"
                : "service '{s}' has no server{p} after {0} ms; start one, or compare the name and "
                  "domain with shm-inspect",
            service_,
            {in_milliseconds(waited)},
            session_.server ? " that is offered" : ""};
}

Failure Connection::queue_full(Timeout waited) noexcept {
    return &error_.emplace(
        Errc::timed_out,
        "the server of '{s}' still has {0} requests of this client unread after {1} ms; send the "
        "loan again, or raise max_block, the call's timeout or the server's queue",
        service_, Error::Figures{session_.server->depth.load(relaxed), in_milliseconds(waited)});
}

Failure loan(Connection& core, std::size_t count, RawLoan& out) noexcept {
    return core.loan(count, out);
}

Result<std::uint64_t> send(Connection& core, RawLoan& loan) noexcept {
    return core.send(loan);
}

Result<void> wait_for_server(Connection& core, Timeout timeout) noexcept {
    return core.wait_for_server(timeout);
}

SubscriberCore& responses(const Connection& core) noexcept {
    return core.responses();
}

Waitable& waitable(Connection& core) noexcept {
    return core.responses();
}

void close_core(Connection* core) noexcept {
    close_safely(core);
}

}  // namespace floe::detail
