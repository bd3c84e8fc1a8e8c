#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "cases.h"

static bool is_readable(int descriptor, int milliseconds) {
    return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, milliseconds) == 1;
}

static void expect_ready(floe_wait_set* set, uint64_t tag) {
    floe_ready ready;
    OK(floe_wait(set, PATIENCE, &ready));
    CHECK(ready.count == 1 && ready.tags[0] == tag);
}

static void a_wait_set_reports_each_kind_of_source(void) {
    floe_wait_set* set = NULL;
    floe_notifier* notifier = NULL;
    floe_event_subscriber* events = NULL;
    floe_trigger* trigger = NULL;
    floe_timer* timer = NULL;
    floe_discovery* discovery = NULL;
    floe_ready ready;
    OK(floe_wait_set_open(self, &set));
    OK(floe_notifier_open(self, "e", &notifier));
    OK(floe_event_subscriber_open(self, "e", &events));
    OK(floe_trigger_open(&trigger));
    OK(floe_discovery_open(self, "t*", &discovery));
    OK(floe_attach(kept(set), kept(events), 1, FLOE_WHILE_READY));
    OK(floe_attach(set, kept(trigger), 2, FLOE_WHILE_READY));
    OK(floe_attach(set, kept(discovery), 3, FLOE_WHILE_READY));
    FAILS(floe_wait(set, 0, &ready), FLOE_TIMED_OUT, "");

    floe_event event;
    OK(floe_notify(kept(notifier), 7));
    expect_ready(set, 1);
    OK(floe_event_take(events, 0, &event));
    CHECK(event.id == 7);
    OK(floe_fire(trigger));
    expect_ready(set, 2);

    floe_change change;
    floe_subscriber* in = number_subscriber("topic", floe_lossless(4));
    expect_ready(set, 3);
    OK(floe_discovery_take(discovery, 0, &change));
    CHECK(change.what == FLOE_APPEARED && change.endpoint.role == FLOE_ROLE_SUBSCRIBER);
    CHECK(strcmp(change.endpoint.topic, "topic") == 0 && change.endpoint.type->size == 4);
    OK(floe_detach(set, discovery));

    OK(floe_attach(set, in, 4, FLOE_ON_ARRIVAL));
    publish_number(number_publisher("topic"), 1);
    expect_ready(set, 4);

    uint64_t periods = 0;
    OK(floe_timer_open(FLOE_MILLISECONDS(1), &timer));
    OK(floe_attach(set, timer, 5, FLOE_WHILE_READY));
    expect_ready(set, 5);
    OK(floe_timer_periods(timer, &periods));
    CHECK(periods >= 1);
    OK(floe_close(timer));
    FAILS(floe_wait(set, FLOE_MILLISECONDS(3), &ready), FLOE_TIMED_OUT, "");
}

static void a_descriptor_is_readable_until_a_take_fails(void) {
    floe_subscriber* in = number_subscriber("t", floe_lossless(4));
    int descriptor = -1;
    floe_sample sample;
    OK(floe_subscriber_descriptor(in, &descriptor));
    CHECK(!is_readable(descriptor, 0));
    publish_number(number_publisher("t"), 1);
    CHECK(is_readable(descriptor, 60000));
    OK(floe_take(in, 0, &sample));
    OK(floe_release(&sample));
    FAILS(floe_take(in, 0, &sample), FLOE_EMPTY, "");
    CHECK(!is_readable(descriptor, 0));
}

static void a_wait_sets_descriptor_is_readable_until_a_wait_fails(void) {
    floe_wait_set* set = NULL;
    floe_trigger* trigger = NULL;
    floe_ready ready;
    int descriptor = -1;
    OK(floe_wait_set_open(self, &set));
    OK(floe_trigger_open(&trigger));
    OK(floe_attach(kept(set), kept(trigger), 1, FLOE_WHILE_READY));
    OK(floe_wait_set_descriptor(set, &descriptor));
    CHECK(!is_readable(descriptor, 0));
    OK(floe_fire(trigger));
    CHECK(is_readable(descriptor, 60000));
    expect_ready(set, 1);
    FAILS(floe_wait(set, 0, &ready), FLOE_TIMED_OUT, "");
    CHECK(!is_readable(descriptor, 0));
}

static void stop(int number) {
    (void)number;
    floe_shutdown(self); /* NOLINT(bugprone-signal-handler): it is safe there. */
}

static void a_signal_handler_shuts_the_participant_down(void) {
    floe_subscriber* in = number_subscriber("t", floe_lossless(4));
    floe_sample sample;
    signal(SIGUSR1, stop);
    raise(SIGUSR1);
    FAILS(floe_take(in, FLOE_FOREVER, &sample), FLOE_SHUT_DOWN, "");
}

static void count_participant(void* context, const floe_endpoint* found) {
    CHECK(found->role == FLOE_ROLE_PARTICIPANT && strcmp(found->topic, "other") == 0 &&
          found->pid == getpid());
    ++*(int*)context;
}

static void participants_are_found_and_seen_to_leave(void) {
    floe_participant* other = NULL;
    floe_discovery* discovery = NULL;
    floe_change change;
    int count = 0;
    OK(floe_join("other", &(floe_participant_options){.no_background_thread = true}, &other));
    OK(floe_housekeep(other));
    OK(floe_health(other));
    OK(floe_find_participants(self, "o*", count_participant, &count));
    CHECK(count == 1);
    OK(floe_participant_discovery_open(self, "other", &discovery));
    OK(floe_discovery_take(kept(discovery), PATIENCE, &change));
    OK(floe_close(other));
    OK(floe_discovery_take(discovery, PATIENCE, &change));
    CHECK(change.what == FLOE_LEFT && change.endpoint.type == NULL);
}

const Case wait_cases[] = {
    CASE(a_wait_set_reports_each_kind_of_source),
    CASE(a_descriptor_is_readable_until_a_take_fails),
    CASE(a_wait_sets_descriptor_is_readable_until_a_wait_fails),
    CASE(a_signal_handler_shuts_the_participant_down),
    CASE(participants_are_found_and_seen_to_leave),
    {NULL, NULL},
};
