/* The cases with "peer" in their name run beside test/programs/typed.cpp. */

#include "cases.h"

typedef struct Wheel {
    float slip;
    bool locked;
} Wheel;

typedef struct Ego {
    int8_t level;
    uint64_t time;
    float speed, steer;
    uint8_t gear;
    floe_fixed_string(40) frame;
    floe_fixed_vector(Wheel, 4) wheels;
    uint16_t ranges[20];
    char code[4];
    int hidden;
} Ego;

typedef struct Stamp {
    uint8_t source;
    uint32_t time;
} Stamp;

typedef struct __attribute__((aligned(16))) Point {
    float x, y;
} Point;

typedef struct Lane {
    uint8_t id;
    floe_part points;
} Lane;

/* clang-format off */
static const floe_type wheel_type = {FLOE_STRUCT(Wheel, "Wheel",
    FLOE_FIELD(Wheel, locked, FLOE_BOOL),
    FLOE_FIELD(Wheel, slip, FLOE_FLOAT))};
static const floe_type ego_type = {FLOE_STRUCT(Ego, "Ego",
    FLOE_FIELD(Ego, level, FLOE_INT8),
    FLOE_FIELD(Ego, time, FLOE_UINT64),
    FLOE_FIELD(Ego, speed, FLOE_FLOAT),
    FLOE_FIELD(Ego, steer, FLOE_FLOAT),
    FLOE_FIELD(Ego, gear, FLOE_TYPE(FLOE_ENUM(FLOE_UINT8, "Gear", {"park", 0}, {"drive", 5}))),
    FLOE_FIELD(Ego, frame, FLOE_FIXED_STRING(40)),
    FLOE_FIELD(Ego, wheels, FLOE_FIXED_VECTOR(&wheel_type, 4)),
    FLOE_FIELD(Ego, ranges, FLOE_ARRAY(FLOE_UINT16, 20)),
    FLOE_FIELD(Ego, code, FLOE_ARRAY(FLOE_CHAR, 4)),
    FLOE_FIELD(Ego, hidden, FLOE_TYPE(FLOE_OPAQUE(int, "Private"))))};
static const floe_type stamp_type = {FLOE_STRUCT(Stamp, "Stamp",
    FLOE_FIELD(Stamp, source, FLOE_UINT8),
    FLOE_FIELD(Stamp, time, FLOE_UINT32))};
static const floe_type point_type = {FLOE_STRUCT(Point, "Point",
    FLOE_FIELD(Point, x, FLOE_FLOAT),
    FLOE_FIELD(Point, y, FLOE_FLOAT))};
static const floe_type lane_type = {FLOE_STRUCT(Lane, "Lane",
    FLOE_FIELD(Lane, id, FLOE_UINT8),
    FLOE_FIELD(Lane, points, FLOE_VECTOR(&point_type)))};
/* clang-format on */

static floe_status subscribe_to_ego(const floe_type* type, floe_subscriber** in) {
    const floe_subscriber_options options = {.header = &stamp_type, .history = 1};
    return floe_subscriber_open(self, "ego", type, floe_keep_latest(1), &options, in);
}

static void a_struct_goes_to_and_from_its_twin_in_a_peer(void) {
    floe_subscriber* in = NULL;
    floe_sample sample;
    OK(subscribe_to_ego(&ego_type, &in));
    OK(floe_take(kept(in), 0, &sample));
    const Ego* ego = sample.data;
    CHECK(ego->level == -3 && ego->gear == 5 && strcmp(ego->frame.elements, "base\x1b") == 0);
    CHECK(ego->wheels.size == 2 && ego->wheels.elements[1].locked &&
          ((const Stamp*)sample.header)->time == 2);
    OK(floe_release(&sample));

    floe_publisher* out = NULL;
    floe_loan loan;
    OK(floe_publisher_open(self, "in/ego", &ego_type,
                           &(floe_publisher_options){.header = &stamp_type}, &out));
    OK(floe_publisher_loan(kept(out), sizeof(Ego), &loan));
    Ego* sent = loan.data;
    *sent = (Ego){.level = 1, .time = 2, .speed = 3, .gear = 5, .wheels = {1, {{0.5F, true}}}};
    FAILS(FLOE_SET_FIXED_STRING(sent->frame, "12345678901234567890123456789012345678901"),
          FLOE_TOO_LARGE, "41 bytes");
    OK(FLOE_SET_FIXED_STRING(sent->frame, "from-c"));
    ((Stamp*)loan.header)->time = 9;
    OK(floe_publish(out, &loan));
}

static void a_peer_refuses_each_difference_by_name(void) {
    floe_field fields[11];
    floe_type type = ego_type;
    type.fields = fields;
    floe_subscriber* in = NULL;

    memcpy(fields, ego_type.fields, sizeof fields);
    fields[2].name = "steer";
    fields[3].name = "speed";
    FAILS(subscribe_to_ego(&type, &in), FLOE_TYPE_MISMATCH,
          "byte 16 is speed at the publisher and steer here");

    memcpy(fields, ego_type.fields, sizeof fields);
    fields[2].type = FLOE_INT32;
    FAILS(subscribe_to_ego(&type, &in), FLOE_TYPE_MISMATCH,
          "speed is float32 at the publisher and int32 here");
    type.name = NULL;
    FAILS(subscribe_to_ego(&type, &in), FLOE_TYPE_MISMATCH, "speed is float32");

    memcpy(fields, ego_type.fields, sizeof fields);
    OK(subscribe_to_ego(&type, &in));
    kept(in);
    type.name = "Other";
    FAILS(subscribe_to_ego(&type, &in), FLOE_TYPE_MISMATCH, "Ego at the publisher and Other here");
    type.name = "Ego";
    type.version = 2;
    FAILS(subscribe_to_ego(&type, &in), FLOE_TYPE_MISMATCH, "version");
    type.version = 0;
    fields[7] = fields[9];
    fields[9].name = NULL;
    FAILS(subscribe_to_ego(&type, &in), FLOE_TYPE_MISMATCH, "ranges");
    FAILS(subscribe_to_ego(FLOE_TYPE(FLOE_OPAQUE(Ego, NULL)), &in), FLOE_TYPE_MISMATCH,
          "(unnamed)");
}

static void open_its_twin(void* context, const floe_endpoint* found) {
    if (found->type == NULL || found->role > FLOE_ROLE_SERVER) return;
    CHECK(strcmp(found->participant_name, "typed") == 0 && found->is_responsive && found->pid > 0);
    if (found->role == FLOE_ROLE_SERVER) {
        floe_client* client = NULL;
        OK(floe_client_open(self, found->topic, found->type, found->sent_type, NULL, &client));
        OK(floe_close(client));
    } else {
        floe_publisher* out = NULL;
        size_t count = 0;
        const floe_publisher_options options = {.header = found->header,
                                                .encoding = found->encoding};
        OK(floe_publisher_open(self, found->topic, found->type, &options, &out));
        OK(floe_publisher_subscriber_count(out, &count));
        CHECK(count == (found->role == FLOE_ROLE_SUBSCRIBER));
        OK(floe_close(out));
    }
    ++*(int*)context;
}

static void the_types_that_discovery_gives_match_those_of_a_peer(void) {
    int count = 0;
    OK(floe_find(self, "*", open_its_twin, &count));
    CHECK(count == 11);
}

static void a_faulty_description_names_its_field(void) {
    floe_publisher* out = NULL;
#define TRY(type, words) REFUSED(floe_publisher_open(self, "t", type, NULL, &out), words)
#define STAMP(...) FLOE_TYPE(FLOE_STRUCT(Stamp, "Stamp", __VA_ARGS__))
    TRY(STAMP(FLOE_FIELD(Stamp, time, FLOE_INT64)), "Stamp.time has 8 bytes, and the member 4");
    TRY(STAMP(FLOE_FIELD(Stamp, time, NULL)), "Stamp.time is null");
    TRY(STAMP(FLOE_FIELD(Stamp, time, FLOE_SLICE(FLOE_INT32))), "Stamp.time is a slice");
    TRY(STAMP(FLOE_FIELD(Stamp, time, FLOE_INT32), FLOE_FIELD(Stamp, time, FLOE_INT32)),
        "overlaps");
    TRY(STAMP(FLOE_NAMED_FIELD(Stamp, time, "a b", FLOE_INT32)), "identifier");
    TRY(FLOE_ARRAY(FLOE_INT32, 0), "size");
    TRY(FLOE_ARRAY(FLOE_INT64, (size_t)-1), "size");
    TRY(FLOE_SLICE(NULL), "is null");
    TRY(FLOE_SLICE(&lane_type), "no slice");
    TRY(FLOE_TYPE(.kind = (floe_kind)99), "of no kind");
    TRY(FLOE_TYPE(.kind = FLOE_KIND_FLOATING), "size");
    floe_type endless = {.kind = FLOE_KIND_VECTOR};
    endless.element = &endless;
    TRY(&endless, "too deep");
}

static void parts_are_placed_in_the_loan_and_checked_in_the_sample(void) {
    floe_publisher* out = NULL;
    floe_subscriber* in = NULL;
    OK(floe_publisher_open(self, "t", &lane_type, NULL, &out));
    OK(floe_subscriber_open(self, "t", &lane_type, floe_lossless(4), NULL, &in));
    kept(in);
    floe_loan loan;
    Point* points = NULL;
    OK(floe_publisher_loan(kept(out), sizeof(Lane) + FLOE_ROOM_FOR(Point, 100), &loan));
    Lane* lane = loan.data;
    floe_part stranger = {0};
    REFUSED(FLOE_RESIZE(&loan, &stranger, 1, &points), "not its own");
    FAILS(FLOE_RESIZE(&loan, &lane->points, 101, &points), FLOE_TOO_LARGE, "room for 100");
    OK(FLOE_RESIZE(&loan, &lane->points, 50, &points));
    CHECK((uintptr_t)points % 16 == 0 && points[49].x == 0);
    points[49].y = 2.5F;
    OK(floe_publish(out, &loan));

    floe_sample sample;
    const Point* found = NULL;
    size_t count = 0;
    OK(floe_take(in, 0, &sample));
    CHECK(sample.size == sizeof(Lane) + 50 * sizeof(Point));
    OK(FLOE_GET(&sample, &((const Lane*)sample.data)->points, &count, &found));
    CHECK(count == 50 && found[49].y == 2.5F);
    REFUSED(FLOE_GET(&sample, &stranger, &count, &found), "not in this sample");
    OK(floe_release(&sample));

    const Lane stray = {1, {sizeof(Lane), 1000, 1000}};
    OK(floe_publish_copy(out, &stray, sizeof stray));
    OK(floe_take(in, 0, &sample));
    OK(FLOE_GET(&sample, &((const Lane*)sample.data)->points, &count, &found));
    CHECK(count == 0);
    OK(floe_release(&sample));
}

const Case type_cases[] = {
    CASE(a_struct_goes_to_and_from_its_twin_in_a_peer),
    CASE(a_peer_refuses_each_difference_by_name),
    CASE(the_types_that_discovery_gives_match_those_of_a_peer),
    CASE(a_faulty_description_names_its_field),
    CASE(parts_are_placed_in_the_loan_and_checked_in_the_sample),
    {NULL, NULL},
};
