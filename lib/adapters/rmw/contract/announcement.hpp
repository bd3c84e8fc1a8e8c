#pragma once

// ROS's graph is floe's discovery: each part of it is an endpoint with one of these as its
// attributes. So it appears at once, and goes with its process.

#include <optional>
#include <string>
#include <string_view>

#include <floe/id.hpp>
#include <floe/topic.hpp>

#include "contract/qos.hpp"

namespace floe::ros {

struct NodeName {
    std::string name;
    std::string space;  ///< Such as "/" or "/front".

    bool operator==(const NodeName& other) const {
        return name == other.name && space == other.space;
    }
};

/// A node has no messages of its own. It is a marker: an event subscriber that gets no events,
/// whose name is this and then the node's.
inline constexpr std::string_view marker_prefix = "ros2:";

/// The manual leases of a topic's publishers have a topic of their own. They mean nothing at
/// another time or on another host, so tools neither record nor forward them.
inline constexpr std::string_view lease_prefix = "ros2:lease:";

inline std::string lease_topic(const std::string& topic) {
    return std::string(lease_prefix) + topic;
}

inline TopicFilter without_leases(TopicFilter filter) {
    filter.except.push_back(std::string(lease_prefix) + '*');
    return filter;
}

struct Announcement {
    enum class Kind : std::uint8_t {
        node,
        publisher,
        subscription,
        service,
        client,
    };

    Kind kind = Kind::node;
    NodeName node{};
    std::string type{};  ///< Such as "sensor_msgs/msg/Image". For a node, its enclave.
    Qos qos{};
    /// For a service or a client, its `Address::seat`.
    std::uint64_t number = 0;
    std::string type_hash{};  ///< For a publisher or a subscription, from Jazzy on.

    std::string encode() const;
    /// The bytes may be anything. None if they are no announcement.
    static std::optional<Announcement> decode(std::string_view attributes);
};

/// floe allows one server and one type on a name, and ROS any number. So a ROS service has seats,
/// each a service of floe's: "/add", "/add#2" and so on.
struct Address {
    std::string service;
    std::uint64_t seat = 1;

    std::string name() const { return seat <= 1 ? service : service + '#' + std::to_string(seat); }
};

/// What a publisher needs for ROS's nodes to see and to hear it.
PublisherOptions publisher_options(const NodeName& node, const std::string& type, const Qos& qos,
                                   const std::string& type_hash = {});

}  // namespace floe::ros
