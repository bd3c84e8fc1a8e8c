#include <cstdlib>
#include <map>

#include "call.hpp"
#include "inbox.hpp"
#include "options.hpp"
#include "runtime.hpp"

namespace floe::iox {
namespace {

Terms terms_of(const iox_server_options_t& options) noexcept {
    return {options.requestQueueFullPolicy == QueueFullPolicy_BLOCK_PRODUCER,
            options.clientTooSlowPolicy == ConsumerTooSlowPolicy_WAIT_FOR_CONSUMER};
}

UntypedPublisher claim_service(const Service& service, Terms terms) {
    PublisherOptions options;
    options.exclusive = true;
    options.offered = false;
    const SampleType type{{server_type_name, 1, 1, terms.bits()}, true, {}};
    return or_die(participant()->untyped_publisher(server_topic(service), type, options));
}

class IoxServer final : public Inbox {
public:
    IoxServer(Service service, const iox_server_options_t& options)
        : Inbox(Kind::server, request_topic(service),
                call_queue(terms_of(options),
                           clamp_option("requestQueueCapacity", options.requestQueueCapacity, 1,
                                        most_requests))),
          service_(std::move(service)),
          terms_(terms_of(options)),
          claim_(claim_service(service_, terms_)),
          clients_(or_die(participant()->discovery(client_pattern()))) {
        const auto on_change = [this, &changes = *clients_] {
            while (changes.take()) continue;
            forget_gone_clients();
        };
        if (const auto attached = janitor_->attach(*clients_, on_change); !attached) {
            die(attached.error().message());
        }
        if (options.offerOnCreate) offer();
    }

    ~IoxServer() override {
        leave_reactors();
        clients_.reset();
    }

    const Service& service() const noexcept { return service_; }

    // The inbox is open whenever clients can see the offer.
    void offer() noexcept {
        open();
        const Lock lock(mutex_);
        if (claim_) claim_->offer();
    }

    void withdraw() noexcept {
        if (const Lock lock(mutex_); claim_) claim_->withdraw();
        close();
    }

    bool is_offered() noexcept {
        const Lock lock(mutex_);
        return claim_ && claim_->is_offered();
    }

    bool has_clients() noexcept {
        if (!is_offered()) return false;
        const std::string prefix = response_prefix(service_);
        const auto found = or_die(participant()->find(client_pattern()));
        return std::any_of(found.begin(), found.end(), [&](const EndpointInfo& one) {
            const auto client = std::strtoull(one.topic.c_str() + prefix.size(), nullptr, 10);
            return one.role == Role::subscriber && terms_.suit(Terms::from_bits(client));
        });
    }

    iox_AllocationResult loan(const void* request, std::uint32_t size, std::uint32_t alignment,
                              void*& payload) noexcept {
        if (request == nullptr) return AllocationResult_INVALID_PARAMETER_FOR_REQUEST_HEADER;
        const CallHeader asked = *call_header_of(request);
        Lock lock(mutex_);
        std::shared_ptr<Outbox> outbox = open_outbox(asked.client);
        if (!outbox) return AllocationResult_UNDEFINED_ERROR;
        const iox_AllocationResult result =
            loan_call(*outbox, {asked.client, asked.sequence}, size, alignment, payload);
        if (result == AllocationResult_SUCCESS) {
            responses_.add(payload, std::move(outbox));
        } else {
            lock.unlock();
            let_go(std::move(outbox));
        }
        return result;
    }

    iox_ServerSendResult send(const void* payload) noexcept {
        auto outbox = take_back(payload);
        if (!outbox) return ServerSendResult_INVALID_RESPONSE;
        if (const bool offered = is_offered(); !offered || !outbox->has_subscribers()) {
            outbox->release(payload);
            let_go(std::move(outbox));
            return offered ? ServerSendResult_CLIENT_NOT_AVAILABLE : ServerSendResult_NOT_OFFERED;
        }
        const Outbox::Outcome outcome = outbox->send(payload);
        let_go(std::move(outbox));
        switch (outcome) {
            case Outbox::Outcome::sent: break;
            case Outbox::Outcome::not_loaned: return ServerSendResult_INVALID_RESPONSE;
            case Outbox::Outcome::dropped: return ServerSendResult_UNDEFINED_ERROR;
        }
        return ServerSendResult_SUCCESS;
    }

    void release_response(const void* payload) noexcept {
        auto outbox = take_back(payload);
        if (!outbox) return;
        outbox->release(payload);
        let_go(std::move(outbox));
    }

    void leave() noexcept override {
        Inbox::leave();
        // If `exit` has interrupted a call of this server, the janitor may be stuck behind it.
        if (!lock_at_exit(mutex_)) return;
        clients_.reset();
        janitor_.reset();
        const Lock lock = lock_at_exit(mutex_);
        if (!lock) return;
        claim_.reset();
        responses_.leave();
        for (const auto& [client, outbox] : outboxes_) outbox->leave();
    }

private:
    std::string client_pattern() const { return literal_pattern(response_prefix(service_)) + '*'; }

    /// An outbox that is shared has a loan out, or is sending and may be blocked.
    void forget_gone_clients() noexcept {
        const Lock lock(mutex_);
        for (auto one = outboxes_.begin(); one != outboxes_.end();) {
            const bool needed = one->second.use_count() > 1 || one->second->has_subscribers();
            one = needed ? std::next(one) : outboxes_.erase(one);
        }
    }

    /// After a loan has ended. The janitor has spared its outbox if the client went meanwhile.
    void let_go(std::shared_ptr<Outbox>&& outbox) noexcept {
        Lock lock(mutex_);
        const bool has_client = outbox->has_subscribers();
        outbox.reset();
        lock.unlock();
        if (!has_client) forget_gone_clients();
    }

    /// The outbox that loaned `payload`, which the caller must send or release. Else null.
    std::shared_ptr<Outbox> take_back(const void* payload) noexcept {
        const Lock lock(mutex_);
        return responses_.remove(payload);
    }

    std::shared_ptr<Outbox> open_outbox(std::uint64_t client) noexcept {
        if (const auto found = outboxes_.find(client); found != outboxes_.end()) {
            return found->second;
        }
        if (!claim_) return nullptr;
        auto opened = Outbox::open(response_prefix(service_) + std::to_string(client),
                                   {0, true, terms_.waits});
        if (opened) return outboxes_[client] = std::move(*opened);
        log_error(opened.error().message());
        return nullptr;
    }

    Service service_;
    Terms terms_;
    std::optional<UntypedPublisher> claim_;                      ///< Until the process exits.
    std::map<std::uint64_t, std::shared_ptr<Outbox>> outboxes_;  ///< By the client's address.
    Ledger<std::shared_ptr<Outbox>> responses_{most_loans};      ///< Where each loan is from.
    std::shared_ptr<Listener> janitor_ = janitor();
    std::optional<Discovery>
        clients_;  ///< So that a client's end is noticed while the server sleeps.
};

}  // namespace
}  // namespace floe::iox

using namespace floe::iox;

void iox_server_options_init(iox_server_options_t* options) {
    iox_server_options_t defaults{};
    defaults.requestQueueCapacity = most_requests;
    defaults.offerOnCreate = true;
    defaults.requestQueueFullPolicy = QueueFullPolicy_DISCARD_OLDEST_DATA;
    defaults.clientTooSlowPolicy = ConsumerTooSlowPolicy_DISCARD_OLDEST_DATA;
    seal(options, defaults);
}

bool iox_server_options_is_initialized(const iox_server_options_t* options) {
    return is_sealed(options);
}

iox_server_t iox_server_init(iox_server_storage_t* storage, const char* service,
                             const char* instance, const char* event,
                             const iox_server_options_t* options) {
    return create<iox_server_t, IoxServer>(storage, Service(service, instance, event),
                                           options_or_defaults(options, iox_server_options_init));
}

void iox_server_deinit(iox_server_t self) {
    destroy(self);
}

iox_ServerRequestResult iox_server_take_request(iox_server_t self, const void** payload) {
    auto& server = object<IoxServer>(self);
    switch (server.take(output(payload))) {
        case ChunkReceiveResult_SUCCESS: return ServerRequestResult_SUCCESS;
        case ChunkReceiveResult_TOO_MANY_CHUNKS_HELD_IN_PARALLEL:
            return ServerRequestResult_TOO_MANY_REQUESTS_HELD_IN_PARALLEL;
        case ChunkReceiveResult_NO_CHUNK_AVAILABLE:
            return server.is_offered()
                       ? ServerRequestResult_NO_PENDING_REQUESTS
                       : ServerRequestResult_NO_PENDING_REQUESTS_AND_SERVER_DOES_NOT_OFFER;
        case ChunkReceiveResult_UNDEFINED_ERROR: break;
    }
    return ServerRequestResult_UNDEFINED_CHUNK_RECEIVE_ERROR;
}

void iox_server_release_request(iox_server_t self, const void* payload) {
    object<Inbox>(self).release(payload);
}

iox_AllocationResult iox_server_loan_response(iox_server_t self, const void* request,
                                              void** payload, uint32_t size) {
    return iox_server_loan_aligned_response(self, request, payload, size,
                                            IOX_C_CHUNK_DEFAULT_USER_PAYLOAD_ALIGNMENT);
}

iox_AllocationResult iox_server_loan_aligned_response(iox_server_t self, const void* request,
                                                      void** payload, uint32_t size,
                                                      uint32_t alignment) {
    return object<IoxServer>(self).loan(request, size, alignment, output(payload));
}

iox_ServerSendResult iox_server_send(iox_server_t self, void* payload) {
    return object<IoxServer>(self).send(payload);
}

void iox_server_release_response(iox_server_t self, void* payload) {
    object<IoxServer>(self).release_response(payload);
}

iox_service_description_t iox_server_get_service_description(iox_server_t self) {
    return object<IoxServer>(self).service().description();
}

void iox_server_offer(iox_server_t self) {
    object<IoxServer>(self).offer();
}

void iox_server_stop_offer(iox_server_t self) {
    object<IoxServer>(self).withdraw();
}

bool iox_server_is_offered(iox_server_t self) {
    return object<IoxServer>(self).is_offered();
}

bool iox_server_has_clients(iox_server_t self) {
    return object<IoxServer>(self).has_clients();
}

bool iox_server_has_requests(iox_server_t self) {
    return object<Inbox>(self).has_data();
}

bool iox_server_has_missed_requests(iox_server_t self) {
    return object<Inbox>(self).take_loss();
}

void iox_server_release_queued_requests(iox_server_t self) {
    object<Inbox>(self).release_queued();
}
