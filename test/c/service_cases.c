#include "cases.h"

static floe_pending* ask(floe_client* client, int32_t number) {
    floe_loan loan;
    floe_pending* pending = NULL;
    OK(floe_client_loan(client, sizeof number, &loan));
    CHECK(loan.header == NULL);
    *(int32_t*)loan.data = number;
    OK(floe_send(client, &loan, &pending));
    return pending;
}

static void a_request_gets_several_responses_and_a_closed_server_is_told(void) {
    floe_server* server = NULL;
    floe_client* client = NULL;
    floe_sample request;
    floe_sample response;
    OK(floe_client_open(self, "s", FLOE_INT32, FLOE_INT32, NULL, &client));
    FAILS(floe_call(kept(client), "abc", 4, PATIENCE, &response), FLOE_PEER_GONE, "'s'");
    OK(floe_server_open(self, "s", FLOE_INT32, FLOE_INT32, NULL, &server));
    OK(floe_wait_for_server(client, PATIENCE));

    floe_pending* answered = kept(ask(client, 1));
    floe_pending* orphan = kept(ask(client, 2));
    OK(floe_server_take(server, PATIENCE, &request));
    CHECK(number_in(&request) == 1 && request.header == NULL);
    floe_loan loan;
    OK(floe_server_loan(server, &request, 4, &loan));
    *(int32_t*)loan.data = 10;
    REFUSED(floe_respond(server, &loan, (floe_then)2), "`then`");
    OK(floe_respond(server, &loan, FLOE_THEN_MORE));
    OK(floe_respond_copy(server, &request, &(int32_t){11}, 4, FLOE_THEN_FINISHED));
    OK(floe_release(&request));
    REFUSED(floe_server_loan(server, &request, 4, &loan), "released");
    OK(floe_close(server));

    for (int32_t expected = 10; expected <= 11; ++expected) {
        OK(floe_pending_take(answered, PATIENCE, &response));
        CHECK(number_in(&response) == expected);
        OK(floe_release(&response));
    }
    FAILS(floe_pending_take(answered, 0, &response), FLOE_FINISHED, "");
    FAILS(floe_pending_take(orphan, PATIENCE, &response), FLOE_PEER_GONE, "");
}

static void a_server_knows_abandoned_and_foreign_requests(void) {
    floe_server* server = NULL;
    floe_server* other = NULL;
    floe_client* client = NULL;
    floe_sample request;
    bool is_abandoned = true;
    OK(floe_server_open(self, "s", FLOE_INT32, FLOE_INT32, NULL, &server));
    OK(floe_server_open(self, "other", FLOE_INT32, FLOE_INT32, NULL, &other));
    OK(floe_client_open(self, "s", FLOE_INT32, FLOE_INT32, NULL, &client));
    floe_pending* pending = ask(kept(client), 1);
    OK(floe_server_take(kept(server), 0, &request));
    OK(floe_server_is_abandoned(server, &request, &is_abandoned));
    CHECK(!is_abandoned);
    REFUSED(floe_respond_copy(kept(other), &request, "abc", 4, FLOE_THEN_FINISHED),
            "not taken from this server");
    OK(floe_close(pending));
    OK(floe_server_is_abandoned(server, &request, &is_abandoned));
    CHECK(is_abandoned);
    OK(floe_release(&request));
    FAILS(floe_call(client, "abc", 4, FLOE_MILLISECONDS(1), &request), FLOE_TIMED_OUT, "1 ms");
}

static void a_call_reaches_the_server_of_a_peer(void) {
    typedef struct Stamp {
        uint8_t source;
        uint32_t time;
    } Stamp;
    const floe_type stamp = {FLOE_STRUCT(Stamp, "Stamp", FLOE_FIELD(Stamp, source, FLOE_UINT8),
                                         FLOE_FIELD(Stamp, time, FLOE_UINT32))};
    floe_client* client = NULL;
    floe_sample response;
    OK(floe_client_open(self, "count", &stamp, FLOE_SLICE(FLOE_INT32), NULL, &client));
    kept(client);
    for (int round = 0; round < 300; ++round) {
        OK(floe_call(client, &(Stamp){0, 1}, sizeof(Stamp), PATIENCE, &response));
        CHECK(number_in(&response) == 0);
        OK(floe_release(&response));
    }
}

const Case service_cases[] = {
    CASE(a_request_gets_several_responses_and_a_closed_server_is_told),
    CASE(a_server_knows_abandoned_and_foreign_requests),
    CASE(a_call_reaches_the_server_of_a_peer),
    {NULL, NULL},
};
