#include "runtime/monitor.hpp"

#include <pthread.h>

#include <csignal>

#include "messages/failure.hpp"

namespace floe::ros {
namespace {

using namespace std::chrono_literals;

/// Each look at the graph reads all of it, in every process. So the larger it is, the more changes
/// are gathered for one look.
Duration pause_after_look(std::size_t entities) {
    return std::min<Duration>(static_cast<Duration::rep>(entities) * 10us, 40ms);
}

/// So that a deadline of a few nanoseconds does not keep a core busy.
constexpr Duration shortest_sleep = 500us;

/// A thread that it starts takes no signal from the program's own.
class SignalsBlocked {
public:
    SignalsBlocked() {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before_);
    }
    SignalsBlocked(const SignalsBlocked&) = delete;
    SignalsBlocked& operator=(const SignalsBlocked&) = delete;
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_{};
};

}  // namespace

Monitor::State::State(const Participant& participant, Log warn)
    : log(std::move(warn)),
      sources(checked(participant.wait_set())),
      alarm(checked(Trigger::create())),
      graph(participant, [this] { alarm.fire(); }) {
    checked(sources.attach(alarm));
}

Monitor::Monitor(const Participant& participant, Log log)
    : state_(std::make_shared<State>(participant, std::move(log))) {
    const SignalsBlocked blocked;
    thread_ = std::thread([state = state_] { state->run(); });
}

Monitor::~Monitor() {
    state_->should_end = true;
    state_->alarm.fire();
    if (thread_.get_id() == std::this_thread::get_id()) {
        thread_.detach();
    } else {
        thread_.join();
    }
}

void Monitor::add(const std::string& topic, std::weak_ptr<Watch> watch) {
    const std::lock_guard lock(state_->mutex);
    state_->newcomers.push_back({topic, std::move(watch)});
    state_->alarm.fire();
}

void Monitor::add(std::weak_ptr<Guard> guard) {
    const std::lock_guard lock(state_->mutex);
    auto& guards = state_->guards;
    guards.erase(
        std::remove_if(guards.begin(), guards.end(), [](const auto& one) { return one.expired(); }),
        guards.end());
    guards.push_back(std::move(guard));
    state_->alarm.fire();
}

void Monitor::State::run() {
    Time next_look;
    bool hears_changes = false;
    while (!should_end) {
        Time due = never;
        try {
            std::set<std::string> changed;
            if (Clock::now() >= next_look) {
                changed = graph.take_changes();
                if (!changed.empty()) next_look = Clock::now() + pause_after_look(graph.size());
                if (changed.empty() && !hears_changes) checked(sources.attach(graph.discovery()));
                if (!changed.empty() && hears_changes) sources.detach(graph.discovery());
                hears_changes = changed.empty();
            }
            due = std::min(serve(changed), hears_changes ? never : next_look);
        } catch (const std::exception& error) {
            log(std::string("QoS events are delayed: ") + error.what());
            due = Clock::now() + 1s;
        }
        static_cast<void>(sources.wait(left_until(due)));
    }
}

/// Returns when the next watch is due.
Time Monitor::State::serve(const std::set<std::string>& changed) {
    {
        const std::lock_guard lock(mutex);
        std::move(newcomers.begin(), newcomers.end(), std::back_inserter(entries));
        newcomers.clear();
        for (std::size_t at = 0; !changed.empty() && at < guards.size(); ++at) {
            if (const auto guard = guards[at].lock()) guard->trigger();
        }
    }
    entries.erase(std::remove_if(entries.begin(), entries.end(),
                                 [](const Entry& one) { return one.watch.expired(); }),
                  entries.end());
    const Time now = Clock::now();
    Time due = never;
    for (Entry& entry : entries) {
        const bool needs_review = entry.is_new || changed.count(entry.topic) != 0;
        if (const auto watch = needs_review || entry.due <= now ? entry.watch.lock() : nullptr) {
            try {
                entry.is_new = needs_review;  // Until the review has succeeded.
                if (needs_review) watch->review(graph.named(entry.topic));
                entry.is_new = false;
                entry.due = std::max(watch->check(now), now + shortest_sleep);
            } catch (const std::exception& error) {
                log("QoS events of topic '" + printable(entry.topic) +
                    "' are delayed: " + error.what());
                entry.due = now + 1s;
            }
        }
        due = std::min(due, entry.due);
    }
    return due;
}

}  // namespace floe::ros
