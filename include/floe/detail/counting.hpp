#pragma once

// Counting an aggregate's elements, by trying which initialisers it takes.

#include <cstddef>
#include <type_traits>
#include <utility>

#include "floe/detail/arity.hpp"
#include "floe/detail/type_name.hpp"

// Whatever a compiler would say of these tries is not about the user's code.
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
template <std::size_t... Ahead, std::size_t... Behind>
struct Between<std::index_sequence<Ahead...>, std::index_sequence<Behind...>> {
    template <class T, class... Middle>
    static auto fits(int) -> decltype(void(T{Repeated<Ahead, Anything>{}..., Middle{}...,
                                             Repeated<Behind, Anything>{}...}),
                                      std::true_type());
    template <class...>
    static std::false_type fits(...);
    template <class T, std::size_t... Inner>
    static auto fits_braced(std::index_sequence<Inner...>)
        -> decltype(void(T{Repeated<Ahead, Anything>{}...,
                           {Repeated<Inner, Anything>{}...},
                           Repeated<Behind, Anything>{}...}),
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

}  // namespace floe::detail
