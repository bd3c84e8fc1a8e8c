#include <fnmatch.h>

#include <map>
#include <random>
#include <thread>

#include "support/domain.hpp"

namespace floe::test {
namespace {

std::vector<int> numbers_of(UntypedSubscriber& subscriber) {
    std::vector<int> numbers;
    while (const auto sample = subscriber.take()) {
        std::memcpy(&numbers.emplace_back(), sample->data(), sizeof(int));
    }
    return numbers;
}

std::vector<std::string> topics_of(PatternSubscriber& pattern) {
    std::vector<std::string> topics;
    while (const auto match = pattern.take()) topics.push_back(match->topic);
    return topics;
}

PatternOptions all_lossless() {
    PatternOptions options;
    options.lossless = {"*"};
    return options;
}

using Names = std::vector<std::string>;

}  // namespace

TEST_CASE(
    "a pattern gets the first samples of a publisher that came and went while it was stopped") {
    const TestDomain domain;
    const Steps steps;
    Child watcher([&] {
        auto pattern = domain.join().pattern_subscriber({{"cam/*"}}).value();
        steps.reach(1);
        Match match = pattern.take(patience).value();
        verify(match.topic == "cam/front" && numbers_of(match.subscriber) == range(0, 5));
        verify_error(pattern.take(), Errc::empty);
    });
    steps.await(1);
    watcher.stop();
    Child([&] {
        const auto self = domain.join();
        auto front = self.publisher<Large>("cam/front").value();
        auto other = self.publisher<int>("other").value();
        verify(front.subscriber_count() == 1 && other.subscriber_count() == 0);
        publish_range(front, 0, 5);
    }).wait();
    watcher.resume();
    CHECK(watcher.succeeds());
}

TEST_CASE("a pattern gets the history of those that were there, and one subscriber for a topic") {
    const TestDomain domain;
    const auto self = domain.join("camera");
    auto first = must(self.publisher<int>("t", with_history(3)));
    publish_range(first, 0, 5);
    PatternOptions options;
    options.history = max_depth;
    options.depth = 1;
    auto pattern = must(domain.join().pattern_subscriber({{"t", "?"}}, options));
    auto second = must(self.publisher<int>("t"));
    must(second.publish(5));

    Match match = must(pattern.take());
    expect_error(pattern.take(), Errc::empty);
    REQUIRE(match.subscriber.take());
    CHECK(match.subscriber.last_sender().participant == "camera");
    CHECK(match.subscriber.last_sender().history == 3);
    CHECK(numbers_of(match.subscriber) == range(3, 6));
}

TEST_CASE("a filter leaves out names, events and its own publishers as asked") {
    const TestDomain domain;
    const auto self = domain.join();
    const auto other = domain.join();
    PatternOptions options;
    options.events = GENERATE(false, true);
    options.ignore_own = true;
    const TopicFilter filter{{"a/*", "b/*"}, {"*/raw"}, {"a/*", "c/*"}};
    std::optional<PatternSubscriber> pattern;
    const bool comes_first = GENERATE(false, true);
    if (comes_first) pattern = must(self.pattern_subscriber(filter, options));
    std::vector<Publisher<int>> publishers;
    for (const char* name : {"a/x", "a/raw", "b/x", "c/x"})
        publishers.push_back(must(other.publisher<int>(name)));
    publishers.push_back(must(self.publisher<int>("a/own")));
    auto notifier = must(other.notifier("a/event"));
    if (!comes_first) pattern = must(self.pattern_subscriber(filter, options));
    notifier.notify(7);

    CHECK(must(pattern->take()).topic == "a/x");
    if (options.events) {
        Match event = must(pattern->take());
        CHECK((event.is_event && event.topic == "a/event"));
        CHECK(numbers_of(event.subscriber) == std::vector{7});
    }
    expect_error(pattern->take(), Errc::empty);
}

TEST_CASE("a pattern wakes a wait set, and its subscribers that were not taken close with it") {
    const TestDomain domain;
    const auto self = domain.join();
    std::optional pattern = must(self.pattern_subscriber({{"*"}}));
    auto set = must(self.wait_set());
    must(set.attach(*pattern));
    expect_error(set.wait(0s), Errc::timed_out);
    std::optional<Publisher<int>> kept;
    std::thread maker([&] { kept = self.publisher<int>("kept").value(); });
    CHECK(must(set.wait(patience)).contains(*pattern));
    maker.join();
    const Match match = must(pattern->take());
    const auto left = must(self.publisher<int>("left"));
    CHECK(left.subscriber_count() == 1);

    pattern.reset();
    CHECK(kept->subscriber_count() == 1);
    CHECK(left.subscriber_count() == 0);
}

TEST_CASE("a publisher that may not be held back gets a second subscriber of a lossless pattern") {
    const TestDomain domain;
    const auto self = domain.join();
    PublisherOptions never;
    never.never_block = true;
    std::optional<PatternSubscriber> pattern;
    const bool comes_first = GENERATE(false, true);
    if (comes_first) pattern = must(self.pattern_subscriber({{"t"}}, all_lossless()));
    auto plain = must(self.publisher<int>("t"));
    auto hasty = must(self.publisher<int>("t", never));
    if (!comes_first) pattern = must(self.pattern_subscriber({{"t"}}, all_lossless()));
    auto later = must(self.publisher<int>("t"));
    for (auto* out : {&plain, &hasty, &later}) must(out->publish(out == &hasty ? 2 : 1));

    Match lossless = must(pattern->take());
    Match lossy = must(pattern->take());
    expect_error(pattern->take(), Errc::empty);
    CHECK(lossless.subscriber.delivery().lossless);
    CHECK(numbers_of(lossless.subscriber) == std::vector{1, 1});
    CHECK_FALSE(lossy.subscriber.delivery().lossless);
    CHECK(numbers_of(lossy.subscriber) == std::vector{2});
    expect_error(lossless.subscriber.take(), Errc::empty);
    pattern.reset();
    CHECK(must(self.publisher<int>("t")).subscriber_count() == 1);
}

TEST_CASE("a pattern's queues suit the size of the samples and the pools") {
    const TestDomain domain(pools({{128, 40}, {1024, 100}}));
    const auto self = domain.join();
    PatternOptions options;
    options.lossless = {"strict*"};
    options.max_bytes = 30 << 10;
    auto pattern = must(self.pattern_subscriber({{"*"}}, options));
    const auto wide = must(self.publisher<std::array<char, 1000>>("wide"));
    auto first = must(self.publisher<Large>("strict1", blocking_for(0s)));
    const auto second = must(self.publisher<Large>("strict2"));
    std::map<std::string, std::uint32_t> depths;
    publish_range(first, 0, 10);
    expect_error(first.publish(10), Errc::timed_out);
    while (const auto match = pattern.take())
        depths[match->topic] = match->subscriber.delivery().depth;
    CHECK(depths == decltype(depths){{"wide", 30}, {"strict1", 10}, {"strict2", 5}});
}

TEST_CASE("a pattern gets more than the usual depth while the registry is nearly empty") {
    Config config;
    config.limits.registry_mib = 64;
    const TestDomain domain(config);
    const auto self = domain.join();
    PatternOptions options;
    options.depth = 4096;
    auto pattern = must(self.pattern_subscriber({{"*"}}, options));
    std::vector<Publisher<int>> publishers;
    std::vector<std::size_t> kept;
    for (int number = 0; number < 12; ++number) {
        publish_range(publishers.emplace_back(must(self.publisher<int>(std::to_string(number)))), 0,
                      5000);
        Match match = must(pattern.take());
        kept.push_back(numbers_of(match.subscriber).size());
        CHECK(kept.back() + match.subscriber.lost() == 5000);
    }
    CHECK((kept.front() == 4096 && kept.back() == max_depth));
}

TEST_CASE("a pattern with no room fails no publisher, says so, and can catch up") {
    Config config;
    config.limits.subscribers = 6;
    const TestDomain domain(config);
    const auto self = domain.join();
    auto pattern = must(self.pattern_subscriber({{"*"}}));
    std::map<std::string, Publisher<int>> publishers;
    for (const char* name : {"a", "b", "c", "d", "e"})
        publishers.emplace(name, must(self.publisher<int>(name)));
    const auto bystander = must(self.subscriber<int>("e", keep_latest(1)));
    Match a = must(pattern.take());
    const Match b = must(pattern.take());
    const Match c = must(pattern.take());
    expect_error(pattern.take(), Errc::limit_reached, {"2 publishers", "subscribers"});
    CHECK(pattern.unmatched() == 2);
    expect_error(pattern.take(), Errc::empty);
    expect_error(pattern.catch_up(), Errc::limit_reached, {"'d'", "half"});

    publishers.erase("a");
    publishers.erase("e");
    REQUIRE(PatternSubscriber::retire(a.subscriber));
    must(pattern.catch_up());
    CHECK(topics_of(pattern) == Names{"d"});
}

TEST_CASE("retiring subscribers loses no sample of publishers that come and go") {
    const TestDomain domain;
    auto pattern = must(domain.join().pattern_subscriber({{"t"}}, all_lossless()));
    const int count = slow ? 200 : 2000;
    Child maker([&] {
        const auto self = domain.join();
        PublisherOptions options;
        options.wait_for_backlog = patience;
        for (int value = 0; value < count; ++value) {
            self.publisher<int>("t", options).value().publish(value).value();
            if (value % 3 == 0) std::this_thread::yield();
        }
    });
    std::vector<int> seen;
    while (static_cast<int>(seen.size()) < count) {
        Match match = must(pattern.take(patience));
        do {
            for (const int value : numbers_of(match.subscriber)) seen.push_back(value);
        } while (!PatternSubscriber::retire(match.subscriber));
    }
    CHECK(seen == range(0, count));
    CHECK(maker.succeeds());
}

TEST_CASE("patterns, deepening and tracers leave the registry to programs") {
    Config config;
    config.limits.registry_mib = 1;
    const TestDomain domain(config);
    const auto self = domain.join();
    auto bystander = must(self.subscriber<int>("precious", keep_latest(8)));
    must(must(self.publisher<int>("precious")).publish(7));
    auto pattern = must(self.pattern_subscriber({{"t*"}}));
    auto tracer = must(self.tracer());
    std::vector<Publisher<int>> publishers;
    std::vector<Match> matches;
    std::vector<Stage> stages;
    for (int number = 0; number < 500; ++number) {
        must(publishers.emplace_back(must(self.publisher<int>("t" + std::to_string(number))))
                 .publish(number));
        static_cast<void>(tracer.collect(stages));
        auto match = pattern.take();
        if (!match) continue;
        static_cast<void>(match->subscriber.deepen(max_deepened >> number % 8));
        CHECK(numbers_of(match->subscriber) == std::vector{number});
        matches.push_back(std::move(*match));
    }
    CHECK(matches.size() > 20);
    expect_error(pattern.catch_up(), Errc::limit_reached, {"registry_mib"});
    CHECK(take_all(bystander) == std::vector{7});
}

TEST_CASE("deepening does not bring back chunks whose samples have left the ring") {
    const TestDomain domain(pools({{1024, 4}}));
    const auto self = domain.join();
    auto in = must(self.untyped_subscriber("t", keep_latest(8)));
    auto out = must(self.publisher<char[]>("t"));
    for (int number = 0; number < 104; ++number)
        must(out.publish(must(out.loan(number < 4 ? 1000 : 1))));
    must(in.deepen(4096));
    CHECK(count_loanable(self, 1000) == 4);
}

TEST_CASE("globs match as fnmatch has it in the C locale") {
    std::mt19937 random(17);
    const auto pick = [&](const Names& parts, unsigned most) {
        std::string text;
        for (auto left = random() % most; left != 0; --left) text += parts[random() % parts.size()];
        return text;
    };
    const Names globs{"a",    "b",     "/",    "*",    "*",    "?",
                      "\\*",  "[a-b]", "[!a]", "[]a]", "[a-]", "[[:digit:]b]",
                      "[\\]]"};
    int matched = 0;
    for (int round = 0; round < 20'000; ++round) {
        const std::string glob = pick(globs, 5);
        const std::string name = pick({"a", "b", "/", "*", "]", "-", "1"}, 5);
        const bool expected = fnmatch(glob.c_str(), name.c_str(), 0) == 0;
        if (matches(glob, name) != expected) FAIL(glob << ' ' << name);
        matched += expected ? 1 : 0;
    }
    CHECK(matched > 1000);
    CHECK((matches("[a", "[a") && !matches("a\\", "a\\") && matches("??", "\xc3\xa4")));
}

TEST_CASE("a pattern refuses what it cannot use") {
    const TestDomain domain;
    const auto self = domain.join();
    expect_error(self.pattern_subscriber({{""}}), Errc::bad_name);
    expect_error(self.pattern_subscriber({Names(257, "a")}), Errc::invalid_argument, {"256"});
    PatternOptions options;
    options.depth = 0;
    expect_error(self.pattern_subscriber({{"a"}}, options), Errc::invalid_argument, {"depth"});
    expect_error(must(self.pattern_subscriber({{"a"}})).subscribe("b", false), Errc::bad_name);
}

TEST_CASE("a deepened queue keeps more, and counts exactly what it had lost before") {
    const TestDomain domain;
    const auto self = domain.join();
    auto in = must(self.untyped_subscriber("t", keep_latest(8)));
    auto early = must(self.publisher<Large>("t"));
    const int before = GENERATE(0, 5, 30, 100);
    publish_range(early, 0, before);
    must(in.deepen(200));
    must(in.deepen(250));
    publish_range(early, before, before + 150);
    auto late = must(self.publisher<Large>("t"));
    publish_range(late, before + 150, before + 400);

    const std::uint64_t lost = in.lost();
    const std::vector<int> kept = numbers_of(in);
    CHECK(in.lost() == lost);
    REQUIRE(kept.size() >= 400U + static_cast<unsigned>(std::min(before, 8)));
    CHECK(kept == range(kept.front(), before + 400));
    CHECK(in.lost() == static_cast<std::uint64_t>(kept.front()));
    must(in.deepen(100));
    CHECK(in.delivery().depth == 250);
    expect_error(in.deepen(max_deepened + 1), Errc::invalid_argument);
    expect_error(must(self.untyped_subscriber("u", lossless(1))).deepen(2), Errc::invalid_argument);
}

TEST_CASE("deepening beside a running publisher repeats nothing, and counts every gap") {
    SKIP_UNLESS(linux_backend(), "the registry is too small for the deepest queue");
    const TestDomain domain;
    auto in = must(domain.join().untyped_subscriber("t", keep_latest(2)));
    const int count = slow ? 100'000 : 2'000'000;
    Child sender([&] {
        auto out = domain.join().publisher<int>("t").value();
        publish_range(out, 0, count);
    });
    std::uint64_t taken = 0;
    for (int last = -1; last != count - 1; ++taken) {
        const auto sample = must(in.take(patience));
        int value = 0;
        std::memcpy(&value, sample.data(), sizeof value);
        if (value <= last || static_cast<std::uint64_t>(value) != sample.sequence()) FAIL(value);
        last = value;
        const std::uint32_t depth = in.delivery().depth;
        if (taken % 100 == 0 && depth < max_deepened) static_cast<void>(in.deepen(2 * depth));
    }
    CHECK(taken + in.lost() == static_cast<std::uint64_t>(count));
    CHECK(sender.succeeds());
}

}  // namespace floe::test
