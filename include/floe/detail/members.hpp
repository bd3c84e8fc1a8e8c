#pragma once

// The fields of a struct, whether `FLOE_FIELDS` lists them or a binding finds them.

#include <type_traits>

#include "floe/detail/addresses.hpp"

namespace floe::detail {

template <class T, class = void>
inline constexpr bool has_field_list = false;
template <class T>
inline constexpr bool has_field_list<T, std::void_t<decltype(floe_fields(Of<T>()))>> = true;

/// The fields of `T`: `Types` is their `Fields`, or void if they cannot be seen.
template <class T, class = void>
struct Members {
    using Types = void;
};
template <class T>
struct Members<T, std::enable_if_t<has_field_list<T>>> : decltype(floe_fields(Of<T>())) {
    using Listed = decltype(floe_fields(Of<T>()));
    using Types = decltype(Listed::look(std::declval<const T&>(), std::declval<Observer&>()));
};
template <class T>
constexpr bool can_bind() {
    if constexpr (has_field_list<T>) {
        return false;
    } else {
        return census_of<T>.can_bind;
    }
}
template <class T>
struct Members<T, std::enable_if_t<can_bind<T>()>> : Arity<census_of<T>.fields> {
    using Types = decltype(Arity<census_of<T>.fields>::look(std::declval<const T&>(),
                                                            std::declval<Observer&>()));
};

/// The `Fields` of a struct that is described by them, else void.
template <class T>
constexpr auto* find_fields() {
    if constexpr (!std::is_class_v<T> || is_declared_opaque<T> || has_twin<T> || is_address<T> ||
                  !std::is_void_v<typename Sequence<T>::Element>) {
        return static_cast<void*>(nullptr);
    } else {
        return static_cast<typename Members<T>::Types*>(nullptr);
    }
}

template <class T>
constexpr bool find_parts();
constexpr bool find_parts_in(void* /*unseen*/) {
    return false;
}
template <class... Field>
constexpr bool find_parts_in(Fields<Field...>* /*fields*/) {
    return (find_parts<std::remove_cv_t<Field>>() || ...);
}
template <class T>
constexpr bool find_parts() {
    using Element = typename Sequence<T>::Element;
    if constexpr (has_twin<T>) {
        return find_parts<typename TypeTraits<T>::DescribedAs>();
    } else if constexpr (Sequence<T>::kind >= Kind::vector) {
        return true;
    } else if constexpr (!std::is_void_v<Element>) {
        return find_parts<std::remove_cv_t<Element>>();
    } else {
        return find_parts_in(find_fields<T>());
    }
}

/// Whether a `T` has a `Vector` or a `String` in it.
template <class T>
inline constexpr bool has_parts = find_parts<std::remove_cv_t<T>>();

}  // namespace floe::detail
