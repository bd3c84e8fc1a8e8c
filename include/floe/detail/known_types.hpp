#pragma once

// The types that floe knows without looking at their fields.

#include <array>
#include <chrono>
#include <cstddef>
#include <optional>
#include <type_traits>

#include "floe/description.hpp"
#include "floe/detail/eigen.hpp"
#include "floe/fields.hpp"
#include "floe/parts.hpp"

namespace floe {
template <class T, std::size_t N>
class FixedVector;
template <std::size_t N>
class FixedString;
}  // namespace floe

namespace floe::detail {

/// What a sequence is made of. `Element` is void for any other type.
template <Kind Which, class Item = void, std::size_t N = 0>
struct Holder {
    static constexpr Kind kind = Which;
    using Element = Item;
    static constexpr std::size_t length = N;
};
template <class T>
struct Sequence : Holder<Kind::opaque> {};
template <class T, std::size_t N>
struct Sequence<T[N]> : Holder<Kind::array, T, N> {};
template <class T, std::size_t N>
struct Sequence<std::array<T, N>> : Holder<Kind::array, T, N> {};
template <class T, std::size_t N>
struct Sequence<FixedVector<T, N>> : Holder<Kind::fixed_vector, T, N> {};
template <std::size_t N>
struct Sequence<FixedString<N>> : Holder<Kind::fixed_string, char, N> {};
template <class T>
struct Sequence<Vector<T>> : Holder<Kind::vector, T> {};
template <>
struct Sequence<String> : Holder<Kind::string, char> {};

template <class T>
struct Time {
    using Duration = void;
};
template <class Count, class Period>
struct Time<std::chrono::duration<Count, Period>> {
    using Duration = std::chrono::duration<Count, Period>;
    static constexpr const char* clock = "";
};
template <class Clock, class Duration>
struct Time<std::chrono::time_point<Clock, Duration>> : Time<Duration> {
    static constexpr const char* clock =
        std::is_same_v<Clock, std::chrono::steady_clock>   ? " of steady_clock"
        : std::is_same_v<Clock, std::chrono::system_clock> ? " of system_clock"
                                                           : "";
};

/// What libstdc++ and libc++ both keep in a `std::optional`.
template <class T>
struct Optional {
    T value;
    bool has_value;
    friend FLOE_FIELDS(Optional, value, has_value);
};
template <class T>
struct OptionalTwin {
    using Type = void;
};
template <class T>
struct OptionalTwin<std::optional<T>> {
    using Type = std::conditional_t<sizeof(Optional<T>) == sizeof(std::optional<T>) &&
                                        std::is_trivially_copyable_v<std::optional<T>>,
                                    Optional<T>, void>;
};

}  // namespace floe::detail
