#pragma once

// Giving out blocks of the registry's heap, and finding those that are no longer used. All of it
// needs the registry mutex, and each change commits with one store.

#include <string_view>

#include "base/guarded.hpp"
#include "registry/registry.hpp"

namespace floe::detail {

/// A block with whatever it held before. It never collects, so the blocks of an entry that has not
/// opened yet are safe until the mutex is released. After a failure a collection is due.
Result<Block> allocate(const Registry& registry, u64 bytes);

/// A block that holds `bytes`, or none if there are none.
Result<Block> allocate_copy(const Registry& registry, std::string_view bytes);

/// Whether the heap would be at most half in use with `bytes` more. What only a tool would like to
/// have asks this first, and so leaves the other half to the endpoints that need it.
bool has_spare_room(const Registry& registry, u64 bytes) noexcept;

/// Gives a `PagedList` the pages for `count` elements.
template <class List>
Result<void> reserve(const Registry& registry, List& list, u32 count) {
    const u32 pages = count == 0 ? 0 : List::locate(std::min(count, List::capacity) - 1).first + 1;
    for (u32 page = 0; page < pages; ++page) {
        if (list.pages[page].load()) continue;
        const auto block =
            allocate(registry, List::page_length(page) * sizeof(typename List::Element));
        if (!block) return block.error();
        list.pages[page].store(*block);
    }
    return {};
}

/// Takes a closed entry from its last tenant, whose blocks the next collection then frees. What was
/// unread in a channel counts as lost.
void vacate(const Registry& registry, Channel& channel) noexcept;
void vacate(const Registry& registry, Subscription& subscription) noexcept;

bool is_collection_due(const Registry& registry) noexcept;
/// Whether an allocation has failed since the last collection.
bool has_run_out(const Registry& registry) noexcept;

/// Vacates the closed entries that nobody needs, and frees all that no other entry refers to.
void collect(const Registry& registry);

}  // namespace floe::detail
