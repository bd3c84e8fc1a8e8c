#include "api/c/messages.hpp"
#include "api/c/options.hpp"
#include "api/c/types.hpp"

using namespace floe::detail::c;

namespace floe::detail::c {
namespace {

struct OpenServer {
    Waitable& source() const noexcept { return Access::source(server); }

    UntypedServer server;
    LoanForm form;
};

struct OpenClient {
    UntypedClient client;
    LoanForm form;
};

struct OpenPending {
    Waitable& source() const noexcept { return waitable(*core); }

    Endpoint<PendingCore> core;
};

/// Which call a request of this server belongs to.
floe_status find_call(const char* function, const floe_server* server, const floe_sample* request,
                      Call& out) noexcept {
    if (request == nullptr) return is_null(function, "request");
    const auto* held = content_of<HeldSample>(request->handle);
    if (held == nullptr) return wrong_handle(function, "request", request->handle);
    if (held->taker != server)
        return refuse(function, "request",
                      "was not taken from this server; answer it where it came from");
    std::memcpy(&out, held->raw.header, sizeof out);
    return FLOE_OK;
}

floe_status check_then(const char* function, const floe_then& then) noexcept {
    if (number_of(then) <= FLOE_THEN_MORE) return FLOE_OK;
    return refuse(function, "then", "is unknown; give FLOE_THEN_FINISHED or FLOE_THEN_MORE");
}

}  // namespace
}  // namespace floe::detail::c

floe_status floe_server_open(floe_participant* participant, const char* service,
                             const floe_type* request, const floe_type* response,
                             const floe_server_options* options, floe_server** out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(floe::Participant, self, participant);
    FLOE_NEED(service);
    FLOE_NEED(request);
    FLOE_NEED(response);
    const auto given = given_or_zeros(options);
    return open_handle<OpenServer>(out, [&]() -> floe::Result<OpenServer> {
        floe::ServerOptions chosen;
        set_if_given(chosen.queue, given.queue);
        set_if_given(chosen.max_held, given.max_held);
        set_if_given(chosen.max_loans, given.max_loans);
        chosen.segment = text_of(given.segment);
        chosen.lossless = !given.lossy;
        set_if_given(chosen.max_block, given.max_block);
        chosen.offered = !given.withdrawn;
        FLOE_TRY(set_bytes(chosen.attributes, given.attributes));
        const auto taken = to_sample_type(*request, nullptr);
        FLOE_TRY(taken);
        const auto sent = to_sample_type(*response, nullptr);
        FLOE_TRY(sent);
        auto opened = self->untyped_server(service, *taken, *sent, chosen);
        FLOE_TRY(opened);
        return OpenServer{std::move(*opened), LoanForm(*sent)};
    });
}

floe_status floe_server_take(floe_server* server, floe_duration timeout, floe_sample* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenServer, open, server);
    return hand_out_sample(*open_slot, server, HeaderOf::service, *out, [&](auto& raw) {
        return take_within(floe::detail::Access::core(open->server), timeout, raw);
    });
}

floe_status floe_server_is_abandoned(floe_server* server, const floe_sample* request, bool* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenServer, open, server);
    floe::Call call{};
    if (const floe_status status = find_call(__func__, server, request, call)) return status;
    *out = open->server.is_abandoned(call);
    return FLOE_OK;
}

floe_status floe_server_loan(floe_server* server, const floe_sample* request, size_t size,
                             floe_loan* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenServer, open, server);
    floe::Call call{};
    if (const floe_status status = find_call(__func__, server, request, call)) return status;
    return hand_out_loan(*open_slot, server, open->form, HeaderOf::service, *out, [&](auto& raw) {
        return floe::detail::loan(floe::detail::Access::core(open->server), call, size, raw);
    });
}

floe_status floe_respond_copy(floe_server* server, const floe_sample* request, const void* data,
                              size_t size, floe_then then) {
    FLOE_LOOK_UP(OpenServer, open, server);
    if (size != 0) FLOE_NEED(data);
    floe::Call call{};
    if (const floe_status status = find_call(__func__, server, request, call)) return status;
    if (const floe_status status = check_then(__func__, then)) return status;
    return status_of(
        open->server.respond(call, static_cast<const std::byte*>(data), size,
                             then == FLOE_THEN_MORE ? floe::Then::more : floe::Then::finished));
}

floe_status floe_respond(floe_server* server, floe_loan* loan, floe_then then) {
    FLOE_LOOK_UP(OpenServer, open, server);
    FLOE_NEED(loan);
    if (const floe_status status = check_then(__func__, then)) return status;
    return hand_over(__func__, server, *loan, [&](auto& raw) {
        return status_of(floe::detail::respond(floe::detail::Access::core(open->server), raw,
                                               then == FLOE_THEN_FINISHED));
    });
}

floe_status floe_server_lost(floe_server* server, uint64_t* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenServer, open, server);
    *out = open->server.lost();
    return FLOE_OK;
}

floe_status floe_server_set_offered(floe_server* server, bool offered) {
    FLOE_LOOK_UP(OpenServer, open, server);
    offered ? open->server.offer() : open->server.withdraw();
    return FLOE_OK;
}

floe_status floe_client_open(floe_participant* participant, const char* service,
                             const floe_type* request, const floe_type* response,
                             const floe_client_options* options, floe_client** out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(floe::Participant, self, participant);
    FLOE_NEED(service);
    FLOE_NEED(request);
    FLOE_NEED(response);
    const auto given = given_or_zeros(options);
    return open_handle<OpenClient>(out, [&]() -> floe::Result<OpenClient> {
        floe::ClientOptions chosen;
        set_if_given(chosen.queue, given.queue);
        set_if_given(chosen.max_in_flight, given.max_in_flight);
        set_if_given(chosen.max_loans, given.max_loans);
        set_if_given(chosen.max_block, given.max_block);
        chosen.segment = text_of(given.segment);
        set_if_given(chosen.wait_for_backlog, given.wait_for_backlog);
        FLOE_TRY(set_bytes(chosen.attributes, given.attributes));
        const auto sent = to_sample_type(*request, nullptr);
        FLOE_TRY(sent);
        const auto taken = to_sample_type(*response, nullptr);
        FLOE_TRY(taken);
        auto opened = self->untyped_client(service, *sent, *taken, chosen);
        FLOE_TRY(opened);
        return OpenClient{std::move(*opened), LoanForm(*sent)};
    });
}

floe_status floe_wait_for_server(floe_client* client, floe_duration timeout) {
    FLOE_LOOK_UP(OpenClient, open, client);
    return status_of(open->client.wait_for_server(to_timeout(timeout)));
}

floe_status floe_call(floe_client* client, const void* data, size_t size, floe_duration timeout,
                      floe_sample* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenClient, open, client);
    if (size != 0) FLOE_NEED(data);
    auto request = open->client.loan(size);
    if (!request) return fail(request.error());
    floe::detail::copy_used(request->data(), static_cast<const std::byte*>(data), size);
    return hand_out_sample(*open_slot, client, HeaderOf::service, *out, [&](auto& raw) {
        using floe::detail::Access;
        return floe::detail::call(Access::core(open->client), Access::raw(*request),
                                  to_timeout(timeout), raw);
    });
}

floe_status floe_client_loan(floe_client* client, size_t size, floe_loan* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenClient, open, client);
    return hand_out_loan(*open_slot, client, open->form, HeaderOf::service, *out, [&](auto& raw) {
        return floe::detail::loan(floe::detail::Access::core(open->client), size, raw);
    });
}

floe_status floe_send(floe_client* client, floe_loan* loan, floe_pending** out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenClient, open, client);
    FLOE_NEED(loan);
    return hand_over(__func__, client, *loan, [&](auto& raw) {
        return open_handle<OpenPending>(out, [&]() -> floe::Result<OpenPending> {
            auto sent = floe::detail::send(floe::detail::Access::core(open->client), raw);
            FLOE_TRY(sent);
            return OpenPending{std::move(*sent)};
        });
    });
}

floe_status floe_pending_take(floe_pending* pending, floe_duration timeout, floe_sample* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenPending, open, pending);
    return hand_out_sample(*open_slot, pending, HeaderOf::service, *out,
                           [&](auto& raw) { return take_within(*open->core, timeout, raw); });
}
