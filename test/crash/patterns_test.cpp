// A kill, and a stop, at every point of patterns and tracers.

#include "support/every_point.hpp"

namespace floe::test {
namespace {

PatternOptions strict() {
    PatternOptions options;
    options.lossless = {"*"};
    return options;
}

/// The victim makes a topic's first publisher, and so the pattern's subscriber.
struct MakeChild : Scene {
    explicit MakeChild(bool pattern_closes) : closes(pattern_closes) {}

    bool closes;
    std::optional<PatternSubscriber> pattern =
        must(survivor->pattern_subscriber({{"p"}}, strict()));

    void play(const Script& script) override {
        const auto self = join_as_victim();
        std::optional<Publisher<int>> out;
        script.operation([&] { out = self.publisher<int>("p").value(); });
        out->publish(1).value();
    }
    void meanwhile(Fate /*fate*/) override {
        if (closes) pattern.reset();
    }
    void afterwards(Fate fate) override {
        bury();
        auto out = must(survivor->publisher<int>("p"));
        REQUIRE(out.subscriber_count() == (closes ? 0 : 1));
        if (closes) return;
        must(out.publish(2));
        Match match = must(pattern->take());
        expect_error(pattern->take(), Errc::empty);
        REQUIRE(match.subscriber.unread() == (fate == Fate::killed ? 1 : 2));
    }
};

/// Whatever becomes of the pattern's process, nothing is left to hold a publisher back.
struct OwnPattern : Scene {
    Publisher<int> early = must(survivor->publisher<int>("p/early"));
    std::optional<Publisher<int>> late;

    void play(const Script& script) override {
        const auto self = join_as_victim();
        script.operation([&] {
            auto pattern = self.pattern_subscriber({{"p/*"}}, strict()).value();
            pattern.take().value();
        });
    }
    void meanwhile(Fate fate) override {
        if (fate == Fate::killed) late = must(survivor->publisher<int>("p/late"));
    }
    void afterwards(Fate /*fate*/) override {
        bury();
        REQUIRE(early.subscriber_count() == 0);
        REQUIRE((!late || late->subscriber_count() == 0));
    }
};

struct Trace : Scene {
    Publisher<int> out = must(survivor->publisher<int>("traced"));
    Subscriber<int> in = must(survivor->subscriber<int>("traced", lossless(1)));

    void play(const Script& script) override {
        const auto self = join_as_victim();
        script.operation([&] { self.tracer("traced").value(); });
    }
    void meanwhile(Fate /*fate*/) override {
        must(out.publish(1));
        REQUIRE(*must(in.take()) == 1);
    }
    void afterwards(Fate fate) override {
        bury();
        auto tracer = must(survivor->tracer("traced"));
        meanwhile(fate);
        std::vector<Stage> stages;
        must(tracer.collect(stages));
        REQUIRE(stages.size() == 2);
    }
};

}  // namespace

TEST_CASE("every point of making a pattern's subscriber") {
    SKIP_UNLESS_TRACING();
    at_every_point<MakeChild>(GENERATE(false, true));
}

TEST_CASE("every point of a pattern's life") {
    SKIP_UNLESS_TRACING();
    at_every_point<OwnPattern>();
}

TEST_CASE("every point of a tracer's life") {
    SKIP_UNLESS_TRACING();
    at_every_point<Trace>();
}

}  // namespace floe::test
