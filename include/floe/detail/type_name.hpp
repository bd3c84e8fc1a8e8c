#pragma once

// What the compiler says of a type's name, from which the library makes one spelling for GCC and
// Clang. It is all constants, since code for each type would take long to compile.

#include <cstddef>
#include <type_traits>

#include "floe/traits.hpp"

namespace floe::detail {

#ifdef __clang__
inline constexpr bool is_clang = true;
#else
inline constexpr bool is_clang = false;
#endif

template <class T>
constexpr const char* signature() noexcept {
    return __PRETTY_FUNCTION__;
}

/// A type, or a constant among a template's arguments.
struct RawName {
    enum class Form { signature, text, signed_number, unsigned_number };

    Form form;
    const char* text;  ///< For the first two.
    unsigned long long number = 0;
    /// For a template's instance: what replaces the arguments in its signature. Null ends them.
    const RawName* const* arguments = nullptr;
};

template <auto Value>
struct Constant {};

/// The compilers differ in how they write a character or an enumerator, so each is a number here.
template <auto Value>
constexpr RawName spell_constant() {
    using T = std::remove_cv_t<decltype(Value)>;
    if constexpr (std::is_same_v<T, bool>) {
        return {RawName::Form::text, Value ? "true" : "false"};
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        return {
            std::is_unsigned_v<T> ? RawName::Form::unsigned_number : RawName::Form::signed_number,
            nullptr, static_cast<unsigned long long>(Value)};
    } else {
        return {RawName::Form::signature, signature<Constant<Value>>()};
    }
}
template <auto Value>
inline constexpr RawName constant_name = spell_constant<Value>();

template <class T>
struct Spelling {
    static constexpr RawName name{RawName::Form::signature, signature<T>()};
};

template <class T, const RawName*... Argument>
struct Instance {
    static constexpr const RawName* arguments[] = {Argument..., nullptr};
    static constexpr RawName name{RawName::Form::signature, signature<T>(), 0, arguments};
};

// They also differ in which default arguments they leave out. So the usual forms of template are
// spelled from their arguments.
template <template <class...> class Template, class... T>
struct Spelling<Template<T...>> : Instance<Template<T...>, &Spelling<T>::name...> {};
template <template <auto...> class Template, auto First, auto... Rest>
struct Spelling<Template<First, Rest...>>
    : Instance<Template<First, Rest...>, &constant_name<First>, &constant_name<Rest>...> {};
template <template <class, auto...> class Template, class T, auto First, auto... Rest>
struct Spelling<Template<T, First, Rest...>>
    : Instance<Template<T, First, Rest...>, &Spelling<T>::name, &constant_name<First>,
               &constant_name<Rest>...> {};
template <template <class, class, auto...> class Template, class T, class U, auto First,
          auto... Rest>
struct Spelling<Template<T, U, First, Rest...>>
    : Instance<Template<T, U, First, Rest...>, &Spelling<T>::name, &Spelling<U>::name,
               &constant_name<First>, &constant_name<Rest>...> {};
template <template <auto, class...> class Template, auto First, class T, class... U>
struct Spelling<Template<First, T, U...>>
    : Instance<Template<First, T, U...>, &constant_name<First>, &Spelling<T>::name,
               &Spelling<U>::name...> {};

}  // namespace floe::detail
