// What an integrator relies on: limits, committed memory, and the figures of a snapshot.

#include <sys/resource.h>

#include <cstring>
#include <fstream>

#include "support/domain.hpp"

namespace floe::test {
namespace {

long page_faults() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

long locked_kib() {
    std::ifstream status("/proc/self/status");
    long figure = -1;
    for (std::string word; status >> word;) {
        if (word == "VmLck:") status >> figure;
    }
    return figure;
}

}  // namespace

TEST_CASE("the default limits hold 512 participants, 2,048 publishers and 4,096 subscribers") {
    SKIP_UNLESS(!slow, "too slow under a sanitizer or an emulator");
    // Full tables take more than some /dev/shm has.
    SKIP_UNLESS(use_private_shm("256m"), "needs root, for a /dev/shm of its own");
    const rlimit descriptors{4096, 4096};
    REQUIRE(setrlimit(RLIMIT_NOFILE, &descriptors) == 0);
    const QuietDomain domain(Config::builtin());
    std::vector<Participant> participants;
    while (participants.size() < 512) participants.push_back(domain.join());
    expect_error(Participant::join("p", domain.options), Errc::limit_reached, {"512"});

    const Participant& self = participants[0];
    std::vector<Publisher<int>> publishers;
    std::vector<Subscriber<int>> subscribers;
    publishers.reserve(2048);
    subscribers.reserve(4096);
    for (int i = 0; i < 2048; ++i)
        publishers.push_back(self.publisher<int>(std::to_string(i)).value());
    for (int i = 0; i < 4096; ++i) {
        subscribers.push_back(self.subscriber<int>(std::to_string(i / 256), lossless(1)).value());
    }
    expect_error(self.publisher<int>("more"), Errc::limit_reached, {"2048"});
    expect_error(self.subscriber<int>("more", lossless(1)), Errc::limit_reached, {"4096"});
    must(publishers[15].publish(7));
    CHECK(publishers[15].subscriber_count() == 256);
    CHECK(take_all(subscribers.back()) == range(7, 8));
}

TEST_CASE("an eager segment has all its memory at join, and no use of it faults later") {
    SKIP_UNLESS(!slow, "a sanitizer or an emulator faults in pages of its own");
    constexpr std::size_t bytes = 1 << 18;
    const TestDomain domain(pools({{bytes, 32}}));
    const auto sender = domain.join();
    CHECK(domain.resident_bytes() >= 32 * bytes);
    auto in = must(domain.join().subscriber<char[]>("t", lossless(16)));
    auto out = must(sender.publisher<char[]>("t"));
    const auto exchange = [&](int count, std::size_t size) {
        for (int i = 0; i < count; ++i) {
            out.publish_with(size, [](auto& loan) { std::memset(loan.data(), 1, loan.size()); })
                .value();
        }
        for (int i = 0; i < count; ++i) {
            const auto sample = in.take().value();
            verify(std::memchr(sample.data(), 0, size) == nullptr);
        }
    };
    // Small samples bring in the code, stack and heap, and leave 63 pages of each chunk untouched.
    for (int round = 0; round < 150; ++round) exchange(16, 64);
    const long before = page_faults();
    for (int round = 0; round < 4; ++round) exchange(16, bytes);
    // libc copies large blocks with other code, and the kernel may move a page at any time. The
    // samples span a thousand pages.
    CHECK(page_faults() - before < 8);
}

TEST_CASE("a locked segment is locked by each participant, or the join says why not") {
    SKIP_UNLESS(!sanitized, "a sanitizer ignores mlock");
    Config config = pools({{4096, 8}});
    config.segments[0].lock = true;
    TestDomain domain(config);
    CHECK(Child([&] {
              const auto self = domain.join();
              verify(locked_kib() == 36 && self.config().segments[0].lock);
          }).succeeds());
    CHECK(Child([&] {
              const rlimit little{4096, 4096};
              verify(setrlimit(RLIMIT_MEMLOCK, &little) == 0 &&
                     (geteuid() != 0 || setuid(61001) == 0));
              const auto refused = Participant::join("p", domain.options);
              verify_error(refused, Errc::out_of_memory);
              verify(refused.error().message().find("36864 bytes") != std::string::npos);
          }).succeeds());
    domain.options.config->segments[0].commit = Commit::lazy;
    expect_error(Participant::join("p", domain.options), Errc::bad_config, {"lock", "eager"});
}

TEST_CASE("a snapshot says who holds a pool's chunks, how full they are, and what failed") {
    const TestDomain domain(pools({{200, 6}}));
    const auto camera = domain.join("camera");
    const auto planner = domain.join("planner");
    auto out = must(camera.publisher<char[]>("t", with_history(2)));
    auto in = must(planner.subscriber<char[]>("t", keep_latest(3)));
    const char bytes[150] = {};
    for (int i = 0; i < 5; ++i) must(out.publish(bytes, 150));
    const auto held = must(in.take());
    for (int i = 0; i < 3; ++i) must(out.publish(bytes, 150));
    const auto loan = must(out.loan(100));

    const Snapshot snapshot = must(camera.snapshot());
    const PoolInfo& pool = snapshot.segments.at(0).pools.at(0);
    CHECK((pool.used == 5U && pool.peak >= 5 && pool.mean_payload == 150U));
    REQUIRE(pool.holders.size() == 2);
    const HolderInfo& sender = pool.holders[0];
    const HolderInfo& receiver = pool.holders[1];
    CHECK((sender.participant == camera.id() && sender.loaned == 1 && sender.history == 2));
    CHECK((receiver.participant == planner.id() && receiver.unread == 3 && receiver.held == 1));
    const TopicInfo& topic = snapshot.topics.at(0);
    CHECK((topic.subscribers.at(0).lost == in.lost() && topic.subscribers.at(0).full));
    CHECK(topic.publishers.at(0).mean_size == 150);

    CHECK(count_loanable(camera, 100) == 2);
    CHECK(must(camera.snapshot()).segments.at(0).pools.at(0).failed_loans == 1);

    const std::string sent = GENERATE(as<std::string>(), "small", std::string(100, 'x'));
    must(out.publish(sent.data(), sent.size()));
    const SamplePlace place = must(camera.snapshot()).topics.at(0).publishers.at(0).newest.value();
    std::string text(place.size, ' ');
    std::ifstream(place.object)
        .seekg(static_cast<std::streamoff>(place.offset))
        .read(text.data(), static_cast<std::streamsize>(text.size()));
    CHECK((text == sent && place.sequence == 8 && place.copied == (sent == "small")));
}

TEST_CASE("a monitor follows a domain through its lives, and only a dead one can be removed") {
    const TestDomain domain;
    const auto is_listed = [&] {
        const auto names = must(list_domains());
        return std::count(names.begin(), names.end(), domain.name()) == 1;
    };
    Monitor monitor(domain.name());
    expect_error(monitor.snapshot(), Errc::no_such_domain);
    for (const std::string name : {"first", "second"}) {
        const Steps steps;
        Child member([&] {
            const auto out = domain.join(name).publisher<Large>("t").value();
            steps.reach(1);
            sleep_until_killed();
        });
        steps.await(1);
        CHECK(state_of(must(monitor.snapshot()), name) == Liveness::alive);
        member.stop();
        const auto files = domain.files();
        CHECK_FALSE(must(remove_dead_domain(domain.name())));
        CHECK(domain.files() == files);
        member.kill();
        CHECK(state_of(must(monitor.snapshot()), name) == Liveness::dead);
        if (name == "second") std::remove(domain.registry_path().c_str());
        CHECK(is_listed());
        CHECK(must(remove_dead_domain(domain.name())));
        CHECK_FALSE(is_listed());
    }
}

}  // namespace floe::test
