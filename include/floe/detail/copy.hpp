#pragma once

// Putting payloads and elements in place, with no temporary.

#include <cstddef>
#include <cstring>
#include <new>
#include <type_traits>
#include <utility>

namespace floe::detail {

/// True for floe's containers, whose `assign` copies only what is in use.
template <class T>
inline constexpr bool has_unused_room = false;

/// Copies `count` values into raw memory. `from` may be `to`, or lie behind it in the same array.
template <class T>
void copy_used(void* to, const T* from, std::size_t count) noexcept {
    if (count == 0) return;
    if constexpr (has_unused_room<T>) {
        if (to == from) return;
        for (std::size_t index = 0; index < count; ++index) {
            static_cast<void>((::new (static_cast<T*>(to) + index) T)->assign(from[index]));
        }
    } else {
        std::memmove(to, from, count * sizeof(T));
    }
}

/// By a constructor if one fits, else by braces.
template <class T, class... Arguments>
void construct(void* place, Arguments&&... arguments) {
    if constexpr (has_unused_room<T> && sizeof...(Arguments) == 1 &&
                  (std::is_same_v<std::decay_t<Arguments>, T> && ...)) {
        copy_used(place, &arguments..., 1);
    } else if constexpr (std::is_constructible_v<T, Arguments...>) {
        ::new (place) T(std::forward<Arguments>(arguments)...);
    } else {
        ::new (place) T{std::forward<Arguments>(arguments)...};
    }
}

}  // namespace floe::detail
