#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "floe/detail/core.hpp"

namespace floe::detail {

/// The most bytes that are copied out of a temporary sample, since the copy lies on the stack.
inline constexpr std::size_t largest_implicit_copy = 4096;

/// The typed access to a chunk that `Loan` and `Sample` share. It is const where `Raw` is.
///
/// A temporary sample gives its chunk back at the end of the statement, so no reference or pointer
/// into it comes out: a small value is copied, and all else does not compile.
template <class Raw, class T, class Header>
class View {
    static constexpr bool is_sample = std::is_same_v<Raw, RawSample>;

    template <class U>
    using Const = std::conditional_t<is_sample, const U, U>;

public:
    using Value = Const<Element<T>>;

    /// False once the handle was moved from or published.
    explicit operator bool() const noexcept { return raw_.core != nullptr; }

    Value& operator*() const& noexcept { return *operator->(); }
    Value* operator->() const& noexcept {
        static_assert(!is_slice<T>, "floe: read a slice through data(), size(), begin() or [].");
        return data();
    }

    /// The elements of a slice. A payload that is no slice is one element.
    Value* data() const& noexcept { return reinterpret_cast<Value*>(raw_.payload); }
    std::size_t size() const noexcept {
        return is_slice<T> ? raw_.size / sizeof(Value) : raw_.size != 0;
    }
    /// The payload's size in bytes, with that of its parts.
    std::size_t size_bytes() const noexcept { return raw_.size; }
    bool empty() const noexcept { return raw_.size == 0; }
    Value* begin() const& noexcept { return data(); }
    Value* end() const& noexcept { return data() + size(); }
    Value& operator[](std::size_t index) const& noexcept { return data()[index]; }

    /// The elements of a part of this message. One that does not lie within the payload, as after a
    /// stray write, reads as empty. A part of another message aborts.
    template <class Item>
    Span<Const<Item>> get(const Vector<Item>& part) const& noexcept {
        if (!owns(part)) abort_on("get() was given a Vector or String of another message");
        const Part place = Access::read(part);
        if (!place.lies_within(sizeof(Value), raw_.size, sizeof(Item), alignof(Item))) return {};
        return {reinterpret_cast<Const<Item>*>(raw_.payload + place.offset), place.size};
    }
    std::string_view get(const String& part) const& noexcept {
        const auto text = get<char>(part);
        return {text.data(), text.size()};
    }

    /// The user header. On an untyped endpoint, a pointer to its `header_size()` bytes.
    decltype(auto) header() const& noexcept {
        static_assert(!std::is_void_v<Header>, "floe: this endpoint has no user header.");
        if constexpr (std::is_same_v<Header, AnyHeader>) {
            return static_cast<Const<std::byte>*>(raw_.header);
        } else {
            return *reinterpret_cast<Const<Header>*>(raw_.header);
        }
    }
    std::size_t header_size() const noexcept { return raw_.header_size; }

    /// On a temporary sample these three give a copy, of up to `largest_implicit_copy` bytes.
    decltype(auto) operator*() const&& noexcept { return from_temporary(**this); }
    decltype(auto) operator[](std::size_t index) const&& noexcept {
        return from_temporary((*this)[index]);
    }
    decltype(auto) header() const&& noexcept {
        if constexpr (std::is_same_v<Header, AnyHeader>) {
            return into_temporary(header());
        } else {
            return from_temporary(header());
        }
    }

    /// On a temporary sample these do not compile.
    Value* operator->() const&& noexcept { return into_temporary(operator->()); }
    Value* data() const&& noexcept { return into_temporary(data()); }
    Value* begin() const&& noexcept { return into_temporary(begin()); }
    Value* end() const&& noexcept { return into_temporary(end()); }
    template <class Any>
    auto get(const Any& part) const&& noexcept {
        if constexpr (is_sample) refuse_temporary<Any>();
        return get(part);
    }

protected:
    friend struct Access;

    /// Whether the object lies in the payload.
    template <class Any>
    bool owns(const Any& object) const noexcept {
        return reinterpret_cast<std::uintptr_t>(&object) -
                   reinterpret_cast<std::uintptr_t>(raw_.payload) <
               raw_.size;
    }

    View() noexcept = default;
    explicit View(const Raw& raw) noexcept : raw_(raw) {}

    /// Gives up the chunk, so that a later access faults instead of touching another's sample.
    Raw detach() noexcept {
        const Raw raw = raw_;
        raw_ = {};
        return raw;
    }

    Raw raw_{};

private:
    template <class U>
    static std::conditional_t<is_sample, std::decay_t<U>, U&> from_temporary(U& value) noexcept {
        if constexpr (is_sample && (std::is_array_v<U> || sizeof(U) > largest_implicit_copy)) {
            refuse_temporary<U>();
        }
        return value;
    }

    template <class U>
    static U* into_temporary(U* pointer) noexcept {
        if constexpr (is_sample) refuse_temporary<U>();
        return pointer;
    }
};

}  // namespace floe::detail
