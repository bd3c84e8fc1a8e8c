#pragma once

#include <array>
#include <memory>
#include <string>

#include "floe/config.hpp"
#include "platform/grant.hpp"
#include "platform/mutex.hpp"
#include "pool/mapped_pool.hpp"

namespace floe::detail {

/// One segment as this process sees it. Each pool is an object of its own, which the first writer
/// to need it creates and everyone else opens at first use. Thread-safe.
class Segment {
public:
    static constexpr u32 no_pool = ChunkRef::most_pools;

    struct Access {
        Grant grant;
        uid_t creator;  ///< The domain's.
        Rights rights;  ///< This process's.
        /// Whether all who may write the registry may write the segment too. Only then may its
        /// small samples lie in rings, which are in the registry.
        bool is_open_to_all;
    };

    /// One with no pool yet. `prefix` starts the names of its objects, which lie beside `registry`.
    Segment(SegmentConfig config, std::string prefix, Access access, const SharedObject& registry);

    /// One thread at a time may call it, while `pool_count()` is below `no_pool`.
    void add_pool(const PoolConfig& pool, PoolRecord& record);

    const std::string& name() const noexcept { return config_.name; }
    const Access& access() const noexcept { return access_; }
    Rights rights() const noexcept { return access_.rights; }
    /// Whether its pools give memory back.
    bool shrinks() const noexcept { return page_ != 0; }

    u32 pool_count() const noexcept { return count_.load(acquire); }  // Pairs with `add_pool`.
    const Geometry& geometry(u32 number) const noexcept { return entries_[number]->geometry; }
    PoolRecord& record(u32 number) const noexcept { return entries_[number]->record; }

    /// The pools by size, and those of one size by age. After the last comes `no_pool`.
    u32 smallest() const noexcept { return smallest_.load(acquire); }
    u32 after(u32 number) const noexcept { return entries_[number]->next.load(acquire); }
    /// The next pool of the same size, or `no_pool`.
    u32 next_alike(u32 number) const noexcept {
        const u32 next = after(number);
        return next != no_pool && geometry(next).size() == geometry(number).size() ? next : no_pool;
    }

    /// The first pool that holds the payload, or `no_pool`.
    u32 choose_pool(const Placement& placement, u64 payload) const noexcept {
        u32 number = smallest();
        while (number != no_pool && !placement.fits(geometry(number), payload))
            number = after(number);
        return number;
    }

    /// The pool if this process has it mapped, else null.
    const MappedPool* mapped(u32 number) const noexcept {
        return entries_[number]->mapped.load(acquire);  // Pairs with `map`.
    }
    /// The pool, mapped. If nobody has made it yet and this process may not write, fails with
    /// `corrupted`, since then nothing can refer to it. Once it is mapped this takes no lock.
    Result<const MappedPool*> pool(u32 number) noexcept {
        if (const MappedPool* known = mapped(number)) return known;
        return map(number);
    }

    /// The pool's headers, mapped read-only for the caller alone, whoever owns them.
    Result<std::unique_ptr<Pool>> inspect(u32 number) const;

    /// The path of the pool's object. Empty if nobody has made it yet.
    std::string path(u32 number) const;

    /// Commits and maps an eager segment's pools from number `from` on, as far as this process's
    /// rights go.
    Result<void> prepare(u32 from = 0) noexcept;
    /// Maps the eager pools that others have committed. It tries each only once: a failure shows at
    /// the loan or take that it concerns.
    void map_committed() noexcept;

    /// Whether an object that this process has mapped has lost its name.
    bool was_unlinked() const;

    /// Why this process may not `action`, such as "publish in", this segment.
    Error refusal(const char* action, Rights needed) const;

private:
    struct Entry {
        Entry(const Geometry& shape, PoolRecord& shared) noexcept
            : geometry(shape), record(shared) {}
        ~Entry() { delete mapped.load(relaxed); }

        Geometry geometry;
        PoolRecord& record;
        std::atomic<const MappedPool*> mapped{nullptr};
        std::atomic<u32> next{no_pool};
        std::atomic<bool> was_tried{false};  ///< By `map_committed`.
    };

    std::string object_name(u64 token) const;
    Result<const MappedPool*> map(u32 number) noexcept;
    Result<std::unique_ptr<MappedPool>> open_as_member(u32 number) const;
    Result<void> create(u32 number) const;
    Result<Pool::Parts> open(u32 number, SharedObject::Mode mode) const;
    Result<void> commit_all(const Pool& pool) const;
    Error out_of_reach(u32 number, const std::string& cause) const;

    SegmentConfig config_;  ///< Without its pools.
    std::string prefix_;
    Access access_;
    uid_t user_;  ///< When this process joined.
    u64 page_;    ///< As a `Geometry` takes it.
    const SharedObject& registry_;
    Mutex mutex_;  ///< For mapping a pool.
    std::atomic<u32> count_{0};
    std::atomic<u32> smallest_{no_pool};
    std::array<std::unique_ptr<Entry>, ChunkRef::most_pools> entries_;
};

}  // namespace floe::detail
