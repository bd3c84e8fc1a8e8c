/* Describing a C struct, so that peers check its fields and tools show them. Include <floe/floe.h>.
 *
 *     typedef struct Ego { int64_t time; float speed; floe_fixed_string(16) frame; } Ego;
 *
 *     static const floe_type ego_type = {FLOE_STRUCT(Ego, "car::Ego",
 *         FLOE_FIELD(Ego, time, FLOE_INT64),
 *         FLOE_FIELD(Ego, speed, FLOE_FLOAT),
 *         FLOE_FIELD(Ego, frame, FLOE_FIXED_STRING(16)))};
 *
 * Write that outside any function. The macros only fill in the structs below, which a binding can
 * also build at run time. An endpoint keeps no reference to them. */

#ifndef FLOE_C_TYPES_H
#define FLOE_C_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(modernize-use-using,readability-identifier-naming): this is C. */

/** What a value is. All but the last are as in C++'s `floe::Kind`. */
typedef enum floe_kind {
    FLOE_KIND_OPAQUE,
    FLOE_KIND_BOOLEAN,
    FLOE_KIND_CHARACTER,
    FLOE_KIND_SIGNED_INTEGER,
    FLOE_KIND_UNSIGNED_INTEGER,
    FLOE_KIND_FLOATING,
    FLOE_KIND_ENUMERATION,
    FLOE_KIND_STRUCTURE,
    FLOE_KIND_ARRAY,
    FLOE_KIND_FIXED_VECTOR,
    FLOE_KIND_FIXED_STRING,
    FLOE_KIND_VECTOR,
    FLOE_KIND_STRING,
    FLOE_KIND_SLICE /**< Any number of `element`. Only a whole payload can be one. */
} floe_kind;

typedef struct floe_type floe_type;

typedef struct floe_field {
    const char* name; /**< Empty if it is not known. */
    size_t offset;
    size_t size;
    const floe_type* type;
} floe_field;

typedef struct floe_enumerator {
    const char* name;
    int64_t value;
} floe_enumerator;

/** One type. What does not apply to its kind is 0. */
struct floe_type {
    floe_kind kind;
    /** A payload or header is matched by its name and version: those of its C++ twin. With no name
     * it is matched by its fields alone. */
    const char* name;
    uint32_t version;
    const char* unit;         /**< Such as "m/s". It must agree where both sides have one. */
    size_t size;              /**< For an enum or a sequence, 0 means what its element gives. */
    size_t alignment;         /**< Likewise. */
    const floe_type* element; /**< Of a sequence, or an enum's integer. */
    size_t length;            /**< Of an array, or a fixed container's capacity. */
    const floe_field* fields; /**< In any order, up to one whose name is null. */
    const floe_enumerator* enumerators; /**< Likewise. */
};

/** The twin of `floe::Vector` and `floe::String`. Reach its elements through `FLOE_RESIZE` and
 * `FLOE_GET`. */
typedef struct floe_part {
    uint32_t offset;
    uint32_t size;
    uint32_t capacity;
} floe_part;

/** The twins of `floe::FixedString<N>` and `floe::FixedVector<T, N>`, for a member's type. */
#define floe_fixed_string(capacity)    \
    struct {                           \
        uint32_t size;                 \
        char elements[(capacity) + 1]; \
    }
#define floe_fixed_vector(Element, capacity) \
    struct {                                 \
        uint32_t size;                       \
        Element elements[capacity];          \
    }

/* NOLINTEND(modernize-use-using,readability-identifier-naming) */

/* These four go between the braces of a `floe_type`, where `.version` and `.unit` may follow. */

/* clang-format off */
#define FLOE_STRUCT(Type, type_name, ...)                \
    FLOE_LAID_OUT(FLOE_KIND_STRUCTURE, Type, type_name), \
    .fields = (const floe_field[]){__VA_ARGS__, {NULL, 0, 0, NULL}}
/** `number` is its integer, such as `FLOE_UINT8`. The rest are like `{"park", 0}`. */
#define FLOE_ENUM(number, type_name, ...)                                    \
    .kind = FLOE_KIND_ENUMERATION, .name = (type_name), .element = (number), \
    .enumerators = (const floe_enumerator[]){__VA_ARGS__, {NULL, 0}}
/* clang-format on */
/** Bytes of which only the place and size are checked, such as a union. */
#define FLOE_OPAQUE(Type, type_name) FLOE_LAID_OUT(FLOE_KIND_OPAQUE, Type, type_name)
#define FLOE_LAID_OUT(type_kind, Type, type_name) \
    .kind = (type_kind), .name = (type_name), .size = sizeof(Type), .alignment = __alignof__(Type)

/** A member of `Type`. `type` is one of those below, or the address of a `floe_type`. */
#define FLOE_FIELD(Type, member, type) FLOE_NAMED_FIELD(Type, member, #member, type)
#define FLOE_NAMED_FIELD(Type, member, field_name, type) \
    { field_name, offsetof(Type, member), sizeof(((Type*)0)->member), type }

/* Each of the rest is a pointer to a `floe_type`. */

#define FLOE_TYPE(...) (&(const floe_type){__VA_ARGS__})
#define FLOE_NUMBER(type_kind, Type) FLOE_TYPE(FLOE_LAID_OUT(type_kind, Type, NULL))

#define FLOE_BOOL FLOE_NUMBER(FLOE_KIND_BOOLEAN, bool)
#define FLOE_CHAR FLOE_NUMBER(FLOE_KIND_CHARACTER, char)
#define FLOE_INT8 FLOE_NUMBER(FLOE_KIND_SIGNED_INTEGER, int8_t)
#define FLOE_INT16 FLOE_NUMBER(FLOE_KIND_SIGNED_INTEGER, int16_t)
#define FLOE_INT32 FLOE_NUMBER(FLOE_KIND_SIGNED_INTEGER, int32_t)
#define FLOE_INT64 FLOE_NUMBER(FLOE_KIND_SIGNED_INTEGER, int64_t)
#define FLOE_UINT8 FLOE_NUMBER(FLOE_KIND_UNSIGNED_INTEGER, uint8_t)
#define FLOE_UINT16 FLOE_NUMBER(FLOE_KIND_UNSIGNED_INTEGER, uint16_t)
#define FLOE_UINT32 FLOE_NUMBER(FLOE_KIND_UNSIGNED_INTEGER, uint32_t)
#define FLOE_UINT64 FLOE_NUMBER(FLOE_KIND_UNSIGNED_INTEGER, uint64_t)
#define FLOE_FLOAT FLOE_NUMBER(FLOE_KIND_FLOATING, float)
#define FLOE_DOUBLE FLOE_NUMBER(FLOE_KIND_FLOATING, double)
#define FLOE_BYTE FLOE_TYPE(FLOE_LAID_OUT(FLOE_KIND_UNSIGNED_INTEGER, uint8_t, "std::byte"))

#define FLOE_ARRAY(of, count) FLOE_TYPE(.kind = FLOE_KIND_ARRAY, .element = (of), .length = (count))
#define FLOE_FIXED_VECTOR(of, capacity) \
    FLOE_TYPE(.kind = FLOE_KIND_FIXED_VECTOR, .element = (of), .length = (capacity))
#define FLOE_FIXED_STRING(capacity) \
    FLOE_TYPE(.kind = FLOE_KIND_FIXED_STRING, .element = FLOE_CHAR, .length = (capacity))
#define FLOE_VECTOR(of) FLOE_TYPE(.kind = FLOE_KIND_VECTOR, .element = (of))
#define FLOE_STRING FLOE_TYPE(.kind = FLOE_KIND_STRING, .element = FLOE_CHAR)
#define FLOE_SLICE(of) FLOE_TYPE(.kind = FLOE_KIND_SLICE, .element = (of))

#endif
