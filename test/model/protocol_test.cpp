// The library's own channel code under the C++ memory model. Each check must hold as the code
// stands, and fail with any one of the fences that it rests on, or the pin, taken out.

#include "model/world.hpp"
#include "support/catch.hpp"

namespace floe::model {
namespace {

constexpr Sabotage no_pin{std::nullopt, true};
constexpr Sabotage no_second_look{std::nullopt, false, true};

constexpr Sabotage without(Fence fence) {
    return {fence, false};
}

template <class Script>
void check(std::initializer_list<Sabotage> vital) {
    constexpr unsigned executions = 30'000;
    const auto make = []() -> Play* { return new Script; };
    sabotage = {};
    const Outcome intact = explore(make, executions);
    INFO(intact.history);
    REQUIRE(intact.verdict == Verdict::holds);
    for (const Sabotage& part : vital) {
        CAPTURE(&part - vital.begin());
        sabotage = part;
        const Verdict verdict = explore(make, 10 * executions).verdict;
        CHECK(verdict != Verdict::holds);
        CHECK(verdict != Verdict::other);
    }
}

/// A publisher reuses its own chunks, and goes round the ring, under one subscriber.
template <bool Lossless>
struct Reuse : Play {
    static constexpr Delivery delivery{Lossless, Lossless ? 2 : 1};
    World world{3};

    Reuse() { world.link(0, 0, delivery); }
    void act(unsigned role) override {
        if (role == 0) Sender(world, 0).send(10);
        if (role == 1) Receiver(world, 0, delivery).poll(30);
    }
};

/// Another channel's publisher sweeps and evicts, and races the owner for the same chunks.
template <bool ScansRings>
struct Theft : Play {
    World world{3};
    Sender owner{world, 0};

    Theft() {
        world.link(0, 0, keep_latest(2));
        owner.send(2);
    }
    void act(unsigned role) override {
        if (role == 0) owner.send(2, true);
        if (role == 1) {
            Sender thief(world, 1);
            thief.scans_rings = ScansRings;
            thief.send(2, true);
        }
        if (role == 2) Receiver(world, 0, keep_latest(2)).poll(12);
    }
};

/// Another participant gives back whatever is idle, and the publisher warms it again.
struct Cooling : Play {
    World world{3, 0, true};
    Sender owner{world, 0};

    Cooling() {
        world.link(0, 0, keep_latest(1));
        owner.send(1);
    }
    void act(unsigned role) override {
        if (role == 0) owner.send(4);
        for (int round = 0; role == 1 && round < 3; ++round) {
            Stretch(world.tables, world.pool, 0, Reach::anything)
                .cool(Stamp::tended(1, 1), 0, ~u64{0});
        }
        if (role == 2) Receiver(world, 0, keep_latest(1)).poll(12);
    }
};

/// A lossless subscriber arrives, with history, while the publisher or another reclaims.
template <bool WithSweeper>
struct Latecomer : Play {
    World world{3, 1};
    Sender owner{world, 0};

    Latecomer() { owner.send(2); }
    void act(unsigned role) override {
        if (role == 0) owner.send(WithSweeper ? 1 : 4);
        if (role == 1 && WithSweeper) {
            const Channel channel = world.tables.channels[0];
            for (int i = 0; i < 3; ++i) raise_tail(channel, survey(world.tables, channel).needed);
        }
        if (role == 2) {
            world.link(0, 0, lossless(4), 1);
            Receiver(world, 0, lossless(4)).poll(4);
        }
    }
};

/// A publisher goes round the ring with small samples, while a subscriber copies them.
template <bool Lossless, u64 Batch>
struct Copies : Play {
    static constexpr Delivery delivery{Lossless, least_ring_depth};
    World world{1};

    Copies() { world.link(0, 0, delivery); }
    void act(unsigned role) override {
        if (role == 0) Sender(world, 0).send_small(8 / Batch, Batch);
        if (role == 1) Receiver(world, 0, delivery).poll(10);
    }
};

/// A deeper subscriber brings a longer ring. Once the publisher has moved there, the old one
/// becomes another channel's, while the first subscriber may still be reading it.
template <bool ReadsLate>
struct RingMove : Play {
    World world{1};
    const Channel channel = world.tables.channels[0];
    const Block longer = world.make_ring(ring_length(2));
    Sender owner{world, 0};
    std::optional<Receiver> first;
    Atomic<u32> is_reused;

    RingMove() {
        world.link(0, 0, lossless(4));
        first.emplace(world, 0, lossless(4));
        owner.send_small(2);
    }
    void act(unsigned role) override {
        if (role == 0 && !ReadsLate) owner.send_small(2);
        if (role == 1) {
            for (int left = 1000; ReadsLate && left != 0 && is_reused.load(relaxed) == 0;) --left;
            first->poll(8);
        }
        if (role != 2) return;
        channel->rings[2].store(longer);
        world.link(1, 0, lossless(8));
        if (ReadsLate) owner.send_small(1);
        Receiver(world, 1, lossless(8)).poll(2);
        if (channel->level.load(acquire) == 1) return;
        ChannelEntry& heir = *world.tables.channels[1].entry;
        heir.rings[1].store(channel->rings[1].load());
        Ring(world.tables.heap, heir).clear();
        Sender(world, 1).send_small(2);
        is_reused.store(1, relaxed);
    }
};

/// The publisher of channel 1 starts after that of channel 0 has published.
struct Succession : Play {
    World world{1};
    Atomic<u32> has_published;
    std::optional<Sender> senders[2];

    Succession() {
        world.share_one_topic();
        world.link(0, 0, lossless(2));
        world.link(0, 1, lossless(2));
        // Beforehand, so that both publishes are short enough to fit into one look.
        for (u32 channel = 0; channel < 2; ++channel)
            senders[channel].emplace(world, channel).refresh();
    }
    void act(unsigned role) override {
        if (role == 0) {
            senders[0]->send_small(1);
            has_published.store(1, release);
        }
        if (role == 1 && has_published.load(acquire) != 0) senders[1]->send_small(1);
        if (role != 2) return;
        Receiver feeds[] = {{world, 0, lossless(2), 0}, {world, 0, lossless(2), 1}};
        Merge merge(Merge::Rule::oldest_first);
        for (int look = 0; look < 20; ++look) {
            const Receiver* chosen = nullptr;
            merge.begin();
            for (Receiver& feed : feeds) {
                if (u64 ticket = 0; feed.cursor().peek(ticket) == Cursor::Sight::sample &&
                                    merge.offer(feed.cursor(), ticket)) {
                    chosen = &feed;
                }
            }
            if (chosen != nullptr && (merge.end() || sabotage.second_look)) {
                return expect(chosen == &feeds[0]);
            }
        }
    }
};

/// A subscriber sleeps for each of two samples.
template <bool InGroup>
struct Sleeper : Play {
    World world{4};

    Sleeper() { world.link(0, 0, lossless(2)); }
    void act(unsigned role) override {
        if (role == 0) Sender(world, 0).send(2);
        if (role == 1) {
            Receiver receiver(world, 0, lossless(2));
            receiver.take_asleep(InGroup);
            receiver.take_asleep(InGroup);
        }
    }
};

/// Subscriber 1 is a wait set, to which subscriber 0 is attached. The link may come meanwhile.
template <bool LinkedFirst, bool Refused = false>
struct InWaitSet : Play {
    World world{4};
    const Tables& tables = world.tables;

    InWaitSet() {
        if (LinkedFirst) world.link(0, 0, lossless(2));
    }
    void act(unsigned role) override {
        if (role == 0 && Refused) {
            link_up(tables, tables.channels[0], tables.subscriptions[0], LinkKind::wrong_type, 0);
        } else if (role == 0) {
            if (!LinkedFirst) world.link(0, 0, lossless(2));
            Sender(world, 0).send(1);
        }
        if (role != 1) return;
        const Subscription source = tables.subscriptions[0];
        SubscriptionEntry& set = *tables.subscriptions[1].entry;
        set_route(source, Route(1, 5));
        Agenda agenda;
        agenda.add(5);
        bool found = false;
        while (!found) {
            const u32 seen = wakeups_of(set.bell);
            agenda.scan(
                set, [&](u32) { return has_unread(tables, source); },
                [&](u32) { arm_links(tables, source); }, [&](u32) { found = true; });
            if (!found) wait(set.bell, seen, never);
        }
        expect(Refused || Receiver(world, 0, lossless(2)).take());
    }
};

/// A watcher opens its entry while an endpoint closes.
struct Watcher : Play {
    World world{1};
    const Channel channel = world.tables.channels[0];

    void act(unsigned role) override {
        if (role == 0) {
            channel.row->tenancy.move(channel.tenancy, Phase::closed);
            announce(world.tables);
        }
        if (role != 1) return;
        const Subscription watcher = world.tables.subscriptions[0];
        world.tables.subscriptions.set_label(0, discovery_address.label());
        fence(Fence::watch);
        for (u32 seen = 0;
             seen = wakeups_of(watcher->bell), channel.row->tenancy.load().is_open();) {
            wait(watcher->bell, seen, never);
        }
    }
};

}  // namespace

TEST_CASE("a publisher never reuses a chunk that a keep_latest subscriber holds") {
    check<Reuse<false>>({no_pin, without(Fence::pin), without(Fence::retire)});
}

TEST_CASE("a lossless subscriber needs its pin, and no fence") {
    check<Reuse<true>>({no_pin});
}

TEST_CASE("a sweep or an eviction claims no chunk that is held or that another has claimed") {
    check<Theft<false>>({no_pin, without(Fence::pin), without(Fence::retire)});
    check<Theft<true>>({no_pin, without(Fence::pin), without(Fence::retire)});
}

TEST_CASE("no held sample loses its memory") {
    check<Cooling>({no_pin, without(Fence::pin)});
}

TEST_CASE("a latecomer never starts at a sample that its publisher has reused") {
    check<Latecomer<false>>({without(Fence::attach), without(Fence::publish)});
}

TEST_CASE("a latecomer never starts at a sample that a sweep has passed") {
    check<Latecomer<true>>({without(Fence::attach), without(Fence::survey)});
}

TEST_CASE("a small sample is copied whole, or not at all") {
    check<Copies<false, 1>>({without(Fence::copied)});
    check<Copies<false, 4>>({without(Fence::overwrite), without(Fence::copied)});
    check<Copies<true, 2>>({});
}

TEST_CASE(
    "a subscriber follows its publisher to a longer ring, and reads nothing of the old one's "
    "heir") {
    check<RingMove<false>>({});
    check<RingMove<true>>({without(Fence::copied)});
}

TEST_CASE("of two publishes, one after the other, the later is never taken first") {
    check<Succession>({no_second_look});
}

TEST_CASE("no wake-up is lost") {
    check<Sleeper<false>>({without(Fence::arm), without(Fence::publish)});
    check<Sleeper<true>>({without(Fence::arm), without(Fence::publish)});
}

TEST_CASE("a wait set misses no sample") {
    check<InWaitSet<true>>({without(Fence::arm), without(Fence::publish)});
}

TEST_CASE("a wait set misses no publisher that comes while a source is attached") {
    check<InWaitSet<false>>({without(Fence::route)});
    check<InWaitSet<false, true>>({without(Fence::notify)});
}

TEST_CASE("a discovery misses no change") {
    check<Watcher>({without(Fence::watch), without(Fence::announce)});
}

}  // namespace floe::model
