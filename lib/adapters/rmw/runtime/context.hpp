#pragma once

#include <list>

#include "runtime/inbox.hpp"
#include "runtime/monitor.hpp"
#include "runtime/wait_set.hpp"

namespace floe::ros {

/// Of a publisher or a subscription. Its other handles are for the calls that copy.
inline constexpr std::size_t most_loans = max_handles - 32;

/// The floe domain of a ROS domain.
std::string domain_for(std::size_t ros_domain);

/// One participant, which all the nodes of a ROS context share. Thread-safe.
class Context : public std::enable_shared_from_this<Context> {
public:
    struct Options {
        std::string domain;
        std::string program;  ///< The participant's name.
        std::string enclave;
        Log log;  ///< It must be set.
    };

    explicit Context(Options options);

    const Options& options() const { return options_; }
    const std::shared_ptr<const Participant>& participant() const { return participant_; }
    Monitor& monitor() { return monitor_; }
    Graph& graph() { return monitor_.graph(); }

    std::shared_ptr<Inbox> make_inbox(std::string label, const Qos& qos, bool is_topic) const {
        return std::make_shared<Inbox>(
            Inbox::Options{std::move(label), qos, is_topic, options_.log}, relays_);
    }

    /// It comes back here at its end, to be used again. rclpy makes one for each turn of its
    /// executor, and that must not depend on the registry, which a stopped process may hold.
    std::shared_ptr<WaitSet> borrow_wait_set();

    /// Ends each wait for a peer that has no room. All else keeps working.
    void shut_down() { is_shut_down_ = true; }
    bool is_shut_down() const { return is_shut_down_; }

private:
    const Options options_;
    const std::shared_ptr<const Participant> participant_;
    const std::shared_ptr<Relays> relays_;
    std::atomic<bool> is_shut_down_{false};
    std::mutex spares_mutex_;
    std::list<WaitSet> spare_sets_;
    Monitor monitor_;
};

/// It is in the graph for as long as it exists.
class Node {
public:
    Node(std::shared_ptr<Context> context, NodeName name);

    const std::shared_ptr<Context>& context() const { return context_; }
    const NodeName& name() const { return name_; }
    const std::shared_ptr<Guard>& graph_guard() const { return graph_guard_; }

private:
    std::shared_ptr<Context> context_;
    NodeName name_;
    std::shared_ptr<Guard> graph_guard_;
    EventSubscriber presence_;
};

}  // namespace floe::ros
