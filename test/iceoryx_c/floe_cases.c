// Where the drop-in differs from iceoryx, or iceoryx aborts. Those named `fatal_` must abort.

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases.h"

static void bad_calls_fail_and_change_nothing(void) {
    start();
    iox_pub_t pub = make_pub("e", NULL);
    iox_sub_t sub = make_sub("e", NULL);
    void* chunk = NULL;
    CHECK(iox_pub_loan_chunk(pub, &chunk, 1U << 30) == AllocationResult_NO_MEMPOOLS_AVAILABLE);
    int foreign = 0;
    iox_pub_publish_chunk(pub, &foreign);
    iox_sub_release_chunk(sub, &foreign);
    CHECK(take(sub) == -1);

    CHECK(iox_pub_loan_aligned_chunk_with_user_header(pub, &chunk, 4, 4, 4, 4) ==
          AllocationResult_SUCCESS);
    ((uint32_t*)chunk)[-1] = 1U << 30;
    iox_pub_publish_chunk(pub, chunk);
    publish(pub, 1);
    const void* taken = NULL;
    CHECK(iox_sub_take_chunk(sub, &taken) == ChunkReceiveResult_UNDEFINED_ERROR);
    CHECK(iox_sub_has_lost_chunks(sub) && take(sub) == 1);

    iox_server_t server = make_server(NULL);
    CHECK(iox_server_loan_response(server, NULL, &chunk, 4) ==
          AllocationResult_INVALID_PARAMETER_FOR_REQUEST_HEADER);
    CHECK(iox_server_send(server, NULL) == ServerSendResult_INVALID_RESPONSE);
    CHECK(iox_client_send(make_client(NULL), &foreign) == ClientSendResult_INVALID_REQUEST);
    CHECK(iox_listener_attach_user_trigger_event(make_listener(), make_trigger(), NULL) ==
          ListenerResult_EMPTY_EVENT_CALLBACK);
    CHECK(iox_cfg_max_number_of_memory_provider() == 0);
    iox_node_destroy(iox_node_create("node"));
}

static void a_server_refuses_what_it_has_not_loaned(void) {
    start();
    iox_server_t server = make_server(NULL);
    iox_client_t client = make_client(NULL);
    // A chunk has the distance to its header just before its payload.
    uint32_t foreign[2] = {UINT32_MAX, 0};
    CHECK(iox_server_send(server, &foreign[1]) == ServerSendResult_INVALID_RESPONSE);
    iox_server_release_response(server, &foreign[1]);

    const void* request = NULL;
    void* response = NULL;
    CHECK(ask(client, 1) == ClientSendResult_SUCCESS);
    CHECK(iox_server_take_request(server, &request) == ServerRequestResult_SUCCESS);
    CHECK(iox_server_loan_response(server, request, &response, 4) == AllocationResult_SUCCESS);
    *(int*)response = 5;
    CHECK(iox_server_send(server, response) == ServerSendResult_SUCCESS);
    iox_server_stop_offer(server);
    CHECK(iox_server_send(server, response) == ServerSendResult_INVALID_RESPONSE);
    CHECK(take_answer(client) == 5 && !iox_client_has_responses(client));
}

static atomic_int received;

static void count_chunks(iox_sub_t sub) {
    while (take(sub) != -1) ++received;
}

static void a_listener_connects_a_refused_subscriber_when_it_can(void) {
    start();
    iox_pub_t hasty = make_pub("e", NULL);
    iox_sub_options_t blocking = sub_options();
    blocking.queueFullPolicy = QueueFullPolicy_BLOCK_PRODUCER;
    iox_sub_t sub = make_sub("e", &blocking);
    CHECK(iox_sub_get_subscription_state(sub) == SubscribeState_WAIT_FOR_OFFER);
    CHECK(iox_listener_attach_subscriber_event(make_listener(), sub, SubscriberEvent_DATA_RECEIVED,
                                               count_chunks) == ListenerResult_SUCCESS);
    iox_pub_t pub = make_waiting_pub();
    iox_pub_deinit(hasty);
    EVENTUALLY(iox_pub_has_subscribers(pub));
    publish(pub, 1);
    EVENTUALLY(received == 1);
}

static void count_with(iox_sub_t sub, void* context) {
    CHECK(context == &received);
    count_chunks(sub);
}

static void a_listener_reports_the_history_without_a_new_chunk(void) {
    start();
    iox_pub_options_t keeping = pub_options();
    keeping.historyCapacity = 1;
    publish(make_pub("e", &keeping), 1);
    iox_sub_options_t asking = sub_options();
    asking.historyRequest = 1;
    CHECK(iox_listener_attach_subscriber_event_with_context_data(
              make_listener(), make_sub("e", &asking), SubscriberEvent_DATA_RECEIVED, count_with,
              &received) == ListenerResult_SUCCESS);
    EVENTUALLY(received == 1);
}

static void* wait_for_ever(void* set) {
    ++received;
    iox_notification_info_t info = NULL;
    uint64_t missed = 0;
    iox_ws_wait(set, &info, 1, &missed);
    return NULL;
}

static void* loan_and_end(void* pub) {
    void* loaned = NULL;
    CHECK(iox_pub_loan_chunk(pub, &loaned, 4) == AllocationResult_SUCCESS);
    return NULL;
}

// The runner checks that nothing is left in shared memory.
static void exit_leaves_the_domain_whatever_is_open(void) {
    start();
    iox_pub_t pub = make_pub("e", NULL);
    iox_sub_t sub = make_sub("e", NULL);
    publish(pub, 1);
    const void* held = NULL;
    void* loaned = NULL;
    CHECK(iox_sub_take_chunk(sub, &held) == ChunkReceiveResult_SUCCESS);
    CHECK(iox_pub_loan_chunk(pub, &loaned, 4) == AllocationResult_SUCCESS);
    CHECK(iox_listener_attach_subscriber_event(make_listener(), sub, SubscriberEvent_DATA_RECEIVED,
                                               count_chunks) == ListenerResult_SUCCESS);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, loan_and_end, make_pub("f", NULL)) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    CHECK(pthread_create(&thread, NULL, wait_for_ever, make_wait_set()) == 0);
    CHECK(pthread_detach(thread) == 0);
    EVENTUALLY(received == 1);
}

static _Thread_local int readings_until_signal;

// Takes the place of libc's, to put a signal in the middle of a call.
int clock_gettime(clockid_t clock, struct timespec* time) {
    if (readings_until_signal > 0 && --readings_until_signal == 0) raise(SIGTERM);
    return (int)syscall(SYS_clock_gettime, clock, time);
}

static iox_user_trigger_t visitor;

static _Noreturn void* attach_for_ever(void* set) {
    for (int tries = 0;; be_patient(&tries)) {
        iox_ws_attach_user_trigger_event(set, visitor, 0, NULL);
        iox_ws_detach_user_trigger_event(set, visitor);
    }
}

static _Noreturn void wait_until_reading(int reading) {
    alarm(20);
    start();
    iox_ws_t set = make_wait_set();
    CHECK(iox_ws_attach_subscriber_state(set, make_sub("e", NULL), SubscriberState_HAS_DATA, 0,
                                         NULL) == WaitSetResult_SUCCESS);
    visitor = make_trigger();
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, attach_for_ever, set) == 0);
    CHECK(pthread_detach(thread) == 0);
    signal(SIGTERM, exit);  // NOLINT(bugprone-signal-handler): programs do it all the same.
    readings_until_signal = reading;
    while (true) poll_wait_set(set, NULL);
}

static void exit_from_a_signal_handler_in_a_wait_does_not_hang(void) {
    for (int reading = 1; reading <= 6; ++reading) {
        if (fork() == 0) wait_until_reading(reading);
        int status = 0;
        CHECK(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == SIGTERM);
    }
    start();  // Cleans up after them.
}

static void stay(void* unused) {
    (void)unused;
    while (true) pause();
}

// Its thread can then not end, as when that needs a lock of the `malloc` that `exit` interrupted.
static void tie_the_thread_down(iox_user_trigger_t trigger) {
    pthread_key_t key = 0;
    CHECK(pthread_key_create(&key, stay) == 0 && pthread_setspecific(key, trigger) == 0);
    ++received;
}

static void exit_does_not_wait_for_the_end_of_a_listeners_thread(void) {
    alarm(20);
    start();
    iox_user_trigger_t trigger = make_trigger();
    iox_listener_attach_user_trigger_event(make_listener(), trigger, tie_the_thread_down);
    iox_user_trigger_trigger(trigger);
    EVENTUALLY(received == 1);
}

static void a_subscriber_at_its_limit_is_not_ready_until_a_release(void) {
    start();
    iox_pub_t pub = make_pub("e", NULL);
    iox_sub_t sub = make_sub("e", NULL);
    iox_ws_t set = make_wait_set();
    const void* held = NULL;
    for (uint32_t count = iox_cfg_max_chunks_held_per_subscriber_simultaneously(); count != 0;
         --count) {
        publish(pub, 1);
        CHECK(iox_sub_take_chunk(sub, &held) == ChunkReceiveResult_SUCCESS);
    }
    for (int is_state = 0; is_state < 2; ++is_state) {
        CHECK((is_state
                   ? iox_ws_attach_subscriber_state(set, sub, SubscriberState_HAS_DATA, 0, NULL)
                   : iox_ws_attach_subscriber_event(set, sub, SubscriberEvent_DATA_RECEIVED, 0,
                                                    NULL)) == WaitSetResult_SUCCESS);
        publish(pub, 2);
        publish(pub, 3);
        CHECK(poll_wait_set(set, NULL) == 0);
        iox_sub_release_chunk(sub, held);
        CHECK(iox_sub_take_chunk(sub, &held) == ChunkReceiveResult_SUCCESS);
        CHECK(poll_wait_set(set, NULL) == 0);
        iox_sub_release_chunk(sub, held);
        CHECK(poll_wait_set(set, NULL) == 1);
        CHECK(iox_sub_take_chunk(sub, &held) == ChunkReceiveResult_SUCCESS);
    }
}

static void notifications_that_do_not_fit_come_next(void) {
    start();
    iox_ws_t set = make_wait_set();
    iox_pub_t pub = make_pub("e", NULL);
    for (uint64_t id = 0; id < 2; ++id) {
        CHECK(iox_ws_attach_subscriber_state(set, make_sub("e", NULL), SubscriberState_HAS_DATA, id,
                                             NULL) == WaitSetResult_SUCCESS);
    }
    iox_user_trigger_t trigger = make_trigger();
    CHECK(iox_ws_attach_user_trigger_event(set, trigger, 2, NULL) == WaitSetResult_SUCCESS);
    publish(pub, 1);
    iox_user_trigger_trigger(trigger);
    for (uint64_t id = 0; id < 4; ++id) {
        iox_notification_info_t info = NULL;
        uint64_t missed = 0;
        CHECK(iox_ws_wait(set, &info, 1, &missed) == 1);
        CHECK(iox_notification_info_get_notification_id(info) == id % 3);
    }
}

static void a_postponed_event_comes_only_while_its_chunk_waits(void) {
    start();
    iox_ws_t set = make_wait_set();
    iox_pub_t pub = make_pub("e", NULL);
    iox_sub_t subs[2];
    for (uint64_t id = 0; id < 2; ++id) {
        subs[id] = make_sub("e", NULL);
        CHECK(iox_ws_attach_subscriber_event(set, subs[id], SubscriberEvent_DATA_RECEIVED, id,
                                             NULL) == WaitSetResult_SUCCESS);
    }
    publish(pub, 1);
    iox_notification_info_t info = NULL;
    uint64_t missed = 0;
    CHECK(iox_ws_wait(set, &info, 0, &missed) == 0 && missed == 2);
    CHECK(take(subs[0]) == 1);
    CHECK(poll_wait_set(set, &info) == 1 && iox_notification_info_get_notification_id(info) == 1);
}

static void new_attachments_do_not_starve_an_old_one(void) {
    start();
    iox_ws_t set = make_wait_set();
    iox_user_trigger_t trigger = make_trigger();
    CHECK(iox_ws_attach_user_trigger_event(set, trigger, 0, NULL) == WaitSetResult_SUCCESS);
    CHECK(iox_ws_attach_subscriber_state(set, make_sub("e", NULL), SubscriberState_HAS_DATA, 1,
                                         NULL) == WaitSetResult_SUCCESS);
    publish(make_pub("e", NULL), 1);
    for (uint64_t round = 0; round < 6; ++round) {
        iox_user_trigger_trigger(trigger);
        iox_notification_info_t info = NULL;
        uint64_t missed = 0;
        CHECK(iox_ws_wait(set, &info, 1, &missed) == 1);
        CHECK(iox_notification_info_get_notification_id(info) == round % 2);
        if (round % 2 == 1) continue;
        iox_ws_detach_user_trigger_event(set, trigger);
        CHECK(iox_ws_attach_user_trigger_event(set, trigger, 0, NULL) == WaitSetResult_SUCCESS);
    }
}

static pthread_mutex_t own_mutex;
static iox_user_trigger_t follower;
static atomic_int first_calls;

static void call_the_follower(iox_user_trigger_t trigger) {
    (void)trigger;
    ++first_calls;
    usleep(300);  // The other thread starts to detach it meanwhile.
    iox_user_trigger_trigger(follower);
}

static void take_own_mutex(iox_user_trigger_t trigger) {
    (void)trigger;
    pthread_mutex_lock(&own_mutex);
    ++received;
    pthread_mutex_unlock(&own_mutex);
}

static void real_time_detach_may_hold_a_mutex_that_the_next_callback_takes(void) {
    start();
    pthread_mutexattr_t inheriting;
    pthread_mutexattr_init(&inheriting);
    pthread_mutexattr_setprotocol(&inheriting, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&own_mutex, &inheriting);
    CHECK(pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){10}) == 0);
    iox_listener_t listener = make_listener();
    CHECK(pthread_setschedparam(pthread_self(), SCHED_OTHER, &(struct sched_param){0}) == 0);
    iox_user_trigger_t first = make_trigger();
    follower = make_trigger();
    iox_listener_attach_user_trigger_event(listener, follower, take_own_mutex);
    for (int round = 1; round <= 50; ++round) {
        iox_listener_attach_user_trigger_event(listener, first, call_the_follower);
        pthread_mutex_lock(&own_mutex);
        iox_user_trigger_trigger(first);
        while (first_calls < round) sched_yield();
        iox_listener_detach_user_trigger_event(listener, first);
        pthread_mutex_unlock(&own_mutex);
        EVENTUALLY(received == round);
    }
}

static iox_listener_t ring[3];
static atomic_int hops;
static atomic_int hopping;

static void hop(iox_user_trigger_t trigger) {
    ++hopping;
    iox_listener_attach_user_trigger_event(ring[++hops % 3], trigger, hop);
    iox_user_trigger_trigger(trigger);
    usleep(50);
    --hopping;
}

static void a_source_that_circles_between_listeners_may_be_destroyed(void) {
    start();
    for (int index = 0; index < 3; ++index) ring[index] = make_listener();
    for (int round = 0; round < 200; ++round) {
        iox_user_trigger_t trigger = make_trigger();
        hops = 0;
        CHECK(iox_listener_attach_user_trigger_event(ring[0], trigger, hop) ==
              ListenerResult_SUCCESS);
        iox_user_trigger_trigger(trigger);
        EVENTUALLY(hops > round % 5);
        iox_user_trigger_deinit(trigger);
        CHECK(hopping == 0);
    }
    CHECK(iox_listener_size(ring[0]) + iox_listener_size(ring[1]) + iox_listener_size(ring[2]) ==
          0);
}

static void a_server_outlasts_more_clients_than_the_domain_has_entries(void) {
    start();
    iox_server_t server = make_server(NULL);
    for (uint32_t left = iox_cfg_max_publishers(); left != 0; --left) {
        iox_client_t client = make_client(NULL);
        CHECK(ask(client, 1) == ClientSendResult_SUCCESS);
        CHECK(answer(server) == ServerSendResult_SUCCESS);
        iox_client_deinit(client);
    }
}

enum { publishers_per_topic = 512, visitors = publishers_per_topic + 50 };

static void* publish_once_each(void* unused) {
    for (; received < visitors; ++received) {
        iox_pub_t pub = make_waiting_pub();
        publish(pub, received);
        iox_pub_deinit(pub);
    }
    return unused;
}

static void a_publisher_waits_while_too_many_closed_ones_are_unread(void) {
    start();
    iox_sub_options_t blocking = sub_options();
    blocking.queueFullPolicy = QueueFullPolicy_BLOCK_PRODUCER;
    iox_sub_t sub = make_sub("e", &blocking);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, publish_once_each, NULL) == 0);
    EVENTUALLY(received == publishers_per_topic + 1);
    for (int value = 0; value < visitors; ++value) {
        EVENTUALLY(iox_sub_has_chunks(sub));
        CHECK(take(sub) == value);
    }
    CHECK(pthread_join(thread, NULL) == 0);
}

static long sleeps(void) {
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    return usage.ru_nvcsw;
}

static void a_wait_polls_for_as_long_as_the_environment_says(void) {
    setenv("FLOE_POLL_BEFORE_SLEEP_US", "60000000", 1);
    start();
    iox_ws_t set = make_wait_set();
    iox_notification_info_t info = NULL;
    uint64_t missed = 0;
    const long before = sleeps();
    for (int left = 10; left != 0; --left) {
        CHECK(iox_ws_timed_wait(set, (struct timespec){0, 2000000}, &info, 1, &missed) == 0);
    }
    CHECK(sleeps() - before < 5);
}

static void fatal_for_a_polling_time_that_is_no_number(void) {
    setenv("FLOE_POLL_BEFORE_SLEEP_US", "50us", 1);
    start();
}

static void fatal_without_a_runtime(void) {
    make_pub("e", NULL);
}

static void fatal_with_raw_options(void) {
    start();
    make_sub("e", &(iox_sub_options_t){0});
}

static void fatal_for_a_second_server(void) {
    start();
    make_server(NULL);
    make_server(NULL);
}

const struct Case floe_cases[] = {
    CASE(bad_calls_fail_and_change_nothing),
    CASE(a_server_refuses_what_it_has_not_loaned),
    CASE(a_listener_connects_a_refused_subscriber_when_it_can),
    CASE(a_listener_reports_the_history_without_a_new_chunk),
    CASE(exit_leaves_the_domain_whatever_is_open),
    CASE(exit_from_a_signal_handler_in_a_wait_does_not_hang),
    CASE(exit_does_not_wait_for_the_end_of_a_listeners_thread),
    CASE(a_subscriber_at_its_limit_is_not_ready_until_a_release),
    CASE(notifications_that_do_not_fit_come_next),
    CASE(a_postponed_event_comes_only_while_its_chunk_waits),
    CASE(new_attachments_do_not_starve_an_old_one),
    CASE(real_time_detach_may_hold_a_mutex_that_the_next_callback_takes),
    CASE(a_source_that_circles_between_listeners_may_be_destroyed),
    CASE(a_server_outlasts_more_clients_than_the_domain_has_entries),
    CASE(a_publisher_waits_while_too_many_closed_ones_are_unread),
    CASE(a_wait_polls_for_as_long_as_the_environment_says),
    CASE(fatal_for_a_polling_time_that_is_no_number),
    CASE(fatal_without_a_runtime),
    CASE(fatal_with_raw_options),
    CASE(fatal_for_a_second_server),
    {NULL, NULL},
};
