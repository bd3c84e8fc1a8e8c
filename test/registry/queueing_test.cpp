// How long the making of an endpoint waits for the registry mutex.

#include <sched.h>

#include <future>

#include "support/insides.hpp"
#include "support/victim.hpp"

namespace floe::test {
namespace {

/// Counts turns at the mutex all the time, as a crowd of participants would.
class Turns {
public:
    enum class From { anywhere, creators_namespace };

    Turns(const Insides& insides, From from)
        : thread_([this, &insides, from] {
              for (; goes_on_; std::this_thread::yield()) {
                  insides->header().turns.fetch_add(1);
                  if (from == From::anywhere) insides->header().foreign_turns.fetch_add(1);
              }
          }) {}
    Turns(const Turns&) = delete;
    Turns& operator=(const Turns&) = delete;
    ~Turns() {
        stop();
        thread_.join();
    }

    void stop() { goes_on_ = false; }

private:
    std::atomic<bool> goes_on_{true};
    std::thread thread_;
};

/// Keeps the mutex from everyone, while it seems to change hands all the time. That is what a
/// participant sees that keeps losing its turn on an overloaded machine.
struct Crowd {
    explicit Crowd(const TestDomain& domain) : insides(domain) {
        verify(detail::holds(insides.mutex().try_lock()));
    }
    Crowd(const Crowd&) = delete;
    Crowd& operator=(const Crowd&) = delete;
    ~Crowd() { insides.mutex().unlock(); }

    const Insides insides;
    Turns turns{insides, Turns::From::anywhere};
};

TEST_CASE("each endpoint that is made counts as a turn in the registry") {
    const TestDomain domain;
    const auto self = domain.join();
    const Insides insides(domain);
    const auto before = insides->header().turns.load();
    const auto out = must(self.publisher<int>("t"));
    CHECK(insides->header().turns.load() != before);
}

TEST_CASE("registry_timeout runs out only once the queue for the registry has stopped") {
    const bool stops = GENERATE(false, true);
    CAPTURE(stops);
    TestDomain domain;
    domain.options.registry_timeout = 500ms;
    const auto self = domain.join();
    std::optional<Crowd> crowd(domain);
    auto made = std::async(std::launch::async, [&] { return self.publisher<int>("t"); });
    CHECK(made.wait_for(2 * domain.options.registry_timeout) == std::future_status::timeout);
    if (stops) {
        crowd->turns.stop();
        expect_error(made.get(), Errc::timed_out, {"registry"});
    } else {
        crowd.reset();
        must(made.get());
    }
}

TEST_CASE("a container times out on the registry while only the host's processes get turns") {
    constexpr int own_pids = CLONE_NEWPID | CLONE_NEWNS;
    SKIP_UNLESS_CONTAINERS(own_pids);
    SKIP_UNLESS_TRACING();
    QuietDomain domain(pools({{128, 8}}));
    const auto host = domain.join();
    const Insides insides(domain);
    const Steps steps;
    domain.options.registry_timeout = 200ms;
    Child foreigner = container(own_pids, [&] {
        const auto self = domain.join();
        self.publisher<int>("first").value();
        steps.reach(1);
        steps.await(2);
        verify_error(self.publisher<int>("second"), Errc::timed_out);
    });
    steps.await(1);
    CHECK(insides->header().foreign_turns.load() != 0);
    Victim holder([&](const Victim::Script& script) {
        const auto self = domain.join();
        script.operation([&] { self.publisher<int>("other").value(); });
    });
    holder.step_until([&] { return insides.someone_holds_the_mutex(); });
    const Turns turns(insides, Turns::From::creators_namespace);
    steps.reach(2);
    CHECK(foreigner.succeeds());
    holder.resume();
    CHECK(holder.succeeds());
}

TEST_CASE("a call's own timeout ends its wait in a queue for the registry that moves") {
    const TestDomain domain;
    const auto self = domain.join();
    auto client = must(self.client<int, int>("s"));
    const auto server = must(self.server<int, int>("s"));
    const Crowd crowd(domain);
    expect_error(client.call(1, 20ms), Errc::timed_out, {"registry"});
}

}  // namespace
}  // namespace floe::test
