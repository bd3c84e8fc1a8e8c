#include "depth.hpp"

#include <algorithm>

namespace gateway {
namespace {

/// What the samples that wait in shared memory for one flow should add up to at most.
constexpr std::uint64_t waiting_bytes = std::uint64_t{16} << 20;

bool may_use(const Host& host, const floe::PublisherInfo& publisher, const floe::PoolInfo& pool) {
    const auto& pools = host.pools(publisher.segment);
    if (publisher.type.has_fixed_size()) return pool_for(pools, publisher.type) == &pool;
    return std::any_of(pools.begin(), pools.end(), [&](const auto& one) { return &one == &pool; });
}

/// A publisher can take back what waits for a `keep_latest` subscriber, but not for a lossless
/// one. So the publishers that are forwarded without loss share a quarter of each pool.
std::uint64_t lossless_share(const Host& host, const floe::PublisherInfo& publisher) {
    std::vector<const floe::PublisherInfo*> rivals;
    for (const floe::TopicInfo& topic : host.topics()) {
        if (!names(host.options.lossless, topic.name) || !names(host.options.send, topic.name))
            continue;
        for (const floe::PublisherInfo& one : topic.publishers) rivals.push_back(&one);
    }
    std::uint64_t share = floe::max_depth;
    for (const floe::PoolInfo& pool : host.pools(publisher.segment)) {
        if (!may_use(host, publisher, pool)) continue;
        std::uint64_t users = 1;
        for (const floe::PublisherInfo* rival : rivals) {
            if (rival != &publisher && may_use(host, *rival, pool)) ++users;
        }
        share = std::min(share, pool.count / (4 * users));
    }
    return share;
}

}  // namespace

std::uint64_t samples_within_budget(std::uint64_t size) {
    return std::clamp<std::uint64_t>(waiting_bytes / std::max<std::uint64_t>(size, 1), 2,
                                     floe::max_depth);
}

std::uint32_t choose_depth(const Host& host, const floe::TopicInfo& topic, bool lossless) {
    constexpr std::uint64_t for_slices = 256;
    std::uint64_t depth = floe::max_depth;
    std::uint64_t history = 1;
    for (const floe::PublisherInfo& publisher : topic.publishers) {
        const floe::SampleType& type = publisher.type;
        history = std::max<std::uint64_t>(history, publisher.history);
        depth = std::min(
            depth, type.has_fixed_size() ? samples_within_budget(type.payload.size) : for_slices);
        if (lossless) depth = std::min(depth, lossless_share(host, publisher));
    }
    // Only a lossless subscriber gets more history than its depth.
    return static_cast<std::uint32_t>(std::max(depth, lossless ? 1 : history));
}

}  // namespace gateway
