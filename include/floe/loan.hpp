#pragma once

#include <cstddef>

#include "floe/detail/view.hpp"

namespace floe {

/// A chunk of shared memory to write a sample into, or up to `max_copied_size` a private buffer.
/// Destroying it unpublished, on any thread, gives it back. It may outlive its publisher and
/// participant.
///
/// Write through `*` and `->`; a slice through `data()`, `size()`, `begin()`, `end()` and `[]`;
/// the user header through `header()`.
template <class T, class Header = void>
class Loan : public detail::View<detail::RawLoan, T, Header> {
    using Base = detail::View<detail::RawLoan, T, Header>;

public:
    /// Holds nothing and tests as false, like one that was moved from or published.
    Loan() noexcept = default;
    Loan(Loan&& other) noexcept : Base(other.detach()) {}
    /// Gives back the chunk that this held.
    Loan& operator=(Loan&& other) noexcept {
        const detail::RawLoan raw = other.detach();
        reset();
        this->raw_ = raw;
        return *this;
    }
    ~Loan() { reset(); }

    /// Gives the chunk back now, if it holds one.
    void reset() noexcept {
        if (*this) detail::give_back(this->detach());
    }

    /// Shortens a slice to `count` elements, in the same chunk. A larger `count` aborts.
    void shrink(std::size_t count) noexcept {
        static_assert(detail::is_slice<T>, "floe: only a slice can shrink.");
        if (count > this->size()) detail::abort_on("shrink() cannot lengthen a loan");
        this->raw_.size = count * sizeof(detail::Element<T>);
    }
};

}  // namespace floe
