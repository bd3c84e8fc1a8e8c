#pragma once

// Counting an aggregate's fields, by trying which initialisers it takes. A structured binding then
// reaches them, but one that is wrong is a hard error. So all that forbids it is found here first.

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#include "floe/detail/arity.hpp"
#include "floe/detail/type_name.hpp"

#pragma GCC system_header

namespace floe::detail {

/// An initialiser for an element of any type that `Rule::admits`. An array passes it on to its
/// first element. The deleted conversion keeps a struct that is not admitted from doing the same.
template <class Rule>
struct Probe {
    template <class U, std::enable_if_t<Rule::template admits<U>, int> = 0>
    operator U() && {
        __builtin_unreachable();
    }
    template <class U, std::enable_if_t<!Rule::template admits<U>, long> = 0>
    operator U() && = delete;
};

struct AnyType {
    template <class U>
    static constexpr bool admits = true;
};

/// An initialiser for any field, a reference too.
struct Anything {
    template <class U>
    operator U() && {
        __builtin_unreachable();
    }
    template <class U>
    operator U&() const& {
        __builtin_unreachable();
    }
};

template <std::size_t, class T>
using Repeated = T;

/// `fits<T, Middle...>(0)` tries `Before` initialisers for anything, the middle ones, and `After`
/// more. `fits_braced` puts the middle ones in braces.
template <class Before, class After>
struct Between;
template <std::size_t... B, std::size_t... A>
struct Between<std::index_sequence<B...>, std::index_sequence<A...>> {
    template <class T, class... Middle>
    static auto fits(int)
        -> decltype(void(T{Repeated<B, Anything>{}..., Middle{}..., Repeated<A, Anything>{}...}),
                    std::true_type());
    template <class...>
    static std::false_type fits(...);
    template <class T, std::size_t... M>
    static auto fits_braced(std::index_sequence<M...>)
        -> decltype(void(T{Repeated<B, Anything>{}...,
                           {Repeated<M, Anything>{}...},
                           Repeated<A, Anything>{}...}),
                    std::true_type());
    template <class>
    static std::false_type fits_braced(...);
};
template <std::size_t Before, std::size_t After>
using Around = Between<std::make_index_sequence<Before>, std::make_index_sequence<After>>;

template <class T, std::size_t N, class... Next>
inline constexpr bool takes_braces = decltype(Arity<N>::template then<T, Next...>(0))::value;
template <class T, std::size_t N>
inline constexpr bool takes_values = decltype(Around<N, 0>::template fits<T>(0))::value;

inline constexpr std::size_t not_known = ~std::size_t{0};

/// The largest number from `Low` to `High` for which `Test::holds`, as it does for all below that.
template <class Test, std::size_t Low, std::size_t High>
constexpr std::size_t largest() {
    constexpr std::size_t middle = (Low + High + 1) / 2;
    if constexpr (Low == High) {
        return Low;
    } else if constexpr (Test::template holds<middle>) {
        return largest<Test, middle, High>();
    } else {
        return largest<Test, Low, middle - 1>();
    }
}

// A try can fail though there is an element for its last initialiser: a flexible array, or an array
// that needs more values. So whether there is one at all is learnt from a side effect. Trying to
// convert a probe with the rule `Marking` defines a function, and `is_marked` looks for that.

template <class Try>
struct MarkOf {
    friend constexpr auto find_mark(MarkOf);
};
template <class Try>
struct Marker {
    friend constexpr auto find_mark(MarkOf<Try>) { return true; }
    static constexpr bool value = true;
};
template <class Try>
struct Marking {
    template <class U>
    static constexpr bool admits = Marker<std::conditional_t<sizeof(U*) != 0, Try, U>>::value;
};
template <class Try, bool Succeeded, class = void>
inline constexpr bool is_marked = Succeeded;
template <class Try, bool Succeeded>
inline constexpr bool is_marked<Try, Succeeded, std::void_t<decltype(find_mark(MarkOf<Try>()))>> =
    true;

// The two ways to count give the `places` that initialisers fill, the `elements` that those make
// up, which are bases and fields, and whether one place `accepts` a probe.

/// GCC 8 initialises each element of an array at each try, which takes seconds for a large one.
template <class T>
inline constexpr bool is_slow_to_try =
    !is_clang && __GNUC__<9 && sizeof(T)>(256 << 10) && !__is_trivial(T);

/// With `{}` for each element. That needs all to be default-constructible.
template <class T>
struct CountByBraces {
    template <std::size_t N>
    static constexpr bool holds = takes_braces<T, N>;

    // Most structs are small, and each try takes time.
    static constexpr std::size_t least = takes_braces<T, 16> ? 16 : 0;
    static constexpr std::size_t most = least != 0 ? most_found_fields : 15;
    static constexpr std::size_t places = largest<CountByBraces, least, most>();

    static constexpr std::size_t elements() {
        constexpr bool has_more =
            is_marked<CountByBraces, takes_braces<T, places, Probe<Marking<CountByBraces>>>>;
        return takes_braces<T, places> && !has_more && !takes_braces<T, places, Anything>
                   ? places
                   : not_known;
    }
    template <std::size_t Place, class Initialiser>
    static constexpr bool accepts = takes_braces<T, Place, Initialiser>;
};

/// With a value for each element, where an array takes one for each of its own.
template <class T>
struct CountByValues {
    static constexpr std::size_t most_places = 2 * most_found_fields;

    template <std::size_t Before, class Initialiser, std::size_t After>
    static constexpr bool fits =
        decltype(Around<Before, After>::template fits<T, Initialiser>(0))::value;

    /// Whether `Span` values in braces fit at `Place`, with `After` more behind them.
    template <std::size_t Place, std::size_t Span, std::size_t After>
    static constexpr bool is_braced = decltype(Around<Place, After>::template fits_braced<T>(
        std::make_index_sequence<Span>()))::value;

    template <std::size_t N>
    static constexpr bool ends_at() {
        if constexpr (!takes_values<T, N> || takes_values<T, N + 1>) {
            return false;
        } else {
            using Try = void(T*, Constant<N>);
            return !is_marked<Try, fits<N, Probe<Marking<Try>>, 0>> && !is_braced<N, 0, 0>;
        }
    }

    template <std::size_t N = 1>
    static constexpr std::size_t count_places() {
        if constexpr (N > most_places) {
            return 0;
        } else if constexpr (ends_at<N>()) {
            return N;
        } else {
            return count_places<N + 1>();
        }
    }
    static constexpr std::size_t places = count_places();

    /// How many places the element at `Place` has: as many as braces around it take off the end.
    template <std::size_t Place, std::size_t Span = 1>
    static constexpr std::size_t span() {
        if constexpr (Place + Span > places) {
            return 1;
        } else if constexpr (!is_braced<Place, Span, places - Place - Span>) {
            return span<Place, Span + 1>();
        } else {
            return is_braced<Place, Span, places - Place - Span + 1> ? 1 : Span;
        }
    }

    template <std::size_t Place = 0>
    static constexpr std::size_t elements() {
        if constexpr (Place == places) {
            return places == 0 ? not_known : 0;
        } else {
            return 1 + elements<Place + span<Place>()>();
        }
    }
    template <std::size_t Place, class Initialiser>
    static constexpr bool accepts = fits<Place, Initialiser, places - Place - 1>;
};

template <class T>
using Count = std::conditional_t<CountByBraces<T>::elements() != not_known, CountByBraces<T>,
                                 CountByValues<T>>;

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
