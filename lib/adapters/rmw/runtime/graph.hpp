#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include <floe/participant.hpp>

#include "contract/announcement.hpp"
#include "runtime/clock.hpp"

namespace floe::ros {

/// A node, or an endpoint of one.
struct Entity : Announcement {
    Id id = 0;
    std::string name;  ///< Of its topic or service.
    /// When its process was last seen to run, if that has stopped.
    Time stopped_at = never;
};

using Entities = std::vector<std::shared_ptr<const Entity>>;

/// The ROS entities of a domain. Each call first catches up with the registry, so it has all that
/// was made before the call began, in any process. Thread-safe.
class Graph {
public:
    /// `on_change` is called when a call has found one.
    Graph(const Participant& participant, std::function<void()> on_change);

    /// By name, and for each name oldest first.
    Entities all(Announcement::Kind kind);
    Entities named(const std::string& name);

    /// It rises with each change.
    std::uint64_t version();
    struct Size {
        std::size_t entities;
        std::size_t participants;
    };
    Size size();
    /// The names at which anything has changed since the last call.
    std::set<std::string> take_changes();

    /// To be attached to a wait set, and otherwise left alone.
    Discovery& discovery() { return discovery_; }

private:
    std::unique_lock<std::mutex> catch_up();
    bool apply(const Change& change);

    const std::function<void()> on_change_;
    /// How long a process has been stopped when floe says so.
    const Duration silence_;
    std::mutex mutex_;
    Discovery discovery_;
    std::map<std::string, std::map<Id, std::shared_ptr<const Entity>>> by_name_;
    std::size_t size_ = 0;
    std::map<Id, std::size_t> entities_of_;  ///< By participant.
    std::set<std::string> changed_;
    std::uint64_t version_ = 1;
};

// ROS's questions. A raw name is that of an endpoint which avoids ROS's conventions.

using NamesAndTypes = std::map<std::string, std::set<std::string>>;

NamesAndTypes names_and_types(Graph& graph, std::initializer_list<Announcement::Kind> kinds,
                              bool with_raw_names,
                              const std::optional<NodeName>& owner = std::nullopt);
Entities endpoints_on(Graph& graph, const std::string& name, Announcement::Kind kind,
                      bool with_raw_names = false);

}  // namespace floe::ros
