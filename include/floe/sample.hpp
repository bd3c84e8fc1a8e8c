#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "floe/detail/view.hpp"
#include "floe/id.hpp"

namespace floe {

/// A sample of up to this many bytes, with its user header, may be copied to each subscriber, which
/// is quicker than sharing it. A larger one is never copied.
inline constexpr std::size_t max_copied_size = 96;
/// A user header of up to this many bytes takes no room in a chunk.
inline constexpr std::size_t max_free_header_size = 32;

/// A time of the system's clock, to the nanosecond.
using WallTime = std::chrono::time_point<std::chrono::system_clock, std::chrono::nanoseconds>;

/// The bytes that a publisher wrote. They do not change or move while the sample is held.
/// Destroying it, on any thread, gives the chunk back. It may outlive its subscriber and
/// participant.
///
/// Read through `*` and `->`; a slice through `data()`, `size()`, `begin()`, `end()` and `[]`;
/// the user header through `header()`; a `Vector` or `String` through `get`. Keep it in a variable:
/// on a temporary, `*`, `[]` and `header()` give copies of up to 4 KiB, and all else that reaches
/// the bytes does not compile.
template <class T, class Header = void>
class Sample : public detail::View<detail::RawSample, T, Header> {
    using Base = detail::View<detail::RawSample, T, Header>;

public:
    /// Holds nothing and tests as false, like one that was moved from.
    Sample() noexcept = default;
    Sample(Sample&& other) noexcept : Base(other.detach()) {}
    /// Gives back the chunk that this held.
    Sample& operator=(Sample&& other) noexcept {
        const detail::RawSample raw = other.detach();
        reset();
        this->raw_ = raw;
        return *this;
    }
    ~Sample() { reset(); }

    /// Gives the chunk back now, if it holds one.
    void reset() noexcept {
        if (!*this) return;
        // Not `detach`: a copy of the whole would wait for the stores that filled it.
        detail::SubscriberCore& core = *this->raw_.core;
        const std::uint32_t pin = this->raw_.pin;
        this->raw_ = {};
        detail::give_back(core, pin);
    }

    /// The `id()` of the participant that published it.
    Id origin() const noexcept { return this->raw_.origin; }
    /// The `id()` of the publisher, which tells apart several in one participant.
    Id publisher() const noexcept { return this->raw_.publisher; }
    /// How many samples that publisher had published before this one.
    std::uint64_t sequence() const noexcept { return this->raw_.sequence; }
    /// When it was published, if its publisher or this subscriber has `timestamps` set. Those of
    /// one publishing thread always rise, by a nanosecond if the clock has not moved.
    std::optional<std::chrono::steady_clock::time_point> timestamp() const noexcept {
        if (this->raw_.time == 0) return std::nullopt;
        return std::chrono::steady_clock::time_point(std::chrono::nanoseconds(this->raw_.time));
    }
    /// For a sample that is replayed: when it was first published, by the clock of its recording.
    std::optional<WallTime> original_time() const noexcept {
        if (this->raw_.original == 0) return std::nullopt;
        return WallTime(WallTime::duration(static_cast<std::int64_t>(this->raw_.original - 1)));
    }
};

}  // namespace floe
