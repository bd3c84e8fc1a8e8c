#pragma once

#include <functional>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

#include "floe/error.hpp"

namespace floe {

template <class T>
class Result;
template <class T, class Header>
class Loan;
template <class T, class Header>
class Sample;

namespace detail {
struct Access;
/// Prints the error and aborts.
[[noreturn]] FLOE_API void abort_on(const Error& error) noexcept;
/// Prints the broken precondition and aborts.
[[noreturn]] FLOE_API void abort_on(const char* precondition) noexcept;

template <class T>
inline constexpr bool is_loan = false;
template <class T, class Header>
inline constexpr bool is_loan<Loan<T, Header>> = true;

template <class T>
inline constexpr bool is_sample = false;
template <class T, class Header>
inline constexpr bool is_sample<Sample<T, Header>> = true;

/// Does not compile.
template <class Any>
constexpr void refuse_temporary() noexcept {
    static_assert(!std::is_same_v<Any, Any>,
                  "floe: a temporary sample or response gives its chunk back at the end of the "
                  "statement, so a reference into it would dangle. Name it first: "
                  "auto sample = in.take().value();");
}

/// A `Result` of what `function` returns.
template <class Function, class... Value>
auto result_of(Function&& function, Value&&... value) {
    using Returned = std::decay_t<std::invoke_result_t<Function, Value...>>;
    if constexpr (std::is_void_v<Returned>) {
        std::invoke(std::forward<Function>(function), std::forward<Value>(value)...);
        return Result<Returned>();
    } else {
        return Result<Returned>(
            std::invoke(std::forward<Function>(function), std::forward<Value>(value)...));
    }
}

}  // namespace detail

/// A `T` or an `Error`, with the member names of `std::expected`. It aborts where that would
/// throw, or be undefined.
template <class T>
class [[nodiscard]] Result {
public:
    /// Implicit, so that a function may return either.
    Result(T&& value) noexcept : value_(std::move(value)), has_value_(true) {}
    Result(const T& value) : value_(value), has_value_(true) {}
    Result(const Error& error) noexcept : error_(error), has_value_(false) {}
    /// Holds a value-initialised `T`.
    explicit Result(std::in_place_t /*default value*/) noexcept : value_(), has_value_(true) {}

    /// It can be copied only if `T` can.
    Result(Result&& other) noexcept { construct(std::move(other)); }
    Result(const Result& other) { construct(other); }
    Result& operator=(Result other) noexcept {
        destroy();
        construct(std::move(other));
        return *this;
    }
    ~Result() { destroy(); }

    /// Whether the call succeeded, whatever the value is.
    bool has_value() const noexcept { return has_value_; }
    explicit operator bool() const noexcept { return has_value(); }

    /// The value. On an error these print its message and abort.
    T& value() & noexcept { return checked(*this); }
    const T& value() const& noexcept { return checked(*this); }
    T value() && noexcept { return std::move(checked(*this)); }

    /// These check like `value()`. A temporary gives its value away, so that a reference to that
    /// keeps it alive. A loan stays where it is, since a `publish` that fails leaves it there.
    T& operator*() & noexcept { return checked(*this); }
    const T& operator*() const& noexcept { return checked(*this); }
    std::conditional_t<detail::is_loan<T>, T&&, T> operator*() && noexcept {
        return std::move(checked(*this));
    }
    T* operator->() & noexcept { return &checked(*this); }
    const T* operator->() const& noexcept { return &checked(*this); }
    /// It does not compile for a sample.
    T* operator->() && noexcept {
        if constexpr (detail::is_sample<T>) detail::refuse_temporary<T>();
        return &checked(*this);
    }

    /// The value, or `other` on an error.
    T value_or(T other) const& { return has_value() ? **this : std::move(other); }
    T value_or(T other) && { return has_value() ? std::move(**this) : std::move(other); }

    /// `next(value)`, which returns a `Result`, or else this error.
    template <class Next>
    auto and_then(Next&& next) & {
        return chain(*this, std::forward<Next>(next));
    }
    template <class Next>
    auto and_then(Next&& next) const& {
        return chain(*this, std::forward<Next>(next));
    }
    template <class Next>
    auto and_then(Next&& next) && {
        return chain(std::move(*this), std::forward<Next>(next));
    }

    /// A `Result` of `convert(value)`, which is copied if it is a reference, or else this error.
    template <class Convert>
    auto transform(Convert&& convert) & {
        return and_then(wrapping(convert));
    }
    template <class Convert>
    auto transform(Convert&& convert) const& {
        return and_then(wrapping(convert));
    }
    template <class Convert>
    auto transform(Convert&& convert) && {
        return std::move(*this).and_then(wrapping(convert));
    }

    /// This value, or else `recover(error)`, which returns a `Result<T>`.
    template <class Recover>
    Result or_else(Recover&& recover) const& {
        if (has_value_) return *this;
        return std::invoke(std::forward<Recover>(recover), error_);
    }
    template <class Recover>
    Result or_else(Recover&& recover) && {
        if (has_value_) return std::move(*this);
        return std::invoke(std::forward<Recover>(recover), std::as_const(error_));
    }

    /// The error. It aborts if there is none.
    const Error& error() const noexcept {
        if (has_value_) detail::abort_on("error() needs a Result that holds an error");
        return error_;
    }

private:
    friend struct detail::Access;

    template <class Self>
    static auto& checked(Self& self) noexcept {
        if (!self.has_value_) detail::abort_on(self.error_);
        return self.value_;
    }

    template <class Self, class Next>
    static auto chain(Self&& self, Next&& next) {
        using Returned = std::decay_t<decltype(std::invoke(std::forward<Next>(next),
                                                           (std::forward<Self>(self).value_)))>;
        if (!self.has_value_) return Returned(self.error_);
        return Returned(std::invoke(std::forward<Next>(next), std::forward<Self>(self).value_));
    }

    template <class Convert>
    static auto wrapping(Convert& convert) noexcept {
        return [&convert](auto&& held) {
            return detail::result_of(convert, std::forward<decltype(held)>(held));
        };
    }

    template <class Other>
    void construct(Other&& other) {
        has_value_ = other.has_value_;
        if (has_value_) {
            ::new (static_cast<void*>(&value_)) T(std::forward<Other>(other).value_);
        } else {
            ::new (static_cast<void*>(&error_)) Error(other.error_);
        }
    }

    void destroy() noexcept {
        if (has_value_) {
            value_.~T();
        } else {
            error_.~Error();
        }
    }

    // Not a std::variant, whose indirect calls would show in a polling loop.
    union {
        T value_;
        Error error_;
    };
    bool has_value_;
};

/// Success, which is `{}`, or an `Error`.
template <>
class [[nodiscard]] Result<void> {
public:
    // With `= default`, `return {}` would zero the room for the error as well.
    Result() noexcept : error_(std::nullopt) {}
    Result(const Error& error) noexcept : error_(error) {}

    /// Whether the call succeeded.
    bool has_value() const noexcept { return !error_; }
    explicit operator bool() const noexcept { return has_value(); }

    /// On an error, prints its message and aborts.
    void value() const noexcept {
        if (error_) detail::abort_on(*error_);
    }

    /// The error. It aborts if there is none.
    const Error& error() const noexcept {
        if (!error_) detail::abort_on("error() needs a Result that holds an error");
        return *error_;
    }

    /// As for a `Result<T>`, with functions that take no value.
    template <class Next>
    std::decay_t<std::invoke_result_t<Next>> and_then(Next&& next) const {
        if (error_) return *error_;
        return std::invoke(std::forward<Next>(next));
    }
    template <class Convert>
    auto transform(Convert&& convert) const {
        return and_then([&] { return detail::result_of(convert); });
    }
    template <class Recover>
    Result or_else(Recover&& recover) const {
        if (!error_) return {};
        return std::invoke(std::forward<Recover>(recover), *error_);
    }

private:
    std::optional<Error> error_;
};

}  // namespace floe
