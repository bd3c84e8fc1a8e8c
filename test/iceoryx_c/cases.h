#pragma once

// The cases of `iox-cases`. It is linked against iceoryx, and LD_LIBRARY_PATH selects the drop-in.

#include <iceoryx_binding_c/api.h>
#include <stddef.h>

struct Case {
    const char* name;
    void (*run)(void);
};

#define CASE(function) \
    { #function, function }

/// Each list ends with an empty case. All but the last hold for both libraries.
extern const struct Case runtime_cases[];
extern const struct Case topic_cases[];
extern const struct Case event_cases[];
extern const struct Case call_cases[];
extern const struct Case floe_cases[];

_Noreturn void fail(const char* file, int line, const char* condition);
/// Pauses for a millisecond. False once `*tries` says that the wait is a hang.
bool be_patient(int* tries);

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
/// iceoryx's daemon acts on offers and subscriptions only every 100 ms.
#define EVENTUALLY(condition) \
    for (int tries = 0; !(condition);) CHECK(be_patient(&tries) && #condition)

/// Joins under a name that no other process has. Each case starts with it.
void start(void);
/// The service of all that these helpers make, so that no two runs meet.
const char* service(void);

iox_pub_options_t pub_options(void);
iox_sub_options_t sub_options(void);
iox_client_options_t client_options(void);
iox_server_options_t server_options(void);
iox_pub_t make_pub(const char* event, const iox_pub_options_t* options);
/// Of the event "e", with WAIT_FOR_CONSUMER.
iox_pub_t make_waiting_pub(void);
iox_sub_t make_sub(const char* event, const iox_sub_options_t* options);
iox_client_t make_client(const iox_client_options_t* options);
iox_server_t make_server(const iox_server_options_t* options);
iox_user_trigger_t make_trigger(void);
iox_ws_t make_wait_set(void);
iox_listener_t make_listener(void);
iox_service_discovery_t make_discovery(void);

void publish(iox_pub_t pub, int value);
/// The next value, or -1.
int take(iox_sub_t sub);
enum iox_ClientSendResult ask(iox_client_t client, int value);
/// Answers the next request with its value negated.
enum iox_ServerSendResult answer(iox_server_t server);
/// The next response's value, or 0.
int take_answer(iox_client_t client);
/// How many notifications there are now. The first goes to `first`, which may be NULL.
uint64_t poll_wait_set(iox_ws_t set, iox_notification_info_t* first);
