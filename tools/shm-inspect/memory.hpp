#pragma once

// The usable bytes of a configuration. The largest size times the largest count passes 64 bits, so
// the totals stop at the largest number instead of wrapping round to a small one.

#include <cstdint>

#include <floe/snapshot.hpp>

namespace tools::shm_inspect {

std::uint64_t memory_of(const floe::PoolConfig& pool);
std::uint64_t memory_of(const floe::SegmentConfig& segment);
std::uint64_t memory_of(const floe::Config& config);

/// The part that eager segments take.
std::uint64_t eager_memory_of(const floe::Config& config);

/// About what the lazy pools have in idle chunks and unread `keep_latest` samples.
std::uint64_t yielding_memory_of(const floe::Snapshot& snapshot);

/// Such as "8 chunks of 128 B and 1 chunk of 1 KiB to segment 'camera'".
std::string describe_chunks(const std::vector<floe::SegmentConfig>& segments);

}  // namespace tools::shm_inspect
