#pragma once

// The names that a compiler gives away: of enumerators, and in C++20 of fields. Each stands in the
// signature of a function template, from which the library cuts it.

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "floe/detail/arity.hpp"

#pragma GCC system_header

namespace floe::detail {

/// An enum's values from 0 to below this are asked for their names.
inline constexpr std::size_t named_values = 64;

template <auto... Values>
constexpr const char* values_signature() noexcept {
    return __PRETTY_FUNCTION__;
}

template <class Enum, std::size_t... Value>
constexpr const char* enumerators_signature(std::index_sequence<Value...> /*values*/) {
    return values_signature<static_cast<Enum>(Value)...>();
}

/// Null for an enum with no fixed underlying type, of which not every number is a value.
template <class Enum, class = void>
inline constexpr const char* enumerators_of = nullptr;
template <class Enum>
inline constexpr const char*
    enumerators_of<Enum, std::void_t<decltype(Enum{std::underlying_type_t<Enum>{}})>> =
        enumerators_signature<Enum>(
            std::make_index_sequence<
                std::is_same_v<std::underlying_type_t<Enum>, bool> ? 2 : named_values>());

#if FLOE_FINDS_NAMES

/// An object to point into. No code refers to it, so an optimised program does not hold it.
template <class T>
union Dummy {
    constexpr Dummy() : none() {}
    char none;
    T object;
};
template <class T>
inline Dummy<T> dummy;

struct FieldAddress {
    const volatile void* address;
};

template <FieldAddress Address>
constexpr const char* field_signature() noexcept {
    return __PRETTY_FUNCTION__;
}

template <class T, std::size_t N>
constexpr std::array<const volatile void*, N> field_addresses() {
    std::array<const volatile void*, N> addresses{};
    Arity<N>::point(dummy<T>.object, addresses.data());
    return addresses;
}

template <class T, std::size_t... Index>
constexpr std::array<const char*, sizeof...(Index)> field_signatures(
    std::index_sequence<Index...> /*fields*/) {
    constexpr auto addresses = field_addresses<T, sizeof...(Index)>();
    return {field_signature<FieldAddress{addresses[Index]}>()...};
}

template <class T, std::size_t N>
inline constexpr auto signatures_of = field_signatures<T>(std::make_index_sequence<N>());

#endif

/// One signature for each of the `N` fields of `T`, or null.
template <class T, std::size_t N>
constexpr const char* const* find_field_names() {
#if FLOE_FINDS_NAMES
    if constexpr (std::is_trivially_destructible_v<T>) {
        // Not a constant if a field has an `operator&` of its own.
        if constexpr (requires { typename std::bool_constant<field_addresses<T, N>().empty()>; }) {
            return signatures_of<T, N>.data();
        }
    }
#endif
    return nullptr;
}

}  // namespace floe::detail
