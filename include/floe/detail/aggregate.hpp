#pragma once

// How many fields an aggregate has, and whether a structured binding reaches them. One that is
// wrong is a hard error, so all that forbids it is found here first.

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#include "floe/detail/counting.hpp"

#pragma GCC system_header

namespace floe::detail {

/// Whether `U` is the type of an anonymous union or struct, whose members are its owner's.
template <class U>
constexpr bool is_anonymous() {
    if constexpr (!__is_class(U) && !__is_union(U)) {
        return false;
    } else if constexpr (is_clang) {  // Clang says so in the name.
        constexpr std::string_view name = signature<U>();
        return name[name.size() - 2] == ')' && (name.find("(anonymous union at") != name.npos ||
                                                name.find("(anonymous struct at") != name.npos);
    } else if constexpr (__is_assignable(U&, const U&)) {  // GCC gives it no operators.
        return false;
    } else {
        constexpr std::string_view name = signature<U>();
        return name.substr(name.rfind('<') == name.npos ? 0 : name.rfind('<'), 9) == "<unnamed ";
    }
}

struct AnonymousType {
    template <class U>
    static constexpr bool admits = is_anonymous<U>();
};

template <class T, std::size_t... Place>
constexpr bool has_anonymous_member(std::index_sequence<Place...> /*places*/) {
    return (Count<T>::template accepts<Place, Probe<AnonymousType>> || ...);
}

/// What is known of a class.
struct Census {
    std::size_t fields = not_known;  ///< Its own and its bases'.
    bool can_bind = false;           ///< Whether a structured binding reaches them all.
};

template <class T>
constexpr Census take_census();

template <class Base>
struct DerivedFrom {
    template <class U>
    static constexpr bool admits = __is_base_of(Base, U);
};

/// Admits a base of `T` with at least `Least` fields, and with `MustBind` only one that can. A
/// member may have a base's type too, but then an element before `Place` has given `T` that base.
template <class T, std::size_t Place, std::size_t Least = 0, bool MustBind = false>
struct BaseOf {
    template <class U, std::size_t... Earlier>
    static constexpr bool test(std::index_sequence<Earlier...> /*places*/) {
        if constexpr (!__is_base_of(U, T) || __is_base_of(T, U)) {
            return false;
        } else if constexpr ((Count<T>::template accepts<Earlier, Probe<DerivedFrom<U>>> || ...)) {
            return false;
        } else {
            constexpr Census base = take_census<U>();
            return base.fields >= Least && (base.can_bind || !MustBind);
        }
    }
    template <class U>
    static constexpr bool admits = test<U>(std::make_index_sequence<Place>());
};

template <class T, std::size_t Place>
struct BaseAt {
    template <std::size_t Least, bool MustBind = false>
    static constexpr bool holds =
        Count<T>::template accepts<Place, Probe<BaseOf<T, Place, Least, MustBind>>>;
};

/// Goes on at the element `Place`. The bases before it have `inherited` fields.
template <class T, std::size_t Place>
constexpr Census census_from(Census inherited) {
    constexpr std::size_t own = Count<T>::elements() - Place;
    if constexpr (own != 0) {
        if constexpr (BaseAt<T, Place>::template holds<0>) {
            constexpr std::size_t limit = 4 * most_found_fields;
            constexpr std::size_t more = largest<BaseAt<T, Place>, 0, limit>();
            if (more == limit) return {};
            if (more == 0) return census_from<T, Place + 1>(inherited);
            return census_from<T, Place + 1>(
                {inherited.fields + more,
                 inherited.fields == 0 && BaseAt<T, Place>::template holds<0, true>});
        }
    }
    // A binding needs all fields in one class.
    const bool is_one_class = inherited.fields == 0 || (own == 0 && inherited.can_bind);
    return {inherited.fields + own, is_one_class && inherited.fields + own <= most_found_fields};
}

template <class T>
struct AnyBaseOf {
    template <class U>
    static constexpr bool admits = __is_base_of(U, T);
};

/// For an aggregate that cannot be counted: a number of fields that it surely has.
template <class T, std::size_t Place = 0>
constexpr std::size_t least_fields() {
    if constexpr (is_slow_to_try<T>) {
        return 0;
    } else if constexpr (takes_braces<T, Place, Probe<AnyBaseOf<T>>> &&
                         Place < CountByBraces<T>::places) {
        return least_fields<T, Place + 1>();
    } else {
        return CountByBraces<T>::places - Place;
    }
}

template <class T, class = void>
inline constexpr bool is_tuple = false;
template <class T>
inline constexpr bool is_tuple<T, std::void_t<decltype(std::tuple_size<T>::value)>> = true;

template <class T>
constexpr Census take_census() {
    if constexpr (std::is_empty_v<T>) {
        return {0, false};
    } else if constexpr (!std::is_aggregate_v<T> || std::is_union_v<T> || is_slow_to_try<T>) {
        return {};
    } else if constexpr (Count<T>::elements() == not_known) {
        return {};
    } else if constexpr (has_anonymous_member<T>(std::make_index_sequence<Count<T>::places>())) {
        return {};
    } else {
        Census census = census_from<T, 0>({0, true});
        census.can_bind = census.can_bind && !is_tuple<T> && census.fields != 0;
        return census;
    }
}

template <class T>
inline constexpr Census census_of = take_census<T>();

/// For an aggregate that cannot be counted: whether some element takes an object, and no value.
template <class T, std::size_t... N>
constexpr bool has_reference(std::index_sequence<N...> /*positions*/) {
    return ((takes_braces<T, N, Anything> && !takes_braces<T, N, Probe<AnyType>>) || ...);
}

}  // namespace floe::detail
