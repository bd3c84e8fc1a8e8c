// Random kills under full traffic. FLOE_STORM_KILLS sets how many, half for each kind of sample.

#include <sys/wait.h>

#include <array>
#include <csignal>
#include <map>
#include <random>
#include <thread>

#include "base/numbers.hpp"
#include "support/domain.hpp"

namespace floe::test {
namespace {

constexpr PoolConfig storm_pool{256, 48};
constexpr std::size_t most_lives = 1 << 20;

template <std::size_t Filler>
struct PacketOf {
    std::uint64_t life;  ///< Of the publisher's process.
    std::uint64_t number;
    std::array<char, Filler> filler;
    std::uint64_t checksum;

    std::uint64_t sum() const {
        return detail::stable_hash(
            {reinterpret_cast<const char*>(this), offsetof(PacketOf, checksum)});
    }
};

using SmallPacket = PacketOf<40>;
using LargePacket = PacketOf<200>;

struct Ledger {
    std::atomic<std::uint64_t> torn, gaps, witnessed;
    std::atomic<bool> over;
    std::atomic<bool> running[most_lives];
    std::atomic<std::uint32_t> confirmed[most_lives];  ///< Publishes that have returned.
    std::atomic<std::uint32_t> seen[most_lives];       ///< Samples that the witness got.

    template <class Packet>
    void inspect(const Packet& packet) {
        if (packet.checksum != packet.sum()) ++torn;
    }
};

/// Repeats a call for as long as it fails with `passing`.
template <class Call>
auto insist(Errc passing, Call call) {
    for (;; std::this_thread::yield()) {
        auto result = call();
        if (result || result.error().code() != passing) return std::move(result).value();
    }
}

template <class Packet>
void publish_for_ever(const Participant& self, Ledger& ledger, std::size_t life) {
    PublisherOptions options = with_history(static_cast<std::uint32_t>(life % 3));
    options.max_block = forever;
    auto out = insist(Errc::limit_reached, [&] { return self.publisher<Packet>("t", options); });
    ledger.running[life] = true;
    for (std::uint32_t number = 0;; ledger.confirmed[life] = ++number) {
        auto loan = insist(Errc::pool_exhausted, [&] { return out.loan(); });
        *loan = {life, number, {}, 0};
        loan->filler.fill(static_cast<char>(number));
        loan->checksum = loan->sum();
        out.publish(std::move(loan)).value();
    }
}

template <class Packet>
void subscribe_for_ever(const Participant& self, Ledger& ledger, std::size_t life, bool strict) {
    auto in = self.subscriber<Packet>("t", {strict, 4}, {1, 4}).value();
    std::array<Sample<Packet>, 3> held;
    std::map<Id, std::uint64_t> next;
    ledger.running[life] = true;
    for (std::size_t turn = 0;; ++turn) {
        auto sample = in.take(forever).value();
        ledger.inspect(*sample);
        std::uint64_t& expected =
            next.try_emplace(sample.publisher(), sample->number).first->second;
        if (sample->number != sample.sequence() || sample->number < expected ||
            (strict && sample->number != expected)) {
            ++ledger.gaps;
        }
        expected = sample->number + 1;
        Sample<Packet>& oldest = held[turn % held.size()];
        if (oldest && (ledger.inspect(*oldest), oldest->number != oldest.sequence())) ++ledger.torn;
        oldest = std::move(sample);
    }
}

template <class Packet>
void witness(const Participant& self, Ledger& ledger) {
    auto in = self.subscriber<Packet>("t", lossless(8)).value();
    ledger.running[0] = true;
    for (bool last_look = false;;) {
        const auto sample = in.take(10ms);
        if (!sample) {
            verify_error(sample, Errc::timed_out);
            if (last_look) break;
            last_look = ledger.over;
            continue;
        }
        const Packet& packet = **sample;
        ledger.inspect(packet);
        if (ledger.seen[packet.life % most_lives]++ != packet.number) ++ledger.gaps;
        ++ledger.witnessed;
    }
    ledger.gaps += in.lost();
    verify(count_loanable(self, storm_pool.size) == storm_pool.count);
}

}  // namespace

TEMPLATE_TEST_CASE("a storm of kills tears nothing, loses nothing and leaks nothing", "",
                   SmallPacket, LargePacket) {
    SKIP_IF_EMULATED();
    const char* wanted = std::getenv("FLOE_STORM_KILLS");
    const std::size_t kills = (wanted != nullptr ? std::stoul(wanted) : sanitized ? 300 : 2000) / 2;
    REQUIRE(kills + 8 < most_lives);
    alarm(static_cast<unsigned>(seconds_for_a_test + kills / 20));

    Config config = pools({storm_pool});
    config.limits = {16, 48, 16, 8, 8, 1};
    const TestDomain domain(config);
    const Shared<Ledger> ledger;
    Child watcher([&] { witness<TestType>(domain.join("witness"), *ledger); });
    REQUIRE(eventually([&] { return ledger->running[0].load(); }));

    std::size_t lives = 0;
    std::array<std::size_t, 4> life_of{};
    const auto start = [&](std::size_t role) {
        const std::size_t life = life_of[role] = ++lives;
        return Child([&] {
            verify(nice(5) != -1);  // So that the killer gets its turn.
            const auto self = domain.join("worker");
            if (role < 2) publish_for_ever<TestType>(self, *ledger, life);
            subscribe_for_ever<TestType>(self, *ledger, life, role == 2);
        });
    };
    std::vector<Child> workers;
    workers.reserve(life_of.size());
    for (std::size_t role = 0; role < life_of.size(); ++role) workers.push_back(start(role));

    std::mt19937 random(1);
    std::uint64_t most_bytes = 0;
    for (std::size_t kill = 1; kill <= kills; ++kill) {
        const std::size_t role = random() % workers.size();
        // One in eight may still be starting.
        if (random() % 8 != 0) {
            REQUIRE(eventually([&] { return ledger->running[life_of[role]].load(); }));
        }
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 300));
        ::kill(workers[role].pid(), SIGKILL);
        const int status = workers[role].wait();
        REQUIRE((WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
        workers[role] = start(role);
        if (kill % 50 != 0) continue;
        const std::uint64_t before = ledger->witnessed;
        REQUIRE(eventually([&] { return ledger->witnessed > before + 20; }));  // No hang.
        most_bytes = std::max(most_bytes, domain.resident_bytes());
    }
    workers.clear();
    ledger->over = true;
    CHECK(watcher.succeeds());

    // A publisher may have died between its commit and its note of it.
    for (std::size_t life = 1; life <= lives; ++life) {
        if (ledger->seen[life] - ledger->confirmed[life] > 1) ++ledger->gaps;
    }
    CHECK(ledger->torn == 0);
    CHECK(ledger->gaps == 0);
    // The tables when full, and the pool. QNX also commits the locks of every possible participant.
    CHECK(most_bytes < (like_qnx ? 2'000'000 : 1'500'000));
    record_note(std::to_string(kills) + " kills, " + std::to_string(ledger->witnessed) +
                " samples witnessed, at most " + std::to_string(most_bytes) + " bytes resident");
}

}  // namespace floe::test
