#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "support/domain.hpp"

namespace floe::test {

TEST_CASE("handles may be destroyed in any order, and the last takes the domain along") {
    const TestDomain domain;
    std::array<int, 5> order{0, 1, 2, 3, 4};
    do {
        std::optional participant = domain.join();
        std::optional out = must(participant->publisher<int>("t"));
        std::optional in = must(participant->subscriber<int>("t", keep_latest(1)));
        must(out->publish(7));
        Sample<int> sample = must(in->take());
        Loan<int> loan = must(out->loan());
        for (const int which : order) {
            REQUIRE_FALSE(domain.files().empty());
            if (loan) *loan = 8;
            if (sample) REQUIRE(*sample == 7);
            switch (which) {
                case 0: participant.reset(); break;
                case 1: out.reset(); break;
                case 2: in.reset(); break;
                case 3: sample.reset(); break;
                default: loan.reset();
            }
        }
        REQUIRE(domain.files().empty());
    } while (std::next_permutation(order.begin(), order.end()));
}

TEST_CASE("handles in static storage are released at exit") {
    const TestDomain domain;
    Child child([&] {
        static Sample<int> sample;
        static const Participant participant = domain.join();
        static auto in = participant.subscriber<int>("t", keep_latest(1)).value();
        static auto out = participant.publisher<int>("t").value();
        out.publish(1).value();
        sample = in.take().value();
        std::exit(0);
    });
    CHECK(child.succeeds());
    CHECK(domain.files().empty());
}

TEST_CASE("assigning to a handle gives its chunk back") {
    const TestDomain domain;
    const auto participant = domain.join();
    auto out = must(participant.publisher<Large>("t"));
    auto in = must(participant.subscriber<Large>("t", lossless(8)));
    publish_range(out, 0, 2);
    Sample<Large> sample = must(in.take());
    Loan<Large> loan = must(out.loan());
    CHECK(chunks_used(participant) == 3);
    sample = must(in.take());
    loan = must(out.loan());
    CHECK(chunks_used(participant) == 2);
    sample = {};
    loan = {};
    CHECK(chunks_used(participant) == 0);
}

TEMPLATE_TEST_CASE(
    "loans and samples may be released on other threads while their endpoints run and close", "",
    int, Large) {
    const TestDomain domain(pools({{128, 64}}));
    const auto participant = domain.join();
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<std::tuple<Loan<TestType>, Sample<TestType>, int>> queue;
    bool done = false;
    const auto release_all = [&] {
        for (;;) {
            std::unique_lock lock(mutex);
            changed.wait(lock, [&] { return done || !queue.empty(); });
            if (queue.empty()) return;
            const auto [loan, sample, value] = std::move(queue.front());
            queue.pop_front();
            lock.unlock();
            changed.notify_all();
            verify(*loan == -value && *sample == value);
        }
    };
    std::thread first(release_all);
    std::thread second(release_all);
    for (int round = 0; round < 200; ++round) {
        auto out = participant.publisher<TestType>("t").value();
        auto in = participant.subscriber<TestType>("t", keep_latest(1)).value();
        for (int value = 0; value < 50; ++value) {
            out.publish(value).value();
            auto loan = out.loan().value();
            *loan = -value;
            std::unique_lock lock(mutex);
            changed.wait(lock, [&] { return queue.size() < 4; });
            queue.emplace_back(std::move(loan), in.take().value(), value);
            changed.notify_all();
        }
    }
    {
        const std::lock_guard lock(mutex);
        done = true;
    }
    changed.notify_all();
    first.join();
    second.join();
    CHECK(count_loanable(participant, 128) == 64);
}

TEST_CASE("threads share a participant") {
    const TestDomain domain;
    const auto participant = domain.join();
    auto in = must(participant.subscriber<int>("all", lossless(8)));
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (int id = 0; id < 4; ++id) {
        threads.emplace_back([&, id] {
            const std::string own = std::to_string(id);
            for (int value = 0; value < 100; ++value) {
                auto echo = participant.subscriber<int>(own, lossless(1)).value();
                participant.publisher<int>(own).value().publish(value).value();
                verify(*echo.take().value() == value && participant.snapshot().has_value());
            }
            participant.publisher<int>("all").value().publish(1).value();
        });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(take_all(in) == std::vector<int>(4, 1));
}

}  // namespace floe::test
