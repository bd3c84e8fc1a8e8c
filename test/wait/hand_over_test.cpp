// Sources that move between wait sets and listeners, from callbacks and while they are destroyed.

#include <random>
#include <thread>

#include "support/domain.hpp"

namespace floe::test {

TEST_CASE("a detach that waits for a callback leaves the source where that callback has put it") {
    const TestDomain domain;
    const auto self = domain.join();
    auto out = must(self.publisher<int>("t"));
    auto in = must(self.subscriber<int>("t", lossless(1)));
    std::atomic<int> stage{0};
    std::atomic<int> last{0};
    auto second = must(self.listener());
    auto first = must(self.listener());
    must(first.attach(in, [&, main = gettid()] {
        in.take().value();
        first.detach(in);
        second.attach(in, [&] { last = *in.take().value(); }).value();
        stage = 1;
        verify(eventually([&] { return stage == 2 && is_asleep(main); }));
        out.publish(2).value();
        verify(eventually([&] { return last == 2; }));
    }));
    must(out.publish(1));
    REQUIRE(eventually([&] { return stage == 1; }));
    stage = 2;
    first.detach(in);
    must(out.publish(3));
    CHECK(eventually([&] { return last == 3; }));
}

TEST_CASE("destroying a source waits for a callback that hands it on, before or meanwhile") {
    const TestDomain domain;
    const auto self = domain.join();
    const bool hands_on_first = GENERATE(true, false);
    std::optional in = must(self.subscriber<int>("t", lossless(1)));
    Subscriber<int>& source = *in;
    std::atomic<int> stage{0};
    auto set = must(self.wait_set());
    auto listener = must(self.listener());
    const auto hand_on = [&] {
        listener.detach(source);
        set.attach(source).value();
    };
    must(listener.attach(source, [&, main = gettid()] {
        if (hands_on_first) hand_on();
        stage = 1;
        verify(eventually([&] { return stage == 2 && is_asleep(main); }));
        if (!hands_on_first) hand_on();
        verify(source.unread() == 1);
        stage = 3;
    }));
    must(must(self.publisher<int>("t")).publish(1));
    REQUIRE(eventually([&] { return stage == 1; }));
    stage = 2;
    in.reset();
    CHECK(stage == 3);
    expect_error(set.wait(0ms), Errc::timed_out);
}

TEST_CASE("a source that circles between three listeners may be destroyed at any moment") {
    const TestDomain domain;
    const auto self = domain.join();
    std::array listeners{must(self.listener()), must(self.listener()), must(self.listener())};
    std::mt19937 random(1);
    for (int round = 0; round < (slow ? 100 : 1000); ++round) {
        std::atomic<unsigned> hops{0};
        std::atomic<int> running{0};
        std::function<void(std::size_t)> attach_to;
        auto trigger = std::make_unique<Trigger>(must(Trigger::create()));
        attach_to = [&, &source = *trigger](std::size_t at) {
            const auto hop = [&, at] {
                ++running;
                listeners[at].detach(source);
                attach_to((at + 1) % listeners.size());
                ++hops;
                --running;
            };
            listeners[at].attach(source, hop).value();
            source.fire();
        };
        attach_to(0);
        for (const auto wanted = random() % 20; hops < wanted;) std::this_thread::yield();
        trigger.reset();
        REQUIRE(running == 0);
    }
}

TEST_CASE("a forked child can use a trigger that its parent's threads were firing and attaching") {
    SKIP_UNLESS(!sanitized, "a sanitizer does not survive a fork beside busy threads");
    const TestDomain domain;
    auto set = must(domain.join().wait_set());
    auto trigger = must(Trigger::create());
    std::atomic<bool> done{false};
    std::thread firing([&] {
        while (!done) trigger.fire();
    });
    std::thread attaching([&] {
        for (; !done; set.detach(trigger)) set.attach(trigger).value();
    });
    for (int child = 0; child < 10; ++child) {
        CHECK(Child([&] {
                  alarm(static_cast<unsigned>(patience.count()));
                  auto own = domain.join().wait_set().value();
                  own.attach(trigger).value();
                  trigger.fire();
                  verify(own.wait().value().contains(trigger));
              }).succeeds());
    }
    done = true;
    firing.join();
    attaching.join();
}

}  // namespace floe::test
