/* A C application that talks to itself. */

#include <stdio.h>

#include <floe/floe.h>

int main(void) {
    floe_participant* self = NULL;
    floe_publisher* out = NULL;
    floe_subscriber* in = NULL;
    floe_sample sample = {0};
    const int32_t answer = 42;
    if (floe_join("single", NULL, &self) ||
        floe_publisher_open(self, "answer", FLOE_INT32, NULL, &out) ||
        floe_subscriber_open(self, "answer", FLOE_INT32, floe_lossless(1), NULL, &in) ||
        floe_publish_copy(out, &answer, sizeof answer) || floe_take(in, 0, &sample)) {
        puts(floe_error_message());
        return 1;
    }
    printf("received %d\n", (int)*(const int32_t*)sample.data);
    return floe_release(&sample) || floe_close(in) || floe_close(out) || floe_close(self);
}
