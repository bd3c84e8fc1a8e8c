// Pools and segments that are added while the domain runs.

#include "registry/growth.hpp"

#include "support/configs.hpp"
#include "support/memory.hpp"

namespace floe::test {
namespace {

Config with_pools(std::vector<PoolConfig> sizes, Commit commit) {
    Config config = pools(std::move(sizes));
    config.segments[0].commit = commit;
    return config;
}

/// Joins with `config` and leaves. Returns what that has logged.
std::string visit(const TestDomain& domain, const Config& config) {
    std::string log;
    ParticipantOptions options = domain.options;
    options.config = config;
    options.log = [&](std::string_view line) { log += std::string(line) + '\n'; };
    Participant::join("visitor", options).value();
    return log;
}

}  // namespace

TEST_CASE("running endpoints use the chunks and sizes that a joiner adds") {
    const Commit commit = GENERATE(Commit::eager, Commit::lazy);
    TestDomain domain(with_pools({{1024, 4}}, commit));
    domain.options.background_thread = GENERATE(true, false);
    const auto self = domain.join();
    const Config& before = self.config();
    auto out = must(self.publisher<char[]>("t"));
    auto fixed = must(self.publisher<Large>("fixed"));
    auto in = must(domain.join().subscriber<char[]>("t", lossless(100)));
    send_filled(out, 1000, 4);
    expect_error(out.loan(1000), Errc::pool_exhausted);
    expect_error(out.loan(5000), Errc::too_large);

    const Config more = with_pools({{128, 2}, {1024, 10}, {8192, 3}}, commit);
    CHECK(visit(domain, more) == "domain '" + domain.name() +
                                     "': added 2 chunks of 128 bytes, 6 chunks of 1024 bytes, 3 "
                                     "chunks of 8192 bytes to segment 'default'\n");
    send_filled(out, 1000, 6);
    expect_error(out.loan(1000), Errc::pool_exhausted, {"all 10 chunks"});
    send_filled(out, 5000, 3);
    must(fixed.publish(1));
    CHECK(pool_for(self, 1000).used == 10);
    CHECK(drain(in) == 13);
    for (int round = 0; round < 20; ++round) {
        send_filled(out, 1000, 10);
        REQUIRE(drain(in) == 10);
    }
    CHECK(text_of(self.config()) == text_of(must(inspect(domain.name())).config));
    CHECK(self.config().segments[0].pools.size() == 3);
    CHECK(before.segments[0].pools.size() == 1);
    CHECK(visit(domain, more).empty());
}

TEST_CASE(
    "a joiner with less, or with its segments in another order, is let in and changes nothing") {
    Config config = pools({{128, 8}, {256, 8}});
    config.segments.push_back({"logs", "", "", Commit::lazy, {{512, 2}}});
    const TestDomain domain(config);
    const auto self = domain.join();
    const std::string before = text_of(self.config());
    Config less = pools({{256, 1}});
    less.limits.publishers = 5;
    CHECK(visit(domain, less).empty());
    std::swap(config.segments[0], config.segments[1]);
    CHECK(visit(domain, config).empty());
    CHECK(text_of(self.config()) == before);
}

TEST_CASE("an added segment reaches old subscribers, and changes nobody's default") {
    Config config = pools({{128, 8}});
    config.segments[0].name = "camera";
    const TestDomain domain(config);
    const auto self = domain.join();
    auto in = must(self.subscriber<char[]>("t", lossless(4)));
    config.segments.push_back({"radar", "", "", Commit::eager, {{4096, 2}}});
    CHECK(visit(domain, config).find("to the new segment 'radar'") != std::string::npos);

    PublisherOptions options;
    options.segment = "radar";
    auto out = must(domain.join().publisher<char[]>("t", options));
    send_filled(out, 4096, 2);
    CHECK(drain(in) == 2);
    CHECK(count_loanable(self, 128) == 8);
    CHECK(count_loanable(domain.join("restarted"), 128) == 8);
    CHECK(count_loanable(self, 128, "radar") == 2);
}

TEST_CASE("joiners that add at once, under traffic, end with the largest of their counts") {
    const TestDomain domain(pools({{128, 4}}));
    Stream stream(domain.join(), "t", lossless(4));
    std::vector<Child> joiners;
    const Shared<std::atomic<int>> finished;
    for (std::uint64_t joiner = 0; joiner < 4; ++joiner) {
        joiners.emplace_back([&] {
            for (std::uint64_t count = 5 + joiner; count <= 60; count += 4) {
                visit(domain, pools({{128, count}, {1000 + joiner, 1}}));
            }
            ++*finished;
        });
    }
    CHECK(eventually([&] {
        send_filled(stream.out, 128, 4);
        verify(drain(stream.in) == 4);
        return *finished == 4;
    }));
    for (Child& joiner : joiners) CHECK(joiner.succeeds());
    const auto counter = domain.join();
    CHECK(count_loanable(counter, 128) == 60);
    CHECK(counter.config().segments[0].pools.size() == 5);
}

TEST_CASE("a pool that was full stops evicting when it gets chunks, or has cold ones") {
    const bool grows = GENERATE(true, false);
    SKIP_UNLESS(grows || linux_backend(), "only the linux back end gives memory back");
    const QuietDomain domain(with_pools({{4096, 900}}, Commit::lazy));
    const auto self = domain.join();
    Stream flood(self, "flood", keep_latest(max_depth));
    Stream other(self, "other", keep_latest(64));
    send_filled(flood.out, 4096, 910);
    if (grows) {
        visit(domain, with_pools({{4096, 2000}}, Commit::lazy));
        send_filled(flood.out, 4096, 100);
    } else {
        drain(flood.in);
        let_idle(domain);
    }
    send_filled(other.out, 4096, 50);
    CHECK(flood.in.lost() == 10);
    CHECK(other.in.lost() == 0);
}

TEST_CASE(
    "an eager pool whose adder has died gets its memory later, and fails no loan until then") {
    SKIP_UNLESS_PRIVATE_SHM("16m");
    Config config = pools({{4096, 4}});
    config.segments.push_back({"lazy", "", "", Commit::lazy, {{mib, 100}}});
    const QuietDomain domain(config);
    const auto self = domain.join();
    Stream small(self, "small", lossless(100));
    PublisherOptions options;
    options.segment = "lazy";
    auto large = must(self.publisher<char[]>("large", options));
    auto in = must(self.subscriber<char[]>("large", lossless(100)));
    config.segments[0].pools.push_back({1024, 4096});
    {
        const Janitor adder(domain);
        const auto growth = must(
            detail::Growth::plan(adder.segments.config(), config, adder.segments.credentials()));
        must(growth.commit(adder.registration->registry()));
    }
    send_filled(large, mib, 14);
    send_filled(small.out, 1000);
    CHECK(pool_for(self, 4096).used == 1);
    drain(in);
    send_filled(small.out, 999, 50);
    CHECK(drain(small.in) == 51);
}

TEST_CASE("a segment that has grown too often refuses more, and lets the rest in") {
    const TestDomain domain(with_pools({{128, 1}}, Commit::lazy));
    const auto self = domain.join();
    for (std::uint64_t count = 2; count <= 255; ++count)
        visit(domain, with_pools({{128, count}}, Commit::lazy));
    ParticipantOptions options = domain.options;
    options.config = with_pools({{128, 256}}, Commit::lazy);
    expect_error(Participant::join("p", options), Errc::config_mismatch, {"grown too often"});
    CHECK(must(self.snapshot()).segments[0].additions_left == 0);
    CHECK(count_loanable(domain.join(), 128) == 255);
}

TEST_CASE("an eager addition takes idle memory, or is refused and changes nothing") {
    SKIP_UNLESS_PRIVATE_SHM("32m");
    TestDomain domain(Config::builtin());
    const auto self = domain.join();
    Stream stream(self, "t", lossless(30));
    send_filled(stream.out, mib, 24);
    domain.options.config->segments.push_back({"fixed", "", "", Commit::eager, {{mib, 16}}});
    expect_error(Participant::join("p", domain.options), Errc::out_of_memory, {"16781312 bytes"});
    CHECK(self.config().segments.size() == 1);
    CHECK(drain(stream.in) == 24);
    CHECK(count_loanable(domain.join(), mib, "fixed") == 16);
}

}  // namespace floe::test
