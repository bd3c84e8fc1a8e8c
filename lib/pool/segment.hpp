#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "floe/config.hpp"
#include "platform/grant.hpp"
#include "platform/mutex.hpp"
#include "pool/pool.hpp"

namespace floe::detail {

/// One segment as this process sees it. Each pool is an object of its own, which the first writer
/// to need it creates and everyone else opens at first use. Thread-safe.
class Segment {
public:
    /// `prefix` starts the names of its objects, and `records` has one entry for each pool. They
    /// lie beside `registry`.
    Segment(const SegmentConfig& config, std::string prefix, Grant grant, uid_t creator,
            Rights rights, PoolRecord* records, const SharedObject& registry);
    ~Segment();

    const std::string& name() const noexcept { return config_.name; }
    Rights rights() const noexcept { return rights_; }
    u32 pool_count() const noexcept { return static_cast<u32>(geometries_.size()); }
    const Geometry& geometry(u32 number) const noexcept { return geometries_[number]; }
    PoolRecord& record(u32 number) const noexcept { return records_[number]; }

    /// The smallest pool that holds the payload. `pool_count()` if none does.
    u32 choose_pool(const Placement& placement, u64 payload) const noexcept {
        u32 number = 0;
        while (number < pool_count() && !placement.fits(geometry(number), payload)) ++number;
        return number;
    }

    /// The pool, mapped. If nobody has made it yet and this process may not write, fails with
    /// `corrupted`, since then nothing can refer to it. Once it is mapped this takes no lock.
    Result<const Pool*> pool(u32 number) {
        if (const Pool* known = pools_[number].load(acquire)) return known;  // Pairs with `map`.
        return map(number);
    }

    /// The pool, mapped read-only for the caller alone, whoever owns it.
    Result<std::unique_ptr<Pool>> inspect(u32 number) const;

    /// The path of the pool's object. Empty if nobody has made it yet.
    std::string path(u32 number) const;

    /// Commits and maps all of an eager segment, as far as this process's rights go.
    Result<void> prepare();

    /// Whether an object that this process has mapped has lost its name.
    bool was_unlinked() const;

    /// Why this process may not `action`, such as "publish in", this segment.
    Error refusal(const char* action, Rights needed) const;

private:
    std::string object_name(u64 token) const;
    Result<const Pool*> map(u32 number);
    Result<std::unique_ptr<Pool>> open_as_member(u32 number) const;
    Result<void> create(u32 number) const;
    Result<std::unique_ptr<Pool>> open(u32 number, SharedObject::Mode mode) const;
    Result<void> commit_all(const Pool& pool) const;
    Error out_of_reach(u32 number, const std::string& cause) const;

    const SegmentConfig& config_;
    std::string prefix_;
    Grant grant_;
    uid_t creator_;
    uid_t user_;  ///< When this process joined.
    Rights rights_;
    PoolRecord* records_;
    const SharedObject& registry_;
    std::vector<Geometry> geometries_;
    Mutex mutex_;  ///< For mapping a pool.
    std::array<std::atomic<const Pool*>, SegmentConfig::max_pools> pools_{};  ///< It owns them.
};

}  // namespace floe::detail
