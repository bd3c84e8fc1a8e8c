#include "user_header.hpp"

#include <cstdint>

namespace floe::iox {
namespace {

/// Places are reused and never freed, so there are as many as there were notes at one time.
struct Place {
    std::atomic<const void*> payload;
    Place* next;
};
std::atomic<Place*> first_place{nullptr};

bool starts_cache_line(const void* payload) noexcept {
    return reinterpret_cast<std::uintptr_t>(payload) % 64 == 0;
}

}  // namespace

UserHeaderNote note_user_header(const void* payload) noexcept {
    if (!starts_cache_line(payload)) return nullptr;
    for (Place* place = first_place; place != nullptr; place = place->next) {
        const void* none = nullptr;
        if (place->payload == none && place->payload.compare_exchange_strong(none, payload)) {
            return UserHeaderNote(&place->payload);
        }
    }
    auto place = std::make_unique<Place>();
    place->payload = payload;
    while (!first_place.compare_exchange_weak(place->next, place.get())) {
    }
    return UserHeaderNote(&place.release()->payload);
}

bool has_user_header(const void* payload) noexcept {
    if (payload == nullptr) return false;
    if (!starts_cache_line(payload)) return true;
    for (const Place* place = first_place; place != nullptr; place = place->next) {
        if (place->payload == payload) return true;
    }
    return false;
}

}  // namespace floe::iox
