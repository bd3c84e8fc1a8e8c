#pragma once

// A tiny domain in ordinary memory, and endpoints made of the library's own channel code.

#include <new>

#include "protocol/cursor.hpp"
#include "protocol/links.hpp"
#include "protocol/order.hpp"
#include "protocol/readiness.hpp"
#include "protocol/sleep.hpp"
#include "reclaim/chunk_cache.hpp"
#include "reclaim/eviction.hpp"
#include "reclaim/slabs.hpp"

namespace floe::model {

using namespace detail;

/// Two open channels on two topics, two open subscribers that are not linked yet, and one pool.
class World {
public:
    static constexpr u32 count = 2;
    static constexpr u32 small_bytes = 2 * sizeof(u64);  ///< Of a small sample.

    /// A pool that `shrinks` has one chunk in each slab.
    explicit World(u32 chunks, u32 history = 0, bool shrinks = false)
        : tables{table(channels_), table(subscriptions_), {&memory_, 0}, count, count},
          pool({0, Geometry({page, chunks}, shrinks ? page : 0), record_, make_object(), nullptr}) {
        for (u32 index = 0; index < chunks; ++index) ::new (&pool.header(index)) ChunkHeader;
        record_.issued.store(chunks, relaxed);
        tables.channels[0]->history.store(history, relaxed);
        tables.channels.for_each([this](const Channel& one) {
            one->endpoint.topic.store(allocate(sizeof(TopicRecord)));
            one->backlinks.pages[0].store(allocate(count * sizeof(Backlink)));
            one->slot_bytes.store(slot_bytes, relaxed);
            one->first.store(1, relaxed);
            one->head.store(1, relaxed);
            one->level.store(1, relaxed);
            one->rings[1].store(make_ring(ring_length(1)));
        });
        tables.subscriptions.for_each([this](const Subscription& one) {
            one->links.pages[0].store(allocate(count * sizeof(Link)));
            one->pins.store(allocate(sizeof(Stamp)));
        });
    }

    /// A block that no channel has yet.
    Block make_ring(u32 length) { return allocate(length * slot_bytes); }

    void share_one_topic() const {
        tables.channels[1]->endpoint.topic.store(tables.channels[0]->endpoint.topic.load());
    }

    /// Links subscriber `index` to a channel, as the holder of the registry mutex does.
    void link(u32 index, u32 channel, Delivery delivery, u32 history = 0) const {
        const Subscription subscription = tables.subscriptions[index];
        subscription->depth.store(delivery.depth, release);
        subscription->lossless.store(delivery.lossless ? 1 : 0, release);
        subscription->pin_count.store(1, release);
        expect(
            link_up(tables, tables.channels[channel], subscription, LinkKind::attached, history));
    }

private:
    static constexpr u32 slot_bytes = sizeof(RingSlot) + small_bytes;

    static constexpr u64 page = 4096;

    /// Losing its pages is a write to a chunk.
    std::unique_ptr<SharedObject> make_object() {
        auto object = std::make_unique<SharedObject>(headers_);
        object->on_punch = [this](u64 from, u64 to) {
            const Geometry& geometry = pool.geometry();
            for (u32 chunk = geometry.chunks_within(from); chunk < geometry.chunks_within(to);
                 ++chunk) {
                write_payload(chunk, 0);
            }
        };
        return object;
    }

    template <class Entry>
    struct Rows {
        Entry entries[count];
        Row rows[count];
        Atomic<u64> tags;
        Atomic<u32> used;
    };

    template <class Entry>
    static Table<Entry> table(Rows<Entry>& all) {
        for (Row& row : all.rows) row.tenancy.store(Tenancy().successor(0));
        all.used.store(count, relaxed);
        return {all.rows, &all.tags, all.entries, &all.used, count};
    }

    /// All that lies in these blocks consists of words.
    Block allocate(u32 bytes) {
        const Block block(heap_used_, bytes);
        std::uninitialized_default_construct_n(reinterpret_cast<Atomic<u64>*>(heap_ + heap_used_),
                                               bytes / sizeof(u64));
        heap_used_ = block.end();
        return block;
    }

    Rows<ChannelEntry> channels_;
    Rows<SubscriptionEntry> subscriptions_;
    alignas(granule) std::byte heap_[32 * granule];
    u64 heap_used_ = 0;
    SharedObject memory_{heap_};
    PoolRecord record_;
    alignas(ChunkHeader) std::byte headers_[8 * Geometry::line];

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
          writer_(*Writer::open(world.tables, world.tables.channels[channel], World::small_bytes)),
          cache_(world.tables, world.pool, Stamp::tended(channel, 1)) {}

    void refresh() { writer_.refresh(); }

    /// Publishes up to `samples`, fewer if it is held back or finds no chunk.
    void send(int samples, bool may_evict = false) {
        for (; samples > 0; --samples) {
            if (!writer_.has_room()) writer_.refresh();
            u32 chunk = 0;
            if (!writer_.is_below_limit() || !loan(chunk, may_evict)) continue;
            write_payload(chunk, payload_of(writer_.channel().index, writer_.head()));
            writer_.draw_ticket();
            cache_.commit(writer_, chunk, 8, 0);
            cache_.hand_over(writer_);
        }
    }

    /// The same through the ring, `batch` at a time.
    void send_small(int samples, u64 batch = 1) {
        for (; samples > 0; --samples) {
            if (!writer_.has_room()) writer_.refresh();
            if (!writer_.is_below_limit()) continue;
            writer_.draw_ticket();
            for (u64 left = std::min(batch, writer_.room()); left != 0; --left) {
                const u64 value = payload_of(writer_.channel().index, writer_.head());
                const u64 words[] = {value, value};
                writer_.commit(reinterpret_cast<const std::byte*>(words), sizeof words,
                               sizeof words, 0);
            }
            writer_.wake();
        }
    }

    bool scans_rings = false;

private:
    bool loan(u32& chunk, bool may_evict) {
        if (cache_.is_empty()) cache_.reclaim(writer_);
        if (cache_.is_empty() && scans_rings)
            cache_.add(scan_rings(world_.tables, 0, world_.pool, 2, World::count));
        if (cache_.is_empty() && world_.pool.geometry().shrinks()) cache_.expand();
        if (cache_.is_empty() && !cache_.gather(Reach::anything) && may_evict) {
            const PoolSet pools{[this](u32, ChunkRef) { return &world_.pool; },
                                world_.pool.geometry().stride()};
            if (const Victim victim = choose_victim(world_.tables, pools, Loss::last_of_open)) {
                cache_.add(evict(world_.tables, victim));
            }
        }
        return cache_.claim(writer_.loan_stamp(), chunk);
    }

    const World& world_;
    Writer writer_;
    ChunkCache cache_;
};

class Receiver {
public:
    Receiver(const World& world, u32 index, Delivery delivery, u32 link_index = 0)
        : tables_(world.tables), subscription_(tables_.subscriptions[index]) {
        Link& link = *tables_.heap.element(subscription_->links, link_index);
        LinkView view;
        expect(view.read(link));
        channel_ = view.state.channel();
        cursor_ = Cursor(tables_.channels[channel_], link, view, delivery, 0);
        catch_up();
    }

    Cursor& cursor() { return cursor_; }

    /// Takes a sample if there is one, checks it and releases it.
    bool take() {
        SlotView slot;
        const Cursor::Sight sight = read(cursor_, slot);
        if (sight == Cursor::Sight::nothing) return false;
        if (sight == Cursor::Sight::stale || cursor_.is_overrun()) return catch_up() && take();
        const u64 sequence = cursor_.position();
        if (slot.content.is_in_slot()) {
            cursor_.pass();
            return true;
        }
        auto& pin = sabotage.pin ? unseen_pin_
                                 : *tables_.heap.find<Atomic<u64>>(subscription_->pins.load());
        if (!cursor_.hold(pin)) return false;
        cursor_.pass();
        expect(read_payload(slot.content.chunk().index()) == payload_of(channel_, sequence));
        pin.store(0, release);
        return true;
    }

    /// Reads up to two samples with no pin, as a batch does.
    void read_ahead() {
        u64 count = 0;
        SlotView slot;
        for (Cursor ahead = cursor_; count < 2 && read(ahead, slot) == Cursor::Sight::sample;
             ahead.step(), ++count) {
            if (slot.content.is_in_slot()) continue;
            if (!ahead.is_lossless()) break;
            expect(read_payload(slot.content.chunk().index()) ==
                   payload_of(channel_, ahead.position()));
        }
        if (count != 0) cursor_.pass(count);
    }

    void poll(int times) {
        for (; times > 0; --times) {
            if (take() && times % 2 == 0) read_ahead();
        }
    }

    void take_asleep(bool in_group = false) {
        const auto sleep = [&](u32 seen) {
            if (in_group)
                return wait_in_group(subscription_, tables_.channels[channel_], seen, never);
            wait(subscription_->bell, seen, never);
        };
        sleep_until(
            subscription_->bell, never, [this] { cursor_.arm(); }, [this] { return take(); },
            sleep);
    }

private:
    /// Checks a small sample at once.
    Cursor::Sight read(const Cursor& cursor, SlotView& slot) const {
        u64 words[2] = {};
        const Cursor::Sight sight = cursor.read(slot, reinterpret_cast<std::byte*>(words));
        if (sight == Cursor::Sight::sample && slot.content.is_in_slot()) {
            expect(words[0] == payload_of(channel_, cursor.position()) && words[1] == words[0]);
        }
        return sight;
    }

    bool catch_up() {
        u64 skipped = 0;
        const Cursor::Recovery recovery = cursor_.catch_up(tables_.heap, skipped);
        expect(recovery != Cursor::Recovery::no_ring && (skipped == 0 || !cursor_.is_lossless()));
        return recovery == Cursor::Recovery::moved;
    }

    const Tables& tables_;
    Subscription subscription_;
    u32 channel_ = 0;
    Cursor cursor_;
    Atomic<u64> unseen_pin_;
};

}  // namespace floe::model
