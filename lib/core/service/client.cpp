// A client is one publisher, an inbox, and its session with the present server.

#include "api/arguments.hpp"
#include "base/guarded.hpp"
#include "core/service/call_type.hpp"
#include "core/service/inbox.hpp"
#include "core/topic/publisher_core.hpp"
#include "floe/participant.hpp"
#include "platform/closing.hpp"
#include "protocol/sleep.hpp"
#include "protocol/wakeups.hpp"

namespace floe {
namespace detail {

class ClientCore {
public:
    ClientCore(std::shared_ptr<ParticipantCore> participant, const std::string& service,
               CallTypes types)
        : participant_(std::move(participant)),
          service_(std::make_shared<const std::string>(service)),
          types_(std::move(types)) {}

    Result<void> open(const ClientOptions& options) {
        PublisherOptions sending;
        sending.max_loans = options.max_loans;
        sending.max_block = max_block_ = options.max_block;
        sending.segment = options.segment;
        auto requests =
            PublisherCore::make(participant_, *service_, types_.request, false, sending);
        if (!requests) return requests.error();
        auto responses = SubscriberCore::open(
            participant_,
            {{TopicKind::response, *service_}, &types_.response, lossless(options.queue)},
            {0, max_handles}, occupy_subscription);
        if (!responses) return responses.error();
        inbox_ = Endpoint<Inbox>(
            new Inbox(participant_, service_, std::move(*responses), options.max_in_flight));

        const auto channel = participant_->with_registry([&](const EndpointContext& context) {
            return occupy_channel(context, {{TopicKind::request, *service_},
                                            types_.request,
                                            sending,
                                            (*requests)->segment(),
                                            &inbox_->responses().subscription()});
        });
        if (!channel) return channel.error();
        (*requests)->bind(*channel);
        inbox_->keep(std::move(*requests));
        announce(participant_->tables());
        return connect();
    }

    void close() noexcept {
        if (!participant_->fork_guard().inherited()) delete this;
    }

    Failure loan(std::size_t count, RawLoan& out) noexcept {
        const Failure failure = detail::loan(inbox_->requests(), count, out);
        if (failure == nullptr) write_call(out.header, {});
        return failure;
    }

    /// It waits as long as the options allow, and not past `deadline`.
    Result<Endpoint<PendingCore>> send(RawLoan& loan, Deadline deadline = never) noexcept {
        if (participant_->fork_guard().inherited()) return inherited_handle();
        if (!session_.is_open()) {
            FLOE_TRY(guarded([&] { return connect(deadline); }));
            if (!session_.server) return no_server(Errc::peer_gone, {});
        }
        Call call{0, session_.responses.tenancy.generation(),
                  static_cast<u16>(session_.responses.index), 0};
        auto pending = inbox_->expect(session_, call.request);
        if (!pending) return pending;
        PublisherCore& requests = inbox_->requests();
        Timeout patience = max_block_;
        Failure failure = nullptr;
        if (loan.core == &requests) {
            write_call(loan.header, call);
            if (deadline != never) patience = std::min(patience, Timeout(deadline - Clock::now()));
            failure = requests.make_room(patience);
        }
        if (failure == nullptr) failure = publish(requests, loan);
        if (failure == nullptr) {
            loan = {};
        } else {
            pending = failure->code() == Errc::timed_out ? queue_full(patience) : *failure;
        }
        return pending;
    }

    Failure call(RawLoan& loan, Timeout timeout, RawSample& out) noexcept {
        if (participant_->fork_guard().inherited()) return &inherited_handle();
        if (participant_->is_shut_down()) return &shut_down_error();
        const Deadline deadline = deadline_after(timeout);
        const auto pending = send(loan, deadline);
        const Failure failure =
            pending ? inbox_->take(**pending, deadline, timeout, out) : &pending.error();
        return failure != nullptr ? &error_.emplace(*failure) : nullptr;
    }

    Result<void> wait_for_server(Timeout timeout) noexcept {
        if (participant_->fork_guard().inherited()) return inherited_handle();
        const Deadline deadline = deadline_after(timeout);
        Result<void> outcome;
        const auto found = [&] {
            if (participant_->is_shut_down()) {
                outcome = shut_down_error();
                return true;
            }
            if (session_.server) participant_->cleaner().check(session_.server.tenancy.owner());
            if (!session_.is_open()) outcome = guarded([&] { return connect(deadline); });
            return !outcome || session_.is_open();
        };
        const bool ended = sleep_until(
            inbox_->requests().channel()->room, deadline, [] {}, found);
        return ended ? outcome : no_server(Errc::timed_out, timeout);
    }

private:
    /// Ends the last session, and opens one with the present server if there is one.
    Result<void> connect(Deadline deadline = never) {
        session_ = {};
        inbox_->set_responses({});
        if (!find_server(participant_->context(), *service_)) return {};
        const auto session = participant_->with_registry(
            [this](const EndpointContext& context) {
                return open_session(
                    context, {*service_, types_.request, types_.response,
                              inbox_->requests().channel(), inbox_->responses().subscription()});
            },
            deadline);
        if (!session) return session.error();
        session_ = *session;
        inbox_->set_responses(session_.responses);
        return {};
    }

    Error no_server(Errc code, std::chrono::nanoseconds waited) const noexcept {
        return {code,
                code == Errc::peer_gone
                    ? "service '{s}' has no server; start one, or call wait_for_server first"
                    : "service '{s}' has no server after {0} ms; start one, or compare the name "
                      "and domain with shm-inspect",
                service_,
                {in_milliseconds(waited)}};
    }

    Error queue_full(Timeout waited) const noexcept {
        return {Errc::timed_out,
                "the server of '{s}' still has {0} requests of this client unread after {1} ms; "
                "send the loan again, or raise max_block, the call's timeout or the server's queue",
                service_,
                {session_.server->depth.load(relaxed), in_milliseconds(waited)}};
    }

    std::shared_ptr<ParticipantCore> participant_;
    Error::Subject service_;
    CallTypes types_;
    Timeout max_block_ = forever;
    Endpoint<Inbox> inbox_;
    Session session_;
    std::optional<Error> error_;
};

Failure loan(ClientCore& core, std::size_t count, RawLoan& out) noexcept {
    return core.loan(count, out);
}

Result<Endpoint<PendingCore>> send(ClientCore& core, RawLoan& loan) noexcept {
    return core.send(loan);
}

Failure call(ClientCore& core, RawLoan& loan, Timeout timeout, RawSample& out) noexcept {
    return core.call(loan, timeout, out);
}

Result<void> wait_for_server(ClientCore& core, Timeout timeout) noexcept {
    return core.wait_for_server(timeout);
}

void close_core(ClientCore* core) noexcept {
    close_safely(core);
}

}  // namespace detail

Result<detail::Endpoint<detail::ClientCore>> Participant::open_client(
    const Topic& service, const SampleType& in, const SampleType& out,
    const ClientOptions& options) const noexcept {
    using namespace detail;
    return guarded([&]() -> Result<Endpoint<ClientCore>> {
        FLOE_TRY(check_service(service.name(), in, out, options.queue, options.max_loans,
                               "max_in_flight", options.max_in_flight));
        FLOE_TRY(health());
        Endpoint<ClientCore> core(new ClientCore(core_, service.name(), {in, out}));
        FLOE_TRY(core->open(options));
        return core;
    });
}

}  // namespace floe
