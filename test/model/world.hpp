#pragma once

// A tiny domain in ordinary memory, and endpoints made of the library's own channel code.

#include <new>

#include "protocol/cursor.hpp"
#include "protocol/links.hpp"
#include "protocol/readiness.hpp"
#include "protocol/sleep.hpp"
#include "reclaim/chunk_cache.hpp"

namespace floe::model {

using namespace detail;

/// Two open channels, two open subscribers that are not linked yet, and one pool.
class World {
public:
    static constexpr u32 count = 2;

    explicit World(u32 chunks, u32 history = 0)
        : tables{table(channels_, sizeof channels_.blocks[0]),
                 table(subscribers_, sizeof subscribers_.blocks[0])},
          pool(0, Geometry({64, chunks}), record_, std::make_unique<SharedObject>(headers_)) {
        for (u32 index = 0; index < chunks; ++index) ::new (&pool.header(index)) ChunkHeader;
        record_.issued.store(chunks, relaxed);
        tables.channels[0]->history.store(history, relaxed);
    }

    /// Links subscriber `index` to a channel, as the holder of the registry mutex does.
    void link(u32 index, u32 channel, Delivery delivery, u32 history = 0) const {
        const Subscription subscription = tables.subscribers[index];
        subscription->depth.store(delivery.depth, release);
        subscription->lossless.store(delivery.lossless ? 1 : 0, release);
        subscription->pin_count.store(1, release);
        expect(
            link_up(tables, tables.channels[channel], subscription, LinkKind::attached, history));
    }

private:
    template <class Entry, class Follower>
    struct Rows {
        struct Block {
            Entry entry;
            Follower followers[count];
        } blocks[count];
        Slot slots[count];
        Atomic<u64> tags;
        Atomic<u32> used;
    };

    template <class Entry, class Follower>
    Table<Entry> table(Rows<Entry, Follower>& rows, u64 entry_bytes) {
        for (u32 index = 0; index < count; ++index) {
            const auto offset = reinterpret_cast<std::byte*>(&rows.blocks[index]) - memory_.data();
            rows.slots[index].place.store(static_cast<u32>(offset) / entry_alignment, relaxed);
            rows.slots[index].tenancy.open(Tenancy().successor(0));
        }
        rows.used.store(count, relaxed);
        return {&memory_, rows.slots, &rows.tags, &rows.used, count, count, entry_bytes, 0};
    }

    Rows<ChannelEntry, Atomic<u64>> channels_;
    Rows<SubscriptionEntry, Link> subscribers_;
    SharedObject memory_{&channels_};
    PoolRecord record_;
    alignas(ChunkHeader) std::byte headers_[8 * sizeof(ChunkHeader)];

public:
    const Tables tables;
    const Pool pool;
};

/// Each sample's payload tells its channel and sequence number.
inline u64 payload_of(u32 channel, u64 sequence) {
    return u64{1000} * channel + sequence;
}

class Sender {
public:
    Sender(const World& world, u32 channel)
        : world_(world),
          writer_(world.tables, world.tables.channels[channel]),
          cache_(world.tables, world.pool) {}

    /// Publishes up to `samples`, fewer if it is held back or finds no chunk.
    void send(int samples, bool may_evict = false) {
        for (; samples > 0; --samples) {
            if (!writer_.has_room()) writer_.refresh();
            u32 chunk = 0;
            if (!writer_.is_below_limit() || !loan(chunk, may_evict)) continue;
            write_payload(chunk, payload_of(writer_.channel().index, writer_.head()));
            cache_.commit(writer_, chunk, 8);
            cache_.hand_over(writer_);
        }
    }

    bool scans_rings = false;

private:
    bool loan(u32& chunk, bool may_evict) {
        if (cache_.is_empty()) cache_.reclaim(writer_);
        if (cache_.is_empty() && scans_rings)
            cache_.add(scan_rings(world_.tables, 0, world_.pool, 2));
        if (FreeChunks evicted; cache_.is_empty() && !cache_.gather(Reach::anything) && may_evict &&
                                evict(world_.tables, 0, world_.pool, evicted)) {
            cache_.add(evicted);
        }
        return cache_.claim(writer_.loan_stamp(), chunk);
    }

    const World& world_;
    Writer writer_;
    ChunkCache cache_;
};

class Receiver {
public:
    Receiver(const World& world, u32 index, Delivery delivery, u32 link = 0)
        : entry_(*world.tables.subscribers[index].entry), lossless_(delivery.lossless) {
        LinkView view;
        expect(view.read(entry_.links()[link]));
        channel_ = view.state.channel();
        cursor_ = Cursor(world.tables.channels[channel_], entry_.links()[link], view, delivery);
    }

    /// Takes a sample if there is one, checks it and releases it.
    bool take() {
        Descriptor next(0);
        const Cursor::Sight sight = cursor_.look(next);
        if (sight == Cursor::Sight::nothing) return false;
        if (Cursor::Backlog backlog{}; sight == Cursor::Sight::behind) {
            expect(!lossless_ && cursor_.measure(backlog));
            cursor_.skip(backlog.skipped);
            return false;
        }
        const u64 sequence = cursor_.position();
        Atomic<u64>& pin = sabotage.pin ? unseen_pin_ : entry_.pins[0];
        if (!cursor_.hold(pin)) return false;
        cursor_.pass(1);
        expect(read_payload(next.chunk().index()) == payload_of(channel_, sequence));
        pin.store(0, release);
        return true;
    }

    /// Reads up to two samples with no pin, as a batch does.
    void read_ahead() {
        u64 count = 0;
        for (ChunkRef chunk; count < 2 && (chunk = cursor_.peek(count)).bits() != 0; ++count) {
            expect(read_payload(chunk.index()) == payload_of(channel_, cursor_.position() + count));
        }
        if (count != 0) cursor_.pass(count);
    }

    void poll(int times) {
        for (; times > 0; --times) {
            if (take() && times % 2 == 0) read_ahead();
        }
    }

    void take_asleep() {
        sleep_until(
            entry_.bell, never, [this] { cursor_.arm(); }, [this] { return take(); });
    }

private:
    SubscriptionEntry& entry_;
    bool lossless_;
    u32 channel_ = 0;
    Cursor cursor_;
    Atomic<u64> unseen_pin_;
};

}  // namespace floe::model
