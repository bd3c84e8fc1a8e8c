#include "call.hpp"
#include "inbox.hpp"
#include "options.hpp"
#include "runtime.hpp"

namespace floe::iox {
namespace {

Terms terms_of(const iox_client_options_t& options) noexcept {
    return {options.responseQueueFullPolicy == QueueFullPolicy_BLOCK_PRODUCER,
            options.serverTooSlowPolicy == ConsumerTooSlowPolicy_WAIT_FOR_CONSUMER};
}

/// The half of a client that must exist before its inbox, which is named after it.
struct Requester {
    Requester(Service name, Terms own)
        : service(std::move(name)),
          terms(own),
          requests(or_die(Outbox::open(request_topic(service), {0, true, own.waits}))),
          reply_to(requests->id() << Terms::width | own.bits()) {}

    Service service;
    Terms terms;
    std::unique_ptr<Outbox> requests;
    std::uint64_t reply_to;
};

class IoxClient final : public Requester, public Inbox {
public:
    IoxClient(Service name, const iox_client_options_t& options)
        : Requester(std::move(name), terms_of(options)),
          Inbox(Kind::client, response_prefix(service) + std::to_string(reply_to),
                call_queue(terms, clamp_option("responseQueueCapacity",
                                               options.responseQueueCapacity, 1, most_responses))),
          servers_(or_die(participant()->discovery(literal_pattern(server_topic(service))))) {
        if (options.connectOnCreate) open();
    }

    ~IoxClient() override { leave_reactors(); }

    iox_ConnectionState connection() noexcept {
        if (state() == State::closed) return ConnectionState_NOT_CONNECTED;
        return has_server() ? ConnectionState_CONNECTED : ConnectionState_WAIT_FOR_OFFER;
    }

    iox_ClientSendResult send(const void* payload) noexcept {
        if (payload == nullptr) return ClientSendResult_INVALID_REQUEST;
        if (const iox_ConnectionState now = connection(); now != ConnectionState_CONNECTED) {
            requests->release(payload);
            return now == ConnectionState_NOT_CONNECTED ? ClientSendResult_NO_CONNECT_REQUESTED
                                                        : ClientSendResult_SERVER_NOT_AVAILABLE;
        }
        switch (requests->send(payload)) {
            case Outbox::Outcome::sent: break;
            case Outbox::Outcome::not_loaned: return ClientSendResult_INVALID_REQUEST;
            case Outbox::Outcome::dropped: return ClientSendResult_UNDEFINED_ERROR;
        }
        return ClientSendResult_SUCCESS;
    }

    void leave() noexcept override {
        Inbox::leave();
        requests->leave();
        if (const Lock lock = lock_at_exit(mutex_)) servers_.reset();
    }

private:
    /// Whether a server is offered whose policies suit this client's.
    bool has_server() noexcept {
        const Lock lock(mutex_);
        while (servers_) {
            const auto change = servers_->take();
            if (!change) return server_ != 0;
            const EndpointInfo& endpoint = change->endpoint;
            if (endpoint.role != Role::publisher || !endpoint.type) continue;
            if (change->what == Happening::left || change->what == Happening::died) {
                if (endpoint.id == server_) server_ = 0;
            } else if (terms.suit(Terms::from_bits(endpoint.type->payload.version))) {
                server_ = endpoint.id;
            } else if (change->what == Happening::appeared) {
                log_warning("the client of '" + printable(service.topic()) +
                            "' cannot use its server; a queue with BLOCK_PRODUCER needs "
                            "WAIT_FOR_CONSUMER on the other side");
            }
        }
        return false;
    }

    std::optional<Discovery> servers_;  ///< Until the process exits.
    Id server_ = 0;
};

}  // namespace
}  // namespace floe::iox

using namespace floe::iox;

void iox_client_options_init(iox_client_options_t* options) {
    iox_client_options_t defaults{};
    defaults.responseQueueCapacity = most_responses;
    defaults.connectOnCreate = true;
    defaults.responseQueueFullPolicy = QueueFullPolicy_DISCARD_OLDEST_DATA;
    defaults.serverTooSlowPolicy = ConsumerTooSlowPolicy_DISCARD_OLDEST_DATA;
    seal(options, defaults);
}

bool iox_client_options_is_initialized(const iox_client_options_t* options) {
    return is_sealed(options);
}

iox_client_t iox_client_init(iox_client_storage_t* storage, const char* service,
                             const char* instance, const char* event,
                             const iox_client_options_t* options) {
    return create<iox_client_t, IoxClient>(storage, Service(service, instance, event),
                                           options_or_defaults(options, iox_client_options_init));
}

void iox_client_deinit(iox_client_t self) {
    destroy(self);
}

iox_AllocationResult iox_client_loan_request(iox_client_t self, void** payload, uint32_t size) {
    return iox_client_loan_aligned_request(self, payload, size,
                                           IOX_C_CHUNK_DEFAULT_USER_PAYLOAD_ALIGNMENT);
}

iox_AllocationResult iox_client_loan_aligned_request(iox_client_t self, void** payload,
                                                     uint32_t size, uint32_t alignment) {
    auto& client = object<IoxClient>(self);
    return loan_call(*client.requests, {client.reply_to}, size, alignment, output(payload));
}

void iox_client_release_request(iox_client_t self, void* payload) {
    object<IoxClient>(self).requests->release(payload);
}

iox_ClientSendResult iox_client_send(iox_client_t self, void* payload) {
    return object<IoxClient>(self).send(payload);
}

void iox_client_connect(iox_client_t self) {
    object<Inbox>(self).open();
}

void iox_client_disconnect(iox_client_t self) {
    object<Inbox>(self).close();
}

iox_ConnectionState iox_client_get_connection_state(iox_client_t self) {
    return object<IoxClient>(self).connection();
}

iox_ChunkReceiveResult iox_client_take_response(iox_client_t self, const void** payload) {
    return object<Inbox>(self).take(output(payload));
}

void iox_client_release_response(iox_client_t self, const void* payload) {
    object<Inbox>(self).release(payload);
}

void iox_client_release_queued_responses(iox_client_t self) {
    object<Inbox>(self).release_queued();
}

bool iox_client_has_responses(iox_client_t self) {
    return object<Inbox>(self).has_data();
}

bool iox_client_has_missed_responses(iox_client_t self) {
    return object<Inbox>(self).take_loss();
}

iox_service_description_t iox_client_get_service_description(iox_client_t self) {
    return object<IoxClient>(self).service.description();
}
