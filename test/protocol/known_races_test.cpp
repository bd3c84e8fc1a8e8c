// Races that random kills do not find. Each test stops a real process at the very instruction.

#include "protocol/window.hpp"
#include "support/insides.hpp"
#include "support/sleeper.hpp"
#include "support/victim.hpp"

namespace floe::test {
namespace {

using detail::LinkKind;
using detail::LinkState;
using Script = Victim::Script;

/// Brings each new victim one instruction further than the one before.
class Stride {
public:
    /// False if the operation ended first.
    bool advance(Victim& victim) {
        if (!path_.empty()) {
            auto visits = std::count(path_.begin() + 1, path_.end(), path_.back());
            while (visits-- > 0) victim.run_to(path_.back());
            if (victim.step() == Victim::Step::finished) return false;
        }
        path_.push_back(victim.address());
        return true;
    }

    std::size_t length() const { return path_.size(); }

private:
    std::vector<std::uintptr_t> path_;
};

/// Calls `play` for each instruction of an operation, until it says that the operation is over.
void at_every_instruction(const std::function<bool(Stride&)>& play) {
    Stride stride;
    while (play(stride)) continue;
    CHECK(stride.length() > 30);
}

}  // namespace

TEST_CASE("a subscriber whose link appears after reclaim has passed it reads no unpublished loan") {
    SKIP_UNLESS_TRACING();
    const QuietDomain domain(pools({{128, 6}}));
    const bool strict = GENERATE(false, true);
    const int history = GENERATE(0, 2);
    const Steps steps;
    const auto participant = domain.join();
    auto out = must(participant.publisher<Large>("t", with_history(2)));
    publish_range(out, 0, 3);
    Victim late([&](const Script& script) {
        const auto self = domain.join();
        std::optional<Subscriber<Large>> in;
        script.operation([&] {
            in = self.subscriber<Large>("t", {strict, 8}, {unsigned(history), 8}).value();
        });
        steps.reach(1);
        steps.await(2);
        verify(take_all(*in) == range(100 - history, 101) && in->lost() == 0);
    });
    const Insides insides(domain);
    late.step_until([&] { return insides.has_link(0) && insides.link(0).start != 0; });
    REQUIRE(LinkState(insides.link(0).state).kind() == LinkKind::vacant);

    publish_range(out, 3, 100);
    std::vector<Loan<Large>> loans;
    while (loans.size() < 4) *loans.emplace_back(must(out.loan())) = -1;
    late.resume();
    steps.await(1);
    *loans[0] = 100;
    must(out.publish(std::move(loans[0])));
    steps.reach(2);
    CHECK(late.succeeds());
}

TEST_CASE("a subscriber that resumes after its channel and link were reused disturbs nobody") {
    SKIP_UNLESS_TRACING();
    Config config = pools({{128, 16}});
    config.limits.publishers = 1;
    const QuietDomain domain(config);
    const auto participant = domain.join();
    at_every_instruction([&](Stride& stride) {
        const Steps steps;
        std::optional old = must(participant.publisher<Large>("t", with_history(3)));
        publish_range(*old, 0, 3);
        Victim stopped([&](const Script& script) {
            auto in = domain.join().subscriber<Large>("t", keep_latest(8), {3, 8}).value();
            std::vector<int> seen{*in.take().value()};
            Sample<Large> sample;
            script.operation([&] { sample = in.take().value(); });
            seen.push_back(*sample);
            for (const int value : take_all(in)) seen.push_back(value);
            verify(std::is_sorted(seen.begin(), seen.end()));
            verify(std::vector<int>(seen.end() - 4, seen.end()) == range(10, 14));
            verify(seen.size() + in.lost() == 7);
        });
        const bool inside = stride.advance(stopped);
        old.reset();
        auto out = must(participant.publisher<Large>("t"));
        auto witness = must(participant.subscriber<Large>("t", lossless(8)));
        for (int i = 0; i < 16; ++i) *must(out.loan()) = -1;
        publish_range(out, 10, 14);
        stopped.resume();
        REQUIRE(stopped.succeeds());
        REQUIRE(take_all(witness) == range(10, 14));
        return inside;
    });
}

TEST_CASE("a loan or sample that outlives its endpoint keeps its chunk, and only that") {
    const QuietDomain domain(pools({{128, 4}}));
    const auto participant = domain.join();
    std::optional out = must(participant.publisher<Large>("old", blocking_for(0ms)));
    std::optional in = must(participant.subscriber<Large>("old", lossless(1)));
    must(out->publish(1));
    auto sample = must(in->take());
    must(out->publish(2));
    auto loan = must(out->loan());
    in.reset();
    CHECK(out->subscriber_count() == 0);
    must(out->publish(3));
    out.reset();

    auto next = must(participant.publisher<Large>("new"));
    auto reader = must(participant.subscriber<Large>("new", lossless(4)));
    publish_range(next, 10, 12);
    expect_error(next.loan(), Errc::pool_exhausted);
    *loan = -1;
    CHECK(*sample == 1);
    CHECK(take_all(reader) == range(10, 12));
    loan.reset();
    sample.reset();
    CHECK(count_loanable(participant, 128) == 4);
}

TEST_CASE("a waker that stops half-way does not make other publishers skip the wake") {
    SKIP_UNLESS_TRACING();
    const QuietDomain domain(pools({{128, 16}}));
    const auto participant = domain.join();
    auto out = must(participant.publisher<Large>("t"));
    const Insides insides(domain);
    at_every_instruction([&](Stride& stride) {
        Child sleeper([&] {
            auto in = domain.join().subscriber<Large>("t", keep_latest(2)).value();
            while (*in.take(forever).value() != 2) continue;
        });
        REQUIRE(eventually([&] { return out.subscriber_count() == 1; }));
        Victim waker([&](const Script& script) {
            auto own = domain.join().publisher<Large>("t").value();
            own.publish(0).value();
            auto loan = own.loan().value();
            *loan = 1;
            script.operation([&] { own.publish(std::move(loan)).value(); });
        });
        REQUIRE(
            eventually([&] { return insides.channel(1)->armed != 0 && is_asleep(sleeper.pid()); }));
        const bool inside = stride.advance(waker);
        must(out.publish(2));
        REQUIRE(sleeper.succeeds());
        waker.resume();
        REQUIRE(waker.succeeds());
        return inside;
    });
}

TEST_CASE("a publisher that pauses anywhere wakes a first sleep that began meanwhile") {
    SKIP_UNLESS_TRACING();
    const QuietDomain domain(pools({{128, 16}}));
    const auto keeper = domain.join();
    at_every_instruction([&](Stride& stride) {
        const Steps steps;
        Child sleeper([&] {
            auto in = domain.join().subscriber<Large>("t", keep_latest(2)).value();
            steps.reach(1);
            steps.await(2);
            verify(*in.take().value() == 0);
            steps.reach(3);
            verify(*in.take(forever).value() == 1);
            steps.reach(4);
        });
        steps.await(1);
        Victim publisher([&](const Script& script) {
            auto out = domain.join().publisher<Large>("t").value();
            out.publish(0).value();
            auto loan = out.loan().value();
            *loan = 1;
            script.operation([&] { out.publish(std::move(loan)).value(); });
            steps.await(4);  // Closing would wake it too.
        });
        const bool inside = stride.advance(publisher);
        steps.reach(2);
        REQUIRE(eventually([&] {
            return steps.has_reached(4) || (steps.has_reached(3) && is_asleep(sleeper.pid()));
        }));
        publisher.resume();
        REQUIRE(sleeper.succeeds());
        REQUIRE(publisher.succeeds());
        return inside;
    });
}

TEST_CASE("a process stopped inside the registry mutex blocks neither clean-up nor closing") {
    SKIP_UNLESS_TRACING();
    QuietDomain domain(pools({{128, 8}}));
    domain.options.registry_timeout = 20ms;
    const Steps steps;
    std::optional participant = domain.join();
    std::optional out = must(participant->publisher<Large>("t", blocking_for(patience)));
    std::optional in = must(participant->subscriber<Large>("t", lossless(8)));
    Child doomed([&] {
        const auto full = domain.join().subscriber<Large>("t", lossless(1)).value();
        steps.reach(1);
        sleep_until_killed();
    });
    steps.await(1);
    Victim holder([&](const Script& script) {
        const auto self = domain.join("debugged");
        script.operation([&] { self.publisher<Large>("other").value(); });
    });
    const Insides insides(domain);
    holder.step_until([&] { return insides.someone_holds_the_mutex(); });

    must(out->publish(0));
    doomed.kill();
    publish_range(*out, 1, 4);
    CHECK(take_all(*in) == range(0, 4));
    expect_error(participant->publisher<Large>("new"), Errc::timed_out, {"debugged"});
    in.reset();
    out.reset();
    participant.reset();
    holder.resume();
    CHECK(holder.succeeds());
}

TEST_CASE("a subscriber that arrives as a topic is offered again starts at no reused sample") {
    SKIP_UNLESS_TRACING();
    const QuietDomain domain(pools({{128, 4}}));
    auto out = must(domain.join().publisher<Large>("t", with_history(2)));
    publish_range(out, 0, 2);
    out.withdraw();
    Victim late([&](const Script& script) {
        const auto self = domain.join();
        std::optional<Subscriber<Large>> in;
        script.operation([&] { in = self.subscriber<Large>("t", lossless(8), {2, 8}).value(); });
        verify(take_all(*in).empty());
    });
    const Insides insides(domain);
    late.step_until([&] { return insides.has_link(0) && insides.link(0).start != 0; });
    out.offer();
    late.resume();
    CHECK(late.succeeds());
}

TEST_CASE("a Latest has the value of a publisher that is listed, and has stopped in its offer") {
    SKIP_UNLESS_TRACING();
    const QuietDomain domain(pools({{128, 4}}));
    Victim offering([&](const Script& script) {
        auto out = domain.join().publisher<Large>("t", with_history(1)).value();
        out.publish(1).value();
        out.withdraw();
        script.operation([&] { out.offer(); });
    });
    const auto self = domain.join();
    auto latest = must(self.latest<Large>("t"));
    expect_error(latest.get(), Errc::empty);
    offering.step_until([&] { return must(self.find("t")).size() == 2; });
    CHECK(must(latest.get()) == 1);
    offering.resume();
    CHECK(offering.succeeds());
}

TEST_CASE("a batch that resumes after its drained channel was reused reads nothing of the heir") {
    SKIP_UNLESS_TRACING();
    Config config = pools({{128, 16}});
    config.limits.publishers = 1;
    const QuietDomain domain(config);
    const auto participant = domain.join();
    std::optional old = must(participant.publisher<Large>("t", with_history(1)));
    must(old->publish(1));
    Victim stopped([&](const Script& script) {
        auto in = domain.join().subscriber<Large>("t", lossless(8), {1, 8}).value();
        script.operation([&] { verify(in.take_batch(8, [](int) {}).value() == 1); });
    });
    const Insides insides(domain);
    stopped.step_until([&] { return insides.link(0).cursor == insides.channel(0)->head; });
    old.reset();
    auto heir = must(participant.publisher<Large>("other"));
    publish_range(heir, 0, 16 * static_cast<int>(insides.ring(0).length()) + 8);
    stopped.resume();
    CHECK(stopped.succeeds());
}

TEST_CASE("idle publishers hoard no chunks") {
    const QuietDomain domain(pools({{128, 4096}}));
    const auto participant = domain.join();
    std::vector<Publisher<Large>> idle;
    for (int i = 0; i < 64; ++i) {
        idle.push_back(must(participant.publisher<Large>("idle" + std::to_string(i))));
        publish_range(idle.back(), 0, 100);
    }
    PublisherOptions options;
    options.max_loans = 256;
    std::vector<Loan<Large>> loans;
    for (int i = 0; i < 16; ++i) {
        auto greedy = must(participant.publisher<Large>("greedy", options));
        for (int n = 0; n < 256; ++n) loans.push_back(greedy.loan().value());
    }
    CHECK(chunks_used(participant) == 4096);
    expect_error(idle[0].loan(), Errc::pool_exhausted);
    loans.pop_back();
    CHECK(idle[0].loan().has_value());
}

TEST_CASE("a publisher that dies between the ring and the head has published") {
    SKIP_UNLESS_TRACING();
    const QuietDomain domain(pools({{128, 4}}));
    const bool take_first = GENERATE(false, true);
    const auto participant = domain.join();
    auto in = must(participant.subscriber<Large>("t", lossless(4)));
    Victim doomed([&](const Script& script) {
        auto out = domain.join().publisher<Large>("t").value();
        script.operation([&] { out.publish(1).value(); });
    });
    const Insides insides(domain);
    const detail::Channel channel = insides.channel(0);
    const std::uint64_t head = channel->head;
    doomed.step_until([&] { return insides.ring(0).content_of(head).has_value(); });
    REQUIRE(channel->head == head);
    doomed.kill();

    if (take_first) CHECK(take_all(in) == range(1, 2));
    auto next = must(participant.publisher<Large>("t"));
    CHECK(channel->head > head);
    CHECK(count_loanable(participant, 128) == (take_first ? 4 : 3));
    must(next.publish(2));
    CHECK(take_all(in) == range(take_first ? 2 : 1, 3));
    CHECK(in.lost() == 0);
}

TEST_CASE("a wait set that saw the last pin set hears that the take has let go of it again") {
    SKIP_UNLESS_TRACING();
    const QuietDomain domain(pools({{128, 6}}));
    const Steps steps;
    Victim reader([&](const Script& script) {
        const auto self = domain.join();
        auto gone = std::optional(self.publisher<Large>("t").value());
        auto out = self.publisher<Large>("t").value();
        auto in = self.subscriber<Large>("t", keep_latest(4), {0, 1}).value();
        auto set = self.wait_set().value();
        gone->publish(1).value();
        gone.reset();
        set.attach(in).value();
        std::thread waiter([&] {
            steps.await(1);
            verify_error(set.wait(0s), Errc::timed_out);
            steps.reach(2);
        });
        script.operation([&] { verify_error(in.take(), Errc::empty); });
        waiter.join();
        verify(out.publish(2) && set.wait(0s));
    });
    const Insides insides(domain);
    reader.step_until([&] { return insides.pin(0) != 0; });
    insides.channel(0)->tail = insides.channel(0)->head.load();  // As an eviction does.
    steps.reach(1);
    steps.await(2);
    reader.resume();
    CHECK(reader.succeeds());
}

TEST_CASE("a request hears of its server's death, though a newcomer takes that entry at once") {
    SKIP_UNLESS_TRACING();
    const QuietDomain domain(pools({{128, 6}}));
    const auto self = domain.join();
    Child server([&] {
        const auto serving = domain.join().server<int, int>("s").value();
        sleep_until_killed();
    });
    REQUIRE(eventually([&] { return must(self.find("s")).size() == 1; }));
    auto pending = must(must(self.client<int, int>("s")).send(1));
    auto set = must(self.wait_set());
    must(set.attach(pending));
    Victim cleaner([&](const Script& script) {
        auto other = domain.join().client<int, int>("s").value();
        script.operation([&] { verify(!other.wait_for_server(0s)); });
    });
    const Sleeper waiter([&] { return set.wait(); });
    server.kill();
    const Insides insides(domain);
    cleaner.step_until([&] { return insides.subscriber(0).tenancy.is_closed(); });
    const auto newcomer = must(self.subscriber<Large>("unrelated", keep_latest(1)));
    REQUIRE(insides.subscriber(0)->endpoint.id == newcomer.id());
    cleaner.resume();
    CHECK((cleaner.succeeds() && waiter.succeeds()));
}

TEST_CASE("Latest gives the newest value, wherever in its take a drained channel is reused") {
    SKIP_UNLESS_TRACING();
    Config config = pools({{128, 4}});
    config.limits.publishers = 2;
    const QuietDomain domain(config);
    const auto participant = domain.join();
    at_every_instruction([&](Stride& stride) {
        Victim reader([&](const Script& script) {
            const auto self = domain.join();
            auto latest = self.latest<int>("t").value();
            std::optional brief = self.publisher<int>("t").value();
            auto out = self.publisher<int>("t").value();
            brief->publish(1).value();
            brief.reset();
            verify(latest.get().value() == 1);
            publish_range(out, 2, 11);
            script.operation([&] { verify(latest.get().value() == 10); });
        });
        const bool inside = stride.advance(reader);
        const auto heir = must(participant.publisher<int>("other"));
        reader.resume();
        REQUIRE(reader.succeeds());
        return inside;
    });
}

}  // namespace floe::test
