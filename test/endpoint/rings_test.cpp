// Small samples, which are copied through the ring, and the memory that rings take.

#include <cstring>
#include <numeric>

#include "support/domain.hpp"

namespace floe::test {

TEST_CASE("a sample takes a chunk only above max_copied_size, counting its user header") {
    const TestDomain domain(pools({{128, 4}}));
    const auto self = domain.join();
    auto in = must(self.subscriber<unsigned char[], double>("t", lossless(1)));
    auto out = must(self.publisher<unsigned char[], double>("t"));
    for (std::size_t size = 0; size <= 128; ++size) {
        CAPTURE(size);
        std::vector<unsigned char> bytes(size);
        std::iota(bytes.begin(), bytes.end(), static_cast<unsigned char>(size));
        must(out.publish_with(size, [&](auto& loan) {
            std::copy(bytes.begin(), bytes.end(), loan.begin());
            loan.header() = 0.5;
        }));
        const auto sample = must(in.take());
        REQUIRE(std::vector(sample.begin(), sample.end()) == bytes);
        REQUIRE(sample.header() == 0.5);
        REQUIRE(chunks_used(self) == (size + sizeof(double) > max_copied_size ? 1 : 0));
    }
}

TEST_CASE("a copy that is held keeps its address and its bytes, whatever comes after") {
    const TestDomain domain;
    std::optional self = domain.join();
    std::optional in = must(self->subscriber<int>("t", keep_latest(2)));
    std::optional out = must(self->publisher<int>("t"));
    must(out->publish(-1));
    auto first = must(in->take());
    const int* address = &*first;
    const auto moved = std::move(first);
    for (int value = 0; value < 1000; ++value)
        verify(out->publish(value) && *in->take().value() == value);
    in.reset();
    out.reset();
    self.reset();
    CHECK((&*moved == address && *address == -1));
}

TEST_CASE(
    "a deeper subscriber moves a running publisher to a longer ring, and nobody misses a sample") {
    const TestDomain domain;
    const auto self = domain.join();
    for (int round = 0; round < (slow ? 5 : 50); ++round) {
        auto shallow = must(self.subscriber<int>("t", lossless(8)));
        Child sender([&] {
            PublisherOptions options = with_history(4);
            options.max_block = patience;
            auto out = domain.join().publisher<int>("t", options).value();
            publish_range(out, 0, 800);
        });
        std::vector<std::pair<Subscriber<int>, int>> deeper;
        for (int value = 0; value < 800; ++value) {
            verify(*shallow.take(patience).value() == value);
            for (auto& [in, next] : deeper) {
                for (const int one : take_all(in)) verify(one == next++);
            }
            if (value % 100 != 50 || value > 700) continue;
            auto in = must(self.subscriber<int>("t", lossless(16U << deeper.size()), {4, 8}));
            const int first = *must(in.take());
            deeper.emplace_back(std::move(in), first + 1);
        }
        REQUIRE(sender.succeeds());
    }
}

TEST_CASE("endpoints that come and go under ever new names use the same memory again") {
    Config config = pools({{128, 4}});
    config.limits.registry_mib = 1;
    const TestDomain domain(config);
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("lasting", lossless(1)));
    auto out = must(self.publisher<int>("lasting"));
    for (std::uint32_t round = 0; round < 3000; ++round) {
        const std::string name = std::string(round % 200 + 1, 'n') + std::to_string(round);
        auto brief = self.subscriber<int>(name, keep_latest(1 + round % max_depth)).value();
        self.publisher<int>(name).value().publish(1).value();
        verify(*brief.take().value() == 1 && out.publish(2) && *in.take().value() == 2);
    }
    const auto make = [&] { return self.publisher<int>("t", with_history(max_depth)); };
    std::vector<Publisher<int>> deep;
    for (auto made = make(); made; made = make()) deep.push_back(std::move(*made));
    CHECK(deep.size() >= 12);
    expect_error(make(), Errc::limit_reached, {"1 MiB", "registry_mib"});
    deep.pop_back();
    CHECK(make().has_value());
}

TEST_CASE("a subscriber for which there is no room leaves no longer ring behind") {
    Config config = pools({{128, 4}});
    config.limits.registry_mib = 1;
    const TestDomain domain(config);
    const auto self = domain.join();
    std::vector<Publisher<char[]>> outs;
    while (outs.size() < 20) outs.push_back(must(self.publisher<char[]>("t")));
    expect_error(self.subscriber<char[]>("t", lossless(1024)), Errc::limit_reached);
    for (auto& out : outs) must(out.publish("a", 1));
    CHECK(self.subscriber<char[]>("t", lossless(256)).has_value());
}

TEST_CASE("a subscriber that takes nothing cannot fill the registry with the rings of the closed") {
    Config config = pools({{128, 4}});
    config.limits.registry_mib = 1;
    const TestDomain domain(config);
    const auto self = domain.join();
    const bool is_lossless = GENERATE(false, true);
    auto in = must(domain.join("idler").subscriber<int>("t", {is_lossless, 1024}));
    int sent = 0;
    for (int round = 0; round < 30; ++round) {
        auto out = self.publisher<int>("t");
        if (is_lossless && round > 10)
            expect_error(out, Errc::limit_reached, {"idler", "registry_mib"});
        if (is_lossless && !out) continue;
        publish_range(out.value(), sent, sent + 1000);
        sent += 1000;
    }
    CHECK(self.publisher<char[]>("other", with_history(1024)).has_value());
    const std::vector<int> seen = take_all(in);
    CHECK(seen == range(static_cast<int>(in.lost()), sent));
    CHECK((seen.size() >= 5000 && (in.lost() == 0) == is_lossless));
}

}  // namespace floe::test
