#pragma once

#include <memory>

#include "base/atomic.hpp"
#include "format/chunk.hpp"
#include "format/geometry.hpp"
#include "platform/shared_object.hpp"

namespace floe::detail {

/// One pool as this process has it mapped. Thread-safe.
class Pool {
public:
    Pool(u32 number, const Geometry& geometry, PoolRecord& record,
         std::unique_ptr<SharedObject> object) noexcept
        : data_(object->data()),
          object_(std::move(object)),
          geometry_(geometry),
          record_(record),
          number_(number) {}

    /// Its place in its segment.
    u32 number() const noexcept { return number_; }
    const Geometry& geometry() const noexcept { return geometry_; }
    PoolRecord& record() const noexcept { return record_; }
    const SharedObject& object() const noexcept { return *object_; }

    /// Whether the chunk exists. The two accessors need that.
    bool has(u32 index) const noexcept {
        return index < geometry_.count() && object_->covers(geometry_.extent(index + 1));
    }
    ChunkHeader& header(u32 index) const noexcept {
        return *reinterpret_cast<ChunkHeader*>(data_ + geometry_.header(index));
    }
    std::byte* body(u32 index) const noexcept { return data_ + geometry_.body(index); }

    /// How many chunks are in circulation. 0 if the registry claims more than the object holds.
    u32 issued() const noexcept {
        const u32 count = record_.issued.load(acquire);  // Pairs with `grow`.
        return count != 0 && has(count - 1) ? count : 0;
    }

    /// Puts the chunks from `from` to `to` into circulation. Returns an `errno` value.
    int grow(u32 from, u32 to) const noexcept {
        if (record_.whole.load(acquire) == 0) {  // Pairs with `Segment::commit_all`.
            const int reason = object_->commit(geometry_.extent(from), geometry_.extent(to));
            if (reason != 0) return reason;
        }
        u32 count = record_.issued.load(relaxed);
        while (count < to && !record_.issued.compare_exchange_weak(count, to, release)) {
        }
        return 0;
    }

private:
    std::byte* data_;
    std::unique_ptr<SharedObject> object_;
    Geometry geometry_;
    PoolRecord& record_;
    u32 number_;
};

}  // namespace floe::detail
