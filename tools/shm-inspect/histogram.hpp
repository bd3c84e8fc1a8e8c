#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <vector>

#include "reports.hpp"

namespace tools::shm_inspect {

/// Counts times in buckets that are at most a 32nd wide, so its size does not follow their number.
class Histogram {
public:
    void add(std::chrono::nanoseconds time) {
        const auto value = static_cast<std::uint64_t>(std::max<std::int64_t>(time.count(), 0));
        // A bucket is named by the value's first six bits, and by how many bits follow those.
        const int shift = std::max(0, 58 - __builtin_clzll(value | 1));
        const auto bucket =
            static_cast<std::size_t>(static_cast<std::uint64_t>(shift) * steps + (value >> shift));
        if (bucket >= counts_.size()) counts_.resize(bucket + 1);
        ++counts_[bucket];
        ++count_;
        max_ = std::max(max_, value);
    }

    Spread spread() const {
        if (count_ == 0) return {};
        return {count_, percentile(0.5), percentile(0.9), percentile(0.99),
                static_cast<double>(max_) / 1e9};
    }

private:
    static constexpr std::uint64_t steps = 32;

    /// The middle of its bucket, in seconds.
    double percentile(double share) const {
        const auto rank =
            static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(count_)));
        std::size_t bucket = 0;
        for (std::uint64_t seen = counts_[0]; seen < rank; seen += counts_[bucket]) ++bucket;
        const std::uint64_t shift = std::max<std::uint64_t>(bucket / steps, 1) - 1;
        const std::uint64_t middle =
            ((bucket - shift * steps) << shift) + (std::uint64_t{1} << shift >> 1);
        return static_cast<double>(std::min(middle, max_)) / 1e9;
    }

    std::vector<std::uint64_t> counts_;
    std::uint64_t count_ = 0;
    std::uint64_t max_ = 0;
};

}  // namespace tools::shm_inspect
