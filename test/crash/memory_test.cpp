// A kill, and a stop, at every point of giving memory back, taking it again, and adding pools.

#include "support/memory.hpp"

#include "memory/relief.hpp"
#include "support/every_point.hpp"

namespace floe::test {
namespace {

/// The survivor's topic has used every chunk of two lazy pools, and holds the first of each.
struct Used : Scene {
    std::optional<Publisher<char[]>> out =
        must(survivor->publisher<char[]>("t", in_lazy_segment()));
    std::optional<Subscriber<char[]>> in =
        must(survivor->subscriber<char[]>("t", keep_latest(100)));
    std::vector<Sample<char[]>> held;

    Used() {
        for (const PoolConfig& pool : {grouped_chunks, page_chunks}) {
            send_filled(*out, pool.size, static_cast<int>(pool.count));
            held.push_back(must(in->take()));
            drain(*in);
        }
    }

    /// What this writes while the victim stands still must outlast whatever the victim goes on to
    /// do.
    void meanwhile(Fate /*fate*/) override {
        drain(*in);
        send_filled(*out, grouped_chunks.size, 66);
        send_filled(*out, page_chunks.size, 3);
    }
    void afterwards(Fate /*fate*/) override {
        bury();
        REQUIRE(drain(*in) != 0);
        for (const auto& sample : held) REQUIRE(is_whole(sample));
        held.clear();
        in.reset();
        out.reset();
        for (const PoolConfig& pool : {grouped_chunks, page_chunks}) {
            const std::string object = pool_for(*survivor, pool.size, 1).object;
            let_idle(domain);
            let_idle(domain);  // For the chunks that the first has put back into circulation.
            REQUIRE(resident_bytes(object) == 4096);
            REQUIRE(count_loanable(*survivor, pool.size, "lazy") == pool.count);
        }
    }
};

struct GiveBack : Used {
    void play(const Script& script) override {
        Janitor victim(domain, "victim");
        Insides(domain).backdate(10s);
        detail::Keeper keeper(*victim.registration, victim.segments);
        script.operation([&] { keeper.work(); });
    }
};

struct Evict : Used {
    Evict() { send_filled(*out, page_chunks.size, 4); }
    void play(const Script& script) override {
        Janitor victim(domain, "victim");
        const detail::Relief relief(*victim.registration, victim.segments, 2 * page_chunks.size,
                                    {&victim.segments[1], grouped_chunks.size, ~0U});
        script.operation([&] { verify(relief.evict(detail::Loss::superseded)); });
    }
};

struct TakeAgain : Used {
    TakeAgain() {
        let_idle(domain);
        // Then the victim has to warm the second slab of the small chunks.
        send_filled(*out, grouped_chunks.size, 63);
    }
    void play(const Script& script) override {
        auto own = join_as_victim().publisher<char[]>("own", in_lazy_segment()).value();
        script.operation([&] {
            send_filled(own, grouped_chunks.size);
            send_filled(own, page_chunks.size);
        });
    }
};

/// The victim is the first to use a pool.
struct Grow : Scene {
    void play(const Script& script) override {
        auto own = join_as_victim().publisher<char[]>("own", in_lazy_segment()).value();
        const auto first = own.loan(page_chunks.size).value();
        script.operation([&] { own.loan(page_chunks.size).value(); });
    }
    void meanwhile(Fate /*fate*/) override { let_idle(domain); }
    void afterwards(Fate /*fate*/) override {
        bury();
        let_idle(domain);
        let_idle(domain);
        REQUIRE(resident_bytes(pool_for(*survivor, page_chunks.size, 1).object) == 4096);
    }
};

struct AddPools : Scene {
    ParticipantOptions more = domain.options;

    AddPools() {
        more.config->segments[1].pools.push_back({page_chunks.size, 2});
        more.config->segments.push_back({"added", "", "", Commit::eager, {{128, 2}}});
    }
    void play(const Script& script) override {
        std::optional<Participant> self;
        script.operation([&] { self = Participant::join("victim", more).value(); });
    }
    void meanwhile(Fate /*fate*/) override {
        const bool is_added = survivor->config().segments.size() == 3;
        REQUIRE(pool_for(*survivor, page_chunks.size, 1).count ==
                page_chunks.count + (is_added ? 2 : 0));
    }
    void afterwards(Fate /*fate*/) override {
        must(Participant::join("restarted", more));
        REQUIRE(count_loanable(*survivor, 128, "added") == 2);
        REQUIRE(count_loanable(*survivor, page_chunks.size, "lazy") == page_chunks.count + 2);
    }
};

#define SKIP_UNLESS_SLABS()  \
    SKIP_UNLESS_TRACING();   \
    SKIP_UNLESS_SHRINKING(); \
    SKIP_UNLESS(sysconf(_SC_PAGESIZE) == 4096, "the scenes' slabs are for pages of 4 KiB")

}  // namespace

TEST_CASE("every point of giving idle memory back") {
    SKIP_UNLESS_SLABS();
    at_every_point<GiveBack>();
}

TEST_CASE("every point of evicting for another pool") {
    SKIP_UNLESS_SLABS();
    at_every_point<Evict>();
}

TEST_CASE("every point of giving memory to cold and to new chunks") {
    SKIP_UNLESS_SLABS();
    at_every_point<TakeAgain>();
    at_every_point<Grow>();
}

TEST_CASE("every point of adding pools") {
    SKIP_UNLESS_TRACING();
    at_every_point<AddPools>();
}

}  // namespace floe::test
