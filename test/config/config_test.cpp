#include "config/config.hpp"

#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/configs.hpp"
#include "support/expect.hpp"
#include "support/process.hpp"

using namespace floe;
using detail::normalise;
using test::expect_error;
using test::like_qnx;
using test::must;
using test::text_of;

namespace {

using Names = std::vector<std::string>;

SegmentConfig segment(const std::string& name, const std::string& writer = {}) {
    return {name, "", writer, Commit::eager, {{128, 10}}};
}

Config with_segments(std::vector<SegmentConfig> segments) {
    Config config;
    config.segments = std::move(segments);
    return config;
}

Config with_pools(std::vector<PoolConfig> pools) {
    return with_segments({{"camera", "", "", Commit::eager, std::move(pools)}});
}

std::vector<PoolConfig> distinct_pools(std::size_t count) {
    std::vector<PoolConfig> pools(count);
    for (std::size_t i = 0; i < count; ++i) pools[i] = {64 * (i + 1), 1};
    return pools;
}

Names names_given(std::vector<SegmentConfig> segments) {
    const Config config = must(normalise(with_segments(std::move(segments))));
    Names names;
    names.reserve(config.segments.size());
    for (const SegmentConfig& named : config.segments) names.push_back(named.name);
    return names;
}

}  // namespace

TEST_CASE("the built-in segment is lazy and has chunks from 128 B to 64 MiB") {
    const Config config = Config::builtin();
    REQUIRE(config.segments.size() == 1);
    CHECK(config.segments[0].name == "default");
    CHECK(config.segments[0].commit == Commit::lazy);

    std::vector<std::uint64_t> expected;
    for (std::uint64_t size = 128; size <= 524288; size *= 2) expected.push_back(size);
    for (const unsigned halves : {2U, 3U, 4U, 6U, 8U, 12U, 16U, 24U, 32U, 48U, 64U, 96U, 128U}) {
        expected.push_back(std::uint64_t{halves} << 19);
    }
    const std::vector<PoolConfig>& pools = config.segments[0].pools;
    REQUIRE(pools.size() == expected.size());
    for (std::size_t i = 0; i < pools.size(); ++i) CHECK(pools[i].size == expected[i]);
    const bool wide = sizeof(void*) >= 8;
    CHECK(pools.front().count == 262144);
    CHECK(pools[13].count == (like_qnx ? 32 : wide ? 2048 : 128));
    CHECK(pools.back().count == (wide && !like_qnx ? 32 : 4));
}

TEST_CASE("a configuration without segments gets the built-in one") {
    CHECK(text_of(must(normalise({}))) == text_of(Config::builtin()));
}

TEST_CASE("pools are sorted and equal sizes merged, once and for all") {
    const Config config = must(normalise(with_pools({{1024, 2}, {128, 5}, {1024, 3}})));
    CHECK(text_of(config.segments) == "camera: 5 x 128, 5 x 1024");
    CHECK(text_of(must(normalise(config))) == text_of(config));
}

TEST_CASE("an unnamed segment is named default, after its writer or by position") {
    CHECK(names_given({segment("", "sensors")}) == Names{"default"});
    CHECK(names_given({segment("safety"), segment("")}) == Names{"safety", "default"});
    CHECK(names_given({segment("", "sensors"), segment("default")}) == Names{"sensors", "default"});
    CHECK(names_given({segment("", "sensors"), segment("", "sensors"), segment("")}) ==
          Names{"sensors", "segment2", "segment3"});
    CHECK(names_given({segment(""), segment(""), segment("segment1")}) ==
          Names{"segment2", "segment3", "segment1"});
}

TEST_CASE("every setting may be at its limit") {
    Config config = with_pools({{1, PoolConfig::max_count}, {PoolConfig::max_size, 1}});
    config.group = config.segments[0].name = std::string(64, 'x');
    config.heartbeat = Config::max_heartbeat;
    config.limits = {65535, 65535, 65535, 4096, 4096};
    CHECK(normalise(config));
    CHECK(normalise(with_pools(distinct_pools(63))));
    CHECK(normalise(with_segments({100, segment("")})));
    CHECK(normalise(with_segments({16, {"", "", "", Commit::lazy, distinct_pools(32)}})));
}

TEST_CASE("a setting out of range is refused with its name and range") {
    Config config;
    config.heartbeat = std::chrono::milliseconds(GENERATE(-1, 0, 10001));
    expect_error(normalise(config), Errc::bad_config, {"heartbeat_ms", "from 1 to 10000"});
    config = {};
    config.limits.participants = 0;
    expect_error(normalise(config), Errc::bad_config, {"limits.participants is 0", "65535"});
    config = {};
    config.limits.subscribers_per_topic = 4097;
    expect_error(normalise(config), Errc::bad_config, {"subscribers_per_topic is 4097", "4096"});
}

TEST_CASE("a bad pool is refused with its segment and position") {
    const auto refused = [](std::vector<PoolConfig> pools, const std::string& words) {
        expect_error(normalise(with_pools(std::move(pools))), Errc::bad_config, {words});
    };
    refused({}, "segment 'camera': it has no pool");
    refused({{1024, 1}, {0, 1}}, "segment 'camera', pool 2: size is 0");
    refused({{128, 0}}, "pool 1: count is 0");
    refused({{PoolConfig::max_size + 1, 1}}, "from 1 to 1099511627776");
    refused({{128, PoolConfig::max_count + 1}}, "from 1 to 67108864");
    refused({{128, PoolConfig::max_count}, {128, 1}}, "67108865 chunks together");
    refused(distinct_pools(64), "pool 64: a segment can have at most 63 pools");
    // The first product is 2^64, which wraps to 0. The second pair is too large only together.
    refused({{PoolConfig::max_size, 1U << 24}}, "past 2^60 bytes");
    refused({{PoolConfig::max_size, 1U << 20}, {1, 1}}, "pool 2: 1 chunks of 1 bytes");
}

TEST_CASE("bad names and too many segments or pools are refused") {
    const auto refused = [](std::vector<SegmentConfig> segments, const std::string& words) {
        expect_error(normalise(with_segments(std::move(segments))), Errc::bad_config, {words});
    };
    refused({segment("a"), segment("b"), segment("a")}, "segments 1 and 3 have the same name");
    refused({segment(std::string(65, 'x'))}, "segment 1: name is 65 bytes long");
    refused({segment(std::string("a\0b", 3))}, "name holds a NUL");
    refused({segment("a", std::string(65, 'x'))}, "segment 'a': writer is 65 bytes long");
    refused({101, segment("")}, "at most 100 segments");
    refused({9, {"", "", "", Commit::lazy, distinct_pools(57)}}, "at most 512 pools");
}

TEST_CASE("a difference that cannot be merged is named with both values") {
    const Config running = with_pools({{128, 10}});
    Config here = running;
    const auto differs = [&](const std::string& name, const char* theirs, const char* ours) {
        expect_error(here.additions_to(running), Errc::config_mismatch,
                     {name + " is " + theirs + " in the running domain and " + ours + " here"});
    };
    // From the last setting to the first, so that each change hides the ones before it.
    here.segments[0].lock = true;
    differs("the lock of segment 'camera'", "false", "true");
    here.segments[0].lock = false;
    here.segments[0].commit = Commit::lazy;
    differs("the commit of segment 'camera'", "eager", "lazy");
    here.segments[0].writer = "sensors";
    differs("the writer of segment 'camera'", "not set", "'sensors'");
    here.segments[0].reader = "planning";
    differs("the reader of segment 'camera'", "not set", "'planning'");
    here.limits.publishers = 3000;
    differs("limits.publishers", "2048", "3000");
    here.heartbeat = std::chrono::milliseconds(50);
    differs("heartbeat_ms", "100", "50");
    here.group = "adas";
    differs("group", "not set", "'adas'");
}

TEST_CASE("the additions are what the running domain lacks") {
    Config running = with_pools({{128, 10}, {256, 10}, {512, 10}});
    Config here = with_pools({{64, 1}, {128, 9}, {256, 13}});
    here.limits.publishers = 7;
    here.segments.insert(here.segments.begin(), {"logs", "", "", Commit::lazy, {{32, 2}}});
    CHECK(text_of(must(here.additions_to(running))) ==
          "logs (lazy): 2 x 32; camera: 1 x 64, 3 x 256");
    CHECK(must(running.additions_to(running)).empty());

    here.segments[0].reader = "planning";
    expect_error(here.additions_to(running), Errc::config_mismatch,
                 {"'planning'", "does not admit"});
    running.group = here.group = "adas";
    CHECK(must(here.additions_to(running)).size() == 2);

    expect_error(with_pools({{1 << 20, 1}}).additions_to(with_pools(distinct_pools(63))),
                 Errc::config_mismatch, {"at most 63 pools"});
}
