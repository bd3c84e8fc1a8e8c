#pragma once

// The strings and arrays of a message whose lengths are chosen at run time:
//
//     struct Scan { floe::String frame; floe::Vector<float> ranges; };
//
//     auto loan = out.loan(floe::room_for<char>(5) + floe::room_for<float>(count)).value();
//     loan.assign(loan->frame, "front").value();
//     loan.resize(loan->ranges, count).value();
//
//     for (const float range : sample.get(sample->ranges)) use(range);
//
// Their elements follow the struct in its chunk. Only the loan or sample knows where that ends, so
// all access goes through those.

#include <cstddef>
#include <cstdint>
#include <utility>

namespace floe {

namespace detail {
struct Access;
}

/// The most bytes of a message with parts.
inline constexpr std::size_t max_variable_size = 0xffffffff;

/// What a `Vector` or `String` is in shared memory. A reader must check it before use.
struct Part {
    std::uint32_t offset = 0;    ///< Of the elements, in bytes from the payload's start.
    std::uint32_t size = 0;      ///< In elements.
    std::uint32_t capacity = 0;  ///< In elements. Only the loan uses it.

    /// Whether the elements lie aligned behind the struct, in a payload of `payload_size` bytes.
    constexpr bool lies_within(std::uint64_t struct_size, std::uint64_t payload_size,
                               std::uint64_t element_size, std::uint64_t alignment) const noexcept {
        return offset >= struct_size && offset <= payload_size && offset % alignment == 0 &&
               size <= (payload_size - offset) / element_size;
    }
};

/// Any number of `T`, which may have parts of its own. It starts empty. It means something only in
/// its own message, so it cannot be copied, and may be moved only within that.
template <class T>
class Vector {
public:
    using value_type = T;

    Vector() noexcept = default;
    Vector(Vector&& other) noexcept : part_(std::exchange(other.part_, {})) {}
    Vector& operator=(Vector&& other) noexcept {
        part_ = std::exchange(other.part_, {});
        return *this;
    }

private:
    friend struct detail::Access;
    Part part_;
};

/// Text of any length, with no final NUL.
class String : public Vector<char> {};

/// Elements in place. They last as long as their loan or sample.
template <class T>
class Span {
public:
    using element_type = T;

    Span() noexcept = default;
    Span(T* data, std::size_t size) noexcept : data_(data), size_(size) {}

    T* data() const noexcept { return data_; }
    std::size_t size() const noexcept { return size_; }
    bool empty() const noexcept { return size_ == 0; }
    T* begin() const noexcept { return data_; }
    T* end() const noexcept { return data_ + size_; }
    /// `index` must be below `size()`, and the next two need an element.
    T& operator[](std::size_t index) const noexcept { return data_[index]; }
    T& front() const noexcept { return data_[0]; }
    T& back() const noexcept { return data_[size_ - 1]; }

private:
    T* data_ = nullptr;
    std::size_t size_ = 0;
};

/// The bytes of a loan that a part of `count` elements needs, with its alignment. Sum it over the
/// parts, each of which must get its whole length in one call.
template <class T>
constexpr std::size_t room_for(std::size_t count) noexcept {
    // Too much for any loan, and little enough that sums do not wrap.
    constexpr std::size_t most =
        sizeof(std::size_t) > 4 ? max_variable_size : max_variable_size / 16;
    return count > most / sizeof(T) ? most : count * sizeof(T) + alignof(T) - 1;
}

}  // namespace floe
