// Ending a program: `shutdown`, `run`, and `exit` in a signal handler.

#include <poll.h>
#include <sys/wait.h>

#include <csignal>
#include <list>
#include <mutex>
#include <random>

#include "support/insides.hpp"
#include "support/sleeper.hpp"

namespace floe::test {
namespace {

constexpr int status = 7;

/// One handle of each kind.
struct Node {
    explicit Node(const TestDomain& domain) : self(domain.join()) {
        set.attach(in).value();
        set.attach(pending).value();
        set.attach(discovery).value();
        const auto respond = [this] {
            static_cast<void>(server.respond(server.take().value(), 1));
        };
        listener.attach(server, respond).value();
    }

    /// Ends the process once the handles are gone. Otherwise glibc would go on to free its list of
    /// this program's many statics, and hang by itself if the handler has interrupted `malloc`.
    struct End {
        ~End() { _exit(status); }
    } end;
    Participant self;
    Publisher<int> out = self.publisher<int>("t").value();
    Subscriber<int> in = self.subscriber<int>("t", keep_latest(4)).value();
    Server<int, int> server = self.server<int, int>("s").value();
    Client<int, int> client = self.client<int, int>("s").value();
    Pending<int> pending = client.send(0).value();
    Discovery discovery = self.discovery().value();
    WaitSet set = self.wait_set().value();
    Listener listener = self.listener().value();
};

/// Interrupts `work`, which never returns, with a handler that calls `exit`. `work` reaches step 1
/// when its static handles are made. True if the process ended with the handler's status.
bool exits_from_handler(const std::function<void(const Steps&)>& work,
                        const std::function<void(pid_t)>& await_moment) {
    const Steps steps;
    Child child([&] {
        alarm(static_cast<unsigned>(patience.count()));
        // NOLINTNEXTLINE(bugprone-signal-handler): programs do it all the same.
        std::signal(SIGINT, [](int) { std::exit(status); });
        work(steps);
    });
    steps.await(1);
    await_moment(child.pid());
    kill(child.pid(), SIGINT);
    const int found = child.wait();
    return WIFEXITED(found) && WEXITSTATUS(found) == status;
}

[[noreturn]] void fork_for_ever() {
    const detail::SignalsBlocked left_to_the_main_thread;
    for (;;) {
        const pid_t child = fork();
        if (child == 0) _exit(0);
        waitpid(child, nullptr, 0);
    }
}

void until_asleep(pid_t process) {
    verify(eventually([&] { return is_asleep(process); }));
}

#define SKIP_UNLESS_REAL_HANDLERS() \
    SKIP_UNLESS(!sanitized && !emulated, "needs signals as the kernel delivers them")

#if defined(__GLIBC__) && !defined(__arm__)
constexpr bool can_see_handlers = true;
#else
constexpr bool can_see_handlers = false;
#endif

#define SKIP_UNLESS_VISIBLE_HANDLERS() \
    SKIP_UNLESS_REAL_HANDLERS();       \
    SKIP_UNLESS(can_see_handlers, "needs an unwinder that sees signal handlers")

}  // namespace

TEST_CASE("shutdown ends every wait of its participant, present and later, and no other's") {
    const TestDomain domain;
    const auto self = domain.join();
    const auto other = domain.join();
    auto in = must(self.subscriber<int>("silent", lossless(1)));
    auto lonely_in = must(self.subscriber<int>("silent", lossless(1)));
    auto events = must(self.event_subscriber("e"));
    auto server = must(self.server<int, int>("idle"));
    auto discovery = must(self.discovery("nothing"));
    auto set = must(self.wait_set());
    auto set_with_descriptor = must(self.wait_set());
    must(set_with_descriptor.descriptor());
    auto full = must(other.subscriber<int>("t", lossless(1)));
    auto out = must(self.publisher<int>("t", blocking_for(forever)));
    auto batch_out = must(self.publisher<int>("t", blocking_for(forever)));
    auto lonely_out = must(self.publisher<int>("u"));
    const auto deaf = must(other.server<int, int>("deaf", {1, 1, 1, ""}));
    ClientOptions patient;
    patient.max_block = forever;
    auto caller = must(self.client<int, int>("deaf", patient));
    auto sender = must(self.client<int, int>("deaf", patient));
    auto lonely_client = must(self.client<int, int>("nobody"));
    auto pending = must(sender.send(0));
    must(out.publish(0));
    must(batch_out.publish(0));

    const auto each_wait = [&](auto visit) {
        visit([&] { return in.take(forever); });
        visit([&] { return lonely_in.wait_for_publishers(forever); });
        visit([&] { return events.take(forever); });
        visit([&] { return server.take(forever); });
        visit([&] { return discovery.take(forever); });
        visit([&] { return set.wait(); });
        visit([&] { return set_with_descriptor.wait(); });
        visit([&] { return out.publish(1); });
        visit([&] { return batch_out.publish_batch(1, [](std::size_t, int&) {}); });
        visit([&] { return lonely_out.wait_for_subscribers(forever); });
        visit([&] { return caller.call(1, forever); });
        visit([&] { return sender.send(1); });
        visit([&] { return pending.take(forever); });
        visit([&] { return lonely_client.wait_for_server(forever); });
    };
    std::list<Sleeper> sleepers;
    each_wait([&](auto wait) { sleepers.emplace_back(wait); });
    CHECK_FALSE(self.is_shut_down());
    self.shutdown();
    for (const Sleeper& sleeper : sleepers) CHECK(sleeper.error() == Errc::shut_down);
    each_wait([](auto wait) { expect_error(wait(), Errc::shut_down, {"shut down"}); });

    CHECK((self.is_shut_down() && !other.is_shut_down()));
    must(full.take(patience));
    must(must(self.publisher<int>("silent")).publish(5));
    expect_error(in.take(forever), Errc::shut_down);
    CHECK(*must(in.take()) == 5);
}

TEST_CASE("shutdown, or a call's own timeout, ends the wait for a registry that is held") {
    TestDomain domain;
    domain.options.registry_timeout = forever;
    const auto self = domain.join();
    auto client = must(self.client<int, int>("s"));
    const auto server = must(self.server<int, int>("s"));
    const Insides insides(domain);
    REQUIRE(detail::holds(insides.mutex().try_lock()));
    {
        const Sleeper first([&] { return self.notifier("e"); });
        const Sleeper second([&] { return self.notifier("e"); });
        expect_error(client.call(1, 1ms), Errc::timed_out, {"registry"});
        expect_error(client.wait_for_server(1ms), Errc::timed_out, {"registry"});
        self.shutdown();
        CHECK((first.error() == Errc::shut_down && second.error() == Errc::shut_down));
    }
    insides.mutex().unlock();
}

TEST_CASE("after shutdown each descriptor turns readable once, and its take or wait says why") {
    const TestDomain domain;
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", lossless(1)));
    auto set = must(self.wait_set());
    auto timer = must(Timer::every(1h));
    must(set.attach(timer));
    pollfd requests[] = {{must(in.descriptor()), POLLIN, 0}, {must(set.descriptor()), POLLIN, 0}};
    self.shutdown();
    CHECK(eventually([&] { return poll(requests, 2, 0) == 2; }));
    expect_error(in.take(), Errc::shut_down);
    expect_error(set.wait(0ms), Errc::shut_down);
    CHECK(poll(requests, 2, 0) == 0);
}

TEST_CASE("after shutdown a descriptor at max_held says why, too, and then falls silent") {
    const TestDomain domain;
    const auto self = domain.join();
    auto in = must(self.subscriber<int>("t", lossless(1), {0, 1}));
    must(must(self.publisher<int>("t")).publish(1));
    const auto held = must(in.take());
    pollfd request{must(in.descriptor()), POLLIN, 0};
    self.shutdown();
    CHECK(poll(&request, 1, -1) == 1);
    expect_error(in.take(), Errc::shut_down);
    CHECK(poll(&request, 1, 0) == 0);
}

TEST_CASE("a signal handler's shutdown ends run, however busy its sources are") {
    const TestDomain domain;
    const bool is_busy = GENERATE(false, true);
    const Steps steps;
    Child node([&] {
        const auto self = domain.join();
        static const Participant* const signalled = &self;
        std::signal(SIGTERM, [](int) { signalled->shutdown(); });
        auto in = self.subscriber<int>("t", lossless(1)).value();
        auto out = self.publisher<int>("t").value();
        auto set = self.wait_set().value();
        const auto on_sample = [&, main = gettid()] {
            verify(gettid() == main && in.take());
            if (is_busy) out.publish(1).value();
            steps.reach(1);
        };
        set.attach(in, on_sample).value();
        out.publish(1).value();
        set.run().value();
        verify(self.is_shut_down());
    });
    steps.await(1);
    if (!is_busy) until_asleep(node.pid());
    kill(node.pid(), SIGTERM);
    CHECK(node.succeeds());
}

TEST_CASE("run reports a throw and a source with no callback, and may be called again") {
    const TestDomain domain;
    const auto self = domain.join();
    auto set = must(self.wait_set());
    auto trigger = must(Trigger::create());
    must(set.attach(trigger, 42));
    trigger.fire();
    expect_error(set.run(), Errc::invalid_argument, {"tag 42", "callback"});
    set.detach(trigger);

    int calls = 0;
    must(set.attach(trigger, [&] {
        expect_error(set.wait(0ms), Errc::invalid_argument, {"run()"});
        expect_error(set.run(), Errc::invalid_argument);
        trigger.fire();
        if (++calls == 1) throw std::runtime_error("no");
        self.shutdown();
    }));
    expect_error(set.run(), Errc::system_error, {"exception"});
    must(set.run());
    CHECK(calls == 2);
}

TEST_CASE("run ends when its wait set is destroyed, by a callback or by another thread") {
    const TestDomain domain;
    const bool by_callback = GENERATE(false, true);
    std::optional set = must(domain.join().wait_set());
    auto trigger = must(Trigger::create());
    must(set->attach(trigger, [&] { set.reset(); }));
    const Sleeper runner([running = &*set] { return running->run(); });
    if (by_callback) trigger.fire();
    if (!by_callback) set.reset();
    CHECK(runner.succeeds());
}

TEST_CASE("exit from a handler that interrupts a sleep leaves the domain in order") {
    SKIP_UNLESS_REAL_HANDLERS();
    const TestDomain domain;
    const int way = GENERATE(0, 1, 2);
    const auto work = [&](const Steps& steps) {
        static const auto self = domain.join();
        static auto in = self.subscriber<int>("t", lossless(1)).value();
        static auto set = self.wait_set().value();
        static const auto listener = self.listener().value();
        set.attach(in, [] {}).value();
        steps.reach(1);
        if (way == 0) set.wait().value();
        if (way == 1) set.run().value();
        sleep_until_killed();
    };
    CHECK(exits_from_handler(work, until_asleep));
    CHECK(domain.files().empty());
}

TEST_CASE("a second signal may call shutdown while the static participant is being destroyed") {
    SKIP_UNLESS_REAL_HANDLERS();
    const TestDomain domain;
    for (int round = 0; round < 20; ++round) {
        const Steps steps;
        Child node([&] {
            std::atexit([] { _exit(0); });
            static const Participant self = domain.join();
            std::signal(SIGINT, [](int) { self.shutdown(); });
            steps.reach(1);
            self.wait_set().value().run().value();
            std::exit(1);
        });
        steps.await(1);
        siginfo_t end{};
        while (end.si_pid == 0) {
            kill(node.pid(), SIGINT);
            waitid(P_PID, static_cast<id_t>(node.pid()), &end, WEXITED | WNOHANG | WNOWAIT);
        }
        REQUIRE(node.succeeds());
    }
}

TEST_CASE("exit from a handler does not hang, whatever call it interrupts") {
    SKIP_UNLESS_VISIBLE_HANDLERS();
    const TestDomain domain;
    const auto keeper = domain.join();
    const auto work = [&](const Steps& steps, int way) {
        static Node node(domain);
        const Participant& self = node.self;
        if (way == 4) std::thread(fork_for_ever).detach();
        for (steps.reach(1);;) {
            if (way == 0) verify(node.out.publish(1) && node.set.wait() && node.in.take());
            if (way == 1) verify(node.client.call(1, patience).has_value());
            if (way == 2) verify(self.subscriber<int>("u", lossless(1)) && self.snapshot());
            if (way >= 3) verify(!std::string(100'000, 'x').empty());
        }
    };
    std::mt19937 random(1);
    for (int round = 0; round < 60; ++round) {
        CAPTURE(round);
        REQUIRE(
            exits_from_handler([&](const Steps& steps) { work(steps, round % 5); },
                               [&](pid_t) { usleep(static_cast<useconds_t>(random() % 1000)); }));
    }
}

TEST_CASE(
    "exit from a handler does not wait for a callback that waits for the interrupted thread") {
    SKIP_UNLESS_VISIBLE_HANDLERS();
    const TestDomain domain;
    const int flags = GENERATE(0, SA_NODEFER);
    const auto work = [&](const Steps& steps) {
        struct sigaction action {};
        sigaction(SIGINT, nullptr, &action);
        action.sa_flags = flags;
        sigemptyset(&action.sa_mask);
        sigaction(SIGINT, &action, nullptr);
        static std::mutex mutex;
        static auto listener = domain.join().listener().value();
        static auto trigger = Trigger::create().value();
        const std::lock_guard lock(mutex);
        const auto block = [&] {
            steps.reach(1);
            mutex.lock();
        };
        listener.attach(trigger, block).value();
        trigger.fire();
        sleep_until_killed();
    };
    CHECK(exits_from_handler(work, until_asleep));
    domain.tidy();
}

}  // namespace floe::test
