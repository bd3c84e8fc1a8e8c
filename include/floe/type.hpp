#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "floe/detail/export.hpp"
#include "floe/detail/reflect.hpp"
#include "floe/encoding.hpp"
#include "floe/traits.hpp"

namespace floe {

/// One type, as peers compare it.
struct TypeInfo {
    static constexpr std::size_t max_name_length = 512;  ///< In bytes.
    /// The name of a type that has none, such as a numpy dtype. It agrees with any name and
    /// version, as long as the fields of both types are known.
    static constexpr const char* unnamed = "(unnamed)";

    std::string name;        ///< The qualified C++ name, unless `TypeTraits` gives another.
    std::uint64_t size = 0;  ///< In bytes.
    /// A power of two, up to `max_alignment`. It covers the elements of the type's parts too.
    std::uint32_t alignment = 1;
    std::uint32_t version = 0;  ///< From `TypeTraits`, else 0.
    /// Its fields, as `Description::encode` gives them. A type with none is matched by the rest.
    std::string description{};
};

/// What a topic carries.
struct SampleType {
    TypeInfo payload;    ///< For a slice, one element.
    bool slice = false;  ///< Whether each sample chooses its number of elements.
    TypeInfo header;     ///< The user header. Its size is 0 when there is none.
    /// Whether the payload has a `Vector` or a `String`, whose elements follow it in each sample.
    bool variable = false;
    Encoding encoding{};  ///< Only a slice of bytes may have one.

    /// Whether every sample has `payload.size` bytes.
    bool has_fixed_size() const noexcept { return !slice && !variable; }
    /// Whether a sample can have a payload of so many bytes. `payload.size` must not be 0.
    bool admits(std::uint64_t bytes) const noexcept {
        if (variable) return bytes >= payload.size && bytes <= max_variable_size;
        return slice ? bytes % payload.size == 0 : bytes == payload.size;
    }
};

/// Whether endpoints of the two match. What only one of them knows, such as the names of fields,
/// does not count. So two types that each match a third need not match each other.
FLOE_API bool operator==(const SampleType& a, const SampleType& b) noexcept;
inline bool operator!=(const SampleType& a, const SampleType& b) noexcept {
    return !(a == b);
}

/// Why they do not match, or empty: "wheels[].slip is float32 at the publisher and int32 here",
/// where `at_a` is "at the publisher" and `at_b` is "here".
FLOE_API std::string first_difference(const SampleType& a, std::string_view at_a,
                                      const SampleType& b, std::string_view at_b) noexcept;

/// The type for people to read, such as "Point[] (16 bytes, aligned to 4)".
FLOE_API std::string to_string(const SampleType& type) noexcept;

namespace detail {

/// All that the library needs to make a `TypeInfo`.
struct TypeSource {
    std::size_t size;
    std::size_t alignment;
    std::uint32_t version;
    bool may_lack_namespaces;
    Reflection::Function name;
    Reflection::Function reflect;
};

/// A `SampleType` that the library makes and destroys, which spares each use the code for that. If
/// describing fails, the description is one that every endpoint refuses with the reason.
struct FLOE_API Described {
    Described(const TypeSource& payload, bool slice, bool variable,
              const TypeSource* header) noexcept;
    Described(const Described&) = delete;
    Described& operator=(const Described&) = delete;
    ~Described();

    SampleType type;
};

/// `T`, or one element of the slice `T`.
template <class T>
using Element = std::conditional_t<is_slice<T>, std::remove_extent_t<T>, T>;

/// Whether the payload `T` is a message with parts.
template <class T>
inline constexpr bool is_variable = !is_slice<T> && has_parts<Element<T>>;

template <class T>
constexpr std::uint32_t version_of() {
    if constexpr (has_version<T>) {
        return TypeTraits<T>::version;
    } else {
        return 0;
    }
}

template <class T>
inline constexpr TypeSource source_of{sizeof(T),       alignof(T),
                                      version_of<T>(), is_clang && !has_name<T>,
                                      &name<T>,        reflection_of<T, false>};

template <class T, class Header = void>
Described described() noexcept {
    using Payload = std::remove_cv_t<Element<T>>;
    static_assert(!is_slice<T> || !has_parts<Payload>,
                  "floe: a slice's elements cannot have a Vector or a String. Publish a struct "
                  "with a floe::Vector of them.");
    if constexpr (std::is_void_v<Header>) {
        return {source_of<Payload>, is_slice<T>, is_variable<T>, nullptr};
    } else {
        static_assert(!has_parts<Header>,
                      "floe: a user header cannot have a Vector or a String. Use a FixedVector or "
                      "a FixedString, or move it to the payload.");
        return {source_of<Payload>, is_slice<T>, is_variable<T>,
                &source_of<std::remove_cv_t<Header>>};
    }
}

}  // namespace detail

/// The description of payload `T`, which may be a slice `E[]`, with the user header `Header`.
template <class T, class Header = void>
SampleType sample_type() noexcept {
    return std::move(detail::described<T, Header>().type);
}

}  // namespace floe
