#include "user_header.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "mutex.hpp"

namespace floe::iox {
namespace {

struct List {
    Mutex mutex;
    std::vector<const void*> payloads;  ///< Once for each handle that has it.
};

/// Never destroyed, since threads may still use chunks during `exit`.
List& list() noexcept {
    static List& one = *new List;
    return one;
}

bool starts_cache_line(const void* payload) noexcept {
    return reinterpret_cast<std::uintptr_t>(payload) % 64 == 0;
}

}  // namespace

UserHeaderNote note_user_header(const void* payload) noexcept {
    if (!starts_cache_line(payload)) return nullptr;
    const Lock lock(list().mutex);
    list().payloads.push_back(payload);
    return UserHeaderNote(payload);
}

void Unlist::operator()(const void* payload) const noexcept {
    const Lock lock(list().mutex);
    std::vector<const void*>& payloads = list().payloads;
    payloads.erase(std::find(payloads.begin(), payloads.end(), payload));
}

bool has_user_header(const void* payload) noexcept {
    if (!starts_cache_line(payload)) return true;
    const Lock lock(list().mutex);
    const std::vector<const void*>& payloads = list().payloads;
    return std::find(payloads.begin(), payloads.end(), payload) != payloads.end();
}

}  // namespace floe::iox
