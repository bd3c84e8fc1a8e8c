// What is known to differ on QNX: that the imitation has it, and that floe copes.

#include <cerrno>
#include <thread>

#include "platform/doorbell.hpp"
#include "qnx/imitation/imitation.hpp"
#include "support/insides.hpp"

namespace floe::test {

TEST_CASE("the clock advances in ticks, and no spin waits for one") {
    for (int reading = 0; reading < 100; ++reading) {
        REQUIRE((detail::Clock::now().time_since_epoch() % 1ms).count() == 0);
    }
    const QuietDomain domain(pools({{64, 8}}));
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", lossless(1)));
    const Steps steps;
    Child publisher([&] {
        auto out = domain.join().publisher<int>("t", blocking_for(forever)).value();
        qnx::freeze_clock();
        out.publish(1).value();
        steps.reach(1);
        out.publish(2).value();
    });
    steps.await(1);
    // It raises this flag between its spin and its sleep.
    const Insides insides(domain);
    REQUIRE(eventually([&] { return insides.channel(0)->blocked.load() != 0; }));
    CHECK(*must(in.take(patience)) == 1);
    CHECK(*must(in.take(patience)) == 2);
    CHECK(publisher.succeeds());
}

TEST_CASE("a timeout that begins late in a tick lasts its full length") {
    const QuietDomain domain(pools({{64, 8}}));
    auto in = must(domain.join().subscriber<int>("t", lossless(1)));
    const auto exact_time = [] {
        timespec time{};
        clock_gettime(CLOCK_MONOTONIC_RAW, &time);
        return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
    };
    for (int round = 0; round < 10; ++round) {
        for (const auto late = exact_time() + 600us; exact_time() < late;) detail::relax();
        const auto start = exact_time();
        verify_error(in.take(1ms), Errc::timed_out);
        CHECK(exact_time() - start > 990us);  // That clock's rate is not adjusted.
    }
}

TEST_CASE("only a mutex's owner can unlock it, and a participant's forked child can still join") {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    std::thread([&] { verify(pthread_mutex_unlock(&mutex) == EPERM); }).join();
    const TestDomain domain(pools({{64, 8}}));
    const auto parent = domain.join();
    CHECK(Child([&] {
              verify(pthread_mutex_unlock(&mutex) == EPERM);
              const auto child = domain.join();
              verify(Child([&] { domain.join().publisher<int>("t").value(); }).succeeds());
          }).succeeds());
    CHECK(pthread_mutex_unlock(&mutex) == 0);
}

TEST_CASE("each semaphore that cannot be made fails its call, which can be made again") {
    const int reason = GENERATE(EAGAIN, ENOSPC, EPERM, EBUSY);
    // One for the heartbeat, the subscriber and the publisher, and two for the wait set.
    const int successes = GENERATE(0, 1, 2, 3, 4);
    CAPTURE(reason, successes);
    const TestDomain domain(pools({{64, 8}}));
    int failures = 0;
    const auto in_two_tries = [&](auto make) {
        auto made = make();
        if (made) return std::move(made).value();
        ++failures;
        qnx::mend_sem_init();
        CHECK(made.error().code() == (reason == EPERM ? Errc::system_error : Errc::limit_reached));
        CHECK(made.error().message().find("semaphore") != std::string::npos);
        return must(make());
    };
    qnx::fail_sem_init(successes, reason);
    const auto self = in_two_tries([&] { return Participant::join("test", domain.options); });
    auto in = in_two_tries([&] { return self.subscriber<int>("t", lossless(1)); });
    auto out = in_two_tries([&] { return self.publisher<int>("t"); });
    auto set = in_two_tries([&] { return self.wait_set(); });
    CHECK(failures == (reason == EBUSY ? 0 : 1));
    must(set.attach(in));
    std::thread sender([&] { out.publish(1).value(); });
    CHECK(set.wait(patience).has_value());
    sender.join();
}

TEST_CASE("a sleeper whose semaphore is refused naps, and still gets its sample") {
    const QuietDomain domain(pools({{64, 8}}));
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", lossless(1)));
    auto out = must(self.publisher<int>("t"));
    const Insides insides(domain);
    detail::destroy(insides.subscriber(0)->bell);
    const long before = sleeps_of_this_thread();
    verify_error(in.take(100ms), Errc::timed_out);
    CHECK(sleeps_of_this_thread() > before);
    std::thread sender([&] { out.publish(1).value(); });
    CHECK(in.take(patience).has_value());
    sender.join();
}

TEST_CASE("a built-in pool is small, and takes all its memory at its first use") {
    const TestDomain domain;
    auto out = must(domain.join().publisher<std::byte[]>("t"));
    const std::uint64_t before = domain.resident_bytes();
    const auto loan = must(out.loan(4096));
    CHECK((domain.resident_bytes() - before) >> 20 == 32);
}

TEST_CASE("an object that does not fit is an error when it is sized") {
    SKIP_UNLESS(use_private_shm("6m"), "needs root, for a mount");
    const auto refused = Participant::join("test", TestDomain().options);
    verify_error(refused, Errc::out_of_memory);

    Config config = Config::builtin();
    config.limits.publishers = config.limits.subscribers = 8;
    config.limits.registry_mib = 1;
    const TestDomain domain(config);
    auto out = must(domain.join().publisher<std::byte[]>("t"));
    verify_error(out.loan(4096), Errc::out_of_memory);
}

TEST_CASE("an idle domain with the built-in configuration commits at most 8.5 MB") {
    const TestDomain domain;
    const auto self = domain.join();
    CHECK(domain.resident_bytes() > 4'000'000);
    CHECK(domain.resident_bytes() <= 8'500'000);
}

}  // namespace floe::test
