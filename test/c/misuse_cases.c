#include "cases.h"

static void ignore(void* context, const floe_endpoint* found) {
    (void)context;
    (void)found;
}

/** Gives `wrong` to every function that takes a handle first. */
static void try_everywhere(void* wrong, const char* words) {
    floe_sample sample = {0};
    floe_loan loan = {0};
    union {
        floe_publisher* publisher;
        floe_subscriber* subscriber;
        floe_latest* latest;
        floe_server* server;
        floe_client* client;
        floe_pending* pending;
        floe_notifier* notifier;
        floe_event_subscriber* events;
        floe_wait_set* set;
        floe_discovery* discovery;
        const char* text;
        uint64_t number;
        size_t count;
        int descriptor;
        bool flag;
        floe_event event;
        floe_ready ready;
        floe_change change;
    } out;
    const floe_type* type = FLOE_INT32;
    REFUSED(floe_participant_id(wrong, &out.number), words);
    REFUSED(floe_participant_domain(wrong, &out.text), words);
    REFUSED(floe_health(wrong), words);
    REFUSED(floe_housekeep(wrong), words);
    REFUSED(floe_shutdown(wrong), "");
    REFUSED(floe_publisher_open(wrong, "t", type, NULL, &out.publisher), words);
    REFUSED(floe_publisher_loan(wrong, 4, &loan), words);
    REFUSED(floe_publish(wrong, &loan), words);
    REFUSED(floe_publish_copy(wrong, "abc", 4), words);
    REFUSED(floe_publisher_subscriber_count(wrong, &out.count), words);
    REFUSED(floe_wait_for_subscribers(wrong, 1, 0), words);
    REFUSED(floe_publisher_set_offered(wrong, true), words);
    REFUSED(floe_publisher_id(wrong, &out.number), words);
    REFUSED(floe_subscriber_open(wrong, "t", type, floe_lossless(1), NULL, &out.subscriber), words);
    REFUSED(floe_take(wrong, 0, &sample), words);
    REFUSED(floe_subscriber_unread(wrong, &out.count), words);
    REFUSED(floe_subscriber_lost(wrong, &out.number), words);
    REFUSED(floe_subscriber_publisher_count(wrong, &out.count), words);
    REFUSED(floe_wait_for_publishers(wrong, 1, 0), words);
    REFUSED(floe_subscriber_descriptor(wrong, &out.descriptor), words);
    REFUSED(floe_latest_open(wrong, "t", type, NULL, &out.latest), words);
    REFUSED(floe_latest_get(wrong, &sample), words);
    REFUSED(floe_server_open(wrong, "s", type, type, NULL, &out.server), words);
    REFUSED(floe_server_take(wrong, 0, &sample), words);
    REFUSED(floe_server_is_abandoned(wrong, &sample, &out.flag), words);
    REFUSED(floe_server_loan(wrong, &sample, 4, &loan), words);
    REFUSED(floe_respond_copy(wrong, &sample, "abc", 4, FLOE_THEN_MORE), words);
    REFUSED(floe_respond(wrong, &loan, FLOE_THEN_MORE), words);
    REFUSED(floe_server_lost(wrong, &out.number), words);
    REFUSED(floe_server_set_offered(wrong, true), words);
    REFUSED(floe_client_open(wrong, "s", type, type, NULL, &out.client), words);
    REFUSED(floe_wait_for_server(wrong, 0), words);
    REFUSED(floe_call(wrong, "abc", 4, 0, &sample), words);
    REFUSED(floe_client_loan(wrong, 4, &loan), words);
    REFUSED(floe_send(wrong, &loan, &out.pending), words);
    REFUSED(floe_pending_take(wrong, 0, &sample), words);
    REFUSED(floe_notifier_open(wrong, "e", &out.notifier), words);
    REFUSED(floe_notify(wrong, 1), words);
    REFUSED(floe_event_subscriber_open(wrong, "e", &out.events), words);
    REFUSED(floe_event_take(wrong, 0, &out.event), words);
    REFUSED(floe_event_subscriber_lost(wrong, &out.number), words);
    REFUSED(floe_wait_set_open(wrong, &out.set), words);
    REFUSED(floe_attach(wrong, wrong, 0, FLOE_WHILE_READY), words);
    REFUSED(floe_detach(wrong, wrong), words);
    REFUSED(floe_wait(wrong, 0, &out.ready), words);
    REFUSED(floe_wait_set_descriptor(wrong, &out.descriptor), words);
    REFUSED(floe_timer_periods(wrong, &out.number), words);
    REFUSED(floe_fire(wrong), "");
    REFUSED(floe_find(wrong, "*", ignore, NULL), words);
    REFUSED(floe_find_participants(wrong, "*", ignore, NULL), words);
    REFUSED(floe_discovery_open(wrong, "*", &out.discovery), words);
    REFUSED(floe_participant_discovery_open(wrong, "*", &out.discovery), words);
    REFUSED(floe_discovery_take(wrong, 0, &out.change), words);
}

static void every_function_refuses_a_null_closed_or_wrong_handle(void) {
    try_everywhere(NULL, "is null");
    try_everywhere(&self, "never a handle");
    floe_publisher* closed = NULL;
    OK(floe_publisher_open(self, "t", FLOE_INT32, NULL, &closed));
    OK(floe_close(closed));
    floe_publisher* successor = number_publisher("t");
    try_everywhere(closed, "has been closed");
    REFUSED(floe_close(closed), "has been closed");
    OK(floe_close(NULL));
    floe_loan loan;
    OK(floe_publisher_loan(successor, 4, &loan));
    try_everywhere(loan.handle, "another kind");
    REFUSED(floe_close(loan.handle), "another kind");
    OK(floe_discard(&loan));
}

static void other_null_or_wrong_arguments_are_errors(void) {
    floe_publisher* out = number_publisher("t");
    floe_participant* participant = self;
    floe_publisher* opened = out;
    floe_subscriber* in = NULL;
    REFUSED(floe_join(NULL, NULL, &participant), "floe_join: `name` is null");
    CHECK(participant == NULL);
    REFUSED(floe_join("a", NULL, NULL), "`out` is null");
    REFUSED(floe_join("a", &(floe_participant_options){.thread_cpu_count = 1}, &participant),
            "thread_cpus");
    FAILS(floe_join("a", &(floe_participant_options){.domain = "a b"}, &participant), FLOE_BAD_NAME,
          "a b");
    REFUSED(floe_publisher_open(self, NULL, FLOE_INT32, NULL, &opened), "`topic`");
    CHECK(opened == NULL);
    REFUSED(floe_publisher_open(self, "t", NULL, NULL, &opened), "`type`");
    REFUSED(floe_publisher_open(self, "t", FLOE_INT32,
                                &(floe_publisher_options){.attributes = {NULL, 3}}, &opened),
            "null pointer");
    REFUSED(floe_subscriber_open(self, "t", FLOE_INT32, floe_lossless(0), NULL, &in), "depth");
    REFUSED(floe_publisher_loan(out, 4, NULL), "`out`");
    REFUSED(floe_publish(out, NULL), "`loan`");
    REFUSED(floe_publish_copy(out, NULL, 4), "`data`");
    REFUSED(floe_publish_copy(out, "a", (size_t)-1), "bytes");
    REFUSED(floe_release(NULL), "`sample`");
    REFUSED(floe_find(self, "*", NULL, NULL), "`visit`");
    floe_wait_set* set = NULL;
    OK(floe_wait_set_open(self, &set));
    REFUSED(floe_attach(kept(set), out, 0, FLOE_WHILE_READY), "another kind");
    REFUSED(floe_attach(set, number_subscriber("t", floe_lossless(1)), 0, (floe_report)7),
            "`when`");
    CHECK(strcmp(floe_status_name(FLOE_SHUT_DOWN), "shut_down") == 0);
}

static void a_sample_or_loan_ends_once_whichever_copy_is_used(void) {
    floe_publisher* out = number_publisher("t");
    floe_subscriber* in = number_subscriber("t", floe_lossless(4));
    floe_loan loan;
    OK(floe_publisher_loan(out, 4, &loan));
    REFUSED(floe_publish(number_publisher("u"), &loan), "another endpoint's");
    REFUSED(floe_loan_shrink(&loan, 0), "no slice");
    floe_loan same_loan = loan;
    OK(floe_publish(out, &same_loan));
    REFUSED(floe_publish(out, &loan), "published");
    REFUSED(floe_publish(out, &same_loan), "published");
    REFUSED(floe_discard(&loan), "published");
    OK(floe_discard(&same_loan));

    floe_sample sample;
    OK(floe_take(in, 0, &sample));
    floe_sample same_sample = sample;
    OK(floe_release(&same_sample));
    publish_number(out, 2);
    OK(floe_take(in, 0, &same_sample));
    REFUSED(floe_release(&sample), "released");
    CHECK(number_in(&same_sample) == 2);
    OK(floe_release(&same_sample));
    memset(&sample, 0xab, sizeof sample);
    REFUSED(floe_release(&sample), "never a handle");
}

static void too_many_handles_are_refused(void) {
    static floe_trigger* all[1 << 18];
    size_t count = 0;
    floe_status status = FLOE_OK;
    while ((status = floe_trigger_open(&all[count])) == FLOE_OK) ++count;
    FAILS(status, FLOE_LIMIT_REACHED, "262144");
    CHECK(count == (1 << 18) - 1);
    while (count != 0) OK(floe_close(all[--count]));
    publish_number(number_publisher("t"), 1);
}

const Case misuse_cases[] = {
    CASE(every_function_refuses_a_null_closed_or_wrong_handle),
    CASE(other_null_or_wrong_arguments_are_errors),
    CASE(a_sample_or_loan_ends_once_whichever_copy_is_used),
    CASE(too_many_handles_are_refused),
    {NULL, NULL},
};
