#pragma once

#include <atomic>
#include <thread>

#include <floe/trigger.hpp>

#include "runtime/graph.hpp"
#include "runtime/waitable.hpp"

namespace floe::ros {

/// What the monitor does for one endpoint. Only its thread calls these.
class Watch {
public:
    virtual ~Watch() = default;

    /// Gets all that is on its topic: at first, and whenever any of that has changed.
    virtual void review(const Entities& peers) = 0;
    /// Follows each review. Returns when to call it again. It is called sooner if a source is ready
    /// that was attached to `news` with its `tag`.
    virtual Time check(Time now, floe::WaitSet& news) = 0;

    std::uint64_t tag() const { return reinterpret_cast<std::uintptr_t>(this); }
};

/// The thread that turns changes of the graph, and the passing of time, into events. No message
/// passes through it. Thread-safe.
class Monitor {
public:
    Monitor(const Participant& participant, Log log);
    ~Monitor();

    Graph& graph() { return state_->graph; }

    /// It is served for as long as it exists.
    void add(const std::string& topic, const std::shared_ptr<Watch>& watch);
    /// A new one, which is ready after any change of the graph. One report covers all changes so
    /// far.
    std::shared_ptr<Guard> graph_guard();
    /// For as long as this event exists, it hears of changes soon, however large the graph is.
    void hurry_for(const std::shared_ptr<const Waitable>& event);
    /// Whether it looks only now and then, as in a large graph that nobody here waits for.
    bool polls() const { return state_->polls; }

private:
    class GraphGuard;

    struct Entry {
        std::string topic;
        std::weak_ptr<Watch> watch;
        std::uint64_t tag;
        bool needs_review = true;
        Time due = never;
    };

    /// The thread shares it, since a callback on that thread may destroy the monitor.
    struct State {
        State(const Participant& participant, Log warn);

        void run();
        Time next_look() const;
        std::set<std::string> look();
        void wait_until(Time due);
        bool is_hurried();
        bool is_graph_awaited();
        Time serve(const std::set<std::string>& changed);
        void serve_one(Entry& entry, Watch& watch);
        template <class Step>
        bool attempt(const Step& step, std::string_view topic = {});

        const Log log;
        floe::WaitSet sources;
        Trigger alarm;
        Graph graph;
        std::atomic<bool> should_end{false};
        std::atomic<bool> polls{false};
        std::mutex mutex;  ///< For the next three.
        std::vector<Entry> newcomers;
        std::vector<std::weak_ptr<GraphGuard>> guards;
        std::vector<std::weak_ptr<const Waitable>> urgent;

        // Only for the thread.
        std::vector<Entry> entries;
        Time looked_at;
        Duration pause{};            ///< After a look that found changes.
        Duration longest_pause{};    ///< Which is also how often it polls.
        bool hears_changes = false;  ///< Whether the discovery is attached.
    };

    std::shared_ptr<State> state_;
    std::thread thread_;
};

}  // namespace floe::ros
