// A kill, and a stop, at every point of joining, making endpoints, cleaning up and leaving.

#include "support/every_point.hpp"
#include "support/insides.hpp"

namespace floe::test {
namespace {

void verify_usable(const Participant& self) {
    auto in = self.subscriber<int>("own", lossless(1)).value();
    self.publisher<int>("own").value().publish(1).value();
    verify(*in.take().value() == 1);
}

/// Leaves a dead participant with a loan, a history, a queue and a held sample.
void leave_a_corpse(const TestDomain& domain) {
    const Steps steps;
    const Child doomed([&] {
        const auto self = domain.join("corpse");
        auto in = self.subscriber<Large>("big", lossless(4)).value();
        auto out = self.publisher<Large>("big", with_history(2)).value();
        publish_range(out, 0, 3);
        const auto held = std::pair(in.take().value(), out.loan().value());
        auto small = self.publisher<int>("t", with_history(2)).value();
        const auto reader = self.subscriber<int>("t", lossless(4)).value();
        publish_range(small, 0, 3);
        steps.reach(1);
        sleep_until_killed();
    });
    steps.await(1);
}

enum class Finding { nothing, leftovers, participants };

struct Join : Scene {
    explicit Join(Finding finding) : Scene(finding == Finding::participants) {
        if (finding == Finding::leftovers) leave_a_corpse(domain);
    }
    void play(const Script& script) override {
        std::optional<Participant> self;
        script.operation([&] { self = join_as_victim(); });
        verify_usable(*self);
    }
};

/// Another joiner overtakes the victim, perhaps for the very slot that it was about to take.
struct Overtaken : Join {
    Overtaken() : Join(Finding::participants) {}
    void meanwhile(Fate /*fate*/) override { leave_a_corpse(domain); }
    void afterwards(Fate /*fate*/) override { bury("corpse"); }
};

/// The only participant leaves while the victim joins.
struct Deserted : Join {
    std::optional<Participant> host = domain.join("host");

    Deserted() : Join(Finding::nothing) {}
    void meanwhile(Fate /*fate*/) override { host.reset(); }
};

struct Leave : Scene {
    using Scene::Scene;
    void play(const Script& script) override {
        std::optional self = join_as_victim();
        std::optional in = self->subscriber<int>("t", lossless(4)).value();
        std::optional out = self->publisher<int>("t", in_lazy_segment()).value();
        out->publish(1).value();
        auto held = in->take().value();
        script.operation([&] {
            self.reset();
            in.reset();
            out.reset();
            held.reset();
        });
    }
};

/// The new channel is a closed one's successor, or takes a new entry.
struct MakePublisher : Scene {
    std::optional<Subscriber<int>> strict = must(survivor->subscriber<int>("t", lossless(4)));
    std::optional<Subscriber<int>> lax = must(survivor->subscriber<int>("t", keep_latest(4)));

    explicit MakePublisher(bool reuse) {
        must(must(survivor->publisher<int>("t")).publish(0));
        if (reuse) REQUIRE((take_all(*strict) == range(0, 1) && take_all(*lax) == range(0, 1)));
        first = reuse ? 1 : 0;
    }
    void play(const Script& script) override {
        const auto self = join_as_victim();
        std::optional<Publisher<int>> out;
        script.operation([&] { out = self.publisher<int>("t", in_lazy_segment()).value(); });
        out->publish(1).value();
    }
    void afterwards(Fate fate) override {
        if (fate == Fate::killed) must(must(survivor->publisher<int>("t")).publish(1));
        for (auto* in : {&strict, &lax}) {
            REQUIRE(take_all(**in) == range(first, 2));
            REQUIRE((*in)->lost() == 0);
            in->reset();
        }
    }

    int first = 0;
};

struct MakeTopic : Scene {
    void play(const Script& script) override {
        const auto self = join_as_victim();
        script.operation([&] { self.publisher<int>("t").value(); });
    }
    void afterwards(Fate /*fate*/) override {
        auto out = must(survivor->publisher<double>("t"));
        auto in = must(survivor->subscriber<double>("t", lossless(1)));
        must(out.publish(0.5));
        REQUIRE(*must(in.take()) == 0.5);
    }
};

/// Making it frees the blocks of closed endpoints, and moves a closed channel's unread samples.
struct Collect : Scene {
    Subscriber<int> in = must(survivor->subscriber<int>("t", lossless(4)));

    Collect() {
        auto closed = must(survivor->publisher<int>("t"));
        publish_range(closed, 0, 2);
        must(survivor->subscriber<int>("gone", lossless(4)));
    }
    void play(const Script& script) override {
        const auto self = join_as_victim();
        script.operation([&] { self.publisher<int>("t").value(); });
    }
    void ready() override { Insides(domain)->header().allowance = 0; }
    void meanwhile(Fate /*fate*/) override { REQUIRE(*must(in.take()) == 0); }
    void afterwards(Fate /*fate*/) override {
        auto out = must(survivor->publisher<int>("t"));
        publish_range(out, 2, 4);
        REQUIRE(take_all(in) == range(1, 4));
    }
};

struct MakeSubscriber : Scene {
    std::optional<Publisher<int>> out = must(survivor->publisher<int>("t", with_history(2)));

    MakeSubscriber() { publish_range(*out, 0, 3); }
    void play(const Script& script) override {
        const auto self = join_as_victim();
        std::optional<Subscriber<int>> in;
        script.operation([&] { in = self.subscriber<int>("t", lossless(6), {2, 8}).value(); });
        const std::vector<int> seen = take_all(*in);
        verify(seen.size() >= 2 && seen == range(seen.front(), 7) && in->lost() == 0);
    }
    void meanwhile(Fate fate) override { publish_range(*out, 3, fate == Fate::killed ? 30 : 7); }
    void afterwards(Fate /*fate*/) override {
        auto in = must(survivor->subscriber<int>("t", lossless(2), {2, 8}));
        REQUIRE(take_all(in).size() == 2);
        out.reset();
    }
};

struct CleanUp : Scene {
    std::optional<Subscriber<int>> in = must(survivor->subscriber<int>("t", lossless(8)));

    CleanUp() { leave_a_corpse(domain); }
    void play(const Script& script) override {
        const auto self = join_as_victim();
        self.housekeep();
        // A counter is late once it has stood still for a period.
        const auto late = std::chrono::steady_clock::now() + self.config().heartbeat;
        eventually([&] { return std::chrono::steady_clock::now() > late; });
        verify(state_of(self.snapshot().value(), "corpse") == Liveness::dead);
        script.operation([&] { self.housekeep(); });
        verify(!state_of(self.snapshot().value(), "corpse"));
    }
    // The corpse's entries get new tenants, which a cleaner who resumes must leave alone.
    void meanwhile(Fate /*fate*/) override {
        bury("corpse");
        REQUIRE(in->publisher_count() == 0);
        REQUIRE(take_all(*in) == range(0, 3));
        heir = domain.join("heir");
        heir_in = must(heir->subscriber<int>("t", lossless(1)));
        heir_out = must(heir->publisher<int>("t"));
    }
    void afterwards(Fate /*fate*/) override {
        must(heir_out->publish(3));
        REQUIRE(take_all(*in) == range(3, 4));
        REQUIRE(take_all(*heir_in) == range(3, 4));
        REQUIRE(heir_out->subscriber_count() == 2);
        REQUIRE(in->publisher_count() == 1);
    }

    std::optional<Participant> heir;
    std::optional<Subscriber<int>> heir_in;
    std::optional<Publisher<int>> heir_out;
};

}  // namespace

TEST_CASE("every point of creating a domain") {
    SKIP_UNLESS_TRACING();
    at_every_point<Join>(Finding::nothing);
}

TEST_CASE("every point of replacing a dead domain") {
    SKIP_UNLESS_TRACING();
    at_every_point<Join>(Finding::leftovers);
}

TEST_CASE("every point of joining as a latecomer") {
    SKIP_UNLESS_TRACING();
    at_every_point<Join>(Finding::participants);
}

TEST_CASE("at no point does a latecomer keep another waiting") {
    SKIP_UNLESS_TRACING();
    SKIP_UNLESS(linux_backend(), "joiners share the join lock only on the linux back end");
    at_every_point<Overtaken>();
}

TEST_CASE("a joiner that another has overtaken never makes that one's corpse look alive") {
    SKIP_UNLESS_TRACING();
    SKIP_UNLESS(linux_backend(), "joiners share the join lock only on the linux back end");
    const QuietDomain domain(pools({{128, 16}}));
    bool is_past_the_end = false;
    for (int head_start = 0; !is_past_the_end; ++head_start) {
        CAPTURE(head_start);
        const auto survivor = domain.join();
        Victim victim([&](const Victim::Script& script) {
            std::optional<Participant> self;
            script.operation([&] { self = domain.join(); });
        });
        for (int call = 0; call < head_start; ++call) victim.skip_system_call();
        is_past_the_end = victim.has_finished();
        leave_a_corpse(domain);
        for (; !victim.has_finished(); victim.skip_system_call()) {
            REQUIRE(state_of(must(survivor.snapshot()), "corpse") == Liveness::dead);
        }
        victim.kill();
    }
}

TEST_CASE("every point of joining while the last participant leaves") {
    SKIP_UNLESS_TRACING();
    at_every_point<Deserted>();
}

TEST_CASE("every point of making a publisher") {
    SKIP_UNLESS_TRACING();
    at_every_point<MakePublisher>(GENERATE(false, true));
}

TEST_CASE("every point of making a topic leaves it free for another type") {
    SKIP_UNLESS_TRACING();
    at_every_point<MakeTopic>();
}

TEST_CASE("every point of making a subscriber") {
    SKIP_UNLESS_TRACING();
    at_every_point<MakeSubscriber>();
}

TEST_CASE("every point of cleaning up another's death") {
    SKIP_UNLESS_TRACING();
    at_every_point<CleanUp>();
}

TEST_CASE("every point of leaving, among others and as the last one") {
    SKIP_UNLESS_TRACING();
    at_every_point<Leave>(GENERATE(true, false));
}

TEST_CASE("every point of collecting the heap") {
    SKIP_UNLESS_TRACING();
    at_every_point<Collect>();
}

}  // namespace floe::test
