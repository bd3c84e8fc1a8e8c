// A kill, and a stop, at every point of wait sets, events, calls and discovery.

#include <thread>

#include "support/every_point.hpp"
#include "support/insides.hpp"

namespace floe::test {
namespace {

/// A thread of the survivor's that sleeps in a wait set until a source is ready.
class Waiter {
public:
    template <class Source>
    Waiter(WaitSet set, Source& source) : set_(std::move(set)) {
        set_.attach(source).value();
        set_.attach(stop_).value();
        thread_ = std::thread([this] {
            id_ = gettid();
            set_.wait().value();
            woken_ = true;
        });
        verify(eventually([&] { return woken_ || (id_ != 0 && is_asleep(id_)); }));
    }
    ~Waiter() {
        stop_.fire();
        thread_.join();
    }

    bool wakes() const {
        return eventually([this] { return woken_.load(); });
    }

private:
    WaitSet set_;
    Trigger stop_ = Trigger::create().value();
    std::atomic<pid_t> id_{0};
    std::atomic<bool> woken_{false};
    std::thread thread_;
};

struct Notify : Scene {
    EventSubscriber witness = must(survivor->event_subscriber("e"));
    EventSubscriber in = must(survivor->event_subscriber("e"));
    std::optional<Waiter> waiter;

    void play(const Script& script) override {
        const auto self = join_as_victim();
        script.operation([&] { self.notifier("e").value().notify(5); });
    }
    void ready() override { waiter.emplace(must(survivor->wait_set()), in); }
    void afterwards(Fate fate) override {
        bury();
        const auto event = witness.take();
        REQUIRE((event ? event->id == 5 && waiter->wakes() : fate == Fate::killed));
    }
};

struct WaitInSet : Scene {
    std::optional<Publisher<int>> out = must(survivor->publisher<int>("t"));

    WaitInSet() { sleeps = true; }
    void play(const Script& script) override {
        const auto self = join_as_victim();
        auto in = self.subscriber<int>("t", keep_latest(1)).value();
        script.operation([&] {
            auto set = self.wait_set().value();
            set.attach(in).value();
            verify(set.wait().value().contains(in));
        });
        verify(*in.take().value() == 1);
    }
    void nudge() override { must(out->publish(1)); }
    void meanwhile(Fate /*fate*/) override { nudge(); }
};

/// Whatever the watcher was told has appeared, it is told has gone.
struct Appear : Scene {
    Discovery discovery = must(survivor->discovery("t"));
    WaitSet set = must(survivor->wait_set());
    std::optional<Waiter> waiter;
    int present = 0;

    void play(const Script& script) override {
        const auto self = join_as_victim();
        std::optional out = self.publisher<int>("t").value();
        script.operation([&] {
            out->withdraw();
            out->offer();
            self.discovery().value();
            out.reset();
        });
    }
    void look() {
        while (const auto change = discovery.take()) {
            present += change->what == Happening::appeared ? 1 : 0;
            present -= change->what == Happening::left || change->what == Happening::died ? 1 : 0;
        }
    }
    void ready() override { look(); }
    void meanwhile(Fate /*fate*/) override {
        look();
        if (present != 0) waiter.emplace(std::move(set), discovery);
    }
    void afterwards(Fate /*fate*/) override {
        bury();
        if (waiter) REQUIRE(waiter->wakes());
        look();
        REQUIRE(present == 0);
    }
};

/// The server and another client go on, and never wait for the registry.
struct Ask : Scene {
    Server<int, int> server = must(survivor->server<int, int>("s"));
    Client<int, int> other = must(survivor->client<int, int>("s"));

    Ask() { sleeps = true; }
    void play(const Script& script) override {
        const auto self = join_as_victim();
        script.operation([&] {
            auto client = self.client<int, int>("s").value();
            verify(*client.call(1, forever).value() == 2);
        });
    }
    void nudge() override {
        while (const auto request = server.take()) {
            const auto sent = server.respond(*request, 2 * **request);
            if (!sent) verify_error(sent, Errc::peer_gone);
        }
    }
    void meanwhile(Fate /*fate*/) override {
        auto pending = must(other.send(7));
        nudge();
        REQUIRE(*must(pending.take()) == 14);
    }
    void afterwards(Fate fate) override {
        bury();
        meanwhile(fate);
    }
};

/// The client gets its response or `peer_gone`, and a new server takes over.
struct Answer : Scene {
    Client<int, int> client = must(survivor->client<int, int>("s"));
    std::optional<Pending<int>> pending;
    std::optional<Waiter> waiter;

    void play(const Script& script) override {
        const auto self = join_as_victim();
        std::optional server = self.server<int, int>("s").value();
        script.operation([&] {
            server->respond(server->take().value(), 2).value();
            server.reset();
        });
    }
    void ready() override {
        pending = must(client.send(1));
        waiter.emplace(must(survivor->wait_set()), *pending);
    }
    void afterwards(Fate fate) override {
        bury();
        REQUIRE(waiter->wakes());
        if (const auto response = pending->take()) {
            REQUIRE(**response == 2);
        } else {
            REQUIRE((response.error().code() == Errc::peer_gone && fate == Fate::killed));
        }
        auto successor = must(survivor->server<int, int>("s"));
        auto again = must(client.send(3));
        must(successor.respond(must(successor.take()), 4));
        REQUIRE(*must(again.take()) == 4);
    }
};

/// Whether or not the server has a response on loan, both of the client's channels come back.
struct HangUp : Scene {
    explicit HangUp(bool lends) : has_loan(lends) {}

    bool has_loan;
    Server<int, int> server = must(survivor->server<int, int>("s"));
    CallLoan<int> loan;

    void play(const Script& script) override {
        const auto self = join_as_victim();
        std::optional pending = self.client<int, int>("s").value().send(1).value();
        script.operation([&] { pending.reset(); });
    }
    void ready() override {
        loan = must(server.loan(must(server.take())));
        if (!has_loan) must(server.respond(std::move(loan)));
    }
    void meanwhile(Fate /*fate*/) override { loan.reset(); }
    void afterwards(Fate /*fate*/) override {
        bury();
        Insides(domain).tables().channels.for_each([](const detail::Channel& channel) {
            REQUIRE((channel.tenancy.is_closed() ||
                     channel->endpoint.topic_kind() == detail::TopicKind::samples));
        });
    }
};

/// A dead client's entries get new tenants, which a cleaner who resumes must leave alone.
struct CleanUpClient : Scene {
    Server<int, int> server = must(survivor->server<int, int>("s"));
    std::optional<Client<int, int>> heir;

    CleanUpClient() {
        Child([&] {
            const auto self = domain.join("corpse");
            auto client = self.client<int, int>("s").value();
            verify(client.wait_for_server(patience).has_value());
            raise(SIGKILL);
        }).wait();
    }
    void play(const Script& script) override {
        const auto self = join_as_victim();
        self.housekeep();
        const auto late = std::chrono::steady_clock::now() + self.config().heartbeat;
        eventually([&] { return std::chrono::steady_clock::now() > late; });
        script.operation([&] { self.housekeep(); });
    }
    void meanwhile(Fate /*fate*/) override {
        bury("corpse");
        heir = must(survivor->client<int, int>("s"));
        must(heir->wait_for_server(patience));
    }
    void afterwards(Fate /*fate*/) override {
        auto pending = must(heir->send(1));
        must(server.respond(must(server.take()), 2));
        REQUIRE(*must(pending.take()) == 2);
    }
};

struct Serve : Scene {
    Client<int, int> client = must(survivor->client<int, int>("s"));

    void play(const Script& script) override {
        const auto self = join_as_victim();
        script.operation([&] { self.server<int, int>("s").value(); });
    }
    void afterwards(Fate /*fate*/) override {
        expect_error(client.call(1, forever), Errc::peer_gone);
        must(survivor->server<float, float>("s"));
    }
};

}  // namespace

TEST_CASE("every point of notifying a wait set") {
    SKIP_UNLESS_TRACING();
    at_every_point<Notify>();
}

TEST_CASE("every point of waiting in a wait set") {
    SKIP_UNLESS_TRACING();
    at_every_point<WaitInSet>();
}

TEST_CASE("every point of withdrawing, offering and discovering") {
    SKIP_UNLESS_TRACING();
    at_every_point<Appear>();
}

TEST_CASE("every point of a client's life") {
    SKIP_UNLESS_TRACING();
    at_every_point<Ask>();
}

TEST_CASE("every point of a client's end, beside a server that does not look") {
    SKIP_UNLESS_TRACING();
    at_every_point<HangUp>(GENERATE(false, true));
}

TEST_CASE("every point of cleaning up after a client") {
    SKIP_UNLESS_TRACING();
    at_every_point<CleanUpClient>();
}

TEST_CASE("every point of making a server") {
    SKIP_UNLESS_TRACING();
    at_every_point<Serve>();
}

TEST_CASE("every point of responding and closing a server") {
    SKIP_UNLESS_TRACING();
    at_every_point<Answer>();
}

}  // namespace floe::test
