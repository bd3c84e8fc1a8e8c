// floe between processes that stream, sleep, fork, stop and die. Most peers are forked from a
// process that has joined, and so has threads, as an application's are.

#include <poll.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include "peer.hpp"
#include "selftest.hpp"

namespace selftest {
namespace {

using namespace std::chrono_literals;
using floe::Errc;
using floe::Liveness;
using floe::Participant;

Participant join(const std::string& name) {
    return must(Participant::join(name, domain()));
}

template <class T>
void require_error(const floe::Result<T>& result, Errc code) {
    require(!result && result.error().code() == code,
            std::string("expected ") + to_string(code) + ", but " +
                (result ? "the call succeeded" : result.error().message()));
}

bool comes_to_be(const Participant& self, const std::string& name, Liveness state) {
    return eventually([&] {
        const auto all = must(self.snapshot()).participants;
        return std::any_of(all.begin(), all.end(),
                           [&](const auto& one) { return one.name == name && one.state == state; });
    });
}

/// Too large to be copied, so that each takes a chunk.
using Bulk = std::array<char, floe::max_copied_size + 1>;

void hold_for_ever() {
    auto out = must(join("holder").publisher<Bulk>("t"));
    const auto loans = std::pair(must(out.loan()), must(out.loan()));
    must(out.wait_for_subscribers(patience));
    must(out.publish(Bulk{}));
    sleep_until_killed();
}

void stream() {
    constexpr int count = 10'000;
    Peer sender([] {
        floe::PublisherOptions patient;
        patient.max_block = patience;
        auto out = must(join("sender").publisher<int>("t", patient));
        must(out.wait_for_subscribers(patience));
        for (int value = 0; value < count; ++value) must(out.publish(value));
    });
    auto in = must(join("receiver").subscriber<int>("t", floe::lossless(4)));
    for (int value = 0; value < count; ++value) {
        require(*must(in.take(patience)) == value, "a sample was lost or damaged");
    }
    require(sender.wait() == 0, "the sender failed");
}

void timeout() {
    auto in = must(join("sleeper").subscriber<int>("t", floe::lossless(1)));
    const auto start = std::chrono::steady_clock::now();
    require_error(in.take(50ms), Errc::timed_out);
    require(std::chrono::steady_clock::now() - start >= 50ms, "the wait ended early");
}

void fork_after_joining() {
    const auto self = join("parent");
    auto in = must(self.subscriber<int>("t", floe::lossless(1)));
    Peer child([&] {
        require_error(self.publisher<int>("t"), Errc::forked);
        must(must(join("child").publisher<int>("t")).publish(7));
    });
    require(child.wait() == 0, "the child failed");
    require(*must(in.take(patience)) == 7, "the child's sample was damaged");
    require(comes_to_be(self, "parent", Liveness::alive), "the child's end took its parent along");
}

void descriptor() {
    auto in = must(join("poller").subscriber<Bulk>("t", floe::lossless(1)));
    pollfd request{must(in.descriptor()), POLLIN, 0};
    const Peer holder(hold_for_ever);
    require(poll(&request, 1, patience / 1ms) == 1, "poll did not report the sample");
    must(in.take());
}

void stop_and_kill() {
    const auto self = join("survivor");
    Peer holder(hold_for_ever);
    must(must(self.subscriber<Bulk>("t", floe::lossless(1))).take(patience));
    const auto used = [&] { return must(self.snapshot()).segments[0].pools[0].used; };
    holder.signal(SIGSTOP);
    require(comes_to_be(self, "holder", Liveness::unresponsive), "the stop went unnoticed");
    require(used() == 2U, "the stopped process lost its chunks");
    holder.end();
    require(eventually([&] { return used() == 0U; }), "the killed process kept its chunks");
}

// The victims do nothing but make endpoints, so some die with the registry mutex held.
void kills_in_the_registry() {
    const auto self = join("keeper");
    for (int round = 0; round < 30; ++round) {
        const std::string name = "busy" + std::to_string(round);
        Peer victim([&] {
            for (const auto busy = join(name);;) must(busy.publisher<int>("t"));
        });
        require(comes_to_be(self, name, Liveness::alive), "a victim could not join");
        std::this_thread::sleep_for(1ms + round * 37us);
        victim.signal(SIGKILL);
        require(victim.wait() == SIGKILL, "a victim failed before it was killed");
        must(self.publisher<int>("u"));
    }
}

void dead_server() {
    auto client = must(join("client").client<int, int>("s"));
    const Peer server([] {
        auto own = must(join("server").server<int, int>("s"));
        must(own.respond(must(own.take(patience)), 2));
        const auto unanswered = must(own.take(patience));
        std::raise(SIGKILL);
    });
    must(client.wait_for_server(patience));
    require(*must(client.call(1, patience)) == 2, "the response was damaged");
    require_error(client.call(1, patience), Errc::peer_gone);
}

void last_one_out() {
    must(join("last").publisher<int>("t"));
    const auto names = must(floe::list_domains());
    require(std::find(names.begin(), names.end(), domain().domain) == names.end(),
            "the files of domain " + domain().domain + " are still there");
}

}  // namespace

std::vector<Check> library_checks() {
    return {
        {"a lossless stream crosses processes", stream},
        {"a wait times out on time", timeout},
        {"a participant's forked child joins for itself", fork_after_joining},
        {"a descriptor turns readable", descriptor},
        {"a stopped process keeps its chunks, and a killed one returns them", stop_and_kill},
        {"the registry survives kills", kills_in_the_registry},
        {"a dead server gives peer_gone", dead_server},
        {"the last one out removes the domain", last_one_out},
    };
}

}  // namespace selftest
