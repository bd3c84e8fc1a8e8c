#include "call.hpp"
#include "names.hpp"
#include "options.hpp"
#include "sending.hpp"

namespace floe::iox {
namespace {

Terms terms_of(const iox_client_options_t& options) noexcept {
    return {options.responseQueueFullPolicy == QueueFullPolicy_BLOCK_PRODUCER,
            options.serverTooSlowPolicy == ConsumerTooSlowPolicy_WAIT_FOR_CONSUMER};
}

class IoxClient final : public Inbox {
public:
    IoxClient(Service name, const iox_client_options_t& options)
        : Inbox(Kind::client, name.topic(),
                {{terms_of(options).blocks,
                  clamp_option("responseQueueCapacity", options.responseQueueCapacity, 1,
                               most_responses)}}),
          service_(std::move(name)),
          terms_(terms_of(options)),
          client_(make_patiently([this](Timeout patience) {
              return participant()->queue_client<Bytes, Bytes>(
                  service_.topic(),
                  {settings().delivery, most_held, most_loans + 1, max_block_for(terms_.waits), "",
                   patience, terms_.attributes()});
          })),
          servers_(or_die(participant()->discovery(literal_pattern(service_.topic())))) {
        set_connected(options.connectOnCreate);
    }

    ~IoxClient() override { leave_reactors(); }

    const Service& service() const noexcept { return service_; }

    void set_connected(bool on) noexcept {
        const Lock lock(mutex_);
        if (client_) on ? client_->offer() : client_->withdraw();
    }

    iox_ConnectionState connection() noexcept {
        const Lock lock(mutex_);
        if (!is_connected()) return ConnectionState_NOT_CONNECTED;
        if (!has_server()) return ConnectionState_WAIT_FOR_OFFER;
        return ConnectionState_CONNECTED;
    }

    iox_AllocationResult loan(const ChunkShape& shape, void*& payload) noexcept {
        const auto bytes = shape.bytes();
        if (!bytes) return AllocationResult_INVALID_PARAMETER_FOR_USER_PAYLOAD_OR_USER_HEADER;
        const Lock lock(mutex_);
        if (!client_) return AllocationResult_UNDEFINED_ERROR;
        if (loans_.size() == most_loans)
            return AllocationResult_TOO_MANY_CHUNKS_ALLOCATED_IN_PARALLEL;
        auto loan = client_->loan(*bytes);
        if (!loan) return refuse_loan(loan.error(), complaints_);
        payload = lay_out_call(shape, loan->data(), 0);
        loans_.add(payload, std::move(*loan), true);
        return AllocationResult_SUCCESS;
    }

    void release_request(const void* payload) noexcept {
        const Lock lock(mutex_);
        loans_.remove(payload);
    }

    iox_ClientSendResult send(const void* payload) noexcept {
        if (payload == nullptr) return ClientSendResult_INVALID_REQUEST;
        Lock lock(mutex_);
        CallLoan<Bytes> loan = loans_.remove(payload);
        if (!loan) return ClientSendResult_INVALID_REQUEST;
        for (; is_connected(); let_others_in(lock)) {
            if (!has_server()) return ClientSendResult_SERVER_NOT_AVAILABLE;
            // NOLINTNEXTLINE(bugprone-use-after-move): a send that fails leaves the loan.
            const auto sent = client_->send(std::move(loan));
            if (sent) return ClientSendResult_SUCCESS;
            const Errc code = sent.error().code();
            if (code == Errc::peer_gone) return ClientSendResult_SERVER_NOT_AVAILABLE;
            if (code != Errc::timed_out) complaints_.add(sent.error());
            if (code != Errc::timed_out || is_shutting_down())
                return ClientSendResult_UNDEFINED_ERROR;
        }
        return ClientSendResult_NO_CONNECT_REQUESTED;
    }

private:
    bool is_connected() const noexcept { return client_ && client_->is_offered(); }

    bool has_queue() noexcept override { return client_.has_value(); }
    Result<Received> receive() noexcept override { return received_call(client_->take()); }
    std::size_t queued() noexcept override { return client_->unread(); }
    std::uint64_t overflowed() noexcept override { return client_->lost(); }
    void wire_all(bool on) noexcept override { wire(client_, on); }

    void close_endpoints() noexcept override {
        loans_.leave();
        client_.reset();
        servers_.reset();
    }

    /// Whether a server is offered whose policies suit this client's.
    bool has_server() noexcept {
        while (servers_) {
            const auto change = servers_->take();
            if (!change) return server_ != 0;
            const EndpointInfo& endpoint = change->endpoint;
            if (endpoint.role != Role::server) continue;
            if (change->what == Happening::left || change->what == Happening::died) {
                if (endpoint.id == server_) server_ = 0;
            } else if (terms_.suit(Terms::from_attributes(endpoint.attributes))) {
                server_ = endpoint.id;
            } else if (change->what == Happening::appeared) {
                log_warning("the client of '" + printable(service_.topic()) +
                            "' cannot use its server; a queue with BLOCK_PRODUCER needs "
                            "WAIT_FOR_CONSUMER on the other side");
            }
        }
        return false;
    }

    Service service_;
    Terms terms_;
    std::optional<QueueClient<Bytes, Bytes>> client_;  ///< Until the process exits, like the next.
    std::optional<Discovery> servers_;
    Ledger<CallLoan<Bytes>> loans_{most_loans};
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
    return object<IoxClient>(self).loan(call_shape(size, alignment), output(payload));
}

void iox_client_release_request(iox_client_t self, void* payload) {
    object<IoxClient>(self).release_request(payload);
}

iox_ClientSendResult iox_client_send(iox_client_t self, void* payload) {
    return object<IoxClient>(self).send(payload);
}

void iox_client_connect(iox_client_t self) {
    object<IoxClient>(self).set_connected(true);
}

void iox_client_disconnect(iox_client_t self) {
    object<IoxClient>(self).set_connected(false);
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
    return object<IoxClient>(self).service().description();
}
