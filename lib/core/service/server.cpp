// A server is one subscriber, and one publisher for each client that it has answered.

#include "core/service/server.hpp"

#include <map>

#include "base/guarded.hpp"
#include "core/topic/publisher_core.hpp"
#include "core/topic/subscriber_core.hpp"
#include "platform/closing.hpp"
#include "registry/sessions.hpp"

namespace floe::detail {

class ServerCore {
public:
    ServerCore(std::shared_ptr<ParticipantCore> participant, const std::string& service,
               CallTypes types, const ServerOptions& options)
        : participant_(std::move(participant)),
          service_(std::make_shared<const std::string>(service)),
          types_(std::move(types)) {
        options_.max_loans = options.max_loans;
        options_.max_block = options.max_block;
        options_.segment = options.segment;
    }

    Result<void> open(const ServerOptions& options) {
        FLOE_TRY(make_spare());
        SubscriptionRequest queue{
            {TopicKind::requests, *service_}, &types_.request, {options.lossless, options.queue}};
        queue.options.max_held = options.max_held;
        queue.options.attributes = options.attributes;
        queue.sent_type = &types_.response;
        queue.offered = options.offered;
        auto requests =
            SubscriberCore::open(participant_, queue, [&](const EndpointContext& context) {
                return open_server(context, queue, spare_->segment());
            });
        if (!requests) return requests.error();
        requests_ = std::move(*requests);
        return {};
    }

    void close() noexcept {
        if (participant_->fork_guard().inherited()) return;
        if (requests_) requests_->leave_wait_set();  // A callback may still be responding.
        requests_.reset();
        delete this;
    }

    SubscriberCore& requests() const noexcept { return *requests_; }

    template <class... Wait>
    Failure take(RawSample& out, Wait... timeout) noexcept {
        const Failure failure = detail::take(*requests_, timeout..., out);
        if (requests_->changes_seen() != pruned_at_) prune();
        return failure;
    }

    Failure loan(const Call& call, std::size_t count, RawLoan& out) noexcept {
        if (participant_->fork_guard().inherited()) return &inherited_handle();
        Responder* responder = find(call);
        if (responder == nullptr) {
            if (const auto adopted = guarded([&] { return adopt(call); }); !adopted) {
                return fail(adopted.error());
            }
            responder = find(call);
        }
        if (responder == nullptr || !responder->has_client()) return client_gone();
        PublisherCore& publisher = *responder->publisher;
        Lease& lease = registry().service_of(publisher.channel()).lease;
        if (!lease.begin_loan(call.generation)) return client_gone();
        const Failure failure = detail::loan(publisher, count, out);
        if (failure == nullptr) {
            write_call(out.header, call);
        } else {
            end_loan(registry(), publisher.channel());
        }
        return failure;
    }

    bool is_abandoned(const Call& call) const noexcept {
        if (participant_->fork_guard().inherited()) return true;
        const Tables& tables = participant_->tables();
        const Channel channel = tables.channels[call.channel];
        if (!channel || channel.tenancy.generation() != call.generation) return true;
        const Subscription client = client_of(tables, channel);
        return !client || !client.tenancy.is_open() || !client->endpoint.is_offered() ||
               !awaits(client, call);
    }

    Failure respond(RawLoan& loan, bool last) noexcept {
        if (participant_->fork_guard().inherited()) return &inherited_handle();
        if (loan.core == nullptr) {
            return fail({Errc::invalid_argument,
                         "the server of '{s}' was given an empty loan; respond with each loan once",
                         service_});
        }
        // Found by its publisher, since reading the loan would wait for the stores to it.
        const Channel& channel = loan.core->channel();
        const Responder* responder =
            find({0, channel.tenancy.generation(), static_cast<u16>(channel.index), 0});
        if (responder == nullptr) return client_gone();
        PublisherCore& publisher = *responder->publisher;
        Call& call = *std::launder(reinterpret_cast<Call*>(loan.header));
        Failure failure = nullptr;
        if (Timeout patience = options_.max_block; !publisher.has_room()) {
            const auto is_moot = [&] {
                return !responder->can_be_reached() || has_dropped(responder->client, call);
            };
            // By reference, or `std::function` would allocate.
            failure = publisher.wait_for_room(patience, std::cref(is_moot));
        }
        if (!responder->can_be_reached()) return client_gone();
        // Or it would keep its chunk and its place in the queue until the client next looks.
        if (has_dropped(responder->client, call)) {
            give_back(std::exchange(loan, {}));
            return nullptr;
        }
        call.last = last ? 1 : 0;
        if (failure == nullptr) failure = publish(publisher, loan);
        if (failure == nullptr) {
            loan = {};
            end_loan(registry(), channel);
            return nullptr;
        }
        if (failure->code() != Errc::timed_out) return failure;
        return fail({Errc::limit_reached,
                     "a client of '{s}' has all its {0} responses unread; respond again later, or "
                     "let it lengthen its queue",
                     service_,
                     {responder->client->depth.load(relaxed)}});
    }

private:
    struct Responder {
        Endpoint<PublisherCore> publisher;
        Subscription client;

        bool has_client() const noexcept {
            return client && client.tenancy.is_open() &&
                   client.row->tenancy.load() == client.tenancy;
        }
        bool can_be_reached() const noexcept {
            return has_client() && client->endpoint.is_offered();
        }
    };

    const Registry& registry() const noexcept { return participant_->registry(); }

    static void end_loan(const Registry& registry, const Channel& channel) noexcept {
        if (registry.service_of(channel).lease.end_loan()) close_responses(channel);
    }

    bool awaits(const Subscription& client, const Call& call) const noexcept {
        const Block block = registry().service_of(client).awaited.load();
        const u32 place = place_of(call.request);
        const auto* marks = participant_->tables().heap.find<Atomic<u32>>(block, place + 1);
        return !block ||
               (marks != nullptr && marks[place].load(relaxed) == await_mark(call.request));
    }

    bool has_dropped(const Subscription& client, const Call& call) const noexcept {
        return registry().service_of(client).has_abandoned.load(relaxed) != 0 &&
               !awaits(client, call);
    }

    static u64 key_of(const Call& call) noexcept {
        return u64{call.generation} << 16 | call.channel;
    }

    Failure fail(const Error& error) noexcept { return &error_.emplace(error); }
    Failure client_gone() noexcept {
        return fail(
            {Errc::peer_gone,
             "the client of this request to '{s}' has closed, died or withdrawn; drop the request",
             service_});
    }

    Responder* find(const Call& call) noexcept {
        const auto found = responders_.find(key_of(call));
        return found != responders_.end() ? &found->second : nullptr;
    }

    Result<void> make_spare() {
        if (spare_) return {};
        auto made = PublisherCore::make(participant_, {TopicKind::responses, *service_},
                                        types_.response, types_.untyped, options_);
        if (!made) return made.error();
        spare_ = std::move(*made);
        return {};
    }

    /// Adds no responder if the client has gone.
    Result<void> adopt(const Call& call) {
        FLOE_TRY(make_spare());
        const Channel channel = adopt_responses(participant_->registration(), requests_->id(),
                                                call.channel, call.generation);
        if (!channel) return {};
        if (auto bound = spare_->bind(channel, end_loan); !bound) {
            return channel.same_tenant() ? bound : Result<void>();
        }
        Responder responder{std::move(spare_), client_of(participant_->tables(), channel)};
        if (responder.has_client()) responders_.emplace(key_of(call), std::move(responder));
        return {};
    }

    void prune() noexcept {
        pruned_at_ = requests_->changes_seen();
        for (auto one = responders_.begin(); one != responders_.end();) {
            one = one->second.has_client() ? std::next(one) : responders_.erase(one);
        }
    }

    std::shared_ptr<ParticipantCore> participant_;
    Error::Subject service_;
    CallTypes types_;
    PublisherOptions options_;
    Endpoint<SubscriberCore> requests_;
    Endpoint<PublisherCore> spare_;  ///< For the next new client.
    std::map<u64, Responder> responders_;
    u32 pruned_at_ = 0;
    std::optional<Error> error_;
};

Result<Endpoint<ServerCore>> make_server(const std::shared_ptr<ParticipantCore>& participant,
                                         const std::string& service, const CallTypes& types,
                                         const ServerOptions& options) {
    Endpoint<ServerCore> core(new ServerCore(participant, service, types, options));
    FLOE_TRY(core->open(options));
    return core;
}

Failure take(ServerCore& core, RawSample& out) noexcept {
    return core.take(out);
}

Failure take(ServerCore& core, Timeout timeout, RawSample& out) noexcept {
    return core.take(out, timeout);
}

Failure loan(ServerCore& core, const Call& call, std::size_t count, RawLoan& out) noexcept {
    return core.loan(call, count, out);
}

Failure respond(ServerCore& core, RawLoan& loan, bool last) noexcept {
    return core.respond(loan, last);
}

bool is_abandoned(const ServerCore& core, const Call& call) noexcept {
    return core.is_abandoned(call);
}

SubscriberCore& requests(const ServerCore& core) noexcept {
    return core.requests();
}

Waitable& waitable(ServerCore& core) noexcept {
    return core.requests();
}

void close_core(ServerCore* core) noexcept {
    close_safely(core);
}

}  // namespace floe::detail
