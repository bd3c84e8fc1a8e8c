// Memory that nothing uses goes back, and what is in use stays.

#include <sys/mman.h>
#include <sys/resource.h>

#include <thread>

#include "support/memory.hpp"

namespace floe::test {
namespace {

/// Fills a queue, and empties it.
void burst(const Participant& self, Publisher<char[]>& out, const Topic& topic, std::size_t bytes,
           int count) {
    auto in = self.subscriber<char[]>(topic, lossless(max_depth)).value();
    send_filled(out, bytes, count);
    verify(drain(in) == static_cast<std::size_t>(count));
}

long faults_of_this_thread() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt;
}

}  // namespace

TEST_CASE("idle memory goes back by itself, whether its publisher runs, idles, closes or dies") {
    SKIP_UNLESS_SHRINKING();
    Config config = Config::builtin();
    config.segments.push_back({"fixed", "", "", Commit::eager, {{mib, 8}}});
    const TestDomain domain(config);
    const Steps steps;
    Child doomed([&] {
        const auto self = domain.join();
        auto out = self.publisher<char[]>("dies").value();
        burst(self, out, "dies", 2 * mib, 10);
        steps.reach(1);
        sleep_until_killed();
    });
    steps.await(1);
    const auto self = domain.join();
    auto runs = must(self.publisher<char[]>("runs"));
    auto idles = must(self.publisher<char[]>("idles"));
    auto latched = must(self.publisher<char[]>("latched", with_history(1)));
    PublisherOptions in_fixed;
    in_fixed.segment = "fixed";
    auto fixed = must(self.publisher<char[]>("fixed", in_fixed));
    burst(self, runs, "runs", 6000, 250);
    burst(self, idles, "idles", 200, 250);
    burst(self, latched, "latched", 100'000, 20);
    burst(self, fixed, "fixed", mib, 8);
    {
        auto closes = must(self.publisher<char[]>("closes"));
        burst(self, closes, "closes", mib, 10);
    }
    doomed.kill();

    auto in = must(self.subscriber<char[]>("runs", keep_latest(1)));
    long faults = 0;
    const auto cycle = [&] {
        const long before = faults_of_this_thread();
        send_filled(runs, 6000);
        verify(drain(in) == 1);
        faults += faults_of_this_thread() - before;
    };
    for (int turn = 0; turn < 100; ++turn) cycle();
    faults = 0;
    const auto has_at_most = [&](std::size_t bytes, std::uint64_t most) {
        return resident_bytes(pool_for(self, bytes).object) <= most;
    };
    CHECK(eventually([&] {
        cycle();
        return has_at_most(2 * mib, 65536) && has_at_most(mib, 65536) && has_at_most(200, 65536) &&
               has_at_most(100'000, 200'000) && pool_for(self, 6000).committed <= 16;
    }));
    if (!slow) CHECK(faults == 0);
    CHECK(resident_bytes(pool_for(self, mib, 1).object) > 8 * mib);
    CHECK(is_whole(must(must(self.subscriber<char[]>("latched", lossless(1), {1})).take())));
    burst(self, idles, "idles", 200, 250);
}

TEST_CASE("what is loaned, held, unread or in a history keeps its memory, among idle neighbours") {
    SKIP_UNLESS_SHRINKING();
    const std::size_t bytes = GENERATE(100U, 3000U, 5000U, 70'000U, 1'000'000U);
    Config config = pools({{bytes, 200}});
    config.segments[0].commit = Commit::lazy;
    const QuietDomain domain(config);
    const auto self = domain.join();
    auto out = must(self.publisher<char[], int>("t", with_history(1)));
    auto in = must(self.subscriber<char[], int>("t", lossless(200)));
    for (int number = 1; number < 200; ++number) {
        auto loan = must(out.loan(bytes));
        loan.header() = number;
        std::memset(loan.data(), number, bytes);
        must(out.publish(std::move(loan)));
    }
    auto loan = must(out.loan(bytes));
    std::memset(loan.data(), 200, bytes);
    loan.header() = 200;
    const auto held = must(in.take());
    for (int number = 2; number < 198; ++number) must(in.take());

    let_idle(domain);
    self.housekeep();
    CHECK(pool_for(self, bytes).committed < 100);
    const auto check = [&](const Sample<char[], int>& sample, int number) {
        CHECK(sample.header() == number);
        CHECK(std::string(sample.data(), bytes) == std::string(bytes, static_cast<char>(number)));
    };
    check(held, 1);
    must(out.publish(std::move(loan)));
    for (int number = 198; number <= 200; ++number) check(must(in.take()), number);
    CHECK(count_loanable(self, bytes) == 198);
}

TEST_CASE("mlockall commits no chunk that was given back") {
    SKIP_UNLESS(!sanitized, "a sanitizer ignores mlockall");
    SKIP_UNLESS_PRIVATE_SHM("128m");
    const QuietDomain domain(Config::builtin());
    const bool before = GENERATE(true, false);
    Child realtime([&] {
        if (before) verify(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
        const auto self = domain.join();
        auto out = self.publisher<char[]>("t").value();
        burst(self, out, "t", frame_bytes, 8);
        burst(self, out, "t", 16'000, 250);
        let_idle(domain);
        self.housekeep();
        const auto later = domain.join();
        auto in = later.subscriber<char[]>("t", lossless(1)).value();
        send_filled(out, 16'000);
        const auto held = in.take().value();
        if (!before) verify(mlockall(MCL_CURRENT) == 0);
        verify(resident_bytes(pool_for(self, frame_bytes).object) <= 65536);

        // Cold slabs in an extent that is in use are filled, until the keeper comes by.
        const std::string small = pool_for(self, 16'000).object;
        verify(resident_bytes(small) <= (before ? 200'000 : mib + 65536));
        let_idle(domain);
        verify(resident_bytes(small) <= 200'000 && is_whole(held));
    });
    CHECK(realtime.succeeds());
}

TEST_CASE("500 topics of 6 kB that are read at once take a few chunks each") {
    SKIP_UNLESS_SHRINKING();
    const TestDomain domain;
    const auto self = domain.join();
    std::vector<std::pair<Publisher<char[]>, Subscriber<char[]>>> topics;
    for (int number = 0; number < 500; ++number) {
        const Topic name = std::to_string(number);
        topics.emplace_back(must(self.publisher<char[]>(name)),
                            must(self.subscriber<char[]>(name, keep_latest(1))));
    }
    for (int round = 0; round < (slow ? 50 : 1100); ++round) {
        for (auto& [out, in] : topics) {
            out.publish_with(6000, [](auto& loan) { loan[0] = 1; }).value();
            in.take().value();
        }
    }
    CHECK(pool_for(self, 6000).peak <= 1000);
}

TEST_CASE("topics that are fast by turns do not each keep a batch of spare chunks") {
    SKIP_UNLESS_SHRINKING();
    const TestDomain domain;
    const auto self = domain.join();
    std::vector<Stream> streams;
    while (streams.size() < (slow ? 50 : 500)) {
        Stream& stream = streams.emplace_back(self, std::to_string(streams.size()), keep_latest(1));
        for (int turn = 0; turn < 1100; ++turn) {
            stream.out.publish_with(6000, [](auto& loan) { loan[0] = 1; }).value();
            stream.in.take().value();
        }
    }
    CHECK(domain.resident_bytes() < 32 * mib);
}

TEST_CASE("publishers, clients and processes that come and go beside steady topics add no chunk") {
    SKIP_UNLESS_SHRINKING();
    const QuietDomain domain(Config::builtin());
    const auto self = domain.join();
    // More than a short sweep sees.
    auto steady = must(self.publisher<char[]>("steady"));
    const auto behind = must(self.subscriber<char[]>("steady", keep_latest(max_depth)));
    auto jobs = must(self.subscriber<char[]>("jobs", keep_latest(1)));
    auto server = must(self.server<char[], char[]>("service"));
    const std::string text(4000, 'x');
    const auto turn = [&](int number) {
        send_filled(steady, text.size());
        must(must(self.publisher<char[]>("jobs")).publish(text.data(), text.size()));
        auto pending =
            must(must(self.client<char[], char[]>("service")).send(text.data(), text.size()));
        must(server.respond(must(server.take()), text.data(), text.size()));
        REQUIRE(must(pending.take()).size() == text.size());
        if (number % 50 == 0) {
            Child([&] {
                auto out = domain.join("doomed").publisher<char[]>("jobs").value();
                const auto unsent = out.loan(text.size()).value();
                send_filled(out, text.size());
                raise(SIGKILL);
            }).wait();
        }
        drain(jobs);
    };
    for (int number = 0; number < 1500; ++number) turn(number);
    const std::uint64_t before = domain.resident_bytes();
    for (int number = 0; number < (slow ? 500 : 10'000); ++number) turn(number);
    CHECK(domain.resident_bytes() <= before + before / 20);
}

TEST_CASE("the built-in pools take address space only for what has memory") {
    SKIP_UNLESS_SHRINKING();
    SKIP_UNLESS(!slow, "a sanitizer or an emulator needs the address space itself");
    const TestDomain domain;
    Child confined([&] {
        const rlimit limit{1200 * mib, 1200 * mib};
        verify(setrlimit(RLIMIT_AS, &limit) == 0);
        const auto self = domain.join();
        auto out = self.publisher<char[]>("t").value();
        auto in = self.subscriber<char[]>("t", lossless(1)).value();
        for (const PoolConfig& pool : self.config().segments[0].pools) {
            send_filled(out, static_cast<std::size_t>(pool.size));
            verify(drain(in) == 1);
        }

        std::vector<std::unique_ptr<void, void (*)(void*)>> taken;
        taken.reserve(1200);
        while (void* block = std::malloc(4 * mib)) taken.emplace_back(block, std::free);
        taken.pop_back();
        PublisherOptions many;
        many.max_loans = max_handles;
        auto greedy = self.publisher<char[]>("u", many).value();
        std::vector<Result<Loan<char[]>>> loans;
        do {
            loans.push_back(greedy.loan(32 * mib));
        } while (loans.back());
        // The idle chunks of all the other pools have made way.
        verify(loans.size() > 6);
        verify_error(loans.back(), Errc::out_of_memory);
        const std::string message = loans.back().error().message();
        verify(message.find("address space") != std::string::npos &&
               message.find("enlarge") == std::string::npos);
        loans.clear();

        // Unread samples make way too.
        Stream unread(self, "unread", keep_latest(100));
        send_filled(unread.out, 16 * mib, 40);
        verify(unread.in.lost() != 0 && drain(unread.in) > 5);
        send_filled(out, 64 * mib);
        verify(drain(in) == 1);
    });
    CHECK(confined.succeeds());
}

}  // namespace floe::test
