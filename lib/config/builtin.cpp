#include <algorithm>
#include <new>

#include "floe/config.hpp"
#include "platform/backend.hpp"

namespace floe {

Config Config::builtin() noexcept try {
    constexpr std::uint64_t kib = 1024;
    constexpr std::uint64_t mib = 1024 * kib;
    constexpr std::uint64_t pool_bytes = detail::backend::builtin_pool_bytes;

    SegmentConfig segment;
    segment.name = "default";
    segment.commit = Commit::lazy;
    const auto add_pool = [&](std::uint64_t size) {
        segment.pools.push_back({size, std::clamp<std::uint64_t>(pool_bytes / size, 4, 262144)});
    };
    for (std::uint64_t size = 128; size <= 64 * mib; size *= 2) {
        add_pool(size);
        // Half steps, because a large chunk is committed whole however little of it is filled.
        if (size >= mib && size < 64 * mib) add_pool(size + size / 2);
    }

    Config config;
    config.limits.registry_mib = detail::backend::default_registry_mib;
    config.segments.push_back(std::move(segment));
    return config;
} catch (const std::bad_alloc&) {
    return {};  // No segments stands for the built-in one, so this means the same.
}

}  // namespace floe
