#include <deque>
#include <map>
#include <random>
#include <thread>

#include "support/domain.hpp"

namespace floe::test {

TEST_CASE("keep_latest keeps the newest samples and counts the rest") {
    const TestDomain domain;
    const auto participant = domain.join();
    const int depth = GENERATE(1, 3, 1024);
    const int published = GENERATE(1024, 1025, 2048, 10'000);
    auto out = must(participant.publisher<int>("t", blocking_for(0ms)));
    auto in = must(participant.subscriber<int>("t", keep_latest(unsigned(depth))));
    publish_range(out, 0, published);
    CHECK(in.lost() == unsigned(published - depth));
    CHECK(in.unread() == unsigned(depth));
    CHECK(take_all(in) == range(published - depth, published));
    CHECK(in.lost() == unsigned(published - depth));
}

TEST_CASE("a full lossless subscriber makes publish time out, and the loan can be tried again") {
    const TestDomain domain;
    const int depth = GENERATE(1, 4, 1024);
    auto out = must(domain.join("camera").publisher<int>("frames", blocking_for(5ms)));
    auto in = must(domain.join("recorder").subscriber<int>("frames", lossless(unsigned(depth))));
    publish_range(out, 0, depth);
    auto loan = must(out.loan());
    *loan = depth;
    const auto publish = [&] { return out.publish(std::move(loan)); };
    expect_error(publish(), Errc::timed_out, {"frames", "recorder", "5 ms", "max_block"});
    CHECK(*must(in.take()) == 0);
    must(publish());
    CHECK(take_all(in) == range(1, depth + 1));
    CHECK(in.lost() == 0);
}

TEST_CASE("a lossless subscriber that comes later holds the publisher back at once") {
    const TestDomain domain;
    const auto participant = domain.join();
    auto out = must(participant.publisher<int>("t", blocking_for(0ms)));
    publish_range(out, 0, 5);
    auto in = must(participant.subscriber<int>("t", lossless(2)));
    publish_range(out, 5, 7);
    expect_error(out.publish(7), Errc::timed_out);
    CHECK(take_all(in) == range(5, 7));
}

TEST_CASE("history gives the past that both sides ask for, with the publisher idle") {
    const TestDomain domain;
    const auto participant = domain.join();
    auto out = must(participant.publisher<int>("t", with_history(4)));
    const auto past = [&](Delivery delivery, std::uint32_t history) {
        auto in = must(participant.subscriber<int>("t", delivery, {history, 8}));
        auto values = take_all(in);
        CHECK(in.lost() == 0);
        return values;
    };
    publish_range(out, 0, 2);
    CHECK(past(keep_latest(8), 8) == range(0, 2));
    publish_range(out, 2, 5000);
    CHECK(past(keep_latest(8), 0).empty());
    CHECK(past(keep_latest(8), 2) == range(4998, 5000));
    CHECK(past(keep_latest(1), 8) == range(4999, 5000));
    CHECK(past(lossless(8), 8) == range(4996, 5000));
    CHECK(past(lossless(2), 3) == range(4997, 5000));
}

TEST_CASE("a closed publisher drains before its successor, is not counted and gives no history") {
    const TestDomain domain;
    const auto participant = domain.join();
    auto in = must(participant.subscriber<int>("t", lossless(8)));
    for (int from : {0, 3, 6}) {
        auto out = must(participant.publisher<int>("t", with_history(3)));
        publish_range(out, from, from + 3);
    }
    CHECK(in.publisher_count() == 0);
    auto late = must(participant.subscriber<int>("t", lossless(8), {8, 8}));
    auto out = must(participant.publisher<int>("t"));
    publish_range(out, 9, 12);
    CHECK(in.publisher_count() == 1);
    CHECK(out.subscriber_count() == 2);
    CHECK(take_all(in) == range(0, 12));
    CHECK(take_all(late) == range(9, 12));
}

TEST_CASE("many processes on one topic keep each publisher's order and lose nothing") {
    const TestDomain domain;
    constexpr int publishers = 4;
    constexpr int subscribers = 3;
    constexpr int each = 20'000;
    std::vector<Child> children;
    children.reserve(publishers + subscribers);
    for (int i = 0; i < subscribers; ++i) {
        children.emplace_back([&] {
            auto in = domain.join().subscriber<int>("t", lossless(64)).value();
            std::map<Id, int> next;
            for (int n = 0; n < publishers * each; ++n) {
                const auto sample = in.take(patience).value();
                verify(*sample == next[sample.origin()]++);
            }
            verify(next.size() == publishers && in.lost() == 0);
        });
    }
    for (int i = 0; i < publishers; ++i) {
        children.emplace_back([&] {
            auto out = domain.join().publisher<int>("t", blocking_for(patience)).value();
            verify(eventually([&] { return out.subscriber_count() == subscribers; }));
            publish_range(out, 0, each);
        });
    }
    for (Child& child : children) CHECK(child.succeeds());
}

TEMPLATE_TEST_CASE("a subscriber that races a flat-out publisher accounts for every sample", "",
                   int, Large) {
    const TestDomain domain(pools({{128, 6}}));
    constexpr int total = 300'000;
    auto in = must(domain.join().subscriber<TestType>("t", keep_latest(GENERATE(1U, 16U))));
    Child sender([&] {
        auto out = domain.join().publisher<TestType>("t").value();
        publish_range(out, 0, total);
    });
    std::uint64_t taken = 0;
    for (int last = -1; last != total - 1; ++taken) {
        const auto sample = in.take(patience).value();
        verify(*sample > last && sample.sequence() == unsigned(*sample));
        last = *sample;
    }
    CHECK(taken + in.lost() == total);
    CHECK(sender.succeeds());
}

TEST_CASE("a sleeping take is woken by a publisher that appears later") {
    const TestDomain domain;
    const Steps steps;
    Child sleeper([&] {
        auto in = domain.join().subscriber<int>("t", keep_latest(1)).value();
        verify_error(in.take(1ms), Errc::timed_out);
        steps.reach(1);
        verify(*in.take(forever).value() == 7);
    });
    steps.await(1);
    REQUIRE(eventually([&] { return is_asleep(sleeper.pid()); }));
    auto out = must(domain.join().publisher<int>("t"));
    must(out.publish(7));
    CHECK(sleeper.succeeds());
}

TEST_CASE("one publish wakes more sleepers than the armed word has bits") {
    const TestDomain domain;
    const auto participant = domain.join();
    auto out = must(participant.publisher<int>("t"));
    constexpr int sleepers = 70;
    std::atomic<int> sum{0};
    std::vector<std::thread> threads;
    for (int i = 0; i < sleepers; ++i) {
        std::atomic<pid_t> id{0};
        threads.emplace_back(
            [&, in = must(participant.subscriber<int>("t", keep_latest(1)))]() mutable {
                id = gettid();
                sum += *in.take(forever).value();
            });
        verify(eventually([&] { return id != 0 && is_asleep(id); }));
    }
    must(out.publish(1));
    for (std::thread& thread : threads) thread.join();
    CHECK(sum == sleepers);
}

TEST_CASE("under pressure the oldest unread samples go, and history and the newest stay") {
    const TestDomain domain(pools({{128, 8}, {256, 8}}));
    const auto participant = domain.join();
    auto state = must(participant.publisher<Large>("state", with_history(2)));
    publish_range(state, 0, 2);
    auto stalled = must(participant.subscriber<Large>("stalled", keep_latest(100)));
    auto out = must(participant.publisher<Large>("stalled"));
    publish_range(out, 0, 50);
    CHECK(stalled.lost() == 44);

    CHECK(count_loanable(participant, 128) == 5);  // And none from the larger pool.
    CHECK(take_all(stalled) == range(49, 50));
    CHECK(stalled.lost() == 49);
    auto late = must(participant.subscriber<Large>("state", keep_latest(2), {2, 8}));
    CHECK(take_all(late) == range(0, 2));
}

TEST_CASE("pressure takes nothing that would free nothing") {
    const TestDomain domain(pools({{128, 4}}));
    const auto participant = domain.join();
    auto out = must(participant.publisher<Large>("t"));
    auto relaxed = must(participant.subscriber<Large>("t", keep_latest(8)));
    auto strict = must(participant.subscriber<Large>("t", lossless(8)));
    publish_range(out, 0, 4);
    const auto held = must(strict.take());
    expect_error(out.loan(), Errc::pool_exhausted);
    CHECK(take_all(relaxed) == range(0, 4));
    CHECK(take_all(strict) == range(1, 4));
}

TEMPLATE_TEST_CASE("random operations deliver exactly what a plain queue would", "", int, Large) {
    const TestDomain domain(pools({{128, 200}}));
    const auto participant = domain.join();
    const unsigned seed = GENERATE(1U, 2U, 3U, 4U, 5U);
    CAPTURE(seed);
    std::mt19937 random(seed);
    const auto below = [&](unsigned bound) { return unsigned(random() % bound); };

    struct Model {
        Subscriber<TestType> in;
        Delivery delivery;
        std::deque<int> queue;
        std::uint64_t lost;
    };
    std::deque<Model> models;
    std::deque<std::pair<Sample<TestType>, int>> held;
    std::deque<int> history;
    PublisherOptions options = with_history(3);
    options.max_block = 0ms;
    auto out = must(participant.publisher<TestType>("t", options));

    for (int value = 0; value < 20'000; ++value) {
        const unsigned choice = below(100);
        if (choice < 3 || models.empty()) {
            const Delivery delivery{below(3) == 0, 3 + below(10)};
            const auto past = std::min<std::ptrdiff_t>(below(4), std::ptrdiff_t(history.size()));
            models.push_back(
                {must(participant.subscriber<TestType>("t", delivery, {unsigned(past), 16})),
                 delivery,
                 {history.end() - past, history.end()},
                 0});
            if (models.size() > 4) models.pop_front();
        } else if (choice < 40) {
            const bool full = std::any_of(models.begin(), models.end(), [](const Model& model) {
                return model.delivery.lossless && model.queue.size() >= model.delivery.depth;
            });
            verify(out.publish(value).has_value() != full);
            if (full) continue;
            history.push_back(value);
            if (history.size() > 3) history.pop_front();
            for (Model& model : models) {
                model.queue.push_back(value);
                if (model.queue.size() <= model.delivery.depth) continue;
                model.queue.pop_front();
                ++model.lost;
            }
        } else {
            Model& model = models[below(unsigned(models.size()))];
            auto sample = model.in.take();
            verify(sample.has_value() != model.queue.empty() && model.in.lost() == model.lost);
            if (!sample) continue;
            held.emplace_back(std::move(*sample), model.queue.front());
            model.queue.pop_front();
            if (held.size() > 10) held.erase(held.begin() + below(10));
        }
        for (const auto& [sample, expected] : held) verify(*sample == expected);
    }
    models.clear();
    held.clear();
    CHECK(chunks_used(participant) == (sizeof(TestType) > max_copied_size ? history.size() : 0));
}

}  // namespace floe::test
