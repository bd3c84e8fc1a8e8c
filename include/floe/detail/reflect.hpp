#pragma once

// What the compiler knows of a type, in the form from which the library makes its description. The
// checks of what may be in a payload are here too, since they walk the same fields.

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "floe/description.hpp"
#include "floe/detail/field_names.hpp"
#include "floe/detail/members.hpp"

namespace floe::detail {

/// One type. It refers to others by the functions that reflect them.
struct Reflection {
    using Function = void (*)(Reflection&);

    Kind kind = Kind::opaque;
    std::size_t size = 0;  ///< 0 for a field that holds nothing.
    std::size_t alignment = 1;
    const RawName* name = nullptr;
    std::string_view given_name;  ///< From `TypeTraits`, in place of that.
    std::string_view unit;
    std::intmax_t period[2] = {};  ///< Of a duration, in seconds, as a fraction.
    const char* clock = "";        ///< For a time point, the end of its unit.

    Function element = nullptr;
    std::size_t length = 0;  ///< For a struct, its number of fields.

    const Function* fields = nullptr;
    /// Shows the observer where the fields of `object` are. That holds zeros, and no real object.
    void (*look)(const void* object, Observer& observer) = nullptr;
    const char* listed_names = nullptr;        ///< From `FLOE_FIELDS`, or `enumerators_of`.
    const char* const* found_names = nullptr;  ///< From `find_field_names`.
    bool is_complete = true;                   ///< False if it may have fields that are not listed.
    bool has_padding = true;                   ///< False if it is known to have none.
};

template <class T, bool IsTrusted>
void reflect(Reflection& out);

/// With `IsTrusted`, the user has said that the type which holds this one is safe in place.
template <class T, bool IsTrusted>
inline constexpr Reflection::Function reflection_of = &reflect<std::remove_cv_t<T>, IsTrusted>;

/// Whether a `volatile bool` seems to be a bit-field depends on the compiler, so it is opaque.
union UnseenByte {
    unsigned char value;
};
template <bool IsTrusted>
inline constexpr Reflection::Function reflection_of<volatile bool, IsTrusted> =
    &reflect<UnseenByte, IsTrusted>;
template <bool IsTrusted>
inline constexpr Reflection::Function reflection_of<const volatile bool, IsTrusted> =
    &reflect<UnseenByte, IsTrusted>;

template <class T>
void name(Reflection& out) {
    if constexpr (has_name<T>) {
        out.given_name = TypeTraits<T>::name;
    } else {
        out.name = &Spelling<T>::name;
    }
}

template <class T>
constexpr bool is_vacant() {
    if constexpr (std::is_array_v<T> && std::extent_v<T> == 0) {
        return true;
    } else {
        return std::is_empty_v<T> || sizeof(T) == 0;
    }
}

template <class T, bool IsTrusted>
void reflect_opaque() {
    static_assert(IsTrusted || std::is_trivially_copyable_v<T>,
                  "floe: a payload or header is read in place by other processes, so it must be "
                  "trivially copyable. Replace std::string and std::vector with floe::String and "
                  "floe::Vector, or with FixedString and FixedVector, and drop virtual functions. "
                  "If it has only those, list its fields with FLOE_FIELDS. If it is safe as it is, "
                  "set floe::TypeTraits<T>::safe_in_place.");
}

template <class T, bool IsTrusted>
void reflect_fields(Reflection& /*out*/, void* /*unseen*/) {
    reflect_opaque<T, IsTrusted>();
    if constexpr (!IsTrusted && std::is_trivially_copyable_v<T>) {
        if constexpr (hides_address<T>()) static_cast<void>(reflection_of<T*, false>);
    }
}

template <class T>
inline constexpr bool is_slice = false;
template <class T>
inline constexpr bool is_slice<T[]> = true;

template <class T>
void look_at(const void* object, Observer& observer) {
    Members<T>::look(*static_cast<const T*>(object), observer);
}

/// Whether a look would do harm: by following a reference, or since GCC would copy a large class in
/// a packed struct to the stack.
template <class T, class Field>
constexpr bool forbids_look() {
    if constexpr (std::is_reference_v<Field>) {
        return true;
    } else if constexpr (!is_clang && __is_class(Field)) {
        return sizeof(Field) > 16'384 && alignof(Field) > alignof(T);
    } else {
        return false;
    }
}

template <class T, bool IsTrusted, class... Field>
constexpr bool can_look() {
    if constexpr (__GNUC__ == 8 && (is_slice<Field> || ...)) {
        return false;  // GCC 8 would crash on a flexible array.
    } else if constexpr (IsTrusted || sizeof(T) > 16'384) {
        return !(forbids_look<T, Field>() || ...);
    } else {
        return true;
    }
}

template <class T, bool IsTrusted, class... Field>
void reflect_fields(Reflection& out, Fields<Field...>* /*fields*/) {
    static constexpr Reflection::Function fields[] = {reflection_of<Field, IsTrusted>...};
    if constexpr (!__is_trivially_copyable(T)) {
        // Fields that are safe in place excuse a struct that is not trivially copyable for their
        // sake.
        constexpr bool is_excused =
            (!std::is_trivially_copyable_v<std::remove_all_extents_t<Field>> || ...) &&
            std::is_trivially_destructible_v<T> && !std::is_polymorphic_v<T>;
        reflect_opaque<T, IsTrusted || is_excused>();
    }
    if constexpr (!can_look<T, IsTrusted, Field...>()) {
        static_cast<void>(fields);
    } else {
        out.kind = Kind::structure;
        out.fields = fields;
        out.length = sizeof...(Field);
        out.look = &look_at<T>;
        if constexpr (has_field_list<T>) {
            out.listed_names = Members<T>::names();
            out.is_complete = census_of<T>.fields != not_known;
            out.has_padding = !std::has_unique_object_representations_v<T>;
        } else {
            out.found_names = find_field_names<T, sizeof...(Field)>();
        }
    }
}

template <class T>
constexpr Kind kind_of_number() {
    if constexpr (std::is_same_v<T, bool>) return Kind::boolean;
    if constexpr (std::is_same_v<T, char>) return Kind::character;
    if constexpr (std::is_same_v<T, long double> || sizeof(T) > 8) return Kind::opaque;
    if constexpr (std::is_floating_point_v<T>)
        return sizeof(T) >= 4 ? Kind::floating : Kind::opaque;
    // The sign of `wchar_t` depends on the processor.
    return std::is_signed_v<T> && !std::is_same_v<T, wchar_t> ? Kind::signed_integer
                                                              : Kind::unsigned_integer;
}

template <class T, bool IsTrusted>
void reflect_content(Reflection& out) {
    using Element = typename Sequence<T>::Element;
    using Duration = typename Time<T>::Duration;
    if constexpr (is_address<T>) {
        static_assert(IsTrusted,
                      "floe: a pointer, reference, std::string_view or std::span means nothing in "
                      "another process. Use floe::String or floe::Vector, FixedString or "
                      "FixedVector, a slice T[], or an index. If it is safe as it is, set "
                      "floe::TypeTraits<T>::safe_in_place for the type that holds it.");
    } else if constexpr (has_twin<T>) {
        using Twin = typename TypeTraits<T>::DescribedAs;
        static_assert(sizeof(Twin) == sizeof(T),
                      "floe: DescribedAs must have the size of the type.");
        reflect_opaque<T, IsTrusted || has_parts<Twin>>();
        reflect<Twin, IsTrusted>(out);
    } else if constexpr (std::is_same_v<T, std::byte>) {
        out.kind = Kind::unsigned_integer;
    } else if constexpr (std::is_arithmetic_v<T>) {
        out.kind = kind_of_number<T>();
    } else if constexpr (std::is_enum_v<T> && sizeof(T) <= 8) {
        using Number = std::underlying_type_t<T>;
        out.kind = Kind::enumeration;
        out.element = reflection_of<
            std::conditional_t<std::is_same_v<Number, char> || std::is_same_v<Number, bool>,
                               unsigned char, Number>,
            false>;
        out.listed_names = enumerators_of<T>;
    } else if constexpr (!std::is_void_v<Duration>) {
        reflect<typename Duration::rep, IsTrusted>(out);
        out.period[0] = Duration::period::num;
        out.period[1] = Duration::period::den;
        out.clock = Time<T>::clock;
    } else if constexpr (!std::is_void_v<typename OptionalTwin<T>::Type>) {
        reflect<typename OptionalTwin<T>::Type, IsTrusted>(out);
    } else if constexpr (!std::is_void_v<Element>) {
        if constexpr (!is_vacant<Element>() &&
                      (Sequence<T>::length != 0 || Sequence<T>::kind >= Kind::vector)) {
            out.kind = Sequence<T>::kind;
            out.element = reflection_of<Element, IsTrusted>;
            out.length = Sequence<T>::length;
        } else {
            static_assert(Sequence<T>::kind != Kind::vector,
                          "floe: a Vector's elements must hold something.");
        }
    } else {
        reflect_fields<T, IsTrusted>(out, find_fields<T>());
    }
}

template <class T, bool IsTrusted>
void reflect(Reflection& out) {
    if constexpr (std::is_reference_v<T>) {
        reflect_content<T, IsTrusted>(out);
    } else if constexpr (is_vacant<T>()) {
        if constexpr (std::is_class_v<T>) reflect_opaque<T, IsTrusted || is_declared_safe<T>>();
    } else {
        static_assert(alignof(T) <= max_alignment, "floe: alignment goes up to 4096.");
        reflect_content<T, IsTrusted || is_declared_safe<T>>(out);
        out.size = sizeof(T);
        out.alignment = alignof(T);
        if constexpr (has_unit<T>) out.unit = TypeTraits<T>::unit;
        if constexpr (!has_twin<T> && std::is_void_v<typename Sequence<T>::Element> &&
                      std::is_void_v<typename Time<T>::Duration> && !std::is_same_v<T, std::byte> &&
                      (std::is_class_v<T> || std::is_union_v<T> || std::is_enum_v<T>)) {
            name<T>(out);
        }
    }
}

}  // namespace floe::detail
