#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <new>
#include <string_view>

#include "floe/detail/copy.hpp"
#include "floe/detail/view.hpp"

namespace floe {

/// A chunk of shared memory to write a sample into, or up to `max_copied_size` a private buffer.
/// Destroying it unpublished, on any thread, gives it back. It may outlive its publisher and
/// participant.
///
/// Write through `*` and `->`; a slice through `data()`, `size()`, `begin()`, `end()` and `[]`;
/// the user header through `header()`. A `Vector` or `String` in the payload gets its elements from
/// the calls below, and `get` reaches them.
template <class T, class Header = void>
class Loan : public detail::View<detail::RawLoan, T, Header> {
    using Base = detail::View<detail::RawLoan, T, Header>;

public:
    /// Holds nothing and tests as false, like one that was moved from or published.
    Loan() noexcept = default;
    Loan(Loan&& other) noexcept : Base(other.detach()), limit_(other.limit_) {}
    /// Gives back the chunk that this held.
    Loan& operator=(Loan&& other) noexcept {
        const detail::RawLoan raw = other.detach();
        reset();
        this->raw_ = raw;
        limit_ = other.limit_;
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

    // Each of these changes a part of this message. It fails, and changes nothing, with `too_large`
    // if the loan lacks the room, and with `invalid_argument` for a part of another message. As in
    // a `std::vector`, growth past a part's capacity may move its elements, but no others.

    /// Gives it `count` elements. New ones are value-initialised.
    template <class Item>
    Result<void> resize(Vector<Item>& part, std::size_t count) noexcept {
        return resize_with(part, count,
                           [](Item* place) { ::new (static_cast<void*>(place)) Item(); });
    }
    /// The same, but new ones are default-initialised, so that numbers are not zeroed.
    template <class Item>
    Result<void> resize_for_overwrite(Vector<Item>& part, std::size_t count) noexcept {
        return resize_with(part, count,
                           [](Item* place) { ::new (static_cast<void*>(place)) Item; });
    }
    /// Makes room for `count` elements in all, and adds none.
    template <class Item>
    Result<void> reserve(Vector<Item>& part, std::size_t count) noexcept {
        return make_room(part, count, false);
    }

    /// Replaces its elements with copies.
    template <class Item>
    Result<void> assign(Vector<Item>& part, const typename Vector<Item>::value_type* elements,
                        std::size_t count) noexcept {
        static_assert(!detail::has_parts<Item>,
                      "floe: an element with parts cannot be copied. Resize the Vector, and fill "
                      "each element in place.");
        if (auto made = make_room(part, count, false); !made) return made;
        Part& place = detail::Access::part(part);
        detail::copy_used(this->raw_.payload + place.offset, elements, count);
        place.size = static_cast<std::uint32_t>(count);
        return {};
    }
    template <class Item>
    Result<void> assign(
        Vector<Item>& part,
        std::initializer_list<typename Vector<Item>::value_type> elements) noexcept {
        return assign(part, elements.begin(), elements.size());
    }
    Result<void> assign(String& part, std::string_view text) noexcept {
        return assign(part, text.data(), text.size());
    }

    /// Adds a copy of `element`.
    template <class Item>
    Result<void> push_back(Vector<Item>& part,
                           const typename Vector<Item>::value_type& element) noexcept {
        static_assert(!detail::has_parts<Item>,
                      "floe: an element with parts cannot be copied. Add it with emplace_back, and "
                      "fill it in place.");
        return resize_with(part, std::size_t{detail::Access::part(part).size} + 1,
                           [&](Item* place) { detail::copy_used(place, &element, 1); });
    }
    /// Adds a value-initialised element, and gives its address.
    template <class Item>
    Result<Item*> emplace_back(Vector<Item>& part) noexcept {
        const auto resized = resize(part, std::size_t{detail::Access::part(part).size} + 1);
        if (!resized) return resized.error();
        return &this->get(part).back();
    }

    /// The bytes that its parts may still take.
    std::size_t room() const noexcept {
        return *this && limit_ != 0 ? limit_ - this->raw_.size : 0;
    }

private:
    friend struct detail::Access;

    template <class Item>
    Result<void> make_room(Vector<Item>& part, std::size_t count, bool expects_more) noexcept {
        static_assert(detail::is_variable<T>, "floe: this payload has no Vector or String.");
        return detail::make_room(
            this->raw_, limit_, detail::Access::part(part),
            {count, sizeof(Item), alignof(Item), expects_more, detail::has_parts<Item>});
    }

    template <class Item, class Make>
    Result<void> resize_with(Vector<Item>& part, std::size_t count, Make make) noexcept {
        Part& place = detail::Access::part(part);
        if (auto made = make_room(part, count, count == std::size_t{place.size} + 1); !made)
            return made;
        Item* elements = reinterpret_cast<Item*>(this->raw_.payload + place.offset);
        for (std::size_t index = place.size; index < count; ++index) make(elements + index);
        place.size = static_cast<std::uint32_t>(count);
        return {};
    }

    std::size_t limit_ = 0;  ///< For a message with parts: the most bytes that it may come to.
};

}  // namespace floe
