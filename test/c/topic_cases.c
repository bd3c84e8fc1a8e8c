#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases.h"

static void samples_come_in_order_with_their_facts(void) {
    floe_publisher* out = NULL;
    const floe_publisher_options options = {.timestamps = true};
    OK(floe_publisher_open(self, "t", FLOE_INT32, &options, &out));
    kept(out);
    FAILS(floe_wait_for_subscribers(out, 1, 0), FLOE_TIMED_OUT, "0 of 1 subscribers");
    floe_subscriber* in = number_subscriber("t", floe_keep_latest(2));
    floe_sample sample;
    FAILS(floe_take(in, 0, &sample), FLOE_EMPTY, "nothing to take");
    FAILS(floe_take(in, FLOE_MILLISECONDS(1), &sample), FLOE_TIMED_OUT, "topic 't' within 1 ms");
    for (int32_t number = 0; number < 5; ++number) publish_number(out, number);

    size_t count = 0;
    OK(floe_subscriber_unread(in, &count));
    CHECK(count == 2);
    OK(floe_take(in, 0, &sample));
    CHECK(number_in(&sample) == 3 && sample.header == NULL);
    floe_sample_info info;
    floe_id publisher = 0;
    floe_id origin = 0;
    uint64_t lost = 0;
    OK(floe_sample_get_info(&sample, &info));
    OK(floe_publisher_id(out, &publisher));
    OK(floe_participant_id(self, &origin));
    OK(floe_subscriber_lost(in, &lost));
    CHECK(info.sequence == 3 && info.publisher == publisher && info.origin == origin && lost == 3);
    CHECK(info.timestamp > 0 && info.original_time == -1);
    OK(floe_release(&sample));

    OK(floe_publisher_set_offered(out, false));
    FAILS(floe_publish_copy(out, &count, 4), FLOE_NOT_OFFERED, "withdrawn");
    OK(floe_subscriber_publisher_count(in, &count));
    CHECK(count == 0);
}

static void slices_have_user_headers_and_shrink(void) {
    floe_publisher* out = NULL;
    floe_subscriber* in = NULL;
    const floe_publisher_options sending = {.header = FLOE_UINT64, .history = 1};
    const floe_subscriber_options taking = {.header = FLOE_UINT64, .history = 1};
    OK(floe_publisher_open(self, "t", FLOE_SLICE(FLOE_FLOAT), &sending, &out));
    kept(out);
    floe_loan loan;
    REFUSED(floe_publisher_loan(out, 7, &loan), "7 bytes");
    OK(floe_publisher_loan(out, 1000 * sizeof(float), &loan));
    CHECK(*(uint64_t*)loan.header == 0);
    *(uint64_t*)loan.header = 77;
    ((float*)loan.data)[499] = 1.5F;
    REFUSED(floe_loan_shrink(&loan, 4004), "more than the loan has");
    OK(floe_loan_shrink(&loan, 500 * sizeof(float)));
    OK(floe_publish(out, &loan));
    CHECK(loan.data == NULL);

    FAILS(floe_subscriber_open(self, "t", FLOE_SLICE(FLOE_FLOAT), floe_keep_latest(1), NULL, &in),
          FLOE_TYPE_MISMATCH, "user header");
    OK(floe_subscriber_open(self, "t", FLOE_SLICE(FLOE_FLOAT), floe_keep_latest(1), &taking, &in));
    kept(in);
    floe_sample sample;
    OK(floe_take(in, 0, &sample));
    CHECK(sample.size == 2000 && ((const float*)sample.data)[499] == 1.5F &&
          *(const uint64_t*)sample.header == 77);
    OK(floe_release(&sample));
}

static void a_full_lossless_subscriber_leaves_the_loan_with_the_caller(void) {
    floe_publisher* out = NULL;
    const floe_publisher_options options = {.max_block = FLOE_NO_WAIT};
    OK(floe_publisher_open(self, "t", FLOE_INT32, &options, &out));
    kept(out);
    floe_subscriber* in = number_subscriber("t", floe_lossless(1));
    publish_number(out, 1);
    floe_loan loan;
    OK(floe_publisher_loan(out, 4, &loan));
    *(int32_t*)loan.data = 2;
    FAILS(floe_publish(out, &loan), FLOE_TIMED_OUT, "after 0 ms");
    floe_sample sample;
    OK(floe_take(in, 0, &sample));
    OK(floe_release(&sample));
    OK(floe_publish(out, &loan));
    OK(floe_take(in, 0, &sample));
    CHECK(number_in(&sample) == 2);
    OK(floe_release(&sample));
}

static void samples_and_loans_outlive_their_endpoints_and_participant(void) {
    floe_participant* other = NULL;
    floe_publisher* out = NULL;
    floe_subscriber* in = NULL;
    OK(floe_join("other", NULL, &other));
    OK(floe_publisher_open(other, "t", FLOE_INT32, NULL, &out));
    OK(floe_subscriber_open(other, "t", FLOE_INT32, floe_lossless(16), NULL, &in));
    floe_sample held[9];
    for (int32_t index = 0; index < 9; ++index) publish_number(out, index);
    for (int index = 0; index < 8; ++index) OK(floe_take(in, 0, &held[index]));
    FAILS(floe_take(in, 0, &held[8]), FLOE_LIMIT_REACHED, "max_held");
    floe_loan loan;
    OK(floe_publisher_loan(out, 4, &loan));
    OK(floe_close(other));
    OK(floe_close(in));
    OK(floe_close(out));
    publish_number(number_publisher("t"), 99); /* It takes the slots of the closed handles. */
    for (int32_t index = 0; index < 8; ++index) {
        CHECK(number_in(&held[index]) == index);
        OK(floe_release(&held[index]));
    }
    OK(floe_discard(&loan));
}

static void latest_gives_the_newest_value_as_often_as_asked(void) {
    floe_latest* latest = NULL;
    floe_sample sample;
    OK(floe_latest_open(self, "t", FLOE_INT32, NULL, &latest));
    kept(latest);
    FAILS(floe_latest_get(latest, &sample), FLOE_EMPTY, "");
    floe_publisher* out = number_publisher("t");
    for (int32_t round = 0; round < 300000; ++round) { /* More than there can be handles. */
        if (round % 1000 == 0) publish_number(out, round);
        OK(floe_latest_get(latest, &sample));
        CHECK(number_in(&sample) == round - round % 1000);
        if (round % 7 == 0) OK(floe_release(&sample));
    }
}

enum { worker_count = 3, rounds = 5000 };

/** Takes samples that the next worker releases, while it opens and closes handles. */
static void* pass_samples_on(void* argument) {
    const int* pipes = argument;
    floe_publisher* out = NULL;
    floe_subscriber* in = NULL;
    const char topic[] = {(char)('a' + pipes[0] % 26), '\0'};
    const floe_subscriber_options options = {.max_held = 2 * worker_count + 2};
    OK(floe_publisher_open(self, topic, FLOE_INT32, NULL, &out));
    OK(floe_subscriber_open(self, topic, FLOE_INT32, floe_lossless(1), &options, &in));
    for (int32_t number = 0; number < rounds; ++number) {
        floe_trigger* trigger = NULL;
        floe_sample sample;
        OK(floe_trigger_open(&trigger));
        publish_number(out, number);
        OK(floe_take(in, 0, &sample));
        CHECK(write(pipes[1], &sample, sizeof sample) == sizeof sample);
        CHECK(read(pipes[0], &sample, sizeof sample) == sizeof sample);
        CHECK(number_in(&sample) == number);
        OK(floe_release(&sample));
        OK(floe_close(trigger));
    }
    OK(floe_close(in));
    OK(floe_close(out));
    return NULL;
}

static void threads_release_each_others_samples(void) {
    int pipes[worker_count][2];
    int ends[worker_count][2];
    pthread_t threads[worker_count];
    for (int index = 0; index < worker_count; ++index) CHECK(pipe(pipes[index]) == 0);
    for (int index = 0; index < worker_count; ++index) {
        ends[index][0] = pipes[index][0];
        ends[index][1] = pipes[(index + 1) % worker_count][1];
        CHECK(pthread_create(&threads[index], NULL, pass_samples_on, ends[index]) == 0);
    }
    for (int index = 0; index < worker_count; ++index) pthread_join(threads[index], NULL);
}

static void a_forked_child_is_told_that_its_handles_are_inherited(void) {
    floe_publisher* out = number_publisher("t");
    floe_subscriber* in = number_subscriber("t", floe_lossless(4));
    publish_number(out, 1);
    const pid_t child = fork();
    floe_sample sample;
    if (child == 0) {
        FAILS(floe_take(in, 0, &sample), FLOE_FORKED, "");
        OK(floe_close(in));
        _exit(0);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    OK(floe_take(in, 0, &sample));
    CHECK(number_in(&sample) == 1);
    OK(floe_release(&sample));
}

const Case topic_cases[] = {
    CASE(samples_come_in_order_with_their_facts),
    CASE(slices_have_user_headers_and_shrink),
    CASE(a_full_lossless_subscriber_leaves_the_loan_with_the_caller),
    CASE(samples_and_loans_outlive_their_endpoints_and_participant),
    CASE(latest_gives_the_newest_value_as_often_as_asked),
    CASE(threads_release_each_others_samples),
    CASE(a_forked_child_is_told_that_its_handles_are_inherited),
    {NULL, NULL},
};
