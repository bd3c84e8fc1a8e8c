#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace floe {

/// The strictest alignment that a payload or user header may have, in bytes.
inline constexpr std::size_t max_alignment = 4096;

namespace detail {
/// The traits of a type for which the user has given none.
template <class T, class = void>
struct KnownTraits {};
/// Each compiler has its own members in it.
template <>
struct KnownTraits<std::max_align_t> {
    static constexpr bool opaque = true;
};
}  // namespace detail

/// Specialise this, before any endpoint of `T` is made, with those members that you need:
///
///     template <> struct floe::TypeTraits<Objects> {
///         static constexpr const char* name = "radar.Objects";  // By which it is matched.
///         static constexpr std::uint32_t version = 2;
///
///         // Its bytes can be copied, read in another process and dropped with no destructor,
///         // though it is not trivially copyable or holds a pointer.
///         static constexpr bool safe_in_place = true;
///         using DescribedAs = float[3];                // A type with the same bytes.
///         static constexpr const char* unit = "m/s";   // Must agree where both sides have one.
///         static constexpr bool opaque = true;         // floe does not look inside.
///     };
template <class T>
struct TypeTraits : detail::KnownTraits<T> {};

namespace detail {

template <class T, class = void>
inline constexpr bool has_name = false;
template <class T>
inline constexpr bool has_name<T, std::void_t<decltype(TypeTraits<T>::name)>> = true;

template <class T, class = void>
inline constexpr bool has_version = false;
template <class T>
inline constexpr bool has_version<T, std::void_t<decltype(TypeTraits<T>::version)>> = true;

template <class T, class = void>
inline constexpr bool has_unit = false;
template <class T>
inline constexpr bool has_unit<T, std::void_t<decltype(TypeTraits<T>::unit)>> = true;

template <class T, class = void>
inline constexpr bool has_twin = false;
template <class T>
inline constexpr bool has_twin<T, std::void_t<typename TypeTraits<T>::DescribedAs>> = true;

template <class T, class = void>
inline constexpr bool is_declared_safe = false;
template <class T>
inline constexpr bool is_declared_safe<T, std::enable_if_t<TypeTraits<T>::safe_in_place>> = true;

template <class T, class = void>
inline constexpr bool is_declared_opaque = false;
template <class T>
inline constexpr bool is_declared_opaque<T, std::enable_if_t<TypeTraits<T>::opaque>> = true;

}  // namespace detail
}  // namespace floe
