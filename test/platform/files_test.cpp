// A domain's files: deleted under it, left by the dead, or made by another build.

#include <fcntl.h>

#include <fstream>
#include <mutex>
#include <random>

#include "support/insides.hpp"

namespace floe::test {
namespace {

/// Leaves a registry and two pools, with no live participant.
void leave_files(const TestDomain& domain) {
    const Steps steps;
    const Child doomed([&] {
        auto out = domain.join().publisher<char[]>("t", with_history(2)).value();
        const auto loans = std::pair(out.loan(1).value(), out.loan(200).value());
        steps.reach(1);
        sleep_until_killed();
    });
    steps.await(1);
}

void check_restart(const TestDomain& domain) {
    const auto participant = must(Participant::join("p", domain.options));
    REQUIRE(must(participant.snapshot()).participants.size() == 1);
    REQUIRE(count_loanable(participant, 128) == 4);
    REQUIRE(count_loanable(participant, 256) == 4);
}

}  // namespace

TEST_CASE("members keep talking when their files are deleted, and are told of the split") {
    TestDomain domain(pools({{128, 4}, {256, 4}}, 5ms));
    const bool registry_only = GENERATE(false, true);
    std::mutex mutex;
    std::string warning;
    domain.options.log = [&](std::string_view text) {
        const std::lock_guard lock(mutex);
        warning = text;
    };
    const auto old = domain.join();
    domain.options.log = nullptr;
    auto out = must(old.publisher<Large>("t"));
    auto in = must(domain.join().subscriber<Large>("t", lossless(2)));
    must(out.publish(7));
    const auto held = must(in.take());

    for (const std::string& path : domain.files()) {
        if (!registry_only || path == domain.registry_path()) std::remove(path.c_str());
    }
    CHECK(eventually([&] {
        const std::lock_guard lock(mutex);
        return warning.find("RemoveIPC") != std::string::npos;
    }));
    expect_error(old.health(), Errc::domain_deleted, {domain.name(), "restart"});
    expect_error(old.publisher<Large>("u"), Errc::domain_deleted);

    check_restart(domain);
    for (int value = 0; value < 20; ++value) {
        must(out.publish(value));
        REQUIRE(*must(in.take()) == value);
    }
    CHECK(*held == 7);
}

TEST_CASE("members of a deleted domain leave its successor alone when they go") {
    const TestDomain domain(pools({{128, 4}}));
    std::optional old = domain.join();
    for (const std::string& path : domain.files()) std::remove(path.c_str());
    const auto successor = domain.join();
    const auto files = domain.files();
    old.reset();
    CHECK(domain.files() == files);
    must(successor.health());
}

TEST_CASE("no subset of leftover files, of any length or content, blocks a restart") {
    std::mt19937 random(1);
    for (int round = 0; round < 150; ++round) {
        CAPTURE(round);
        const TestDomain domain(pools({{128, 4}, {256, 4}}));
        leave_files(domain);
        for (const std::string& path : domain.files()) {
            const off_t lengths[] = {0, 1, 8, 63, 100, 400, 4096, 70'000, 1 << 20};
            switch (random() % 5) {
                case 0: std::remove(path.c_str()); break;
                case 1:
                    REQUIRE(truncate(path.c_str(), lengths[random() % std::size(lengths)]) == 0);
                    break;
                case 2: std::ofstream(path) << std::string(random() % 5000, '\xa5'); break;
                case 3:
                    std::fstream(path).seekp(path == domain.registry_path() ? 8 : 0) << "v9";
                    break;
                default: break;
            }
        }
        check_restart(domain);
    }
}

TEST_CASE("a live domain of another layout, libc or word size is refused with both named") {
    const TestDomain domain(pools({{128, 4}, {256, 4}}));
    const int difference = GENERATE(0, 1, 2);
    const Steps steps;
    Child foreign([&] {
        const auto self = domain.join();
        steps.reach(1);
        sleep_until_killed();
    });
    steps.await(1);
    std::string ours;
    std::string theirs;
    {
        const Insides insides(domain);
        detail::Fingerprint& fingerprint = insides->header().fingerprint;
        if (difference == 0) {
            ours = "layout version " + std::to_string(fingerprint.version.exchange(99));
            theirs = "layout version 99";
        } else if (difference == 1) {
            ours = fingerprint.libc.load();
            fingerprint.libc.store(theirs = "uClibc");
        } else {
            ours = std::to_string(fingerprint.word_bits.exchange(16)) + "-bit";
            theirs = "16-bit";
        }
    }
    expect_error(Participant::join("p", domain.options), Errc::version_mismatch, {ours, theirs});
    expect_error(inspect(domain.name()), Errc::version_mismatch, {ours, theirs});
    foreign.kill();
    check_restart(domain);
}

TEST_CASE("the posix back end leaves the locks of a live domain of another word size alone") {
    SKIP_UNLESS(!linux_backend(), "the linux back end keeps its locks in the kernel");
    const TestDomain domain;
    const auto foreign = domain.join();
    std::fstream(domain.registry_path() + ".locks") << "other 16";
    expect_error(Participant::join("p", domain.options), Errc::version_mismatch,
                 {"other 16-bit", std::to_string(8 * sizeof(void*)) + "-bit"});
    must(foreign.health());
}

}  // namespace floe::test
