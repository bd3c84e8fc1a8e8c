#include <memory>

#include "call.hpp"
#include "names.hpp"
#include "options.hpp"
#include "sending.hpp"

namespace floe::iox {
namespace {

Terms terms_of(const iox_server_options_t& options) noexcept {
    return {options.requestQueueFullPolicy == QueueFullPolicy_BLOCK_PRODUCER,
            options.clientTooSlowPolicy == ConsumerTooSlowPolicy_WAIT_FOR_CONSUMER};
}

/// A response on loan. iceoryx loans one for a client that has gone too, and only fails the send.
struct ResponseLoan {
    CallLoan<Bytes> loan;
    std::unique_ptr<ChunkByte[]> in_vain;
};

class IoxServer final : public Inbox {
public:
    IoxServer(Service name, const iox_server_options_t& options)
        : Inbox(Kind::server, name.topic(),
                {{terms_of(options).blocks,
                  clamp_option("requestQueueCapacity", options.requestQueueCapacity, 1,
                               most_requests)}}),
          service_(std::move(name)),
          terms_(terms_of(options)),
          server_(or_die(participant()->server<Bytes, Bytes>(
              service_.topic(),
              {settings().delivery.depth, most_held, most_loans, "", terms_.blocks,
               max_block_for(terms_.waits), options.offerOnCreate, terms_.attributes()}))) {}

    ~IoxServer() override { leave_reactors(); }

    const Service& service() const noexcept { return service_; }

    void set_offered(bool on) noexcept {
        const Lock lock(mutex_);
        if (server_) on ? server_->offer() : server_->withdraw();
    }

    bool is_offered() noexcept {
        const Lock lock(mutex_);
        return offered();
    }

    bool has_clients() noexcept {
        if (!is_offered()) return false;
        const auto found = or_die(participant()->find(literal_pattern(service_.topic())));
        return std::any_of(found.begin(), found.end(), [&](const EndpointInfo& one) {
            return one.role == Role::client && terms_.suit(Terms::from_attributes(one.attributes));
        });
    }

    iox_AllocationResult loan(const void* request, const ChunkShape& shape,
                              void*& payload) noexcept {
        const Lock lock(mutex_);
        const Received* asked = find_held(request);
        if (asked == nullptr) return AllocationResult_INVALID_PARAMETER_FOR_REQUEST_HEADER;
        const auto bytes = shape.bytes();
        if (!bytes) return AllocationResult_INVALID_PARAMETER_FOR_USER_PAYLOAD_OR_USER_HEADER;
        if (!server_) return AllocationResult_UNDEFINED_ERROR;

        ResponseLoan response;
        if (auto loan = server_->loan(asked->call, *bytes)) {
            response.loan = std::move(*loan);
        } else if (loan.error().code() == Errc::peer_gone) {
            response.in_vain.reset(new (std::nothrow) ChunkByte[*bytes]);
            if (!response.in_vain) return AllocationResult_RUNNING_OUT_OF_CHUNKS;
        } else {
            return refuse_loan(loan.error(), complaints_);
        }
        ChunkByte* slice = response.loan ? response.loan.data() : response.in_vain.get();
        payload = lay_out_call(shape, slice, call_header_of(request)->sequence);
        loans_.add(payload, std::move(response), true);
        return AllocationResult_SUCCESS;
    }

    void release_response(const void* payload) noexcept {
        const Lock lock(mutex_);
        loans_.remove(payload);
    }

    iox_ServerSendResult send(const void* payload) noexcept {
        Lock lock(mutex_);
        ResponseLoan response = loans_.remove(payload);
        if (!response.loan && !response.in_vain) return ServerSendResult_INVALID_RESPONSE;
        for (; offered(); let_others_in(lock)) {
            // NOLINTBEGIN(bugprone-use-after-move): a response that fails leaves the loan.
            if (!response.loan) return ServerSendResult_CLIENT_NOT_AVAILABLE;
            const auto sent = server_->respond(std::move(response.loan));
            // NOLINTEND(bugprone-use-after-move)
            if (sent) return ServerSendResult_SUCCESS;
            const Errc code = sent.error().code();
            if (code == Errc::peer_gone) return ServerSendResult_CLIENT_NOT_AVAILABLE;
            const bool waits = code == Errc::limit_reached && terms_.waits;
            if (!waits) complaints_.add(sent.error());
            if (!waits || is_shutting_down()) return ServerSendResult_UNDEFINED_ERROR;
        }
        return ServerSendResult_NOT_OFFERED;
    }

private:
    bool offered() const noexcept { return server_ && server_->is_offered(); }

    bool has_queue() noexcept override { return server_.has_value(); }
    Result<Received> receive() noexcept override { return received_call(server_->take()); }
    std::size_t queued() noexcept override { return server_->unread(); }
    std::uint64_t overflowed() noexcept override { return server_->lost(); }
    void wire_all(bool on) noexcept override { wire(server_, on); }

    void close_endpoints() noexcept override {
        loans_.leave();
        server_.reset();
    }

    Service service_;
    Terms terms_;
    std::optional<Server<Bytes, Bytes>> server_;  ///< Until the process exits.
    Ledger<ResponseLoan> loans_{most_loans};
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
    return object<IoxServer>(self).loan(request, call_shape(size, alignment), output(payload));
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
    object<IoxServer>(self).set_offered(true);
}

void iox_server_stop_offer(iox_server_t self) {
    object<IoxServer>(self).set_offered(false);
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
