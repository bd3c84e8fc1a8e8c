/* Runs the case that is named, or with no name lists them all. */

#include "cases.h"

#include <stdio.h>
#include <stdlib.h>

floe_participant* self;

static void* open_handles[64];
static size_t open_count;

void check_true(bool condition, const char* text, const char* file, int line) {
    if (condition) return;
    fprintf(stderr, "%s:%d: not so: %s\n", file, line, text);
    exit(EXIT_FAILURE);
}

void check_status(floe_status status, floe_status expected, const char* words, const char* file,
                  int line) {
    if (status == expected && strstr(floe_error_message(), words) != NULL) return;
    fprintf(stderr, "%s:%d: %s, and not %s with \"%s\": %s\n", file, line, floe_status_name(status),
            floe_status_name(expected), words, floe_error_message());
    exit(EXIT_FAILURE);
}

void* kept(void* handle) {
    CHECK(handle != NULL && open_count < sizeof open_handles / sizeof *open_handles);
    return open_handles[open_count++] = handle;
}

floe_publisher* number_publisher(const char* topic) {
    floe_publisher* publisher = NULL;
    OK(floe_publisher_open(self, topic, FLOE_INT32, NULL, &publisher));
    return kept(publisher);
}

floe_subscriber* number_subscriber(const char* topic, floe_delivery delivery) {
    floe_subscriber* subscriber = NULL;
    OK(floe_subscriber_open(self, topic, FLOE_INT32, delivery, NULL, &subscriber));
    return kept(subscriber);
}

void publish_number(floe_publisher* publisher, int32_t number) {
    OK(floe_publish_copy(publisher, &number, sizeof number));
}

int32_t number_in(const floe_sample* sample) {
    CHECK(sample->size == sizeof(int32_t));
    return *(const int32_t*)sample->data;
}

int main(int argc, char** argv) {
    const Case* const lists[] = {misuse_cases, service_cases, topic_cases,
                                 type_cases,   wait_cases,    NULL};
    for (const Case* const* list = lists; *list != NULL; ++list) {
        for (const Case* one = *list; one->name != NULL; ++one) {
            if (argc < 2) puts(one->name);
            if (argc < 2 || strcmp(argv[1], one->name) != 0) continue;
            OK(floe_join("c", NULL, &self));
            one->run();
            OK(floe_close(self));
            while (open_count != 0) OK(floe_close(open_handles[--open_count]));
            return EXIT_SUCCESS;
        }
    }
    return argc < 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
