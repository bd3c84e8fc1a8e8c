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
    /// Follows each review. Returns when to call it again.
    virtual Time check(Time now) = 0;
};

/// The thread that turns changes of the graph, and the passing of time, into events. No message
/// passes through it. Thread-safe.
class Monitor {
public:
    Monitor(const Participant& participant, Log log);
    ~Monitor();

    Graph& graph() { return state_->graph; }

    /// Each is served for as long as it exists.
    void add(const std::string& topic, std::weak_ptr<Watch> watch);
    /// It is triggered after any change of the graph.
    void add(std::weak_ptr<Guard> guard);

private:
    struct Entry {
        std::string topic;
        std::weak_ptr<Watch> watch;
        bool is_new = true;
        Time due = never;
    };

    /// The thread shares it, since a callback on that thread may destroy the monitor.
    struct State {
        State(const Participant& participant, Log warn);

        void run();
        Time serve(const std::set<std::string>& changed);

        const Log log;
        floe::WaitSet sources;
        Trigger alarm;
        Graph graph;
        std::atomic<bool> should_end{false};
        std::mutex mutex;  ///< For the next two.
        std::vector<Entry> newcomers;
        std::vector<std::weak_ptr<Guard>> guards;
        std::vector<Entry> entries;
    };

    std::shared_ptr<State> state_;
    std::thread thread_;
};

}  // namespace floe::ros
