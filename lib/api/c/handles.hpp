#pragma once

// The table behind C's handles. A handle is no address, but a slot's index with the generation of
// its content. So whatever a caller passes can be checked before anything is followed:
//
//     | generation, never 0 | index, 18 bits |
//
// The table takes no lock, so a signal handler and a forked child can use it. It never shrinks.

#include <atomic>
#include <cstdint>
#include <new>
#include <type_traits>

#include "api/c/status.hpp"
#include "base/numbers.hpp"

/// Declares `name##_slot` and `name`, which point to the slot and the `Type` behind a handle, or
/// returns from the calling function.
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them.
#define FLOE_LOOK_UP(Type, name, handle)                                                         \
    floe::detail::c::Slot* const name##_slot =                                                   \
        floe::detail::c::slot_of<std::remove_const_t<Type>>(handle);                             \
    if (name##_slot == nullptr) return floe::detail::c::wrong_handle(__func__, #handle, handle); \
    Type* const name = &name##_slot->content<Type>()
// NOLINTEND(bugprone-macro-parentheses)

namespace floe::detail {
class Waitable;
}

namespace floe::detail::c {

/// What can be done with a slot's content. Its address tells the types apart.
struct ContentType {
    void (*destroy)(void* content) noexcept;
    Waitable& (*source)(void* content) noexcept;  ///< Null if no wait set can hold it.
    bool is_message;                              ///< A sample or a loan.
};

class alignas(64) Slot {
public:
    static constexpr u32 index_bits = 18;
    static constexpr u32 page_size = 256;

    /// A vacant slot, or null if there is no room for another.
    static Slot* claim() noexcept;

    /// The slot whose content has this handle, or null.
    static Slot* find(const void* handle) noexcept {
        const auto bits = reinterpret_cast<std::uintptr_t>(handle);
        const u32 index = bits & ((1U << index_bits) - 1);
        Slot* page =
            pages[index / page_size].load(std::memory_order_acquire);  // Pairs with `grow`.
        if (page == nullptr || bits == 0) return nullptr;
        Slot& slot = page[index % page_size];
        // Pairs with `occupy`.
        return slot.handle_.load(std::memory_order_acquire) == bits ? &slot : nullptr;
    }

    /// A vacant slot for a sample or loan of the endpoint in this one, or null like `claim`. It is
    /// this slot's spare while only one is out, so that threads share nothing on the data path.
    Slot* lend() noexcept {
        Slot* spare = spare_;
        // Pairs with `vacate`.
        const bool is_vacant =
            spare != nullptr && spare->handle_.load(std::memory_order_acquire) == 0;
        return is_vacant ? spare : lend_another();
    }

    template <class T>
    void* room_for() noexcept {
        static_assert(sizeof(T) <= sizeof content_);
        static_assert(alignof(T) <= alignof(std::max_align_t));
        return content_;
    }
    template <class T>
    T& content() noexcept {
        return *std::launder(static_cast<T*>(room_for<T>()));
    }
    const ContentType& type() const noexcept { return *type_; }
    Waitable& source() noexcept { return type_->source(content_); }

    /// Gives the content, which has been constructed, its handle.
    void* occupy(const ContentType& type) noexcept {
        type_ = &type;
        constexpr std::uintptr_t step = std::uintptr_t{1} << index_bits;
        std::uintptr_t handle = last_handle_ + step;
        if (handle < step) handle += step;
        last_handle_ = handle;
        handle_.store(handle, std::memory_order_release);  // Pairs with `find`.
        return reinterpret_cast<void*>(handle);
    }
    /// Gives the slot up, with no destructor for its content.
    void vacate() noexcept {
        const bool is_spare = is_spare_;
        handle_.store(0, std::memory_order_release);  // Pairs with `lend`.
        if (!is_spare) recycle();
    }
    /// Ends the handle, destroys the content and gives the slot up. Not for a message.
    void close() noexcept;

private:
    static std::atomic<Slot*> pages[(1U << index_bits) / page_size];

    static Slot& at(u32 index) noexcept;
    static bool grow() noexcept;
    [[gnu::cold]] Slot* lend_another() noexcept;
    void recycle() noexcept;

    std::atomic<std::uintptr_t> handle_{0};  ///< 0 while it is vacant.
    const ContentType* type_ = nullptr;
    std::uintptr_t last_handle_ = 0;  ///< At first its index.
    /// A spare stays with its slot for good, and serves each endpoint that comes to lie there. So
    /// an endpoint may close while another thread releases its sample, and neither need know.
    Slot* spare_ = nullptr;
    bool is_spare_ = false;
    std::atomic<u32> next_free_{0};  ///< 1 + an index, or 0.
    alignas(std::max_align_t) std::byte content_[144];
};

/// A content with a member `source()` can be attached, and one with `raw` is a message.
template <class T, class = void>
inline constexpr Waitable& (*source_of_content)(void*) noexcept = nullptr;
template <class T>
Waitable& call_source(void* content) noexcept {
    return static_cast<T*>(content)->source();
}
template <class T>
inline constexpr Waitable& (
    *source_of_content<T, std::void_t<decltype(&T::source)>>)(void*) noexcept = &call_source<T>;
template <class T, class = void>
inline constexpr bool is_message = false;
template <class T>
inline constexpr bool is_message<T, std::void_t<decltype(&T::raw)>> = true;

template <class T>
void destroy_content(void* content) noexcept {
    static_cast<T*>(content)->~T();
}
template <class T>
inline constexpr ContentType type_of{&destroy_content<T>, source_of_content<T>, is_message<T>};

template <class T>
Slot* slot_of(const void* handle) noexcept {
    Slot* slot = Slot::find(handle);
    return slot != nullptr && &slot->type() == &type_of<T> ? slot : nullptr;
}

template <class T>
T* content_of(const void* handle) noexcept {
    Slot* slot = slot_of<T>(handle);
    return slot != nullptr ? &slot->content<T>() : nullptr;
}

[[gnu::cold]] floe_status wrong_handle(const char* function, const char* argument,
                                       const void* handle) noexcept;
/// Reports a `claim` or `lend` that has failed.
[[gnu::cold]] floe_status no_slot() noexcept;

/// Gives `out` a handle to the `T` that `make()` returns in a `Result`. `make` may throw.
template <class T, class Handle, class Make>
floe_status open_handle(Handle** out, Make make) noexcept {
    Slot* slot = Slot::claim();
    if (slot == nullptr) return no_slot();
    Result<T> made = guarded(make);
    if (!made) {
        slot->vacate();
        return fail(made.error());
    }
    ::new (slot->room_for<T>()) T(std::move(*made));
    *out = static_cast<Handle*>(slot->occupy(type_of<T>));
    return FLOE_OK;
}

}  // namespace floe::detail::c
