#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iosfwd>
#include <string_view>

#include "floe/fixed_vector.hpp"

namespace floe {

/// Text of up to `N` bytes, and a final NUL, that lives in place and so can be part of a payload. A
/// change that would not fit fails with `too_large` and changes nothing. Like `FixedVector` it
/// makes no temporary and leaves its unused room alone.
template <std::size_t N>
class FixedString {
    static_assert(N > 0 && N <= 0xffffffff, "floe: the capacity must be from 1 to 2^32 - 1.");

public:
    using value_type = char;
    using size_type = std::size_t;
    using iterator = char*;
    using const_iterator = const char*;
    static constexpr std::size_t npos = std::string_view::npos;

    /// Empty.
    FixedString() noexcept { clear(); }

    /// From a literal, which must fit at compile time, or another array. It ends at the first NUL.
    /// An array that has none, and is one byte too long, aborts.
    template <std::size_t Size>
    FixedString(const char (&literal)[Size]) noexcept {
        *this = literal;
    }
    template <std::size_t Size>
    FixedString& operator=(const char (&literal)[Size]) noexcept {
        static_assert(Size - 1 <= N, "floe: this text is longer than the FixedString.");
        const std::string_view text(literal, Size);
        assign(text.substr(0, text.find('\0'))).value();
        return *this;
    }
    /// For `text = {}` too. More than `N` characters in the braces abort.
    FixedString& operator=(std::initializer_list<char> characters) noexcept {
        assign({characters.begin(), characters.size()}).value();
        return *this;
    }

    /// In bytes. `size()` is never above `N`, whatever another process wrote.
    static constexpr std::size_t capacity() noexcept { return N; }
    static constexpr std::size_t max_size() noexcept { return N; }
    std::size_t size() const noexcept { return std::min<std::size_t>(size_, N); }
    std::size_t length() const noexcept { return size(); }
    bool empty() const noexcept { return size_ == 0; }

    /// The text in place. In a payload it lasts only as long as the loan or sample.
    std::string_view view() const noexcept { return {bytes_, size()}; }
    operator std::string_view() const noexcept { return view(); }
    /// The same with its NUL. It is "" if another process wrote bytes that have none.
    const char* c_str() const noexcept { return bytes_[size()] == '\0' ? bytes_ : ""; }

    char* data() noexcept { return bytes_; }
    const char* data() const noexcept { return bytes_; }
    char* begin() noexcept { return data(); }
    const char* begin() const noexcept { return data(); }
    char* end() noexcept { return data() + size(); }
    const char* end() const noexcept { return data() + size(); }
    /// `index` must be below `size()`.
    char& operator[](std::size_t index) noexcept { return bytes_[index]; }
    const char& operator[](std::size_t index) const noexcept { return bytes_[index]; }
    /// These abort if there is no such byte.
    char& at(std::size_t index) noexcept { return bytes_[checked(index)]; }
    const char& at(std::size_t index) const noexcept { return bytes_[checked(index)]; }
    char& front() noexcept { return at(0); }
    const char& front() const noexcept { return at(0); }
    char& back() noexcept { return at(size() - 1); }
    const char& back() const noexcept { return at(size() - 1); }

    /// As `std::string_view`'s, which `view()` has more of.
    template <class Wanted>
    std::size_t find(const Wanted& wanted, std::size_t from = 0) const noexcept {
        return view().find(wanted, from);
    }

    /// These copy every byte of `text`, NULs too. It may be part of this string.
    Result<void> assign(std::string_view text) noexcept { return write_from(0, text); }
    Result<void> append(std::string_view text) noexcept { return write_from(size(), text); }
    Result<void> push_back(char last) noexcept { return append({&last, 1}); }
    Result<void> resize(std::size_t count, char filler = '\0') noexcept {
        if (count > N) return detail::overflow(count, N);
        if (count > size()) std::memset(end(), filler, count - size());
        end_at(count);
        return {};
    }

    /// Removes up to `count` bytes. An `index` above `size()` aborts.
    FixedString& erase(std::size_t index = 0, std::size_t count = npos) noexcept {
        if (index != size()) checked(index);
        write_from(index, view().substr(index + std::min(count, size() - index))).value();
        return *this;
    }
    /// These do nothing if it is empty.
    void pop_back() noexcept { end_at(empty() ? 0 : size() - 1); }
    void clear() noexcept { end_at(0); }

    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                        const FixedString& text) {
        return stream << text.view();
    }

private:
    std::size_t checked(std::size_t index) const noexcept {
        if (index >= size()) detail::abort_on("the FixedString has no such byte");
        return index;
    }

    Result<void> write_from(std::size_t start, std::string_view text) noexcept {
        const std::size_t count = text.size();
        if (count > N - start) return detail::overflow(std::max(count, start + count), N);
        detail::copy_used(bytes_ + start, text.data(), count);
        end_at(start + count);
        return {};
    }

    void end_at(std::size_t count) noexcept {
        size_ = static_cast<std::uint32_t>(count);
        bytes_[count] = '\0';
    }

    std::uint32_t size_;
    char bytes_[N + 1];
};

template <std::size_t N>
inline constexpr bool detail::has_unused_room<FixedString<N>> = true;

namespace detail {

template <class T>
inline constexpr bool is_fixed_string = false;
template <std::size_t N>
inline constexpr bool is_fixed_string<FixedString<N>> = true;

/// `bool`, if one is a `FixedString` and the other any text.
template <class Left, class Right>
using TextComparison =
    std::enable_if_t<(is_fixed_string<Left> || is_fixed_string<Right>)&&std::is_convertible_v<
                         const Left&, std::string_view> &&
                         std::is_convertible_v<const Right&, std::string_view>,
                     bool>;

}  // namespace detail

/// Byte for byte, whatever the capacities, and with any other text on either side.
template <class Left, class Right>
detail::TextComparison<Left, Right> operator==(const Left& a, const Right& b) noexcept {
    return std::string_view(a) == std::string_view(b);
}
template <class Left, class Right>
detail::TextComparison<Left, Right> operator<(const Left& a, const Right& b) noexcept {
    return std::string_view(a) < std::string_view(b);
}
template <class Left, class Right>
detail::TextComparison<Left, Right> operator!=(const Left& a, const Right& b) noexcept {
    return !(a == b);
}
template <class Left, class Right>
detail::TextComparison<Left, Right> operator>(const Left& a, const Right& b) noexcept {
    return b < a;
}
template <class Left, class Right>
detail::TextComparison<Left, Right> operator<=(const Left& a, const Right& b) noexcept {
    return !(b < a);
}
template <class Left, class Right>
detail::TextComparison<Left, Right> operator>=(const Left& a, const Right& b) noexcept {
    return !(a < b);
}

}  // namespace floe

template <std::size_t N>
struct std::hash<floe::FixedString<N>> : std::hash<std::string_view> {};
