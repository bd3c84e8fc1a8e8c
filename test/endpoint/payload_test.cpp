#include <filesystem>
#include <fstream>
#include <numeric>
#include <sstream>

#include "support/domain.hpp"

namespace floe::test {
namespace {

struct Objects {
    std::uint32_t count;
    float range[64];
};

struct Point {
    float x, y, z;
};

struct CloudHeader {
    std::uint64_t time;
    std::uint32_t frame = 7;
};

template <std::size_t Alignment>
struct alignas(Alignment) Aligned {
    char bytes[Alignment];
};

/// The file and offset behind an address of this process, as the kernel reports them.
std::pair<std::uint64_t, std::uint64_t> backing(const void* pointer) {
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        std::uint64_t start = 0, end = 0, offset = 0, inode = 0;
        char dash = 0;
        std::string rights, device;
        std::istringstream(line) >> std::hex >> start >> dash >> end >> rights >> offset >>
            device >> std::dec >> inode;
        if (address >= start && address < end && rights[3] == 's') {
            return {inode, offset + address - start};
        }
    }
    return {0, 0};
}

template <std::size_t Payload, std::size_t Header>
void check_alignment(const Participant& participant) {
    using T = Aligned<Payload>;
    using H = Aligned<Header>;
    auto out = must(participant.publisher<T, H>("aligned"));
    auto in = must(participant.subscriber<T, H>("aligned", lossless(8)));
    for (char round = 1; round <= 5; ++round) {
        must(out.publish_with([&](T& payload, H& header) {
            std::memset(&payload, round, Payload);
            std::memset(&header, -round, Header);
        }));
    }
    for (char round = 1; round <= 5; ++round) {
        const auto sample = must(in.take());
        CHECK(reinterpret_cast<std::uintptr_t>(&*sample) % Payload == 0);
        CHECK(reinterpret_cast<std::uintptr_t>(&sample.header()) % Header == 0);
        CHECK(std::string(sample->bytes, Payload) == std::string(Payload, round));
        CHECK(std::string(sample.header().bytes, Header) == std::string(Header, char(-round)));
    }
}

void check_slice_of(const TestDomain& domain, std::size_t bytes) {
    const auto participant = domain.join();
    auto in = must(participant.subscriber<std::uint64_t[]>("big", lossless(1)));
    const std::size_t count = bytes / sizeof(std::uint64_t);
    Child sender([&] {
        auto out = domain.join().publisher<std::uint64_t[]>("big").value();
        out.publish_with(count, [](auto& loan) { std::iota(loan.begin(), loan.end(), 5U); })
            .value();
    });
    REQUIRE(sender.succeeds());
    const auto sample = must(in.take());
    REQUIRE(sample.size() == count);
    std::uint64_t next = 5;
    CHECK(std::all_of(sample.begin(), sample.end(), [&](auto value) { return value == next++; }));
}

}  // namespace

TEST_CASE("a sample carries its payload, origin and sequence") {
    const TestDomain domain;
    const auto radar = domain.join("radar");
    const auto planner = domain.join("planner");
    auto out = must(radar.publisher<Objects>({"Radar", "FrontLeft", "Objects"}));
    auto in = must(planner.subscriber<Objects>("Radar/FrontLeft/Objects", keep_latest(8)));
    expect_error(in.take(), Errc::empty);

    for (std::uint32_t count : {3U, 4U}) {
        auto loan = must(out.loan());
        loan->count = count;
        (*loan).range[63] = 1.5F;
        must(out.publish(std::move(loan)));
    }
    const auto first = must(in.take(100ms));
    const auto second = must(in.take());
    CHECK(first->count == 3);
    CHECK((*second).count == 4);
    CHECK(second->range[63] == 1.5F);
    CHECK(first.origin() == radar.id());
    CHECK(first.origin() != planner.id());
    CHECK(first.publisher() == out.id());
    CHECK(second.sequence() == first.sequence() + 1);
}

TEST_CASE("publisher and subscriber see the same physical bytes") {
    const TestDomain domain;
    const Shared<std::pair<std::uint64_t, std::uint64_t>> place;
    const Steps steps;
    const auto participant = domain.join();
    auto in = must(participant.subscriber<Large>("bytes", keep_latest(1)));
    Child sender([&] {
        auto out = domain.join().publisher<Large>("bytes").value();
        auto loan = out.loan().value();
        volatile int* bytes = &loan->value;
        *bytes = 1;
        *place = backing(&*loan);
        out.publish(std::move(loan)).value();
        steps.await(1);
        *bytes = 2;  // What no program may do, and what only shared bytes would show.
    });
    const auto sample = must(in.take(patience));
    CHECK(*sample == 1);
    CHECK(place->first != 0);
    CHECK(backing(&*sample) == *place);
    steps.reach(1);
    REQUIRE(sender.succeeds());
    CHECK(*static_cast<const volatile int*>(&sample->value) == 2);
}

TEST_CASE("a slice has the length of its loan, and a user header") {
    const TestDomain domain;
    const auto participant = domain.join();
    auto out = must(participant.publisher<Point[], CloudHeader>("cloud"));
    auto in = must(participant.subscriber<Point[], CloudHeader>("cloud", lossless(8)));
    for (const std::size_t count : {0U, 1U, 10'000U, 3U, 500U}) {
        auto loan = must(out.loan(count + 2));
        loan.header().time = count;
        for (std::size_t i = 0; i < loan.size(); ++i) loan[i] = {float(i), 0, 0};
        loan.shrink(count);
        must(out.publish(std::move(loan)));

        const auto sample = must(in.take());
        REQUIRE(sample.size() == count);
        CHECK(sample.end() - sample.begin() == std::ptrdiff_t(count));
        CHECK(sample.header().time == count);
        if (count != 0) CHECK(sample[count - 1].x == float(count - 1));
    }
}

TEST_CASE("a loan's payload is left as it was, and its header is value-initialised") {
    const TestDomain domain(pools({{128, 1}}));
    const auto participant = domain.join();
    auto out = must(participant.publisher<unsigned char[], CloudHeader>("dirty"));
    {
        auto loan = must(out.loan(100));
        std::memset(loan.data(), 0xab, 100);
        loan.header() = {99, 99};
    }
    const auto loan = must(out.loan(100));
    CHECK(loan[99] == 0xab);
    CHECK(loan.header().time == 0);
    CHECK(loan.header().frame == 7);
}

TEST_CASE("payloads and headers are aligned up to 4096, whatever the chunk size") {
    const TestDomain domain(GENERATE(Config::builtin(), pools({{1000, 8}, {12'345, 8}})));
    const auto participant = domain.join();
    check_alignment<1, 1>(participant);
    check_alignment<256, 8>(participant);
    check_alignment<8, 256>(participant);
    check_alignment<4096, 1>(participant);
    check_alignment<4096, 4096>(participant);
}

TEST_CASE("the built-in configuration carries 8 bytes to 64 MiB") {
    const TestDomain domain;
    check_slice_of(domain, GENERATE(8U, 128U, 136U, 1920U * 1080 * 3, 64U << 20));
}

TEST_CASE("a 1 GiB sample passes through a pool from a file") {
    SKIP_UNLESS(std::filesystem::space("/dev/shm").available > (3ULL << 29),
                "needs 1.5 GiB in /dev/shm");
    TestDomain domain;
    domain.options.config_path = std::filesystem::temp_directory_path() / (domain.name() + ".toml");
    std::ofstream(domain.options.config_path)
        << "[[segment]]\ncommit = 'lazy'\n[[segment.mempool]]\nsize = 1073741824\ncount = 5\n";
    const auto keeper = domain.join();
    std::remove(std::exchange(domain.options.config_path, "").c_str());
    check_slice_of(domain, std::size_t{1} << 30);
}

TEST_CASE("the one-call forms publish and drain") {
    const TestDomain domain;
    const auto participant = domain.join();
    auto out = must(participant.publisher<Point>("point"));
    auto in = must(participant.subscriber<Point>("point", lossless(8)));
    must(out.publish(Point{1, 0, 0}));
    must(out.publish({2, 0, 0}));
    must(out.emplace(3.0F, 0.0F, 0.0F));
    must(out.publish_with([](Point& point) { point.x = 4; }));

    std::vector<float> seen;
    const auto republish = [&](const Sample<Point>& sample) {
        seen.push_back(sample->x);
        must(out.publish(*sample));  // A drain takes only what was waiting when it began.
    };
    CHECK(must(in.drain(republish)) == 4);
    CHECK(seen == std::vector<float>{1, 2, 3, 4});

    auto text = must(participant.publisher<char[]>("text"));
    auto reader = must(participant.subscriber<char[]>("text", lossless(1)));
    CHECK(must(reader.drain([](const auto&) {})) == 0);
    must(text.publish("hello", 5));
    const auto sample = must(reader.take());
    CHECK(std::string(sample.begin(), sample.end()) == "hello");
}

TEST_CASE("untyped endpoints forward a topic with its type and header") {
    const TestDomain domain;
    const auto participant = domain.join();
    auto tap = must(participant.untyped_subscriber("near", lossless(4)));
    auto out = must(participant.publisher<Point[], CloudHeader>("near"));
    auto in = must(participant.subscriber<Point[], CloudHeader>("far", lossless(4)));
    must(out.publish_with(2, [](auto& loan) {
        loan[1] = {4, 5, 6};
        loan.header().time = 42;
    }));

    const UntypedSample raw = must(tap.take());
    REQUIRE(tap.last_type() == sample_type<Point[], CloudHeader>());
    REQUIRE(raw.size() == 2 * sizeof(Point));
    auto relay = must(participant.untyped_publisher("far", tap.last_type()));
    expect_error(relay.loan(13), Errc::invalid_argument, {"far", "13", "multiple of 12"});
    UntypedLoan copy = must(relay.loan(raw.size()));
    std::memcpy(copy.data(), raw.data(), raw.size());
    std::memcpy(copy.header(), raw.header(), raw.header_size());
    must(relay.publish(std::move(copy)));

    const auto sample = must(in.take());
    REQUIRE(sample.size() == 2);
    CHECK(sample[1].z == 6);
    CHECK(sample.header().time == 42);
}

}  // namespace floe::test
