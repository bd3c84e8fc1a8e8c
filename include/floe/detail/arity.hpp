#pragma once

// What C++17 can say of an aggregate only with its number of fields spelled out. Macros write it
// once for each number.

#include <cstddef>
#include <type_traits>

#include "floe/detail/export.hpp"

// Whatever a compiler would say of a user's struct here, it has said where that is defined.
#pragma GCC system_header

// C++20 shows a field's name in a template argument that points to it.
#if __cplusplus >= 202002L && (__clang_major__ >= 12 || __GNUC__ >= 11)
#define FLOE_FINDS_NAMES 1
#else
#define FLOE_FINDS_NAMES 0
#endif

namespace floe::detail {

/// The most fields that floe finds in one struct.
inline constexpr std::size_t most_found_fields = 64;

/// The library's side of a look at an object's fields.
class Observer;
/// Takes the address of each field. One outside the object is that of a copy.
FLOE_API void observe(Observer& observer, const volatile void* const* addresses) noexcept;

/// Whether `T` is an array, even one of no elements, which is an extension.
template <class T>
inline constexpr bool decays = std::is_pointer_v<std::decay_t<T>> && !std::is_pointer_v<T>;

/// How a field is handed on. For a reference to a bit-field the compiler makes a copy, and GCC for
/// one to a packed field too. So an array, which may be large, goes as a pointer.
template <class Field, bool = decays<Field>>
struct Passing {
    using Type = const Field&;
};
template <class Field>
struct Passing<Field, true> {
    using Type = const volatile void*;
};
template <class Field>
struct Passing<volatile Field, false> {
    using Type = std::conditional_t<std::is_scalar_v<Field>, Field, const volatile Field&>;
};
template <class Field>
using Passed = typename Passing<Field>::Type;

template <class Field>
__attribute__((no_sanitize("undefined"))) constexpr const volatile void* address_of(
    const Passed<Field>& field) noexcept {
    if constexpr (decays<Field>) {
        return field;
    } else {
        return __builtin_addressof(field);
    }
}

/// A call is a constant only if it reads nothing: not for a bit-field, nor for a volatile number.
template <class Field>
constexpr const volatile void* constant_address(Passed<Field> field) noexcept {
    return address_of<Field>(field);
}

/// Nor is the address of a volatile field a constant for GCC.
template <class Field>
using Steady = std::enable_if_t<!std::is_volatile_v<Field>, int>;

/// The types of a struct's fields.
template <class... Field>
struct Fields {
    __attribute__((no_sanitize("undefined"))) static Fields show(Observer& observer,
                                                                 Passed<Field>... fields) noexcept {
        const volatile void* const addresses[] = {address_of<Field>(fields)...};
        observe(observer, addresses);
        return {};
    }
    /// GCC 8 gives a bit-field of an enum another type than it declares. The struct is opaque then.
    static void show(Observer& /*observer*/, ...) noexcept {}
};

/// For `N` fields, with `N` from 0 to `most_found_fields`:
///
/// - `then<T, Next...>(0)` is declared to return `true_type` if `T{ {}, ..., Next{}... }` compiles,
///   with `N` pairs of braces. Each pair takes one field whole, even an array.
/// - `look(object, observer)` shows the object's fields to the observer, and returns their types.
/// - `point(object, out)` gives the address of each field that has one.
template <std::size_t N>
struct Arity;

template <>
struct Arity<0> {
    template <class T, class... Next>
    static auto then(int) -> decltype(void(T{Next{}...}), std::true_type());
    template <class...>
    static std::false_type then(...);
};

// These count in eights and ones, and give `item` a token of its own each time.
#define FLOE_ONES_0(item, eights)
#define FLOE_ONES_1(item, eights) FLOE_ONES_0(item, eights) item(eights##_1)
#define FLOE_ONES_2(item, eights) FLOE_ONES_1(item, eights) item(eights##_2)
#define FLOE_ONES_3(item, eights) FLOE_ONES_2(item, eights) item(eights##_3)
#define FLOE_ONES_4(item, eights) FLOE_ONES_3(item, eights) item(eights##_4)
#define FLOE_ONES_5(item, eights) FLOE_ONES_4(item, eights) item(eights##_5)
#define FLOE_ONES_6(item, eights) FLOE_ONES_5(item, eights) item(eights##_6)
#define FLOE_ONES_7(item, eights) FLOE_ONES_6(item, eights) item(eights##_7)
#define FLOE_ONES_8(item, eights) FLOE_ONES_7(item, eights) item(eights##_8)
#define FLOE_EIGHTS_0(item)
#define FLOE_EIGHTS_1(item) FLOE_EIGHTS_0(item) FLOE_ONES_8(item, 0)
#define FLOE_EIGHTS_2(item) FLOE_EIGHTS_1(item) FLOE_ONES_8(item, 1)
#define FLOE_EIGHTS_3(item) FLOE_EIGHTS_2(item) FLOE_ONES_8(item, 2)
#define FLOE_EIGHTS_4(item) FLOE_EIGHTS_3(item) FLOE_ONES_8(item, 3)
#define FLOE_EIGHTS_5(item) FLOE_EIGHTS_4(item) FLOE_ONES_8(item, 4)
#define FLOE_EIGHTS_6(item) FLOE_EIGHTS_5(item) FLOE_ONES_8(item, 5)
#define FLOE_EIGHTS_7(item) FLOE_EIGHTS_6(item) FLOE_ONES_8(item, 6)
#define FLOE_ITEMS(item, eights, ones) FLOE_EIGHTS_##eights(item) FLOE_ONES_##ones(item, eights)

#define FLOE_BRACES(id) \
    , {}
#define FLOE_NAME(id) , f##id
#define FLOE_BOUND_TYPE(id) , decltype(f##id)

// A bit-field has no address. Before version 16, Clang cannot ask that with `requires`, and needs
// the copy of a bit-field to end in a statement of its own.
#if defined(__clang__) && __clang_major__ < 16
#define FLOE_ADDRESS(id)                                                                  \
    if (__builtin_constant_p(({ constant_address<decltype(f##id)>(f##id) != nullptr; }))) \
        *out = constant_address<decltype(f##id)>(f##id);                                  \
    ++out;
#else
#define FLOE_ADDRESS(id)                                \
    if constexpr (requires {                            \
                      typename Steady<decltype(f##id)>; \
                      *out = &f##id;                    \
                  })                                    \
        *out = &f##id;                                  \
    ++out;
#endif

#if FLOE_FINDS_NAMES
#define FLOE_POINT(eights, ones)                                              \
    template <class T>                                                        \
    static constexpr void point(const T& object, const volatile void** out) { \
        const auto& [f FLOE_ITEMS(FLOE_NAME, eights, ones)] = object;         \
        FLOE_ADDRESS() FLOE_ITEMS(FLOE_ADDRESS, eights, ones)                 \
    }
#else
#define FLOE_POINT(eights, ones)
#endif

#define FLOE_ARITY(eights, ones)                                                         \
    template <>                                                                          \
    struct Arity<8 * (eights) + (ones) + 1> {                                            \
        template <class T, class... Next>                                                \
        static auto then(int)                                                            \
            -> decltype(void(T{{} FLOE_ITEMS(FLOE_BRACES, eights, ones), Next{}...}),    \
                        std::true_type());                                               \
        template <class...>                                                              \
        static std::false_type then(...);                                                \
        template <class T>                                                               \
        __attribute__((no_sanitize("undefined"))) static auto look(const T& object,      \
                                                                   Observer& observer) { \
            const auto& [f FLOE_ITEMS(FLOE_NAME, eights, ones)] = object;                \
            return Fields<decltype(f) FLOE_ITEMS(FLOE_BOUND_TYPE, eights, ones)>::show(  \
                observer, f FLOE_ITEMS(FLOE_NAME, eights, ones));                        \
        }                                                                                \
        FLOE_POINT(eights, ones)                                                         \
    };
// clang-format off
#define FLOE_ARITIES(eights) \
    FLOE_ARITY(eights, 0) FLOE_ARITY(eights, 1) FLOE_ARITY(eights, 2) FLOE_ARITY(eights, 3) \
    FLOE_ARITY(eights, 4) FLOE_ARITY(eights, 5) FLOE_ARITY(eights, 6) FLOE_ARITY(eights, 7)
FLOE_ARITIES(0) FLOE_ARITIES(1) FLOE_ARITIES(2) FLOE_ARITIES(3)
FLOE_ARITIES(4) FLOE_ARITIES(5) FLOE_ARITIES(6) FLOE_ARITIES(7)
// clang-format on

}  // namespace floe::detail
