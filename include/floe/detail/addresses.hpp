#pragma once

// Finding what would mean nothing in another process.

#include <atomic>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <type_traits>

#include "floe/detail/known_types.hpp"

namespace floe::detail {

/// Whether `T` is, or is known to hold, an address.
template <class T, class = void>
inline constexpr bool is_address =
    std::is_pointer_v<T> || std::is_reference_v<T> || std::is_member_function_pointer_v<T>;
template <class Char, class Traits>
inline constexpr bool is_address<std::basic_string_view<Char, Traits>> = true;
template <class T>
inline constexpr bool is_address<std::reference_wrapper<T>> = true;
template <class T>
inline constexpr bool is_address<std::initializer_list<T>> = true;
template <class T>
inline constexpr bool is_address<Span<T>> = true;
template <class T>
inline constexpr bool is_address<std::atomic<T>> = is_address<T>;
template <class T>
inline constexpr bool is_address<std::optional<T>> = is_address<std::remove_cv_t<T>>;
// `std::span` and `std::variant`, by their members, since their headers take long to compile.
template <class T>
inline constexpr bool
    is_address<T, std::void_t<decltype(T::extent), decltype(std::declval<T>().subspan(0))>> = true;
template <template <class...> class Template, class... T>
inline constexpr bool
    is_address<Template<T...>, std::void_t<decltype(&Template<T...>::valueless_by_exception)>> =
        (is_address<T> || ...);

// An aggregate whose fields cannot be reached still shows their types, by the initialisers that it
// takes. That is enough to find an address in it.

template <class T>
constexpr bool hides_address();
template <bool Wanted>
struct WithAddress {
    template <class U>
    static constexpr bool admits = hides_address<std::remove_cv_t<U>>() == Wanted;
};
template <class T, std::size_t Place>
inline constexpr bool takes_address_at = takes_braces<T, Place, Probe<WithAddress<true>>> &&
                                         !takes_braces<T, Place, Probe<WithAddress<false>>>;
template <class T, std::size_t... Place>
constexpr bool takes_address(std::index_sequence<Place...> /*places*/) {
    return (takes_address_at<T, Place> || ...);
}
template <class T>
constexpr bool can_try() {
    if constexpr (std::is_class_v<T> && !is_declared_opaque<T>) {
        return std::is_aggregate_v<T> && !is_slow_to_try<T>;
    } else {
        return false;
    }
}
template <class T>
constexpr bool hides_address() {
    using Element = typename Sequence<T>::Element;
    if constexpr (is_declared_safe<T> || Sequence<T>::kind >= Kind::vector || is_address<T>) {
        return is_address<T> && !is_declared_safe<T>;
    } else if constexpr (!std::is_void_v<Element>) {
        return hides_address<std::remove_cv_t<Element>>();
    } else if constexpr (!can_try<T>()) {
        return false;
    } else if constexpr (!std::is_standard_layout_v<T> && !std::is_copy_assignable_v<T>) {
        // As one with a reference is.
        return has_reference<T>(std::make_index_sequence<most_found_fields>()) ||
               takes_address<T>(std::make_index_sequence<CountByBraces<T>::places + 1>());
    } else {
        return takes_address<T>(std::make_index_sequence<CountByBraces<T>::places + 1>());
    }
}

}  // namespace floe::detail
