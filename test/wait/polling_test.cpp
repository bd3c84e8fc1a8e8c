// `ParticipantOptions::poll_before_sleep`.

#include <thread>

#include "support/domain.hpp"

namespace floe::test {

TEST_CASE("with poll_before_sleep no wait sleeps within that time, and each still times out") {
    SKIP_UNLESS(!slow, "a sanitizer or an emulator sleeps on its own account");
    TestDomain domain;
    const bool polls = GENERATE(false, true);
    domain.options.poll_before_sleep = polls ? forever : Timeout(1us);
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("in", lossless(1)));
    auto out = must(self.publisher<int>("out", blocking_for(20ms)));
    const auto full = must(self.subscriber<int>("out", lossless(1)));
    auto server = must(self.server<int, int>("s"));
    auto pending = must(must(self.client<int, int>("s")).send(1));
    auto lonely = must(self.client<int, int>("none"));
    auto events = must(self.event_subscriber("e"));
    auto discovery = must(self.discovery("nothing"));
    auto set = must(self.wait_set());
    must(out.publish(1));
    must(server.take());

    int count = 0;
    const auto check = [&](auto wait) {
        CAPTURE(++count);
        const long before = sleeps_of_this_thread();
        verify_error(wait(), Errc::timed_out);
        CHECK((sleeps_of_this_thread() == before) == polls);
    };
    check([&] { return in.take(20ms); });
    check([&] { return in.wait_for_publishers(20ms); });
    check([&] { return out.publish(2); });
    check([&] { return out.wait_for_subscribers(20ms, 2); });
    check([&] { return server.take(20ms); });
    check([&] { return pending.take(20ms); });
    check([&] { return lonely.wait_for_server(20ms); });
    check([&] { return events.take(20ms); });
    check([&] { return discovery.take(20ms); });
    check([&] { return set.wait(20ms); });
}

TEST_CASE("a wait that polls for ever sees samples, timers and a shutdown") {
    TestDomain domain;
    domain.options.poll_before_sleep = forever;
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", lossless(1), {0, 1, 5ms}));
    auto set = must(self.wait_set());
    std::optional timer = must(Timer::every(1ms));
    must(set.attach(*timer));
    must(set.wait());
    timer.reset();
    expect_error(in.take(forever), Errc::deadline_missed);

    std::thread waiter([&] { verify_error(set.wait(), Errc::shut_down); });
    auto plain = must(self.subscriber<int>("t", lossless(1)));
    Child sender([&] { domain.join().publisher<int>("t").value().publish(1).value(); });
    CHECK((*must(plain.take(forever)) == 1 && sender.succeeds()));
    self.shutdown();
    waiter.join();
}

}  // namespace floe::test
