// A source is ready exactly while a take would give something new, and no wake-up is lost.

#include <poll.h>
#include <sys/resource.h>

#include <thread>

#include "support/domain.hpp"
#include "support/sleeper.hpp"

namespace floe::test {
namespace {

bool reports(WaitSet& set) {
    return set.wait(0ms).has_value();
}

}  // namespace

TEST_CASE("at max_held a source is not ready, and a release on another thread wakes its waiter") {
    const TestDomain domain;
    const auto self = domain.join();
    const Report when = GENERATE(Report::while_ready, Report::on_arrival);
    const Timeout deadline = GENERATE(forever, Timeout(1ms));
    auto in = must(self.subscriber<int>("t", lossless(4), {0, 2, deadline}));
    auto out = must(self.publisher<int>("t"));
    auto set = must(self.wait_set());
    must(set.attach(in, 0, when));
    publish_range(out, 0, 3);
    REQUIRE(reports(set));
    auto held = std::pair(must(in.take()), must(in.take()));
    expect_error(in.take(), Errc::limit_reached);
    expect_error(set.wait(5ms), Errc::timed_out);

    Sleeper waiter([&] { return set.wait(); });
    held.first.reset();
    CHECK(waiter.succeeds());
    CHECK(*must(in.take()) == 2);
}

TEST_CASE("a listener whose samples other threads release is never called in vain, nor stalls") {
    const TestDomain domain;
    const auto self = domain.join();
    const int total = slow ? 2000 : 50'000;
    auto in = must(self.subscriber<int>("t", lossless(16), {0, 1}));
    auto out = must(self.publisher<int>("t", blocking_for(patience)));
    Sample<int> slot;
    std::atomic<bool> is_filled{false};
    auto listener = must(self.listener());
    must(listener.attach(in, [&] {
        slot = in.take().value();
        is_filled = true;
    }));
    std::thread sender([&] { publish_range(out, 0, total); });
    for (int next = 0; next < total; ++next) {
        while (!is_filled.exchange(false)) std::this_thread::yield();
        const Sample<int> sample = std::exchange(slot, {});
        REQUIRE(*sample == next);
    }
    sender.join();
}

TEST_CASE("at max_held a subscriber's descriptor is not readable until a release") {
    const TestDomain domain;
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", lossless(4), {0, 1}));
    auto out = must(self.publisher<int>("t"));
    publish_range(out, 0, 2);
    pollfd request{must(in.descriptor()), POLLIN, 0};
    auto held = must(in.take());
    expect_error(in.take(), Errc::limit_reached);
    CHECK(poll(&request, 1, 0) == 0);
    held.reset();
    CHECK(poll(&request, 1, 30'000) == 1);
}

TEST_CASE("a request whose client holds all the responses that it may is ready after a release") {
    const TestDomain domain;
    const auto self = domain.join();
    auto server = must(self.server<int, int>("s"));
    auto pending = must(must(self.client<int, int>("s")).send(0));
    const auto request = must(server.take());
    auto set = must(self.wait_set());
    must(set.attach(pending));
    std::vector<Response<int>> held;
    for (std::uint32_t count = 0; count <= max_handles; ++count) {
        must(server.respond(request, 1, Then::more));
        if (count < max_handles) held.push_back(must(pending.take()));
    }
    expect_error(pending.take(), Errc::limit_reached);
    CHECK_FALSE(reports(set));
    Sleeper waiter([&] { return set.wait(); });
    held.pop_back();
    CHECK(waiter.succeeds());
    must(pending.take());
}

TEST_CASE("a request is ready for the loss of its server until a take has told of that") {
    const TestDomain domain;
    const auto self = domain.join();
    std::optional server = must(self.server<int, int>("s"));
    auto pending = must(must(self.client<int, int>("s")).send(0));
    auto set = must(self.wait_set());
    must(set.attach(pending));
    server.reset();
    CHECK((reports(set) && reports(set)));
    expect_error(pending.take(), Errc::peer_gone);
    CHECK_FALSE(reports(set));
    expect_error(pending.take(), Errc::peer_gone);
}

TEST_CASE("no count of an earlier publisher's samples hides an arrival from a later one") {
    for (int sent = 254; sent <= 258; ++sent) {
        CAPTURE(sent);
        const TestDomain domain;
        const auto self = domain.join();
        auto in = must(self.subscriber<int>("t", keep_latest(1)));
        auto set = must(self.wait_set());
        must(set.attach(in, 0, Report::on_arrival));
        std::optional first = must(self.publisher<int>("t"));
        publish_range(*first, 0, sent);
        REQUIRE(reports(set));
        must(in.take());
        first.reset();
        const auto takes_its_entry = must(self.publisher<int>("other"));
        auto second = must(self.publisher<int>("t"));
        must(second.publish(0));
        CHECK(reports(set));
    }
}

TEST_CASE("a missed deadline is one arrival, and a lasting refusal does not hide it") {
    const TestDomain domain;
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", keep_latest(1), {0, 8, 2ms}));
    const auto wrong = must(self.publisher<long>("t"));
    expect_error(in.take(), Errc::type_mismatch);
    auto set = must(self.wait_set());
    must(set.attach(in, 0, Report::on_arrival));
    for (int period = 0; period < 3; ++period) {
        must(set.wait(patience));
        expect_error(set.wait(5ms), Errc::timed_out);
        expect_error(in.take(), Errc::deadline_missed);
    }
}

TEST_CASE("a sleeping take does not spin on a refusal that it has reported") {
    const TestDomain domain;
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", keep_latest(1)));
    const auto wrong = must(self.publisher<long>("t"));
    expect_error(in.take(forever), Errc::type_mismatch);
    const auto start = std::chrono::steady_clock::now();
    expect_error(in.take(forever), Errc::type_mismatch);
    CHECK(std::chrono::steady_clock::now() - start >= 100ms);
}

TEST_CASE(
    "a sample that needs a descriptor is kept, keeps its place, and does not keep its waiter "
    "busy") {
    const TestDomain domain;
    const auto self = domain.join();
    auto in = must(self.subscriber<char[]>("t", lossless(4)));
    auto small = must(self.publisher<char[]>("t"));
    must(small.publish("a", 1));
    must(in.take());
    const auto other = domain.join();
    auto large = must(other.publisher<char[]>("t"));
    must(large.publish(must(large.loan(5000))));
    auto set = must(self.wait_set());
    must(set.attach(in));

    rlimit limit{};
    REQUIRE(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    const rlimit none{0, limit.rlim_max};
    REQUIRE(setrlimit(RLIMIT_NOFILE, &none) == 0);
    const auto start = std::chrono::steady_clock::now();
    const auto refused = in.take();
    const bool is_retried = set.wait(patience).has_value();
    const auto pause = std::chrono::steady_clock::now() - start;
    const bool is_refused_again = small.publish("b", 1) && !in.take();
    REQUIRE(setrlimit(RLIMIT_NOFILE, &limit) == 0);

    expect_error(refused, Errc::limit_reached, {"ulimit -n"});
    CHECK((is_retried && pause >= 100ms && is_refused_again));
    must(set.wait(patience));
    CHECK(must(in.take()).size() == 5000);
    CHECK(must(in.take()).size() == 1);
    CHECK(in.lost() == 0);
}

}  // namespace floe::test
