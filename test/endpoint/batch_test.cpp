#include <random>

#include "support/domain.hpp"

namespace floe::test {

TEST_CASE("batches of any size keep order between processes, and lose nothing") {
    const int total = slow ? 20'000 : 300'000;
    const TestDomain domain(pools({{64, GENERATE(3U, 2000U)}}));
    const auto self = domain.join();
    auto in = must(self.subscriber<int, int>("t", lossless(100)));
    auto lax = must(self.subscriber<int, int>("t", keep_latest(2)));
    Child sender([&] {
        std::mt19937 random(1);
        auto out = domain.join().publisher<int, int>("t", blocking_for(patience)).value();
        for (int next = 0; next < total;) {
            const auto fill = [&](std::size_t index, int& value, int& header) {
                verify(header == 0);
                header = -(value = next + static_cast<int>(index));
            };
            const std::size_t count =
                std::min<std::size_t>(1 + random() % 150, std::size_t(total - next));
            const auto sent = out.publish_batch(count, fill);
            if (!sent) verify_error(sent, Errc::pool_exhausted);
            next += static_cast<int>(sent.value_or(0));
            if (!sent) sched_yield();
        }
    });
    std::mt19937 random(2);
    int newest = -1;
    for (int next = 0; next < total;) {
        const auto use = [&](int value, int header) {
            verify(value == next++ && header == -value);
        };
        if (const auto used = in.take_batch(1 + random() % 150, use); !used) {
            verify_error(used, Errc::empty);
            const auto sample = must(in.take(patience));
            use(*sample, sample.header());
        }
        static_cast<void>(lax.take_batch(3, [&](int value, int header) {
            verify(value > std::exchange(newest, value) && header == -value);
        }));
    }
    CHECK(sender.succeeds());
    CHECK(in.lost() == 0);
}

TEST_CASE("a sample whose use throws stays unread, wherever in a batch it is") {
    const TestDomain domain;
    const auto self = domain.join();
    const Delivery delivery = GENERATE(lossless(128), keep_latest(128));
    for (const int bad : {0, 1, 63, 64, 65, 99}) {
        auto in = must(self.subscriber<int>("t", delivery));
        auto out = must(self.publisher<int>("t"));
        publish_range(out, 0, 100);
        CHECK_THROWS(static_cast<void>(in.take_batch(100, [&](int value) {
            if (value == bad) throw std::runtime_error("no");
        })));
        CHECK(take_all(in) == range(bad, 100));
        CHECK(in.lost() == 0);
    }
}

TEST_CASE("an error that comes up behind a batch is left for the next call") {
    const TestDomain domain;
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", lossless(2)));
    must(must(self.publisher<int>("t")).publish(1));
    must(self.publisher<long>("t"));
    CHECK(must(in.take_batch(10, [](int) {})) == 1);
    expect_error(in.take_batch(10, [](int) {}), Errc::type_mismatch);
}

TEST_CASE("max_block covers all the waits of one publish_batch") {
    const TestDomain domain;
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", lossless(1)));
    auto out = must(self.publisher<int>("t", blocking_for(50ms)));
    // Each sample finds room in time, and all of them together do not.
    auto slowly = must(Timer::every(5ms));
    auto listener = must(self.listener());
    must(listener.attach(slowly, [&] { static_cast<void>(in.take()); }));
    CHECK(must(out.publish_batch(1000, [](std::size_t, int&) {})) < 1000);
}

TEMPLATE_TEST_CASE("a batch stops where room ends, and after an exception keeps what was done", "",
                   int, Large) {
    const TestDomain domain(pools({{128, 160}}));
    const auto self = domain.join();
    auto in = must(self.subscriber<TestType>("t", lossless(10)));
    auto out = must(self.publisher<TestType>("t", blocking_for(0ms)));
    const auto fill = [](std::size_t index, TestType& value) { value = static_cast<int>(index); };
    CHECK(must(out.publish_batch(0, fill)) == 0);
    CHECK(must(out.publish_batch(25, fill)) == 10);
    expect_error(out.publish_batch(1, fill), Errc::timed_out);

    const auto choke = [](int value) {
        if (value == 4) throw std::runtime_error("no");
    };
    CHECK_THROWS(static_cast<void>(in.take_batch(10, choke)));
    CHECK(take_all(in) == range(4, 10));
    expect_error(in.take_batch(10, choke), Errc::empty);

    CHECK_THROWS(static_cast<void>(out.publish_batch(
        8, [&](std::size_t index, TestType& value) { choke(value = static_cast<int>(index)); })));
    CHECK(take_all(in) == range(0, 4));
    CHECK(count_loanable(self, 128) == 160);
}

}  // namespace floe::test
