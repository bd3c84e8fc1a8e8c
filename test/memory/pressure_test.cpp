// What a loan takes from others before it fails, and what it says then.

#include <cmath>
#include <fstream>
#include <random>
#include <set>

#include "support/memory.hpp"

namespace floe::test {

TEST_CASE("slices of any sizes up to 20 MB flow in 64 MB, from several processes too") {
    SKIP_UNLESS_PRIVATE_SHM("64m");
    const TestDomain domain;
    const auto wander = [&](unsigned seed, double most) {
        Stream stream(domain.join(), std::to_string(seed), keep_latest(1));
        std::mt19937 random(seed);
        std::uniform_real_distribution<> exponent(std::log(100), std::log(most));
        for (int turn = 0; turn < (slow ? 100 : 600); ++turn) {
            send_filled(stream.out, static_cast<std::size_t>(std::exp(exponent(random))));
            verify(drain(stream.in) == 1);
        }
    };
    CHECK(Child([&] { wander(1, 20 * mib); }).succeeds());
    Child second([&] { wander(2, 16 * mib); });
    Child third([&] { wander(3, 16 * mib); });
    CHECK(second.succeeds());
    CHECK(third.succeeds());
}

TEST_CASE("a loan takes idle memory from any pool first, and then the heaviest unread backlog") {
    SKIP_UNLESS_PRIVATE_SHM("64m");
    const TestDomain domain;
    const auto self = domain.join();
    Stream done(self, "done", lossless(100));
    Stream heavy(self, "heavy", keep_latest(100));
    Stream light(self, "light", keep_latest(1000));
    Stream strict(self, "strict", lossless(100));
    send_filled(done.out, mib, 30);
    drain(done.in);
    send_filled(heavy.out, 2 * mib, 14);
    send_filled(light.out, 1000, 250);

    send_filled(strict.out, 4 * mib, 8);
    CHECK(heavy.in.lost() == 0);
    send_filled(strict.out, 4 * mib, 3);
    CHECK(heavy.in.lost() >= 4);
    CHECK(heavy.in.lost() <= 6);
    CHECK(drain(heavy.in) + heavy.in.lost() == 14);
    CHECK(drain(light.in) == 250);
    CHECK(drain(strict.in) == 11);
}

TEST_CASE("a large loan gets the memory of many topics' small unread samples") {
    SKIP_UNLESS_PRIVATE_SHM("16m");
    const TestDomain domain;
    const auto self = domain.join();
    std::vector<Stream> streams;
    while (streams.size() < 40) {
        streams.emplace_back(self, std::to_string(streams.size()), keep_latest(256));
    }
    for (int round = 0; round < 300; ++round) {
        for (Stream& stream : streams) send_filled(stream.out, 2000);
    }
    // New endpoints find room too.
    Stream large(self, "large", lossless(max_depth));
    send_filled(large.out, 8 * mib);
    for (Stream& stream : streams) {
        const std::size_t left = drain(stream.in);
        CHECK(left + stream.in.lost() == 300);
        CHECK(left > 20);
    }
}

TEST_CASE("the newest unread samples go last, and nothing goes for a loan that cannot fit") {
    SKIP_UNLESS_PRIVATE_SHM("32m");
    const TestDomain domain;
    const auto self = domain.join();
    Stream state(self, "state", keep_latest(1));
    Stream frames(self, "frames", keep_latest(10));
    Stream other(self, "other", lossless(10));
    send_filled(state.out, 12 * mib);
    send_filled(frames.out, 4 * mib, 4);
    expect_error(other.out.loan(48 * mib), Errc::out_of_memory);
    CHECK(frames.in.unread() == 4);

    send_filled(other.out, 6 * mib, 2);
    CHECK(state.in.unread() == 1);
    CHECK(frames.in.unread() == 1);
    send_filled(other.out, 6 * mib, 3);
    CHECK(state.in.lost() + frames.in.lost() == 5);
    CHECK(drain(other.in) == 5);
}

TEST_CASE("idle memory that fits exactly will do") {
    SKIP_UNLESS_PRIVATE_SHM("16m");
    const TestDomain domain;
    Stream stream(domain.join(), "t", lossless(2));
    send_filled(stream.out, 2 * mib);
    drain(stream.in);
    let_idle(domain);
    send_filled(stream.out, mib, 2);
    drain(stream.in);
    const Hog hog;
    CHECK(stream.out.loan(2 * mib).has_value());
}

TEST_CASE("a process that is out of mappings is told so, and loses no sample") {
    SKIP_UNLESS_SHRINKING();
    std::size_t most_mappings = 0;
    std::ifstream("/proc/sys/vm/max_map_count") >> most_mappings;
    SKIP_UNLESS(!slow && most_mappings <= 1 << 20,
                "needs a plain build, and a limit that it can reach");
    const TestDomain domain;
    auto out = must(domain.join().publisher<char[]>("t"));
    const Steps steps;
    Child crowded([&] {
        auto in = domain.join().subscriber<char[]>("t", lossless(8)).value();
        steps.reach(1);
        steps.await(2);
        std::vector<void*> pages;
        pages.reserve(most_mappings);
        // Neighbours with other rights are not merged.
        for (void* page = nullptr; page != MAP_FAILED; pages.push_back(page)) {
            page = mmap(nullptr, 1, pages.size() % 2 == 0 ? PROT_READ : PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        }
        for (auto sample = in.take(); !sample; sample = in.take()) {
            verify_error(sample, Errc::out_of_memory);
            pages.pop_back();
            munmap(pages.back(), 1);
        }
        for (std::size_t at = 0; at < 100; ++at) munmap(pages[at], 1);
        verify(drain(in) == 1 && in.lost() == 0);
    });
    steps.await(1);
    send_filled(out, 5000, 2);
    steps.reach(2);
    CHECK(crowded.succeeds());
}

TEST_CASE("beside stopped subscribers that fill /dev/shm, a steady topic keeps its chunks") {
    SKIP_UNLESS_PRIVATE_SHM("32m");
    const QuietDomain domain(Config::builtin());
    const auto self = domain.join();
    Stream camera(self, "camera", keep_latest(1));
    Stream flood(self, "flood", keep_latest(max_depth));
    const std::size_t flood_bytes = GENERATE(std::size_t{60'000}, frame_bytes);
    std::set<const char*> places;
    const Insides insides(domain);
    const detail::Segment& segment = insides.segment(0);
    const auto& returns = segment.record(segment.choose_pool({}, frame_bytes)).returns;
    const auto run = [&](int frames) {
        for (int frame = 0; frame < frames; ++frame) {
            must(camera.out.publish_with(frame_bytes, [](auto& loan) { loan[0] = 1; }));
            const auto sample = must(camera.in.take());
            places.insert(sample.data());
            send_filled(flood.out, flood_bytes, flood_bytes == frame_bytes ? 2 : 100);
        }
    };
    run(10);
    const std::uint32_t before = returns;
    places.clear();
    run(50);
    CHECK(places.size() <= 2);
    CHECK(returns == before);
    CHECK(flood.in.unread() * flood_bytes > 12'000'000);
}

TEST_CASE("slices of changing sizes that nobody reads soon stop moving memory between pools") {
    SKIP_UNLESS_PRIVATE_SHM("64m");
    const QuietDomain domain(Config::builtin());
    const auto self = domain.join();
    Stream streams[] = {{self, "one", keep_latest(max_depth)},
                        {self, "two", keep_latest(max_depth)}};
    std::mt19937 random(1);
    const Insides insides(domain);
    const auto returns_after = [&](int turns) {
        for (; turns > 0; --turns) {
            auto& out = streams[turns % 2].out;
            out.publish_with(100'000 + random() % 5'900'000, [](auto& loan) { loan[0] = 1; })
                .value();
        }
        std::uint32_t returns = 0;
        for (std::uint32_t pool = 0; pool < insides.segment(0).pool_count(); ++pool) {
            returns += insides.segment(0).record(pool).returns;
        }
        return returns;
    };
    const std::uint32_t settled = returns_after(3000);
    CHECK(returns_after(3000) < settled + 10);
}

TEST_CASE("a full pool evicts from the longest backlog, and stops once chunks are free again") {
    const QuietDomain domain(pools({{128, 600}}));
    const auto self = domain.join();
    std::optional<Stream> stopped(std::in_place, self, "stopped", keep_latest(max_depth));
    Stream behind(self, "behind", keep_latest(max_depth));
    for (int round = 0; round < 100; ++round) {
        send_filled(stopped->out, 128, 20);
        send_filled(behind.out, 128);
    }
    CHECK(behind.in.lost() == 0);
    CHECK(stopped->in.unread() >= 495);

    for (int round = 0; round < 1000; ++round)
        send_filled(behind.out, 128), send_filled(stopped->out, 128);
    CHECK(behind.in.unread() > 250);
    CHECK(stopped->in.unread() > 250);

    stopped.reset();
    const std::uint64_t lost = behind.in.lost();
    send_filled(behind.out, 128, 250);
    CHECK(behind.in.lost() < lost + 32);
}

TEST_CASE("pool_exhausted names the holders, the heaviest first, with what it could do") {
    const TestDomain domain(pools({{128, 10}}));
    const auto camera = domain.join("camera");
    auto out = must(camera.publisher<char[]>("front"));
    auto in = must(domain.join("planner").subscriber<char[]>("front", lossless(10)));
    auto map = must(camera.publisher<char[]>("map", with_history(3)));
    send_filled(out, 128, 6);
    send_filled(map, 128, 3);
    const auto loan = must(out.loan(128));
    const std::string pid = " (pid " + std::to_string(getpid()) + ") has ";
    expect_error(out.loan(128), Errc::pool_exhausted,
                 {"all 10 chunks of 128 bytes",
                  "'planner'" + pid + "6 unread of 'front', 'camera'" + pid +
                      "3 in the history of 'map', 'camera'" + pid + "1 on loan of 'front'",
                  "resume or end it", "--apply"});
    std::vector<Sample<char[]>> held;
    while (held.size() < 6) held.push_back(must(in.take()));
    expect_error(map.loan(128), Errc::pool_exhausted, {"6 held of 'front'", "release its samples"});
}

TEST_CASE("out_of_memory names a stopped lossless subscriber of another topic and pool") {
    SKIP_UNLESS_PRIVATE_SHM("32m");
    Config config = Config::builtin();
    config.segments.push_back({"fixed", "", "", Commit::eager, {{mib, 4}}});
    const TestDomain domain(config);
    const auto self = domain.join();
    auto front = must(self.publisher<char[]>("front"));
    const Steps steps;
    Child recorder([&] {
        const auto in = domain.join("recorder").subscriber<char[]>("front", lossless(16)).value();
        steps.reach(1);
        sleep_until_killed();
    });
    steps.await(1);
    recorder.stop();
    send_filled(front, frame_bytes, 4);
    auto lidar = must(self.publisher<char[]>("lidar"));
    expect_error(lidar.loan(4 * mib), Errc::out_of_memory,
                 {"'recorder' (pid " + std::to_string(recorder.pid()) + ") has 4 unread of 'front'",
                  "eager segments", "resume or end it", "--shm-size"});
    recorder.kill();
    CHECK(lidar.loan(24 * mib).has_value());
}

}  // namespace floe::test
