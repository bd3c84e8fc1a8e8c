#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>

#include "floe/detail/aggregate.hpp"

/// Names the fields of a struct, up to 256 of them, in any order:
///
///     struct Ego { std::int64_t time; float speed, steer; };
///     FLOE_FIELDS(Ego, time, speed, steer);
///
/// Write it in the struct's namespace, before any endpoint of it is made. List inherited fields
/// too. For an aggregate it does not compile if one is missing. For private members or a template,
/// write it inside the class, after the word `friend`.
#define FLOE_FIELDS(Type, ...)                                                               \
    inline auto floe_fields(::floe::detail::Of<Type> /*type*/) {                             \
        static_assert(::floe::detail::names_differ(#__VA_ARGS__),                            \
                      "floe: FLOE_FIELDS names a field twice.");                             \
        static_assert(::floe::detail::may_be_all<Type>(#__VA_ARGS__),                        \
                      "floe: FLOE_FIELDS leaves out a field of " #Type ". List every one."); \
        struct Listed {                                                                      \
            static const char* names() { return #__VA_ARGS__; }                              \
            __attribute__((no_sanitize("undefined"))) static auto look(                      \
                const Type& floe_object, ::floe::detail::Observer& floe_observer) {          \
                return ::floe::detail::                                                      \
                    FieldsAfter<void FLOE_EACH(FLOE_LISTED_TYPE, __VA_ARGS__)>::Rest::show(  \
                        floe_observer FLOE_EACH(FLOE_LISTED_FIELD, __VA_ARGS__));            \
            }                                                                                \
        };                                                                                   \
        return Listed();                                                                     \
    }                                                                                        \
    static_assert(true, "for the semicolon")

#define FLOE_LISTED_TYPE(name) , decltype(floe_object.name)
#define FLOE_LISTED_FIELD(name) , floe_object.name

// `item(name)` for each name. A macro cannot call itself, so two take turns, each leaving the
// other's call for the next of many scans. A last argument of `()` ends that.
#define FLOE_EACH(item, ...) FLOE_SCAN_256(FLOE_EACH_A(item, __VA_ARGS__, (), 0))
#define FLOE_EACH_A(item, name, next, ...) \
    item(name) FLOE_UNLESS_END(next, FLOE_EACH_B)(item, next, __VA_ARGS__)
#define FLOE_EACH_B(item, name, next, ...) \
    item(name) FLOE_UNLESS_END(next, FLOE_EACH_A)(item, next, __VA_ARGS__)
#define FLOE_UNLESS_END(next, macro) FLOE_CHOOSE(FLOE_IF_END next, macro)
#define FLOE_IF_END() 0, FLOE_DISCARD
#define FLOE_CHOOSE(test, macro) FLOE_SECOND_LATER(test, macro, 0)
#define FLOE_SECOND_LATER(first, second, ...) second FLOE_DISCARD()
#define FLOE_DISCARD(...)
#define FLOE_SCAN_256(...) FLOE_SCAN_64(FLOE_SCAN_64(FLOE_SCAN_64(FLOE_SCAN_64(__VA_ARGS__))))
#define FLOE_SCAN_64(...) FLOE_SCAN_16(FLOE_SCAN_16(FLOE_SCAN_16(FLOE_SCAN_16(__VA_ARGS__))))
#define FLOE_SCAN_16(...) FLOE_SCAN_4(FLOE_SCAN_4(FLOE_SCAN_4(FLOE_SCAN_4(__VA_ARGS__))))
#define FLOE_SCAN_4(...) FLOE_SCAN_1(FLOE_SCAN_1(FLOE_SCAN_1(FLOE_SCAN_1(__VA_ARGS__))))
#define FLOE_SCAN_1(...) __VA_ARGS__

namespace floe::detail {

/// Leads a call to the namespace of `T`, and to no base's overload.
template <class T>
struct Of {};

template <class First, class... Field>
struct FieldsAfter {
    using Rest = Fields<Field...>;
};

/// Takes the first name off a list that has commas and spaces between them.
constexpr std::string_view take_name(std::string_view& list) {
    std::size_t start = 0;
    while (start < list.size() && (list[start] == ',' || list[start] == ' ')) ++start;
    std::size_t end = start;
    while (end < list.size() && list[end] != ',' && list[end] != ' ') ++end;
    const std::string_view name(list.data() + start, end - start);
    list.remove_prefix(end);
    return name;
}

constexpr bool names_differ(std::string_view list) {
    unsigned long long hashes[256] = {};
    for (std::size_t count = 0; !list.empty(); ++count) {
        for (const char letter : take_name(list)) {
            hashes[count] = (hashes[count] ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
        }
        for (std::size_t earlier = 0; earlier < count; ++earlier) {
            if (hashes[earlier] == hashes[count]) return false;
        }
    }
    return true;
}

/// False if `T` is known to have more fields than the list names.
template <class T>
constexpr bool may_be_all(std::string_view list) {
    std::size_t count = 0;
    while (!take_name(list).empty()) ++count;
    if constexpr (census_of<T>.fields != not_known) {
        return count >= census_of<T>.fields;
    } else if constexpr (std::is_aggregate_v<T> && !std::is_union_v<T>) {
        // An anonymous union, or a base that cannot be counted, has at least one.
        return count >= least_fields<T>();
    } else {
        return true;
    }
}

}  // namespace floe::detail
