#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <new>
#include <type_traits>
#include <utility>

#include "floe/detail/copy.hpp"
#include "floe/detail/eigen.hpp"
#include "floe/result.hpp"

namespace floe {

namespace detail {

inline Error overflow(std::size_t wanted, std::size_t capacity) noexcept {
    return {Errc::too_large,
            "{0} elements do not fit a fixed capacity of {1}; use fewer, or raise the capacity",
            nullptr,
            {wanted, capacity}};
}

}  // namespace detail

/// A vector of up to `N` elements that lives in place, and so can be part of a payload. A change
/// that would not fit fails with `too_large` and changes nothing. No member makes a temporary or
/// touches the room past the last element. Only copying the whole object with `=` or a constructor
/// does, as for anything trivially copyable: use `assign` where that matters.
template <class T, std::size_t N>
class FixedVector {
    // An endpoint checks the rest, since a type's fields may be declared later than this.
    static_assert(std::is_trivially_destructible_v<T> || detail::is_declared_safe<T>,
                  "floe: elements must be trivially copyable, or safe in place.");
    static_assert(N > 0 && N <= 0xffffffff, "floe: the capacity must be from 1 to 2^32 - 1.");

public:
    using value_type = T;
    using size_type = std::size_t;
    using difference_type = std::ptrdiff_t;
    using reference = T&;
    using const_reference = const T&;
    using iterator = T*;
    using const_iterator = const T*;

    // With `= default`, `FixedVector{}` would zero the elements as well.
    FixedVector() noexcept : size_(0) {}

    /// More than `N` elements in the braces abort.
    FixedVector(std::initializer_list<T> elements) noexcept : size_(0) { assign(elements).value(); }
    FixedVector& operator=(std::initializer_list<T> elements) noexcept {
        assign(elements).value();
        return *this;
    }

    /// In elements. `size()` is never above `N`, whatever another process wrote.
    static constexpr std::size_t capacity() noexcept { return N; }
    static constexpr std::size_t max_size() noexcept { return N; }
    std::size_t size() const noexcept { return std::min<std::size_t>(size_, N); }
    bool empty() const noexcept { return size_ == 0; }
    bool full() const noexcept { return size_ >= N; }

    /// Only `insert` and `erase` move elements.
    T* data() noexcept { return reinterpret_cast<T*>(elements_); }
    const T* data() const noexcept { return reinterpret_cast<const T*>(elements_); }
    T* begin() noexcept { return data(); }
    const T* begin() const noexcept { return data(); }
    const T* cbegin() const noexcept { return begin(); }
    T* end() noexcept { return data() + size(); }
    const T* end() const noexcept { return data() + size(); }
    const T* cend() const noexcept { return end(); }
    auto rbegin() noexcept { return std::make_reverse_iterator(end()); }
    auto rbegin() const noexcept { return std::make_reverse_iterator(end()); }
    auto rend() noexcept { return std::make_reverse_iterator(begin()); }
    auto rend() const noexcept { return std::make_reverse_iterator(begin()); }

    /// `index` must be below `size()`.
    T& operator[](std::size_t index) noexcept { return data()[index]; }
    const T& operator[](std::size_t index) const noexcept { return data()[index]; }
    /// These abort if there is no such element.
    T& at(std::size_t index) noexcept { return data()[checked(index)]; }
    const T& at(std::size_t index) const noexcept { return data()[checked(index)]; }
    T& front() noexcept { return at(0); }
    const T& front() const noexcept { return at(0); }
    T& back() noexcept { return at(size() - 1); }
    const T& back() const noexcept { return at(size() - 1); }

    /// These copy, and may copy from this vector's own elements.
    Result<void> push_back(const T& element) noexcept { return append(&element, 1); }
    Result<void> append(const T* elements, std::size_t count) noexcept {
        return write_from(size(), elements, count);
    }
    Result<void> assign(const T* elements, std::size_t count) noexcept {
        return write_from(0, elements, count);
    }
    Result<void> assign(std::initializer_list<T> elements) noexcept {
        return assign(elements.begin(), elements.size());
    }
    template <std::size_t Other>
    Result<void> assign(const FixedVector<T, Other>& other) noexcept {
        return assign(other.data(), other.size());
    }
    /// Before `position`, which is from `begin()` to `end()`.
    Result<void> insert(const T* position, const T& element) noexcept {
        const std::size_t index = index_of(position, size());
        auto added = push_back(element);
        // As bytes, since swapping elements would put one on the stack.
        if (added) std::rotate(bytes(index), bytes(size() - 1), bytes(size()));
        return added;
    }

    /// Constructs a last element in place.
    template <class... Arguments>
    Result<void> emplace_back(Arguments&&... arguments) {
        if (full()) return detail::overflow(N + 1, N);
        detail::construct<T>(end(), std::forward<Arguments>(arguments)...);
        ++size_;
        return {};
    }

    /// New elements are value-initialised, or copies of `element`.
    Result<void> resize(std::size_t count) noexcept {
        return resize_with(count, [](T* place) { detail::construct<T>(place); });
    }
    Result<void> resize(std::size_t count, const T& element) noexcept {
        return resize_with(count, [&](T* place) { detail::copy_used(place, &element, 1); });
    }

    /// Each returns the place of the element after those that it removed.
    T* erase(const T* position) noexcept { return erase(position, position + 1); }
    T* erase(const T* first, const T* last) noexcept {
        const std::size_t to = index_of(last, size());
        const std::size_t from = index_of(first, to);
        write_from(from, last, size() - to).value();
        return begin() + from;
    }
    /// These do nothing if it is empty.
    void pop_back() noexcept { size_ = static_cast<std::uint32_t>(empty() ? 0 : size() - 1); }
    void clear() noexcept { size_ = 0; }

    /// By the first `size()` elements, with `T`'s own `==` and `<`.
    friend bool operator==(const FixedVector& a, const FixedVector& b) {
        return std::equal(a.begin(), a.end(), b.begin(), b.end());
    }
    friend bool operator!=(const FixedVector& a, const FixedVector& b) { return !(a == b); }
    friend bool operator<(const FixedVector& a, const FixedVector& b) {
        return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end());
    }

private:
    std::size_t checked(std::size_t index) const noexcept {
        if (index >= size()) detail::abort_on("the FixedVector has no such element");
        return index;
    }

    std::size_t index_of(const T* position, std::size_t most) const noexcept {
        const auto index = static_cast<std::size_t>(position - begin());
        if (index > most) detail::abort_on("the position is outside the FixedVector");
        return index;
    }

    std::byte* bytes(std::size_t index) noexcept {
        return reinterpret_cast<std::byte*>(begin() + index);
    }

    Result<void> write_from(std::size_t start, const T* elements, std::size_t count) noexcept {
        if (count > N - start) return detail::overflow(std::max(count, start + count), N);
        detail::copy_used(begin() + start, elements, count);
        size_ = static_cast<std::uint32_t>(start + count);
        return {};
    }

    template <class Make>
    Result<void> resize_with(std::size_t count, Make make) noexcept {
        if (count > N) return detail::overflow(count, N);
        for (std::size_t index = size(); index < count; ++index) make(begin() + index);
        size_ = static_cast<std::uint32_t>(count);
        return {};
    }

    /// Room for an element whose own copy constructor would take that of the vector away.
    struct alignas(T) Bytes {
        std::byte bytes[sizeof(T)];
    };

    std::uint32_t size_;
    union {  // So that the unused elements are not constructed.
        std::conditional_t<std::is_copy_constructible_v<T> && !std::is_trivially_copyable_v<T>,
                           Bytes, T>
            elements_[N];
    };
};

template <class T, std::size_t N>
inline constexpr bool detail::has_unused_room<FixedVector<T, N>> = true;

}  // namespace floe
