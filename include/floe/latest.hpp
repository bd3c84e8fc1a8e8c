#pragma once

#include <utility>

#include "floe/subscriber.hpp"

namespace floe {

/// Reads a topic as state, such as the vehicle's speed: always the value that any of its
/// publishers sent last, as often as asked.
/// Give the publisher a `history` of 1, so that a reader that comes later has a value at once. One
/// thread uses it at a time. In a wait set it is ready when there is a newer value.
template <class T, class Header = void>
class Latest {
public:
    /// The value that it holds moves with it.
    Latest(Latest&&) noexcept = default;
    Latest& operator=(Latest&& other) noexcept {
        core_ = std::move(other.core_);  // First, since it waits for a callback that reads `held_`.
        held_ = std::move(other.held_);
        return *this;
    }

    /// A copy of the newest value. It stays when its publisher goes, but a reader that comes after
    /// that gets none. `empty` until there has been one. Otherwise it fails like
    /// `Subscriber::take`.
    Result<T> get() noexcept {
        static_assert(!detail::is_slice<T> && !detail::is_variable<T>,
                      "floe: read a slice, or a message with parts, through sample().");
        const auto newest = sample();
        if (!newest) return newest.error();
        return ***newest;
    }

    /// The newest sample in place, never null. It is valid until the next call on this object.
    /// Fails like `get`.
    Result<const Sample<T, Header>*> sample() noexcept {
        auto next = detail::obtain<Sample<T, Header>>(
            [this](auto& raw) { return detail::take(detail::live(core_), raw); });
        if (next) {
            held_ = std::move(*next);
        } else if (!held_ || next.error().code() != Errc::empty) {
            return next.error();
        }
        return &held_;
    }

    /// How many publishers keep the value up to date.
    std::size_t publisher_count() const noexcept {
        return detail::publisher_count(detail::live(core_));
    }

private:
    friend struct detail::Access;
    explicit Latest(detail::Endpoint<detail::SubscriberCore> core) noexcept
        : core_(std::move(core)) {}

    Sample<T, Header> held_;
    detail::Endpoint<detail::SubscriberCore> core_;
};

}  // namespace floe
