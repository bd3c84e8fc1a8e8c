#pragma once

// Writing and reading little-endian numbers, which both MCAP and CDR have here.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <string_view>
#include <utility>

namespace tools::recording {

/// Numbers are copied as they are, so nothing here may be used unless this holds.
inline constexpr bool is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

/// Bytes that grow at their end. Unlike a `std::string` it leaves new room untouched, so that room
/// which is never filled takes no memory.
class Buffer {
public:
    Buffer() = default;
    Buffer(Buffer&& other) noexcept { *this = std::move(other); }
    Buffer& operator=(Buffer&& other) noexcept {
        data_ = std::move(other.data_);
        size_ = std::exchange(other.size_, 0);
        capacity_ = std::exchange(other.capacity_, 0);
        return *this;
    }

    std::size_t size() const { return size_; }
    std::size_t capacity() const { return capacity_; }
    std::string_view view() const { return {data_.get(), size_}; }

    /// Adds `count` bytes, and returns where they start.
    char* extend(std::size_t count) {
        if (count > capacity_ - size_) grow(count);
        return data_.get() + std::exchange(size_, size_ + count);
    }
    void truncate(std::size_t size) { size_ = size; }

    void append(std::string_view bytes) {
        if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
    }
    template <class Number>
    void put(Number value) {
        std::memcpy(extend(sizeof value), &value, sizeof value);
    }
    /// With a 32-bit length before it.
    void put_text(std::string_view text) {
        put(static_cast<std::uint32_t>(text.size()));
        append(text);
    }
    template <class Number>
    void overwrite(std::size_t offset, Number value) {
        std::memcpy(data_.get() + offset, &value, sizeof value);
    }

private:
    struct Free {
        void operator()(char* data) const { std::free(data); }
    };

    void grow(std::size_t count) {
        if (count > SIZE_MAX / 2 - size_) throw std::bad_alloc();
        const std::size_t needed = size_ + count;
        const std::size_t capacity = needed + std::max<std::size_t>(needed / 8, 256);
        void* grown = std::realloc(data_.get(), capacity);
        if (grown == nullptr) throw std::bad_alloc();
        static_cast<void>(data_.release());
        data_.reset(static_cast<char*>(grown));
        capacity_ = capacity;
    }

    std::unique_ptr<char, Free> data_;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

/// Reads bytes that may be anything. Past their end it gives zeros and empty texts, and is false.
class Fields {
public:
    explicit Fields(std::string_view bytes) : rest_(bytes) {}

    explicit operator bool() const { return !was_short_; }
    std::string_view rest() const { return rest_; }

    std::string_view bytes(std::uint64_t count) {
        if (count > rest_.size()) {
            was_short_ = true;
            return rest_ = {};
        }
        const std::string_view taken(rest_.data(), static_cast<std::size_t>(count));
        rest_.remove_prefix(taken.size());
        return taken;
    }
    template <class Number>
    Number number() {
        Number value{};
        if (const std::string_view taken = bytes(sizeof value); !taken.empty())
            std::memcpy(&value, taken.data(), sizeof value);
        return value;
    }
    std::string_view text() { return bytes(number<std::uint32_t>()); }

private:
    std::string_view rest_;
    bool was_short_ = false;
};

}  // namespace tools::recording
