#include "memory/relief.hpp"

#include "memory/keeper.hpp"

namespace floe::detail {

Relief::Relief(const Registration& registration, Segments& segments, u64 bytes, const Segment* own,
               u64 own_size) noexcept
    : registration_(registration),
      tables_(registration.registry().tables()),
      segments_(segments),
      own_(own),
      own_size_(own_size) {
    // With room to spare it was the system that had no memory, and nothing says how little.
    const u64 room = registration.registry().object().room();
    missing_ = room < bytes ? bytes - room : bytes;
}

const Pool* Relief::find(Segment& segment, u32 number) const noexcept {
    if (&segment == own_ && segment.geometry(number).size() == own_size_) return nullptr;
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
u64 Relief::cool(u32 least_idle_ms, Manner manner, u64 enough) const noexcept {
    u64 bytes = 0;
    any_pool([&](const Pool& pool) {
        if (manner == Manner::sparing && pool.record().pressed.load(relaxed) != 0) return false;
        for (u64 end = align_up(pool.issued(), Stretch::length); end != 0 && bytes < enough;) {
            end -= Stretch::length;
            const Stretch stretch(tables_, pool, static_cast<u32>(end), Reach::anything,
                                  least_idle_ms != 0);
            bytes += stretch.cool(tender_stamp(registration_), least_idle_ms, enough - bytes);
        }
        return bytes >= enough;
    });
    if (bytes != 0) segments_.unmap_cold();
    return bytes;
}

bool Relief::take_idle(Manner manner) const noexcept {
    // A search is dear, so it makes room for the next few small loans too.
    const u64 enough = std::max<u64>(missing_, 1 << 20);
    const u64 unused = cool(Keeper::unused_ms, Manner::ruthless, enough);
    return unused >= missing_ || unused + cool(0, manner, enough - unused) != 0;
}

Victim Relief::victim(Loss worst) const noexcept {
    PoolSet pools{[this](u32 index, u32 number) -> const Pool* {
                      if (index >= segments_.size()) return nullptr;
                      Segment& segment = segments_[index];
                      if (!segment.shrinks() || segment.rights() != Rights::write ||
                          number >= segment.pool_count()) {
                          return nullptr;
                      }
                      return find(segment, number);
                  },
                  PoolConfig::max_size};
    return choose_victim(tables_, pools, worst);
}

// The small chunks of one slab may be several channels', so it can take more than the sum suggests.
bool Relief::evict(Loss worst) const noexcept {
    bool has_evicted = false;
    u64 freed = 0;
    for (u64 goal = missing_; freed < missing_ && goal / Stretch::length < missing_; goal *= 2) {
        u64 bytes = 0;
        while (bytes < excess(goal, freed)) {
            const Victim next = victim(worst);
            if (!next) break;
            // A little of each heavy backlog in turn, but enough to be worth the search.
            const u64 stride = next.pool->geometry().stride();
            const u64 wanted = (goal - freed - bytes + stride - 1) / stride;
            const u64 count = std::min(std::clamp(wanted, next.backlog / 16, next.backlog / 4 + 1),
                                       next.evictable);
            evict_many(next, count);
            next.pool->record().pressed.store(0, relaxed);
            bytes += count * stride;
        }
        if (bytes == 0) break;
        has_evicted = true;
        freed += cool(0, Manner::sparing, std::max(bytes, missing_ - freed));
    }
    return has_evicted;
}

bool Relief::make_room() const noexcept {
    return mend().has_changed ||
           (could_help() && (take_idle(Manner::sparing) || evict(Loss::superseded) ||
                             take_idle(Manner::ruthless) || evict(Loss::last_of_open)));
}

}  // namespace floe::detail
