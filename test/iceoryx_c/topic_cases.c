// Publishers, subscribers and chunks.

#include <pthread.h>
#include <stdatomic.h>

#include "cases.h"

static void a_chunk_has_its_user_header_and_alignment(void) {
    start();
    iox_pub_t pub = make_pub("e", NULL);
    iox_sub_t sub = make_sub("e", NULL);
    // Those with no header come again, in chunks that have had one.
    static const uint32_t header_sizes[] = {0, 5, 10, 35, 40, 60, 0, 60, 0};
    for (size_t round = 0; round < sizeof header_sizes / sizeof *header_sizes; ++round) {
        const uint32_t header_size = header_sizes[round];
        for (uint32_t alignment = 1; alignment <= 512; alignment *= 2) {
            void* payload = NULL;
            const uint32_t size = round % 4 < 2 ? 3 : 100;  // The drop-in may copy the first.
            CHECK(iox_pub_loan_aligned_chunk_with_user_header(
                      pub, &payload, size, alignment, header_size, 1) == AllocationResult_SUCCESS);
            iox_chunk_header_t* chunk = iox_chunk_header_from_user_payload(payload);
            for (uint32_t at = 0; at < header_size; ++at) {
                ((uint8_t*)iox_chunk_header_to_user_header(chunk))[at] = 0xEE;
            }
            CHECK((iox_chunk_header_to_user_header(chunk) == NULL) == (header_size == 0));
            for (int at = 0; at < 3; ++at) ((uint8_t*)payload)[at] = 0xDD;
            CHECK(iox_chunk_header_to_user_payload(chunk) == payload);
            iox_pub_publish_chunk(pub, payload);

            const void* taken = NULL;
            CHECK(iox_sub_take_chunk(sub, &taken) == ChunkReceiveResult_SUCCESS);
            CHECK((size == 3 || taken == payload) && (uintptr_t)taken % alignment == 0);
            CHECK(((const uint8_t*)taken)[0] == 0xDD && ((const uint8_t*)taken)[2] == 0xDD);
            const iox_chunk_header_t* seen = iox_chunk_header_from_user_payload_const(taken);
            CHECK(iox_chunk_header_to_user_payload_const(seen) == taken);
            CHECK((iox_chunk_header_to_user_header_const(seen) == NULL) == (header_size == 0));
            for (uint32_t at = 0; at < header_size; ++at) {
                CHECK(((const uint8_t*)iox_chunk_header_to_user_header_const(seen))[at] == 0xEE);
            }
            iox_sub_release_chunk(sub, taken);
        }
    }
    CHECK(iox_chunk_header_from_user_payload(NULL) == NULL);
    iox_sub_deinit(sub);
    iox_pub_deinit(pub);
}

static void an_empty_payload_has_an_address_of_its_own(void) {
    start();
    iox_pub_t pub = make_pub("e", NULL);
    for (uint32_t size = 128; size <= 4096; size *= 2) {
        void* empty = NULL;
        void* next = NULL;
        CHECK(iox_pub_loan_aligned_chunk_with_user_header(pub, &empty, 0, 8, size - 8, 8) ==
              AllocationResult_SUCCESS);
        CHECK(iox_pub_loan_chunk(pub, &next, size) == AllocationResult_SUCCESS);
        CHECK(iox_chunk_header_to_user_header(iox_chunk_header_from_user_payload(next)) == NULL);
        iox_pub_release_chunk(pub, next);
        iox_pub_release_chunk(pub, empty);
    }
    iox_pub_deinit(pub);
}

static void a_loan_may_have_exactly_the_size_of_the_largest_pool(void) {
    start();
    iox_pub_t pub = make_pub("e", NULL);
    iox_sub_t sub = make_sub("e", NULL);
    void* payload = NULL;
    CHECK(iox_pub_loan_chunk(pub, &payload, 65536) == AllocationResult_SUCCESS);
    ((uint8_t*)payload)[65535] = 7;
    iox_pub_publish_chunk(pub, payload);
    const void* taken = NULL;
    CHECK(iox_sub_take_chunk(sub, &taken) == ChunkReceiveResult_SUCCESS);
    CHECK(((const uint8_t*)taken)[65535] == 7);
    CHECK(iox_pub_loan_aligned_chunk_with_user_header(pub, &payload, 65536 - 24, 8, 16, 8) ==
          AllocationResult_SUCCESS);
}

static void chunks_of_several_publishers_come_in_the_order_of_their_publishing(void) {
    start();
    iox_pub_t pubs[] = {make_pub("e", NULL), make_pub("e", NULL), make_pub("e", NULL)};
    iox_sub_t sub = make_sub("e", NULL);
    for (int value = 0; value < 100; ++value) publish(pubs[value * 7 / 5 % 3], value);
    for (int value = 0; value < 100; ++value) CHECK(take(sub) == value);
}

static void loans_are_checked_and_limited(void) {
    start();
    iox_pub_t pub = make_pub("e", NULL);
    const enum iox_AllocationResult invalid =
        AllocationResult_INVALID_PARAMETER_FOR_USER_PAYLOAD_OR_USER_HEADER;
    void* chunk = NULL;
    CHECK(iox_pub_loan_aligned_chunk(pub, &chunk, 8, 3) == invalid);
    CHECK(iox_pub_loan_aligned_chunk_with_user_header(pub, &chunk, 8, 8, 16, 16) == invalid);
    CHECK(iox_pub_loan_aligned_chunk_with_user_header(pub, &chunk, 8, 8, 6, 4) == invalid);
    CHECK(iox_pub_loan_chunk(pub, &chunk, UINT32_MAX) == invalid);
    for (uint32_t size = 0; size < 8; ++size) {
        CHECK(iox_pub_loan_chunk(pub, &chunk, size) == AllocationResult_SUCCESS);
    }
    void* extra = NULL;
    CHECK(iox_pub_loan_chunk(pub, &extra, 8) ==
          AllocationResult_TOO_MANY_CHUNKS_ALLOCATED_IN_PARALLEL);
    iox_pub_release_chunk(pub, chunk);
    CHECK(iox_pub_loan_chunk(pub, &extra, 8) == AllocationResult_SUCCESS);
}

// The test's configuration has two chunks of this size.
static void an_empty_pool_fails_a_loan_until_chunks_return(void) {
    start();
    iox_pub_t pub = make_pub("e", NULL);
    void* chunk = NULL;
    CHECK(iox_pub_loan_chunk(pub, &chunk, 50000) == AllocationResult_SUCCESS);
    CHECK(iox_pub_loan_chunk(pub, &chunk, 50000) == AllocationResult_SUCCESS);
    CHECK(iox_pub_loan_chunk(pub, &chunk, 50000) == AllocationResult_RUNNING_OUT_OF_CHUNKS);
    iox_pub_deinit(pub);
    pub = make_pub("e", NULL);
    EVENTUALLY(iox_pub_loan_chunk(pub, &chunk, 50000) == AllocationResult_SUCCESS);
}

static void a_full_queue_drops_its_oldest(void) {
    start();
    iox_sub_options_t options = sub_options();
    options.queueCapacity = 2;
    iox_sub_t sub = make_sub("e", &options);
    iox_pub_t pub = make_pub("e", NULL);
    CHECK(!iox_sub_has_chunks(sub) && !iox_sub_has_lost_chunks(sub));
    for (int value = 1; value <= 5; ++value) publish(pub, value);
    CHECK(iox_sub_has_chunks(sub) && iox_sub_has_lost_chunks(sub));
    CHECK(!iox_sub_has_lost_chunks(sub));
    CHECK(take(sub) == 4);
    CHECK(take(sub) == 5);
    CHECK(take(sub) == -1);
    publish(pub, 6);
    iox_sub_release_queued_chunks(sub);
    CHECK(!iox_sub_has_chunks(sub) && !iox_sub_has_lost_chunks(sub));
}

static void a_subscriber_holds_256_chunks(void) {
    start();
    iox_pub_t pub = make_pub("e", NULL);
    iox_sub_t sub = make_sub("e", NULL);
    const void* held[258];
    int count = 0;
    for (;; ++count) {
        CHECK(count < 258);
        publish(pub, count);
        const enum iox_ChunkReceiveResult result = iox_sub_take_chunk(sub, &held[count]);
        if (result == ChunkReceiveResult_TOO_MANY_CHUNKS_HELD_IN_PARALLEL) break;
        CHECK(result == ChunkReceiveResult_SUCCESS);
    }
    CHECK(count >= 256);
    for (int at = 0; at < count; ++at) {
        CHECK(*(const int*)held[at] == at);
        iox_sub_release_chunk(sub, held[at]);
    }
    iox_sub_release_queued_chunks(sub);
    publish(pub, 1000);
    CHECK(take(sub) == 1000);
}

static void unsubscribing_keeps_what_is_queued(void) {
    start();
    iox_pub_t pub = make_pub("e", NULL);
    iox_sub_options_t options = sub_options();
    options.subscribeOnCreate = false;
    iox_sub_t sub = make_sub("e", &options);
    CHECK(iox_sub_get_subscription_state(sub) == SubscribeState_NOT_SUBSCRIBED);
    CHECK(!iox_pub_has_subscribers(pub));
    publish(pub, 1);
    iox_sub_subscribe(sub);
    EVENTUALLY(iox_sub_get_subscription_state(sub) == SubscribeState_SUBSCRIBED);
    EVENTUALLY(iox_pub_has_subscribers(pub));
    publish(pub, 2);
    iox_sub_unsubscribe(sub);
    EVENTUALLY(!iox_pub_has_subscribers(pub));
    EVENTUALLY(iox_sub_get_subscription_state(sub) == SubscribeState_NOT_SUBSCRIBED);
    publish(pub, 3);
    CHECK(iox_sub_has_chunks(sub) && take(sub) == 2);
    CHECK(take(sub) == -1);
}

static void a_late_subscriber_gets_the_history_that_it_asks_for(void) {
    start();
    iox_pub_options_t keeping = pub_options();
    keeping.historyCapacity = 3;
    iox_pub_t pub = make_pub("e", &keeping);
    for (int value = 1; value <= 5; ++value) publish(pub, value);
    iox_sub_options_t options = sub_options();
    for (int request = 0; request <= 4; ++request) {
        options.historyRequest = (uint64_t)request;
        iox_sub_t sub = make_sub("e", &options);
        for (int value = request < 3 ? 6 - request : 3; value <= 5; ++value)
            CHECK(take(sub) == value);
        CHECK(take(sub) == -1);
    }
}

static void what_is_published_before_the_offer_is_only_history(void) {
    start();
    iox_pub_options_t hidden = pub_options();
    hidden.historyCapacity = 3;
    hidden.offerOnCreate = false;
    iox_pub_t pub = make_pub("e", &hidden);
    iox_sub_options_t options = sub_options();
    iox_sub_t plain = make_sub("e", &options);
    options.historyRequest = 2;
    iox_sub_t asking = make_sub("e", &options);
    for (int value = 1; value <= 20; ++value) publish(pub, value);
    CHECK(!iox_pub_is_offered(pub) && !iox_pub_has_subscribers(pub) && take(asking) == -1);
    iox_pub_offer(pub);
    CHECK(iox_pub_is_offered(pub));
    EVENTUALLY(take(asking) == 19);
    EVENTUALLY(take(asking) == 20);
    publish(pub, 21);
    CHECK(take(plain) == 21);
    iox_pub_stop_offer(pub);
    EVENTUALLY(!iox_pub_has_subscribers(pub));
    publish(pub, 22);
    CHECK(take(plain) == -1);
}

static void a_subscriber_can_require_history(void) {
    start();
    iox_sub_options_t options = sub_options();
    options.requirePublisherHistorySupport = true;
    options.queueCapacity = 1;
    iox_sub_t sub = make_sub("e", &options);
    publish(make_pub("e", NULL), 1);
    CHECK(!iox_sub_has_chunks(sub) && take(sub) == -1);
    iox_pub_options_t keeping = pub_options();
    keeping.historyCapacity = 1;
    iox_pub_t pub = make_pub("e", &keeping);
    publish(pub, 2);
    CHECK(iox_sub_has_chunks(sub));
    publish(pub, 3);
    CHECK(take(sub) == 3 && iox_sub_has_lost_chunks(sub));
}

static iox_sub_t make_small_sub(enum iox_QueueFullPolicy policy) {
    iox_sub_options_t options = sub_options();
    options.queueCapacity = 2;
    options.queueFullPolicy = policy;
    return make_sub("e", &options);
}

static atomic_int published;

static void* publish_ten(void* pub) {
    for (int value = 1; value <= 10; ++value) {
        publish(pub, value);
        published = value;
    }
    return NULL;
}

static void a_blocking_subscriber_holds_a_waiting_publisher_back(void) {
    start();
    iox_sub_t sub = make_small_sub(QueueFullPolicy_BLOCK_PRODUCER);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, publish_ten, make_waiting_pub()) == 0);
    EVENTUALLY(published >= 2);
    // Longer than a floe publisher waits by default.
    for (int pauses = 0; be_patient(&pauses) && pauses < 150;) CHECK(published == 2);
    for (int value = 1; value <= 10; ++value) {
        EVENTUALLY(iox_sub_has_chunks(sub));
        CHECK(take(sub) == value);
    }
    CHECK(pthread_join(thread, NULL) == 0 && !iox_sub_has_lost_chunks(sub));
}

static void shutdown_frees_a_blocked_publisher(void) {
    start();
    make_small_sub(QueueFullPolicy_BLOCK_PRODUCER);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, publish_ten, make_waiting_pub()) == 0);
    EVENTUALLY(published == 2);
    iox_runtime_shutdown();
    EVENTUALLY(published == 10);
    CHECK(pthread_join(thread, NULL) == 0);
}

static void a_discarding_subscriber_holds_no_publisher_back(void) {
    start();
    iox_sub_t sub = make_small_sub(QueueFullPolicy_DISCARD_OLDEST_DATA);
    publish_ten(make_waiting_pub());
    CHECK(take(sub) == 9);
}

static void a_blocking_subscriber_skips_a_publisher_that_will_not_wait(void) {
    start();
    iox_sub_t early = make_small_sub(QueueFullPolicy_BLOCK_PRODUCER);
    iox_pub_t hasty = make_pub("e", NULL);
    iox_sub_t late = make_small_sub(QueueFullPolicy_BLOCK_PRODUCER);
    CHECK(!iox_pub_has_subscribers(hasty));
    publish_ten(hasty);
    CHECK(!iox_sub_has_chunks(early) && take(early) == -1 && take(late) == -1);
    iox_pub_deinit(hasty);
    EVENTUALLY(iox_sub_get_subscription_state(late) == SubscribeState_SUBSCRIBED);
    publish(make_waiting_pub(), 11);
    CHECK(take(early) == 11 && take(late) == 11);
}

const struct Case topic_cases[] = {
    CASE(a_chunk_has_its_user_header_and_alignment),
    CASE(an_empty_payload_has_an_address_of_its_own),
    CASE(a_loan_may_have_exactly_the_size_of_the_largest_pool),
    CASE(chunks_of_several_publishers_come_in_the_order_of_their_publishing),
    CASE(loans_are_checked_and_limited),
    CASE(an_empty_pool_fails_a_loan_until_chunks_return),
    CASE(a_full_queue_drops_its_oldest),
    CASE(a_subscriber_holds_256_chunks),
    CASE(unsubscribing_keeps_what_is_queued),
    CASE(a_late_subscriber_gets_the_history_that_it_asks_for),
    CASE(what_is_published_before_the_offer_is_only_history),
    CASE(a_subscriber_can_require_history),
    CASE(a_blocking_subscriber_holds_a_waiting_publisher_back),
    CASE(shutdown_frees_a_blocked_publisher),
    CASE(a_discarding_subscriber_holds_no_publisher_back),
    CASE(a_blocking_subscriber_skips_a_publisher_that_will_not_wait),
    {NULL, NULL},
};
