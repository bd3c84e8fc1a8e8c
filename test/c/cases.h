/* What the cases share. Each runs in a process of its own, with one participant. */

#ifndef CASES_H
#define CASES_H

#include <string.h>

#include <floe/floe.h>

#define PATIENCE FLOE_SECONDS(60)

#define CHECK(condition) check_true(condition, #condition, __FILE__, __LINE__)
#define OK(call) check_status(call, FLOE_OK, "", __FILE__, __LINE__)
/** The call fails with this status, and its message has these words. */
#define FAILS(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
#define REFUSED(call, words) FAILS(call, FLOE_INVALID_ARGUMENT, words)

void check_true(bool condition, const char* text, const char* file, int line);
void check_status(floe_status status, floe_status expected, const char* words, const char* file,
                  int line);

/** The handle, which is closed when the case ends. */
void* kept(void* handle);

/** Endpoints of `int32_t`, which are closed then too. */
floe_publisher* number_publisher(const char* topic);
floe_subscriber* number_subscriber(const char* topic, floe_delivery delivery);
void publish_number(floe_publisher* publisher, int32_t number);
int32_t number_in(const floe_sample* sample);

extern floe_participant* self;

/** Each list ends with a null name. */
typedef struct Case {
    const char* name;
    void (*run)(void);
} Case;
#define CASE(function) \
    { #function, function }

extern const Case misuse_cases[], service_cases[], topic_cases[], type_cases[], wait_cases[];

#endif
