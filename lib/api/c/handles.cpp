#include "api/c/handles.hpp"

#include <iterator>

namespace floe::detail::c {
namespace {

/// The top of a stack of free slots: 1 + its index, or 0. The upper half counts the pops, so that
/// a slow thread notices if its slot has been popped and pushed again.
std::atomic<u64> free_slots{0};
constexpr u64 one_pop = u64{1} << 32;

u64 with_top(u64 stack, u32 top) noexcept {
    return (stack & ~(one_pop - 1)) | top;
}

}  // namespace

std::atomic<Slot*> Slot::pages[];

Slot& Slot::at(u32 index) noexcept {
    return pages[index / page_size].load(std::memory_order_acquire)[index % page_size];
}

bool Slot::grow() noexcept {
    Slot* page = new (std::nothrow) Slot[page_size];
    for (u32 number = 0; page != nullptr && number < std::size(pages); ++number) {
        Slot* none = nullptr;
        // Pairs with `find` and `at`.
        if (!pages[number].compare_exchange_strong(none, page, std::memory_order_release,
                                                   std::memory_order_relaxed))
            continue;
        for (u32 place = page_size; place-- != 0;) {
            page[place].last_handle_ = number * page_size + place;
            page[place].recycle();
        }
        return true;
    }
    delete[] page;
    return false;
}

Slot* Slot::claim() noexcept {
    // Each read of the top pairs with `recycle`.
    for (u64 stack = free_slots.load(std::memory_order_acquire);;) {
        if (static_cast<u32>(stack) == 0) {
            if (!grow()) return nullptr;
            stack = free_slots.load(std::memory_order_acquire);
            continue;
        }
        Slot& slot = at(static_cast<u32>(stack) - 1);
        const u64 rest = with_top(stack + one_pop, slot.next_free_.load(std::memory_order_relaxed));
        if (free_slots.compare_exchange_weak(stack, rest, std::memory_order_acquire)) return &slot;
    }
}

void Slot::recycle() noexcept {
    const u32 top = (last_handle_ & ((1U << index_bits) - 1)) + 1;
    u64 stack = free_slots.load(std::memory_order_relaxed);
    do {
        next_free_.store(static_cast<u32>(stack), std::memory_order_relaxed);
    } while (!free_slots.compare_exchange_weak(
        stack, with_top(stack, top), std::memory_order_release, std::memory_order_relaxed));
}

Slot* Slot::lend_another() noexcept {
    Slot* slot = claim();
    if (slot != nullptr && spare_ == nullptr) {
        slot->is_spare_ = true;
        spare_ = slot;
    }
    return slot;
}

void Slot::close() noexcept {
    handle_.store(0, std::memory_order_relaxed);
    type_->destroy(content_);
    recycle();
}

floe_status wrong_handle(const char* function, const char* argument, const void* handle) noexcept {
    if (handle == nullptr) {
        return refuse(function, argument,
                      "is null; check the status of the call that was to give it, and that it has "
                      "not been published or released since");
    }
    return refuse(function, argument,
                  Slot::find(handle) != nullptr
                      ? "is a handle of another kind; give the kind that the function takes"
                      : "has been closed, published or released, or was never a handle; give one "
                        "that is open");
}

floe_status no_slot() noexcept {
    return fail(
        {Errc::limit_reached,
         "there is no room for another handle, of which a process may have {0}; close those "
         "that it no longer needs",
         nullptr,
         {u64{1} << Slot::index_bits}});
}

}  // namespace floe::detail::c

floe_status floe_close(void* handle) {
    using namespace floe::detail::c;
    if (handle == nullptr) return FLOE_OK;
    Slot* slot = Slot::find(handle);
    if (slot == nullptr || slot->type().is_message) return wrong_handle(__func__, "handle", handle);
    slot->close();
    return FLOE_OK;
}
