// The one loop that does everything except writing to the network.

#include "gateway.hpp"

#include <floe/timer.hpp>

#include "peer.hpp"

namespace gateway {
namespace {

using namespace std::chrono_literals;

constexpr auto tick_period = 200ms;
constexpr std::uint64_t ticks_between_drop_lines = 5;
constexpr auto longest_farewell = 1s;

class Gateway {
public:
    Gateway(const Options& options, Journal& journal, Requests& requests)
        : requests_(requests),
          host_(options, journal),
          timer_(must(floe::Timer::every(tick_period))),
          run_(random_identity()),
          network_(options.network, run_, requests.wake),
          context_{host_, network_, requests.wake, run_} {
        must(host_.waits.attach(requests.wake));
        must(host_.waits.attach(timer_));
    }

    void run() {
        host_.journal.tell("started", host_.options.name,
                           "forwarding for domain '" + host_.participant.domain() +
                               "' in DDS domain " +
                               std::to_string(host_.options.network.dds_domain));
        while (!requests_.stop.load(std::memory_order_relaxed)) step();

        const auto deadline = Clock::now() + longest_farewell;
        const auto is_idle = [](const auto& one) { return one.second.is_idle(); };
        while (!std::all_of(peers_.begin(), peers_.end(), is_idle) && Clock::now() < deadline)
            step();
    }

    void leave() {
        announce(Clock::now(), true);
        for (auto& [id, peer] : peers_) peer.disconnect("this gateway stopped");
        host_.journal.tell_drops();
        host_.journal.summarise();
    }

private:
    void step() {
        const auto ready = host_.waits.wait(std::min<Clock::duration>(again_ - Clock::now(), 1s));
        if (!ready && ready.error().code() != floe::Errc::timed_out) {
            throw std::runtime_error(ready.error().message());
        }
        const auto now = Clock::now();
        host_.follow();
        again_ = listen(now) ? now : Clock::time_point::max();
        if (ready && ready->contains(timer_)) tick(now);
        const std::uint64_t version = host_.version();
        for (auto& [id, peer] : peers_)
            again_ = std::min(again_, peer.work(now, ready.value_or({nullptr, 0})));
        if (version != host_.version()) again_ = now;
        if (requests_.summary.exchange(false, std::memory_order_relaxed)) host_.journal.summarise();
    }

    /// True if more may be waiting.
    bool listen(Clock::time_point now) {
        constexpr int turn = 64;
        int hellos = 0;
        for (std::optional<Hello> hello; hellos < turn && (hello = network_.take_hello());
             ++hellos) {
            hear(std::move(*hello), now);
        }
        int frames = 0;
        for (std::optional<Frame> frame; frames < turn && (frame = network_.take_frame());
             ++frames) {
            if (frame->kind > Kind::type || frame->topic.empty()) {
                host_.journal.other().drop(Drop::malformed, 1,
                                           "a frame has no known kind or topic");
            } else if (const auto peer = peers_.find(frame->host); peer != peers_.end()) {
                peer->second.hear(*frame, now);
            } else if (frame->load) {
                host_.journal.other().drop(Drop::unasked, frame->load->samples(),
                                           "they came from a gateway that is not connected");
            }
        }
        return hellos == turn || frames == turn;
    }

    void hear(Hello hello, Clock::time_point now) {
        std::string fault = find_fault(hello);
        if (hello.host == host_.ledger.host()) {
            fault = "it has a copy of this gateway's state file; delete one of the two";
        } else if (peers_.size() >= max_peers && peers_.count(hello.host) == 0) {
            fault = "there are too many gateways; split them with --dds-domain";
        }
        if (!fault.empty()) {
            if (now < next_refusal_line_) return;
            next_refusal_line_ = now + 10s;
            return host_.journal.tell("refused", hello.name, fault);
        }
        Peer& peer = peers_.try_emplace(hello.host, context_).first->second;
        if (peer.hear(std::move(hello), now)) announce(now, false);
    }

    void announce(Clock::time_point now, bool leaving) {
        Hello hello;
        hello.host = host_.ledger.host();
        hello.run = run_;
        hello.leaving = leaving;
        hello.name = host_.options.name;
        hello.wants = host_.options.receive;
        for (const auto& [id, peer] : peers_) {
            if (const auto run = peer.audible(now)) hello.hears.push_back(*run);
        }
        network_.announce(hello);
    }

    void tick(Clock::time_point now) {
        must(host_.participant.health());
        for (auto one = peers_.begin(); one != peers_.end();) {
            one = one->second.tick(now) ? peers_.erase(one) : std::next(one);
        }
        announce(now, false);
        if (++ticks_ % ticks_between_drop_lines == 0) host_.journal.tell_drops();
    }

    Requests& requests_;
    Host host_;
    floe::Timer timer_;
    std::uint64_t run_;
    Network network_;
    Context context_;
    std::map<std::uint64_t, Peer> peers_;  ///< By host.
    Clock::time_point again_;
    Clock::time_point next_refusal_line_;
    std::uint64_t ticks_ = 0;
};

}  // namespace

void forward(const Options& options, Journal& journal, Requests& requests) {
    Gateway gateway(options, journal, requests);
    try {
        gateway.run();
    } catch (const std::runtime_error& /*passed on*/) {
        gateway.leave();
        throw;
    }
    gateway.leave();
}

}  // namespace gateway
