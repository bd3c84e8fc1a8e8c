// iox-cases NAME runs one case. --shared and --floe list them.

#include "cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char run_name[32];

void fail(const char* file, int line, const char* condition) {
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
    _exit(1);
}

bool be_patient(int* tries) {
    nanosleep(&(struct timespec){0, 1000000}, NULL);
    return ++*tries < 30000;
}

void start(void) {
    char name[32];
    snprintf(name, sizeof name, "case%d", (int)getpid());
    iox_set_loglevel(Iceoryx_LogLevel_Warn);
    iox_runtime_init(name);
}

const char* service(void) {
    return run_name;
}

iox_pub_options_t pub_options(void) {
    iox_pub_options_t options;
    iox_pub_options_init(&options);
    return options;
}

iox_sub_options_t sub_options(void) {
    iox_sub_options_t options;
    iox_sub_options_init(&options);
    return options;
}

iox_client_options_t client_options(void) {
    iox_client_options_t options;
    iox_client_options_init(&options);
    return options;
}

iox_server_options_t server_options(void) {
    iox_server_options_t options;
    iox_server_options_init(&options);
    return options;
}

iox_pub_t make_pub(const char* event, const iox_pub_options_t* options) {
    return iox_pub_init(&(iox_pub_storage_t){0}, service(), "one", event, options);
}

iox_pub_t make_waiting_pub(void) {
    iox_pub_options_t options = pub_options();
    options.subscriberTooSlowPolicy = ConsumerTooSlowPolicy_WAIT_FOR_CONSUMER;
    return make_pub("e", &options);
}

iox_sub_t make_sub(const char* event, const iox_sub_options_t* options) {
    return iox_sub_init(&(iox_sub_storage_t){0}, service(), "one", event, options);
}

iox_client_t make_client(const iox_client_options_t* options) {
    return iox_client_init(&(iox_client_storage_t){0}, service(), "one", "[call]*", options);
}

iox_server_t make_server(const iox_server_options_t* options) {
    return iox_server_init(&(iox_server_storage_t){0}, service(), "one", "[call]*", options);
}

iox_user_trigger_t make_trigger(void) {
    return iox_user_trigger_init(&(iox_user_trigger_storage_t){0});
}

iox_ws_t make_wait_set(void) {
    return iox_ws_init(&(iox_ws_storage_t){0});
}

iox_listener_t make_listener(void) {
    return iox_listener_init(&(iox_listener_storage_t){0});
}

iox_service_discovery_t make_discovery(void) {
    return iox_service_discovery_init(&(iox_service_discovery_storage_t){0});
}

void publish(iox_pub_t pub, int value) {
    void* chunk = NULL;
    CHECK(iox_pub_loan_chunk(pub, &chunk, sizeof value) == AllocationResult_SUCCESS);
    *(int*)chunk = value;
    iox_pub_publish_chunk(pub, chunk);
}

int take(iox_sub_t sub) {
    const void* chunk = NULL;
    const enum iox_ChunkReceiveResult result = iox_sub_take_chunk(sub, &chunk);
    if (result == ChunkReceiveResult_NO_CHUNK_AVAILABLE) return -1;
    CHECK(result == ChunkReceiveResult_SUCCESS);
    const int value = *(const int*)chunk;
    iox_sub_release_chunk(sub, chunk);
    return value;
}

enum iox_ClientSendResult ask(iox_client_t client, int value) {
    void* request = NULL;
    CHECK(iox_client_loan_request(client, &request, sizeof value) == AllocationResult_SUCCESS);
    *(int*)request = value;
    return iox_client_send(client, request);
}

enum iox_ServerSendResult answer(iox_server_t server) {
    const void* request = NULL;
    void* response = NULL;
    CHECK(iox_server_take_request(server, &request) == ServerRequestResult_SUCCESS);
    CHECK(iox_server_loan_response(server, request, &response, sizeof(int)) ==
          AllocationResult_SUCCESS);
    *(int*)response = -*(const int*)request;
    iox_server_release_request(server, request);
    return iox_server_send(server, response);
}

int take_answer(iox_client_t client) {
    const void* response = NULL;
    const enum iox_ChunkReceiveResult result = iox_client_take_response(client, &response);
    if (result == ChunkReceiveResult_NO_CHUNK_AVAILABLE) return 0;
    CHECK(result == ChunkReceiveResult_SUCCESS);
    const int value = *(const int*)response;
    iox_client_release_response(client, response);
    return value;
}

uint64_t poll_wait_set(iox_ws_t set, iox_notification_info_t* first) {
    iox_notification_info_t found[8] = {NULL};
    uint64_t missed = 1;
    const uint64_t count = iox_ws_timed_wait(set, (struct timespec){0, 1000}, found, 8, &missed);
    CHECK(missed == 0);
    if (first != NULL) *first = found[0];
    return count;
}

int main(int argc, char** argv) {
    const struct Case* const lists[] = {runtime_cases, topic_cases, event_cases, call_cases,
                                        floe_cases};
    const char* wanted = argc == 2 ? argv[1] : "";
    snprintf(run_name, sizeof run_name, "run%d", (int)getpid());
    for (size_t list = 0; list < sizeof lists / sizeof lists[0]; ++list) {
        const bool is_floe_only = lists[list] == floe_cases;
        const char* option = is_floe_only ? "--floe" : "--shared";
        for (const struct Case* one = lists[list]; one->name != NULL; ++one) {
            if (strcmp(wanted, option) == 0) puts(one->name);
            if (strcmp(wanted, one->name) != 0) continue;
            one->run();
            return 0;
        }
    }
    return wanted[0] == '-' ? 0 : 2;
}
