// A kill, and a stop, at every point of loaning, publishing, taking, waiting and reclaiming.

#include <thread>

#include "support/every_point.hpp"

namespace floe::test {
namespace {

/// Several stores make one, so that half a sample shows.
template <std::size_t Length>
struct Numbers {
    volatile int values[Length];

    void fill(int value) { values[0] = value, values[1] = value, values[2] = value; }
    int checked() const {
        verify(values[0] == values[1] && values[1] == values[2]);
        return values[0];
    }
};

using Copied = Numbers<3>;
using InChunk = Numbers<max_copied_size / sizeof(int) + 1>;

template <class Triple>
void send(Publisher<Triple>& out, int from, int to) {
    for (int value = from; value < to; ++value) {
        out.publish_with([&](Triple& triple) { triple.fill(value); }).value();
    }
}

template <class Triple>
void receive(Subscriber<Triple>& in, std::vector<int>& seen) {
    in.drain([&](const Sample<Triple>& sample) { seen.push_back(sample->checked()); }).value();
}

/// The first loan grows a lazy pool, one is dropped, and the last publishes reuse chunks.
template <class Triple>
struct Publish : Scene {
    std::optional<Subscriber<Triple>> in = must(survivor->subscriber<Triple>("t", lossless(4)));
    Shared<std::atomic<int>> confirmed;
    std::vector<int> seen;

    void play(const Script& script) override {
        auto out = join_as_victim().template publisher<Triple>("t", in_lazy_segment()).value();
        script.operation([&] {
            out.loan().value()->fill(-1);
            for (int value = 0; value < 3; *confirmed = ++value) send(out, value, value + 1);
        });
    }
    void meanwhile(Fate /*fate*/) override {
        receive(*in, seen);
        REQUIRE(static_cast<int>(seen.size()) >= *confirmed);
    }
    void afterwards(Fate fate) override {
        bury();
        receive(*in, seen);
        const int count = static_cast<int>(seen.size());
        REQUIRE(seen == range(0, fate == Fate::stopped ? 3 : count));
        REQUIRE(count <= *confirmed + 1);
        REQUIRE(in->lost() == 0);
    }
};

/// Whatever was committed reaches a sleeper, at the latest with the clean-up.
struct Wake : Scene {
    Subscriber<int> witness = must(survivor->subscriber<int>("t", keep_latest(2)));
    Subscriber<int> in = must(survivor->subscriber<int>("t", keep_latest(2)));
    std::atomic<pid_t> sleeper_id{0};
    std::atomic<int> received{0};
    std::thread sleeper;

    void play(const Script& script) override {
        auto out = join_as_victim().publisher<int>("t").value();
        auto loan = out.loan().value();
        *loan = 1;
        script.operation([&] { out.publish(std::move(loan)).value(); });
    }
    void ready() override {
        sleeper = std::thread([this] {
            sleeper_id = gettid();
            while (received != 2) received = *in.take(forever).value();
        });
        verify(eventually([&] { return sleeper_id != 0 && is_asleep(sleeper_id); }));
    }
    void afterwards(Fate /*fate*/) override {
        bury();
        if (!take_all(witness).empty()) verify(eventually([&] { return received == 1; }));
        survivor->publisher<int>("t").value().publish(2).value();
        sleeper.join();
        take_all(witness);
    }
};

/// The publisher goes on under a stopped subscriber, whose held samples must not change.
template <class Triple>
struct Take : Scene {
    bool strict;
    std::optional<Publisher<Triple>> out = must(survivor->publisher<Triple>("t"));
    Shared<std::atomic<int>> sent;

    explicit Take(bool lossless) : strict(lossless) {}
    void publish(int count) {
        send(*out, *sent, *sent + count);
        *sent += count;
    }
    void play(const Script& script) override {
        auto in =
            join_as_victim().template subscriber<Triple>("t", {strict, strict ? 6U : 2U}).value();
        std::vector<int> seen;
        seen.reserve(100);
        script.operation([&] {
            auto first = in.take().value();
            const auto second = in.take().value();
            verify(first->checked() == static_cast<int>(first.sequence()));
            seen.push_back(first->checked());
            first.reset();
            verify(second->checked() == static_cast<int>(second.sequence()));
            seen.push_back(second->checked());
        });
        receive(in, seen);
        verify(std::is_sorted(seen.begin(), seen.end()) && seen.back() == *sent - 1);
        verify(seen.size() + in.lost() == static_cast<std::size_t>(sent->load()));
        verify(!strict || in.lost() == 0);
    }
    void ready() override { publish(3); }
    void meanwhile(Fate fate) override { publish(strict && fate == Fate::stopped ? 3 : 50); }
};

/// A batch is not atomic: whatever part of it was committed arrives, whole and in order.
template <class Triple>
struct Batch : Scene {
    Subscriber<Triple> in = must(survivor->subscriber<Triple>("t", lossless(4)));
    std::vector<int> seen;

    void play(const Script& script) override {
        const Participant self = join_as_victim();
        auto own = self.subscriber<Triple>("t", lossless(4)).value();
        auto out = self.publisher<Triple>("t").value();
        // Dropped loans are what makes a whole batch ready in so small a pool.
        { const auto dropped = std::tuple(out.loan(), out.loan(), out.loan()); }
        script.operation([&] {
            const auto fill = [](std::size_t index, Triple& one) {
                one.fill(static_cast<int>(index));
            };
            int next = 0;
            const auto use = [&](const Triple& one) { verify(one.checked() == next++); };
            verify(out.publish_batch(4, fill).value() == 4 && own.take_batch(4, use).value() == 4);
        });
    }
    void meanwhile(Fate /*fate*/) override { receive(in, seen); }
    void afterwards(Fate fate) override {
        bury();
        receive(in, seen);
        REQUIRE(seen == range(0, fate == Fate::stopped ? 4 : static_cast<int>(seen.size())));
    }
};

struct Wait : Scene {
    std::optional<Publisher<int>> out = must(survivor->publisher<int>("t"));

    Wait() { sleeps = true; }
    void play(const Script& script) override {
        auto in = join_as_victim().subscriber<int>("t", keep_latest(1)).value();
        script.operation([&] { verify(*in.take(forever).value() == 1); });
    }
    void nudge() override { must(out->publish(1)); }
    void meanwhile(Fate /*fate*/) override { nudge(); }
};

struct HeldBack : Scene {
    Subscriber<int> in = must(survivor->subscriber<int>("t", lossless(1)));
    std::vector<int> seen;

    HeldBack() { sleeps = true; }
    void play(const Script& script) override {
        auto out = join_as_victim().publisher<int>("t", blocking_for(forever)).value();
        out.publish(0).value();
        script.operation([&] { out.publish(1).value(); });
    }
    void nudge() override {
        for (const int value : take_all(in)) seen.push_back(value);
    }
    void meanwhile(Fate /*fate*/) override { nudge(); }
    void afterwards(Fate fate) override {
        nudge();
        REQUIRE(seen == range(0, fate == Fate::stopped || seen.size() == 2 ? 2 : 1));
    }
};

/// A deeper subscriber has brought a longer ring, and the next publish takes the unread samples
/// there.
struct MoveRing : Scene {
    Subscriber<Copied> shallow = must(survivor->subscriber<Copied>("t", lossless(4)));
    std::optional<Subscriber<Copied>> deep;
    std::vector<int> seen;

    void play(const Script& script) override {
        auto out = join_as_victim().publisher<Copied>("t", with_history(2)).value();
        send(out, 0, 2);
        script.operation([&] { send(out, 2, 3); });
    }
    void ready() override { deep = must(survivor->subscriber<Copied>("t", lossless(9), {2, 8})); }
    void meanwhile(Fate /*fate*/) override {
        // Its ring would get the block of the victim's old one, were that freed too soon.
        auto other = survivor->publisher<Copied>("other", with_history(8));
        if (got_through(other)) send(*other, 100, 150);
        receive(shallow, seen);
    }
    void afterwards(Fate fate) override {
        bury();
        receive(shallow, seen);
        REQUIRE(seen == range(0, fate == Fate::stopped || seen.size() == 3 ? 3 : 2));
        std::vector<int> deeper;
        receive(*deep, deeper);
        REQUIRE(deeper == seen);
    }
};

/// The pool is full of another topic's unread samples, so each loan sweeps and evicts.
struct Reclaim : Scene {
    using Triple = InChunk;

    std::optional<Publisher<Triple>> out = must(survivor->publisher<Triple>("full"));
    Subscriber<Triple> in = must(survivor->subscriber<Triple>("full", keep_latest(100)));
    Sample<Triple> held;

    Reclaim() {
        send(*out, 0, 1);
        held = must(in.take());
        send(*out, 1, 20);
    }
    void play(const Script& script) override {
        auto own = join_as_victim().publisher<Triple>("t").value();
        script.operation([&] {
            auto loans = std::pair(own.loan().value(), own.loan().value());
            loans.first->fill(-1);
            loans.second->fill(-2);
            verify(loans.first->checked() == -1 && loans.second->checked() == -2);
        });
    }
    void meanwhile(Fate /*fate*/) override { send(*out, 20, 40); }
    void afterwards(Fate /*fate*/) override {
        REQUIRE(held->checked() == 0);
        held.reset();
        std::vector<int> seen;
        receive(in, seen);
        REQUIRE(seen == range(1 + static_cast<int>(in.lost()), 40));
    }
};

}  // namespace

TEST_CASE("every point of loaning and publishing") {
    SKIP_UNLESS_TRACING();
    at_every_point<Publish<Copied>>();
    at_every_point<Publish<InChunk>>();
}

TEST_CASE("every point of a batch") {
    SKIP_UNLESS_TRACING();
    at_every_point<Batch<Copied>>();
    at_every_point<Batch<InChunk>>();
}

TEST_CASE("every point of moving to a longer ring") {
    SKIP_UNLESS_TRACING();
    at_every_point<MoveRing>();
}

TEST_CASE("every point of waking a sleeper") {
    SKIP_UNLESS_TRACING();
    at_every_point<Wake>();
}

TEST_CASE("every point of taking and releasing") {
    SKIP_UNLESS_TRACING();
    const bool is_lossless = GENERATE(false, true);
    at_every_point<Take<Copied>>(is_lossless);
    at_every_point<Take<InChunk>>(is_lossless);
}

TEST_CASE("every point of waiting for a sample") {
    SKIP_UNLESS_TRACING();
    at_every_point<Wait>();
}

TEST_CASE("every point of waiting for a lossless subscriber") {
    SKIP_UNLESS_TRACING();
    at_every_point<HeldBack>();
}

TEST_CASE("every point of reclaiming under pressure") {
    SKIP_UNLESS_TRACING();
    at_every_point<Reclaim>();
}

}  // namespace floe::test
