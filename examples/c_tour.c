/* The rest of the C interface, in one program that talks to itself. */

#include <stdio.h>
#include <stdlib.h>

#include <floe/floe.h>

static void check(floe_status status) {
    if (status == FLOE_OK) return;
    fprintf(stderr, "%s: %s\n", floe_status_name(status), floe_error_message());
    exit(EXIT_FAILURE);
}

typedef struct Scan {
    floe_part frame;
    floe_part ranges;
} Scan;

/* clang-format off */
static const floe_type scan_type = {FLOE_STRUCT(Scan, "Scan",
    FLOE_FIELD(Scan, frame, FLOE_STRING),
    FLOE_FIELD(Scan, ranges, FLOE_VECTOR(FLOE_FLOAT)))};
/* clang-format on */

static void send_scan(floe_publisher* out, size_t count) {
    floe_loan loan;
    const size_t room = FLOE_ROOM_FOR(char, 5) + FLOE_ROOM_FOR(float, count);
    check(floe_publisher_loan(out, sizeof(Scan) + room, &loan));
    Scan* scan = loan.data;
    float* ranges = NULL;
    check(floe_loan_set_string(&loan, &scan->frame, "front"));
    check(FLOE_RESIZE(&loan, &scan->ranges, count, &ranges));
    ranges[0] = 4.5F;
    check(floe_publish(out, &loan));
}

static void print_scan(floe_subscriber* in) {
    floe_sample sample;
    check(floe_take(in, FLOE_SECONDS(1), &sample));
    const Scan* scan = sample.data;
    const float* ranges = NULL;
    size_t count = 0;
    check(FLOE_GET(&sample, &scan->ranges, &count, &ranges));
    printf("%zu ranges, from %.1f m\n", count, ranges[0]);
    floe_release(&sample);
}

static void use_service(floe_participant* self) {
    floe_server* server = NULL;
    floe_client* client = NULL;
    check(floe_server_open(self, "square", FLOE_INT32, FLOE_INT64, NULL, &server));
    check(floe_client_open(self, "square", FLOE_INT32, FLOE_INT64, NULL, &client));

    floe_loan loan;
    floe_pending* pending = NULL;
    check(floe_client_loan(client, sizeof(int32_t), &loan));
    *(int32_t*)loan.data = 12;
    check(floe_send(client, &loan, &pending));

    floe_sample request;
    check(floe_server_take(server, FLOE_FOREVER, &request));
    const int64_t number = *(const int32_t*)request.data;
    const int64_t square = number * number;
    check(floe_respond_copy(server, &request, &square, sizeof square, FLOE_THEN_FINISHED));
    floe_release(&request);

    floe_sample response;
    check(floe_pending_take(pending, FLOE_SECONDS(1), &response));
    printf("the square is %lld\n", (long long)*(const int64_t*)response.data);
    floe_release(&response);
    floe_close(pending);
    floe_close(client);
    floe_close(server);
}

static void print_endpoint(void* context, const floe_endpoint* found) {
    (void)context;
    if (found->role == FLOE_ROLE_PUBLISHER) printf("%s has %s\n", found->topic, found->type->name);
}

int main(void) {
    floe_participant* self = NULL;
    floe_publisher* out = NULL;
    floe_subscriber* in = NULL;
    check(floe_join("tour", NULL, &self));
    const floe_publisher_options kept = {.history = 1};
    check(floe_publisher_open(self, "scan", &scan_type, &kept, &out));
    check(floe_subscriber_open(self, "scan", &scan_type, floe_keep_latest(4), NULL, &in));
    send_scan(out, 360);

    enum { scans_tag, timer_tag };
    floe_wait_set* set = NULL;
    floe_timer* timer = NULL;
    check(floe_wait_set_open(self, &set));
    check(floe_timer_open(FLOE_SECONDS(10), &timer));
    check(floe_attach(set, in, scans_tag, FLOE_WHILE_READY));
    check(floe_attach(set, timer, timer_tag, FLOE_WHILE_READY));
    floe_ready ready;
    check(floe_wait(set, FLOE_FOREVER, &ready));
    for (size_t index = 0; index < ready.count; ++index) {
        if (ready.tags[index] == scans_tag) print_scan(in);
    }

    use_service(self);
    check(floe_find(self, "*", print_endpoint, NULL));

    void* handles[] = {timer, set, in, out, self};
    for (size_t index = 0; index < sizeof handles / sizeof *handles; ++index)
        floe_close(handles[index]);
}
