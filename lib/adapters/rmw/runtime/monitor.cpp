#include "runtime/monitor.hpp"

#include <pthread.h>

#include <csignal>

#include "messages/failure.hpp"

namespace floe::ros {
namespace {

using namespace std::chrono_literals;

/// Each look reads the whole graph, and every process looks. With this long between looks, all of
/// them together take a small part of a core.
Duration affordable_pause(Graph::Size size) {
    return std::min<Duration>(static_cast<Duration::rep>(size.entities * size.participants) * 1us,
                              1s);
}

/// Where that is longer, only a process that waits for the graph is woken by each change. A hurried
/// monitor pauses no longer, which is well within the heartbeat by which a stop is noticed.
constexpr Duration large_graph_pause = 50ms;

/// So that a deadline of a few nanoseconds does not keep a core busy.
constexpr Duration shortest_sleep = 500us;

/// After a failure.
constexpr Duration retry_period = 1s;

template <class T>
void drop_expired(std::vector<std::weak_ptr<T>>& all) {
    all.erase(std::remove_if(all.begin(), all.end(), [](const auto& one) { return one.expired(); }),
              all.end());
}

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

class Monitor::GraphGuard final : public Guard {
public:
    explicit GraphGuard(std::weak_ptr<State> owner) : owner_(std::move(owner)) {}

    /// The monitor has found changes. The last report may have covered them already.
    void hint() {
        is_hinted_ = true;
        notify();
    }

    bool poll() override {
        const bool has_changed = is_hinted_.load() && is_hinted_.exchange(false) && is_news();
        return Guard::poll() || has_changed;
    }

    void enter(WaitSet& set) override {
        Guard::enter(set);
        const auto state = owner_.lock();
        if (state && state->polls.exchange(false)) state->alarm.fire();
    }

private:
    bool is_news() {
        const auto state = owner_.lock();
        if (!state) return true;
        const std::uint64_t version = state->graph.version();
        return reported_.exchange(version) != version;
    }

    const std::weak_ptr<State> owner_;
    std::atomic<bool> is_hinted_{false};
    std::atomic<std::uint64_t> reported_{0};  ///< The graph's version at the last report.
};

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

void Monitor::add(const std::string& topic, const std::shared_ptr<Watch>& watch) {
    const std::lock_guard lock(state_->mutex);
    state_->newcomers.push_back({topic, watch, watch->tag()});
    state_->alarm.fire();
}

std::shared_ptr<Guard> Monitor::graph_guard() {
    auto guard = std::make_shared<GraphGuard>(state_);
    const std::lock_guard lock(state_->mutex);
    drop_expired(state_->guards);
    state_->guards.push_back(guard);
    return guard;
}

void Monitor::hurry_for(const std::shared_ptr<const Waitable>& event) {
    const std::lock_guard lock(state_->mutex);
    auto& urgent = state_->urgent;
    if (std::none_of(urgent.begin(), urgent.end(),
                     [&](const auto& one) { return one.lock() == event; }))
        urgent.push_back(event);
    state_->alarm.fire();
}

bool Monitor::State::is_hurried() {
    const std::lock_guard lock(mutex);
    drop_expired(urgent);
    return !urgent.empty();
}

Time Monitor::State::next_look() const {
    return looked_at + (polls ? longest_pause : std::min(pause, longest_pause));
}

/// Looks at the graph if that is due, and returns the names that have changed.
std::set<std::string> Monitor::State::look() {
    const Duration limit = is_hurried() ? large_graph_pause : infinite;
    longest_pause = std::min(longest_pause, limit);
    if (!hears_changes && Clock::now() < next_look()) return {};
    std::set<std::string> changed = graph.take_changes();
    const Time now = Clock::now();
    // While changes keep coming, as when a system starts, more and more are gathered for one look.
    if (now - std::exchange(looked_at, now) > 4 * pause) pause = {};
    longest_pause = std::min(affordable_pause(graph.size()), limit);
    if (!changed.empty()) pause = std::min(std::max<Duration>(2 * pause, 2ms), longest_pause);

    // In this order, a wait that begins meanwhile is either seen here or ends the polling itself.
    polls = longest_pause > large_graph_pause;
    if (polls && is_graph_awaited()) polls = false;

    const bool should_hear = !polls && changed.empty();
    if (should_hear && !hears_changes) checked(sources.attach(graph.discovery()));
    if (!should_hear && hears_changes) sources.detach(graph.discovery());
    hears_changes = should_hear;
    return changed;
}

bool Monitor::State::is_graph_awaited() {
    const std::lock_guard lock(mutex);
    return std::any_of(guards.begin(), guards.end(), [](const std::weak_ptr<GraphGuard>& one) {
        const auto guard = one.lock();
        return guard && guard->is_awaited();
    });
}

/// False, with a warning, if the step fails. The next ones must run all the same: a source that
/// nobody reads stays ready, and the thread would never sleep.
template <class Step>
bool Monitor::State::attempt(const Step& step, std::string_view topic) {
    try {
        step();
        return true;
    } catch (const std::exception& error) {
        const std::string whose =
            topic.empty() ? "" : "of topic '" + printable(std::string(topic)) + "' ";
        log("QoS events " + whose + "are delayed: " + error.what());
        return false;
    }
}

void Monitor::State::run() {
    while (!should_end) {
        std::set<std::string> changed;
        Time due = never;
        const bool has_looked = attempt([&] { changed = look(); });
        const bool has_served = attempt([&] { due = serve(changed); });
        if (!has_looked || !has_served) {
            due = std::min(due, Clock::now() + retry_period);
        } else if (!hears_changes) {
            due = std::min(due, next_look());
        }
        wait_until(due);
    }
}

void Monitor::State::wait_until(Time due) {
    const auto ready = sources.wait(left_until(due));
    if (!ready) return;
    for (const Ready::Entry& news : *ready) {
        for (Entry& entry : entries) {
            if (entry.tag == news.tag) entry.due = Time();
        }
    }
}

/// Returns when the next watch is due.
Time Monitor::State::serve(const std::set<std::string>& changed) {
    {
        const std::lock_guard lock(mutex);
        std::move(newcomers.begin(), newcomers.end(), std::back_inserter(entries));
        newcomers.clear();
        for (std::size_t at = 0; !changed.empty() && at < guards.size(); ++at) {
            if (const auto guard = guards[at].lock()) guard->hint();
        }
    }
    entries.erase(std::remove_if(entries.begin(), entries.end(),
                                 [](const Entry& one) { return one.watch.expired(); }),
                  entries.end());
    const Time now = Clock::now();
    Time due = never;
    for (Entry& entry : entries) {
        if (changed.count(entry.topic) != 0) entry.needs_review = true;
        const bool is_due = entry.needs_review || entry.due <= now;
        if (const auto watch = is_due ? entry.watch.lock() : nullptr) serve_one(entry, *watch);
        due = std::min(due, entry.due);
    }
    return due;
}

void Monitor::State::serve_one(Entry& entry, Watch& watch) {
    if (entry.needs_review)
        entry.needs_review = !attempt([&] { watch.review(graph.named(entry.topic)); }, entry.topic);
    const Time now = Clock::now();  // Earlier entries' callbacks may have taken long.
    Time due = now + retry_period;
    attempt([&] { due = watch.check(now, sources); }, entry.topic);
    if (entry.needs_review) due = std::min(due, now + retry_period);
    entry.due = std::max(due, now + shortest_sleep);
}

}  // namespace floe::ros
