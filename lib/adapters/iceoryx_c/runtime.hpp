#pragma once

#include <memory>
#include <utility>

#include "floe/participant.hpp"
#include "handle.hpp"

namespace floe::iox {

/// The process's participant. Aborts if `iox_runtime_init` was never called.
std::shared_ptr<const Participant> participant() noexcept;

/// The domain's limits, or the default ones before `iox_runtime_init`.
Limits domain_limits() noexcept;

/// Whether producers must no longer wait for their consumers.
bool is_shutting_down() noexcept;

/// Keeps `handle` until `destroy`, to make it leave at exit. Returns what the C program gets.
void* enrol(std::unique_ptr<Handle> handle) noexcept;
void destroy(void* handle) noexcept;

/// A new `T` on the heap. `storage` is only checked, since callers pass temporaries.
template <class CHandle, class T, class... Arguments>
CHandle create(const void* storage, Arguments&&... arguments) noexcept {
    if (storage == nullptr) {
        log_warning("an iox_*_init got NULL as its storage and returns NULL; pass a storage");
        return nullptr;
    }
    return static_cast<CHandle>(enrol(std::make_unique<T>(std::forward<Arguments>(arguments)...)));
}

}  // namespace floe::iox
