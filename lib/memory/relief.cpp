#include "memory/relief.hpp"

#include "memory/keeper.hpp"

namespace floe::detail {

Relief::Relief(const Registration& registration, Segments& segments, u64 bytes, Loan loan) noexcept
    : registration_(registration),
      tables_(registration.registry().tables()),
      segments_(segments),
      loan_(loan) {
    // With room to spare it was the system that had no memory, and nothing says how little.
    const u64 room = registration.registry().object().room();
    missing_ = room < bytes ? bytes - room : bytes;
}

const MappedPool* Relief::find(Segment& segment, u32 number) const noexcept {
    if (&segment == loan_.segment && segment.geometry(number).size() == loan_.size) return nullptr;
    if (segment.record(number).issued.load(relaxed) == 0) return nullptr;
    return segment.pool(number).value_or(nullptr);
}

template <class Visit>
bool Relief::any_pool(Visit visit) const {
    return segments_.any_to_tend([&](Segment& segment, u32 number) {
        const Pool* pool = find(segment, number);
        return pool != nullptr && pool->object().has_descriptor() && visit(*pool);
    });
}

Mended Relief::mend() const noexcept {
    Mended all;
    segments_.any_to_tend([&](Segment& segment, u32 number) {
        if (const auto pool = segment.pool(number)) {
            const Mended one = detail::mend(registration_, **pool);
            all.has_changed = all.has_changed || one.has_changed;
            all.returns += one.returns;
            if (one.tender) all.tender = one.tender;
        }
        return false;
    });
    return all;
}

bool Relief::could_help() const noexcept {
    u64 bytes = 0;
    return any_pool([&](const Pool& pool) {
        for (u32 first = 0; first < pool.issued() && bytes < missing_; first += Stretch::length) {
            bytes += Stretch(tables_, pool, first, Reach::unread).idle_bytes(0);
        }
        return bytes >= missing_;
    });
}

// From the top down, since the lowest slabs are the next to be warmed.
u64 Relief::cool(u32 least_idle_ms, Spare spare, u64 enough) const noexcept {
    u64 bytes = 0;
    any_pool([&](const Pool& pool) {
        const bool is_pressed = pool.record().pressed.load(relaxed) != 0;
        const Scope scope = spare == Spare::all ? Scope(Reach::uncycled)
                            : spare == Spare::pressed && is_pressed
                                ? Scope(Reach::uncycled, loan_.channel)
                                : Scope(Reach::anything);
        for (u64 end = align_up(pool.issued(), Stretch::length); end != 0 && bytes < enough;) {
            end -= Stretch::length;
            const Stretch stretch(tables_, pool, static_cast<u32>(end), scope, least_idle_ms != 0);
            bytes += stretch.cool(tender_stamp(registration_), least_idle_ms, enough - bytes);
        }
        return bytes >= enough;
    });
    if (bytes != 0) segments_.unmap_cold();
    return bytes;
}

bool Relief::take_idle(Spare spare) const noexcept {
    // A search is dear, so it makes room for the next few small loans too.
    const u64 enough = std::max<u64>(missing_, 1 << 20);
    u64 bytes = cool(Keeper::unused_ms, Spare::all, enough);
    if (bytes < missing_) bytes += cool(0, Spare::all, enough - bytes);
    if (bytes < missing_ && spare != Spare::all) bytes += cool(0, spare, missing_ - bytes);
    return bytes != 0;
}

Victim Relief::victim(Loss worst) const noexcept {
    const auto pool_of = [this](u32 index, ChunkRef chunk) -> const Pool* {
        if (index >= segments_.size()) return nullptr;
        Segment& segment = segments_[index];
        if (!segment.shrinks() || segment.rights() != Rights::write ||
            chunk.pool() >= segment.pool_count()) {
            return nullptr;
        }
        const MappedPool* pool = find(segment, chunk.pool());
        return pool != nullptr && (!wants_addresses_ || pool->is_mapped(chunk.index())) ? pool
                                                                                        : nullptr;
    };
    return choose_victim(tables_, {pool_of, PoolConfig::max_size}, worst);
}

// The small chunks of one slab may be several channels', so it can take more than the sum suggests.
bool Relief::evict(Loss worst) const noexcept {
    bool has_evicted = false;
    u64 freed = 0;
    for (u64 factor = 1; freed < missing_ && factor <= Stretch::length; factor *= 2) {
        const u64 goal = (missing_ - freed) * factor;
        u64 bytes = 0;
        while (bytes < goal) {
            const Victim next = victim(worst);
            if (!next) break;
            // A little of each heavy backlog in turn, but enough to be worth the search.
            const u64 stride = next.pool->geometry().stride();
            const u64 wanted = (goal - bytes + stride - 1) / stride;
            const u64 count = std::min(std::clamp(wanted, next.backlog / 16, next.backlog / 4 + 1),
                                       next.evictable);
            evict_many(next, count);
            next.pool->record().pressed.store(0, relaxed);
            bytes += count * stride;
        }
        if (bytes == 0) break;
        has_evicted = true;
        freed += cool(0, Spare::pressed, std::max(bytes, missing_ - freed));
    }
    return has_evicted;
}

bool Relief::make_room() const noexcept {
    return mend().has_changed ||
           (could_help() && (take_idle(Spare::pressed) || evict(Loss::superseded) ||
                             take_idle(Spare::none) || evict(Loss::last_of_open)));
}

}  // namespace floe::detail
