/* floe for C99, and for other languages' bindings. Each call does what its C++ twin does, and the
 * C++ headers have the details.
 *
 * - A call returns `FLOE_OK`, which is 0, or why it failed. Then what it was to fill is empty.
 * - A null, closed or wrong handle gives `FLOE_INVALID_ARGUMENT`.
 * - Options may be null. In them, 0 or null stands for the default.
 * - Sizes are in bytes, and times in nanoseconds.
 * - One thread uses an endpoint at a time. Any may use a participant, or release a sample. */

#ifndef FLOE_FLOE_H
#define FLOE_FLOE_H

#include "floe/c/types.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
/* NOLINTBEGIN(modernize-use-using,modernize-redundant-void-arg,readability-identifier-naming) */

/* Errors */

/** As C++'s `floe::Errc`. */
typedef enum floe_status {
    FLOE_OK,
    FLOE_EMPTY,
    FLOE_TIMED_OUT,
    FLOE_POOL_EXHAUSTED,
    FLOE_OUT_OF_MEMORY,
    FLOE_TOO_LARGE,
    FLOE_LIMIT_REACHED,
    FLOE_TYPE_MISMATCH,
    FLOE_PERMISSION_DENIED,
    FLOE_BAD_CONFIG,
    FLOE_CONFIG_MISMATCH,
    FLOE_VERSION_MISMATCH,
    FLOE_CORRUPTED,
    FLOE_PEER_GONE,
    FLOE_BAD_NAME,
    FLOE_INVALID_ARGUMENT,
    FLOE_NO_SUCH_DOMAIN,
    FLOE_DOMAIN_DELETED,
    FLOE_FORKED,
    FLOE_NAME_TAKEN,
    FLOE_DELIVERY_MISMATCH,
    FLOE_DEADLINE_MISSED,
    FLOE_NOT_OFFERED,
    FLOE_FINISHED,
    FLOE_SYSTEM_ERROR,
    FLOE_SHUT_DOWN
} floe_status;

/** Such as "timed_out". */
const char* floe_status_name(floe_status status);
/** The cause and fix of this thread's last failure. Never null, and valid until it asks again. */
const char* floe_error_message(void);

/* Handles. Never follow one: it is no address. */

typedef struct floe_participant floe_participant;
typedef struct floe_publisher floe_publisher;
typedef struct floe_subscriber floe_subscriber;
typedef struct floe_latest floe_latest;
typedef struct floe_server floe_server;
typedef struct floe_client floe_client;
typedef struct floe_pending floe_pending;
typedef struct floe_notifier floe_notifier;
typedef struct floe_event_subscriber floe_event_subscriber;
typedef struct floe_wait_set floe_wait_set;
typedef struct floe_timer floe_timer;
typedef struct floe_trigger floe_trigger;
typedef struct floe_discovery floe_discovery;

/** Closes any of those, in any order, once no other thread uses it. Samples and loans stay valid.
 * A participant leaves its domain when all that was made through it is gone. Null does nothing. */
floe_status floe_close(void* handle);

typedef uint64_t floe_id;

/** A timeout of 0 or less does not wait, and a take then gives `FLOE_EMPTY`. In options, where 0
 * is the default, write `FLOE_NO_WAIT`. */
typedef int64_t floe_duration;
#define FLOE_FOREVER INT64_MAX
#define FLOE_NO_WAIT INT64_C(-1)
#define FLOE_MILLISECONDS(count) ((floe_duration)((count)*INT64_C(1000000)))
#define FLOE_SECONDS(count) ((floe_duration)((count)*INT64_C(1000000000)))

typedef struct floe_bytes {
    const void* data;
    size_t size;
} floe_bytes;

/* Participants */

typedef struct floe_participant_options {
    const char* domain;
    const char* config_path;
    floe_duration wait_for_domain; /**< If given, it never creates the domain. */
    floe_duration registry_timeout;
    floe_duration poll_before_sleep;
    bool no_background_thread; /**< Then call `floe_housekeep` once every heartbeat. */
    const char* thread_name;
    int thread_priority;
    const unsigned* thread_cpus;
    size_t thread_cpu_count;
    /** Receives warnings, on any thread. It must not close handles. */
    void (*log)(void* context, const char* line);
    void* log_context;
} floe_participant_options;

floe_status floe_join(const char* name, const floe_participant_options* options,
                      floe_participant** out);
floe_status floe_participant_id(floe_participant* participant, floe_id* out);
/** The text lasts as long as the handle. */
floe_status floe_participant_domain(floe_participant* participant, const char** out);
floe_status floe_health(floe_participant* participant);
floe_status floe_housekeep(floe_participant* participant);
/** Ends all its waits, present and later, with `FLOE_SHUT_DOWN`. It is safe in a signal handler,
 * and so leaves no message. */
floe_status floe_shutdown(floe_participant* participant);

/* Samples and loans. Their structs may be copied, and any one copy released. */

/** What a publisher, client or server wrote. It does not change until `floe_release`. */
typedef struct floe_sample {
    const void* data;
    size_t size;
    const void* header; /**< The user header, or null. */
    struct floe_sample_handle* handle;
} floe_sample;

/** Memory to write a message into. Only the user header is zeroed, and the struct of a message with
 * parts. */
typedef struct floe_loan {
    void* data;
    size_t size;
    void* header;
    struct floe_loan_handle* handle;
} floe_loan;

typedef struct floe_sample_info {
    uint64_t sequence;
    floe_id origin;
    floe_id publisher;
    int64_t timestamp;     /**< Of `CLOCK_MONOTONIC`, or 0 without `timestamps`. */
    int64_t original_time; /**< Of a replayed sample, since 1970, or -1. */
} floe_sample_info;

/** Each gives the memory back, and empties the struct. An empty one does nothing. */
floe_status floe_release(floe_sample* sample);
floe_status floe_discard(floe_loan* loan);

floe_status floe_sample_get_info(const floe_sample* sample, floe_sample_info* out);
/** Shortens a slice. */
floe_status floe_loan_shrink(floe_loan* loan, size_t size);

/* In these three, `elements` is the address of a pointer to the part's type of element. */

/** Gives a part of the loan `count` elements. New ones are zeroed. A part that grows may move. */
#define FLOE_RESIZE(loan, part, count, elements) \
    floe_loan_resize(loan, part, count, true, FLOE_ELEMENTS(elements))
/** The same with no zeros, for elements that have no parts of their own. */
#define FLOE_RESIZE_FOR_OVERWRITE(loan, part, count, elements) \
    floe_loan_resize(loan, part, count, false, FLOE_ELEMENTS(elements))
/** Finds a part of the sample. One that does not lie within that is empty. A string has no NUL. */
#define FLOE_GET(sample, part, count, elements) \
    floe_sample_part(sample, part, count, FLOE_ELEMENTS(elements))

#define FLOE_ELEMENTS(elements) sizeof **(elements), __alignof__(**(elements)), elements
floe_status floe_loan_resize(floe_loan* loan, floe_part* part, size_t count, bool zeroed,
                             size_t element_size, size_t alignment, void* elements);
floe_status floe_sample_part(const floe_sample* sample, const floe_part* part, size_t* count,
                             size_t element_size, size_t alignment, void* elements);
floe_status floe_loan_set_string(floe_loan* loan, floe_part* part, const char* text);

/** The room that a part needs in its loan. Sum it over the parts, and add the struct's size. */
#define FLOE_ROOM_FOR(Element, count) ((count) * sizeof(Element) + __alignof__(Element) - 1)

/** Copies text into a `floe_fixed_string`, or fails with `FLOE_TOO_LARGE`. */
#define FLOE_SET_FIXED_STRING(string, text) \
    floe_set_fixed_string(&(string).size, (string).elements, sizeof(string).elements - 1, text)
floe_status floe_set_fixed_string(uint32_t* size, char* elements, size_t capacity,
                                  const char* text);

/* Topics */

/** What the bytes of a `FLOE_SLICE(FLOE_BYTE)` are. */
typedef struct floe_encoding {
    const char* name;
    const char* schema_name;
    const char* schema_encoding;
    floe_bytes schema;
} floe_encoding;

typedef struct floe_publisher_options {
    const floe_type* header; /**< Of the user header. */
    uint32_t history;
    uint32_t max_loans;
    floe_duration max_block;
    const char* segment;
    bool allow_lossless_readers;
    bool never_block;
    bool exclusive;
    bool timestamps;
    bool withdrawn;
    floe_duration wait_for_backlog;
    floe_bytes attributes;
    floe_encoding encoding;
} floe_publisher_options;

floe_status floe_publisher_open(floe_participant* participant, const char* topic,
                                const floe_type* type, const floe_publisher_options* options,
                                floe_publisher** out);
/** `size` is the struct's, that of all the elements of a slice, or a struct's with the room for its
 * parts. */
floe_status floe_publisher_loan(floe_publisher* publisher, size_t size, floe_loan* out);
/** It empties the struct. On failure the caller keeps the loan. */
floe_status floe_publish(floe_publisher* publisher, floe_loan* loan);
floe_status floe_publish_copy(floe_publisher* publisher, const void* data, size_t size);
floe_status floe_publisher_subscriber_count(floe_publisher* publisher, size_t* out);
floe_status floe_wait_for_subscribers(floe_publisher* publisher, size_t count,
                                      floe_duration timeout);
floe_status floe_publisher_set_offered(floe_publisher* publisher, bool offered);
floe_status floe_publisher_id(floe_publisher* publisher, floe_id* out);

typedef struct floe_delivery {
    bool lossless;
    uint32_t depth;
} floe_delivery;

floe_delivery floe_keep_latest(uint32_t depth);
floe_delivery floe_lossless(uint32_t depth);

typedef struct floe_subscriber_options {
    const floe_type* header;
    uint32_t history;
    uint32_t max_held;
    floe_duration deadline;
    bool ignore_own;
    bool timestamps;
    floe_bytes attributes;
    floe_encoding encoding;
} floe_subscriber_options;

floe_status floe_subscriber_open(floe_participant* participant, const char* topic,
                                 const floe_type* type, floe_delivery delivery,
                                 const floe_subscriber_options* options, floe_subscriber** out);
floe_status floe_take(floe_subscriber* subscriber, floe_duration timeout, floe_sample* out);
floe_status floe_subscriber_unread(floe_subscriber* subscriber, size_t* out);
floe_status floe_subscriber_lost(floe_subscriber* subscriber, uint64_t* out);
floe_status floe_subscriber_publisher_count(floe_subscriber* subscriber, size_t* out);
floe_status floe_wait_for_publishers(floe_subscriber* subscriber, size_t count,
                                     floe_duration timeout);
/** For `poll` and the like: readable until a take fails. Do not read or close it. */
floe_status floe_subscriber_descriptor(floe_subscriber* subscriber, int* out);

/** `header` may be null. */
floe_status floe_latest_open(floe_participant* participant, const char* topic,
                             const floe_type* type, const floe_type* header, floe_latest** out);
/** The newest value, as often as asked. It lasts until the next call on `latest`, which keeps it:
 * there is no need to release it. */
floe_status floe_latest_get(floe_latest* latest, floe_sample* out);

/* Services */

typedef struct floe_server_options {
    uint32_t queue;
    uint32_t max_held;
    uint32_t max_loans;
    const char* segment;
    bool lossy; /**< No client waits: a full queue loses its oldest request. */
    floe_duration max_block;
    bool withdrawn;
    floe_bytes attributes;
} floe_server_options;

/** Whether a response is its request's last. */
typedef enum floe_then { FLOE_THEN_FINISHED, FLOE_THEN_MORE } floe_then;

floe_status floe_server_open(floe_participant* participant, const char* service,
                             const floe_type* request, const floe_type* response,
                             const floe_server_options* options, floe_server** out);
floe_status floe_server_take(floe_server* server, floe_duration timeout, floe_sample* out);
/** These three need a request of this server that has not been released. */
floe_status floe_server_is_abandoned(floe_server* server, const floe_sample* request, bool* out);
floe_status floe_server_loan(floe_server* server, const floe_sample* request, size_t size,
                             floe_loan* out);
floe_status floe_respond_copy(floe_server* server, const floe_sample* request, const void* data,
                              size_t size, floe_then then);
floe_status floe_respond(floe_server* server, floe_loan* loan, floe_then then);
floe_status floe_server_lost(floe_server* server, uint64_t* out);
floe_status floe_server_set_offered(floe_server* server, bool offered);

typedef struct floe_client_options {
    uint32_t queue;
    uint32_t max_in_flight;
    uint32_t max_loans;
    floe_duration max_block;
    const char* segment;
    floe_duration wait_for_backlog;
    floe_bytes attributes;
} floe_client_options;

floe_status floe_client_open(floe_participant* participant, const char* service,
                             const floe_type* request, const floe_type* response,
                             const floe_client_options* options, floe_client** out);
floe_status floe_wait_for_server(floe_client* client, floe_duration timeout);
/** Sends a copy of the request, and waits for its first response. */
floe_status floe_call(floe_client* client, const void* data, size_t size, floe_duration timeout,
                      floe_sample* out);
floe_status floe_client_loan(floe_client* client, size_t size, floe_loan* out);
/** Like `floe_publish`. Close the pending when its responses are of no more use. */
floe_status floe_send(floe_client* client, floe_loan* loan, floe_pending** out);
/** `FLOE_FINISHED` after the last response, and `FLOE_PEER_GONE` if that will never come. */
floe_status floe_pending_take(floe_pending* pending, floe_duration timeout, floe_sample* out);

/* Events */

typedef struct floe_event {
    uint32_t id;
    floe_id origin;
} floe_event;

floe_status floe_notifier_open(floe_participant* participant, const char* name,
                               floe_notifier** out);
floe_status floe_notify(floe_notifier* notifier, uint32_t id);
floe_status floe_event_subscriber_open(floe_participant* participant, const char* name,
                                       floe_event_subscriber** out);
floe_status floe_event_take(floe_event_subscriber* subscriber, floe_duration timeout,
                            floe_event* out);
floe_status floe_event_subscriber_lost(floe_event_subscriber* subscriber, uint64_t* out);

/* Waiting */

typedef enum floe_report { FLOE_WHILE_READY, FLOE_ON_ARRIVAL } floe_report;

/** The tags of the sources that are ready. They last until the next wait. */
typedef struct floe_ready {
    const uint64_t* tags;
    size_t count;
} floe_ready;

floe_status floe_wait_set_open(floe_participant* participant, floe_wait_set** out);
/** `source` is a subscriber, latest, server, pending, event subscriber, discovery, timer or
 * trigger. Closing it detaches it. */
floe_status floe_attach(floe_wait_set* set, void* source, uint64_t tag, floe_report when);
floe_status floe_detach(floe_wait_set* set, void* source);
/** If no source is ready it gives `FLOE_TIMED_OUT`, with a timeout of 0 too. */
floe_status floe_wait(floe_wait_set* set, floe_duration timeout, floe_ready* out);
/** Readable until a wait with no timeout fails. Do not read or close it. */
floe_status floe_wait_set_descriptor(floe_wait_set* set, int* out);

floe_status floe_timer_open(floe_duration period, floe_timer** out);
floe_status floe_timer_periods(floe_timer* timer, uint64_t* out);
floe_status floe_trigger_open(floe_trigger** out);
/** It is safe on any thread and in a signal handler, and so leaves no message. */
floe_status floe_fire(floe_trigger* trigger);

/* Discovery */

typedef enum floe_role {
    FLOE_ROLE_PUBLISHER,
    FLOE_ROLE_SUBSCRIBER,
    FLOE_ROLE_SERVER,
    FLOE_ROLE_CLIENT,
    FLOE_ROLE_NOTIFIER,
    FLOE_ROLE_EVENT_SUBSCRIBER,
    FLOE_ROLE_PARTICIPANT
} floe_role;

typedef enum floe_happening {
    FLOE_APPEARED,
    FLOE_LEFT,
    FLOE_DIED,
    FLOE_UNRESPONSIVE,
    FLOE_RECOVERED
} floe_happening;

/** An endpoint, or a participant. Its types can be given to the calls that open one. */
typedef struct floe_endpoint {
    floe_role role;
    floe_id id;
    const char* topic;
    /** Null if it has none. A server's is its requests', and a client's its responses'. */
    const floe_type* type;
    const floe_type* header;
    const floe_type* sent_type; /**< A server's responses, and a client's requests. */
    floe_encoding encoding;
    floe_bytes attributes;
    floe_id participant;
    const char* participant_name;
    int64_t pid;
    bool is_responsive;
} floe_endpoint;

typedef struct floe_change {
    floe_happening what;
    floe_endpoint endpoint;
} floe_change;

/** What `found` points to lasts only for the call. */
typedef void floe_visitor(void* context, const floe_endpoint* found);

/** Each calls `visit` for all whose name matches the pattern, such as "camera*", oldest first. */
floe_status floe_find(floe_participant* participant, const char* pattern, floe_visitor* visit,
                      void* context);
floe_status floe_find_participants(floe_participant* participant, const char* pattern,
                                   floe_visitor* visit, void* context);

floe_status floe_discovery_open(floe_participant* participant, const char* pattern,
                                floe_discovery** out);
floe_status floe_participant_discovery_open(floe_participant* participant, const char* pattern,
                                            floe_discovery** out);
/** What the change points to lasts until the next call on `discovery`. */
floe_status floe_discovery_take(floe_discovery* discovery, floe_duration timeout, floe_change* out);

/* NOLINTEND(modernize-use-using,modernize-redundant-void-arg,readability-identifier-naming) */
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
