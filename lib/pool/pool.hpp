#pragma once

#include <atomic>
#include <cerrno>
#include <memory>

#include "base/atomic.hpp"
#include "format/chunk.hpp"
#include "format/geometry.hpp"
#include "platform/shared_object.hpp"

namespace floe::detail {

/// One pool's headers as this process has them mapped. Thread-safe.
class Pool {
public:
    struct Parts {
        u32 number;
        const Geometry& geometry;
        PoolRecord& record;
        std::unique_ptr<SharedObject> object;  ///< Mapped whole, unless the pool shrinks.
        SharedObject::Part headers;            ///< Reserved, if it does.
    };

    explicit Pool(Parts parts) noexcept
        : headers_(parts.headers ? parts.headers.get() : parts.object->data()),
          geometry_(parts.geometry),
          record_(parts.record),
          number_(parts.number),
          object_(std::move(parts.object)),
          reserved_(std::move(parts.headers)) {}

    /// Its place in its segment.
    u32 number() const noexcept { return number_; }
    const Geometry& geometry() const noexcept { return geometry_; }
    PoolRecord& record() const noexcept { return record_; }
    const SharedObject& object() const noexcept { return *object_; }

    /// Whether the chunk exists, with memory or without. Touching its header needs that.
    bool has(u32 index) const noexcept { return reach(index) == 0; }
    /// The same as an `errno` value: `ENOENT`, or why its header cannot be mapped.
    int reach(u32 index) const noexcept {
        return index < known_.load(std::memory_order_acquire) ? 0 : learn(index);
    }
    ChunkHeader& header(u32 index) const noexcept {
        return *reinterpret_cast<ChunkHeader*>(headers_ + geometry_.header(index));
    }
    /// Pairs with the stamp's writer, so that what the stamp names is at least as new as it.
    Stamp stamp(u32 index) const noexcept { return Stamp(header(index).stamp.load(acquire)); }

    /// How many chunks were ever in circulation. 0 if the registry claims more than the object has.
    u32 issued() const noexcept {
        const u32 count = record_.issued.load(seq_cst);  // Pairs with `grow`.
        return count != 0 && has(count - 1) ? count : 0;
    }

    /// Whether the record says that some chunk lacks memory, or was never issued.
    bool has_reserves() const noexcept {
        const u32 count = record_.issued.load(relaxed);
        return count < geometry_.count() ||
               (geometry_.shrinks() && record_.first_cold.load(relaxed) < count);
    }

    /// Puts the chunks from `from` to `to`, which must be whole slabs, into circulation. Returns an
    /// `errno` value.
    int grow(u32 from, u32 to) const noexcept {
        if (record_.whole.load(acquire) == 0) {  // Pairs with `Segment::commit_all`.
            // Headers first, so that the object's size says which of them have memory.
            int reason = object_->commit_only(geometry_.header(from), geometry_.header(to));
            if (reason == 0) reason = commit(from, to);
            if (reason != 0) return reason;
        }
        u32 count = record_.issued.load(relaxed);
        while (count < to && !record_.issued.compare_exchange_weak(count, to, seq_cst)) {
        }
        return 0;
    }

    /// Gives memory to the slabs of those chunks. Returns an `errno` value.
    int commit(u32 from, u32 to) const noexcept {
        return object_->commit_only(geometry_.slab(from), geometry_.length(to));
    }
    void punch(u32 from, u32 to) const noexcept {
        object_->punch(geometry_.slab(from), geometry_.length(to));
    }

private:
    [[gnu::cold, gnu::noinline]] int learn(u32 index) const noexcept {
        if (index >= geometry_.count()) return ENOENT;
        const u32 chunks = geometry_.chunks_within(object_->size_or(geometry_.length(index + 1)));
        if (index >= chunks) return ENOENT;
        if (reserved_ && !object_->expose(headers_, geometry_.header(chunks))) return errno;
        known_.store(chunks, std::memory_order_release);
        return 0;
    }

    std::byte* headers_;
    Geometry geometry_;
    mutable std::atomic<u32> known_{0};  ///< Chunks that have been seen to exist.
    PoolRecord& record_;
    u32 number_;
    std::unique_ptr<SharedObject> object_;
    SharedObject::Part reserved_;
};

}  // namespace floe::detail
