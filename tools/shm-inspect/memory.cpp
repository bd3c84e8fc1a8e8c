#include "memory.hpp"

#include <algorithm>
#include <limits>

#include "text.hpp"
#include "units.hpp"

namespace tools::shm_inspect {
namespace {

constexpr std::uint64_t most_bytes = std::numeric_limits<std::uint64_t>::max();

std::uint64_t sum(std::uint64_t a, std::uint64_t b) {
    return a > most_bytes - b ? most_bytes : a + b;
}

}  // namespace

std::uint64_t memory_of(const floe::PoolConfig& pool) {
    return pool.count != 0 && pool.size > most_bytes / pool.count ? most_bytes
                                                                  : pool.size * pool.count;
}

std::uint64_t memory_of(const floe::SegmentConfig& segment) {
    std::uint64_t total = 0;
    for (const auto& pool : segment.pools) total = sum(total, memory_of(pool));
    return total;
}

std::uint64_t memory_of(const floe::Config& config) {
    std::uint64_t total = 0;
    for (const auto& segment : config.segments) total = sum(total, memory_of(segment));
    return total;
}

std::uint64_t eager_memory_of(const floe::Config& config) {
    std::uint64_t total = 0;
    for (const auto& segment : config.segments) {
        if (segment.commit == floe::Commit::eager) total = sum(total, memory_of(segment));
    }
    return total;
}

std::uint64_t yielding_memory_of(const floe::Snapshot& snapshot) {
    const auto is_lossless = [&](floe::Id participant) {
        return std::any_of(snapshot.topics.begin(), snapshot.topics.end(), [&](const auto& topic) {
            return std::any_of(topic.subscribers.begin(), topic.subscribers.end(),
                               [&](const auto& one) {
                                   return one.participant == participant && one.delivery.lossless &&
                                          one.unread != 0;
                               });
        });
    };
    std::uint64_t total = 0;
    for (std::size_t i = 0; i < snapshot.segments.size(); ++i) {
        if (snapshot.config.segments.at(i).commit != floe::Commit::lazy) continue;
        for (const auto& pool : snapshot.segments[i].pools) {
            if (!pool.used) continue;
            std::uint64_t kept = 0;
            for (const auto& one : pool.holders) {
                kept += one.loaned + one.history + one.held +
                        (is_lossless(one.participant) ? one.unread : 0);
            }
            kept = std::min({kept, *pool.used, pool.committed});
            total = sum(total, memory_of(floe::PoolConfig{pool.size, pool.committed - kept}));
        }
    }
    return total;
}

std::string describe_chunks(const std::vector<floe::SegmentConfig>& segments) {
    std::string text;
    for (const auto& segment : segments) {
        for (const auto& pool : segment.pools) {
            const char* joint = &pool != &segment.pools.front() ? " and "
                                : text.empty()                  ? ""
                                                                : ", ";
            text += concat(joint, counted(pool.count, "chunk"), " of ", exact_size(pool.size));
        }
        text += " to segment " + quote(segment.name);
    }
    return text;
}

}  // namespace tools::shm_inspect
