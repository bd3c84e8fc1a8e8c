#include "registry/segments.hpp"

#include <mutex>

#include "base/guarded.hpp"
#include "base/text.hpp"

namespace floe::detail {

Segments::Segments(const Registry& registry)
    : registry_(registry), credentials_(own_credentials()), config_(&registry.domain_config()) {
    adopt(registry.domain_config());
}

Result<void> Segments::reread() noexcept {
    return guarded([this]() -> Result<void> {
        const std::lock_guard lock(mutex_);
        Block block = version().load();
        if (block.bits() == seen_.load(relaxed)) return {};
        auto config = registry_.read_config(block);
        if (!config) return config.error();
        if (config->pools.size() > pools_adopted_) adopt(grown_.emplace_front(std::move(*config)));
        seen_.store(block.bits(), release);
        return {};
    });
}

// If the heap runs out half-way, the next call goes on from there.
void Segments::adopt(const DomainConfig& config) {
    for (; pools_adopted_ < config.pools.size(); ++pools_adopted_) {
        const PoolEntry& entry = config.pools[pools_adopted_];
        std::unique_ptr<Segment>& segment = segments_[entry.segment];
        if (segment == nullptr) {
            segment = std::make_unique<Segment>(
                config.config.segments[entry.segment],
                concat(generation_prefix(registry_.domain(), config.generation), entry.segment,
                       "."),
                access_to(config, entry.segment, credentials_), registry_.object());
        }
        if (segment->pool_count() == Segment::no_pool) continue;
        segment->add_pool(entry.pool, registry_.pool_record(static_cast<u32>(pools_adopted_)));
    }
    u32 size = 0;
    while (size < segments_.size() && segments_[size] != nullptr) ++size;
    size_.store(size, release);
    config_.store(&config, release);
}

void Segments::unmap_cold() const noexcept {
    for (u32 index = 0; index < size(); ++index) {
        const Segment& segment = *segments_[index];
        for (u32 number = 0; segment.shrinks() && number < segment.pool_count(); ++number) {
            if (const MappedPool* pool = segment.mapped(number)) pool->unmap_cold();
        }
    }
}

}  // namespace floe::detail
