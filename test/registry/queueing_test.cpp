// How long the making of an endpoint waits for the registry mutex.

#include <future>

#include "support/insides.hpp"

namespace floe::test {
namespace {

/// Keeps the mutex from everyone, while it seems to change hands all the time. That is what a
/// participant sees that keeps losing its turn on an overloaded machine.
class Crowd {
public:
    explicit Crowd(const TestDomain& domain) : insides_(domain) {
        verify(detail::holds(insides_.mutex().try_lock()));
        thread_ = std::thread([this] {
            for (; is_moving_; std::this_thread::yield()) insides_.count_turn();
        });
    }
    Crowd(const Crowd&) = delete;
    Crowd& operator=(const Crowd&) = delete;
    ~Crowd() {
        stop();
        thread_.join();
        insides_.mutex().unlock();
    }

    void stop() { is_moving_ = false; }

private:
    const Insides insides_;
    std::atomic<bool> is_moving_{true};
    std::thread thread_;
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
        crowd->stop();
        expect_error(made.get(), Errc::timed_out, {"registry"});
    } else {
        crowd.reset();
        must(made.get());
    }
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
