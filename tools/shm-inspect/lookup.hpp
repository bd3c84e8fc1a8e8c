#pragma once

// Questions that several commands ask of a snapshot.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <floe/snapshot.hpp>

namespace tools::shm_inspect {

/// Null if it joined or left while the snapshot was read.
const floe::ParticipantInfo* find_participant(const floe::Snapshot& snapshot, floe::Id id);

/// Null if it has no endpoint.
const floe::TopicInfo* find_topic(const floe::Snapshot& snapshot, const std::string& name);

/// The topic's type, as the endpoint that says most about it has it. One may know names, or an
/// encoding, that another does not.
std::optional<floe::SampleType> best_type(const floe::TopicInfo& topic);

/// Whether it is a ROS node's marker or a ROS publisher's lease. Neither needs another side, or has
/// samples that must all be taken.
bool is_ros_internal(const floe::TopicInfo& topic);

struct ServiceTypes {
    floe::SampleType request;
    floe::SampleType response;
};
/// Likewise: its server's, else a client's. None if it has no such endpoint.
std::optional<ServiceTypes> best_types(const floe::Snapshot& snapshot, const std::string& service);

/// "planner (pid 1234)".
std::string describe_participant(const floe::Snapshot& snapshot, floe::Id id);

/// "planner (pid 1234): 3 unread, 1 held".
std::string describe_holder(const floe::Snapshot& snapshot, const floe::HolderInfo& holder);

/// A pool's holders, the one with the most chunks first.
std::vector<floe::HolderInfo> ranked_holders(const floe::PoolInfo& pool);

/// What one participant has in the domain.
struct Belongings {
    std::uint64_t publishers = 0;
    std::uint64_t subscribers = 0;
    std::uint64_t chunks = 0;
};
Belongings belongings_of(const floe::Snapshot& snapshot, floe::Id participant);

bool has_live_member(const floe::Snapshot& snapshot);

/// Whether a loan was ever asked of it.
inline bool is_touched(const floe::PoolInfo& pool) {
    return pool.peak != 0 || pool.failed_loans != 0;
}

/// From nine tenths on.
inline bool is_nearly_full(std::uint64_t used, std::uint64_t capacity) {
    return capacity != 0 && used >= capacity - capacity / 10;
}

/// Drops the topics, events and services whose names do not match the glob.
void keep_matching(floe::Snapshot& snapshot, const std::string& pattern);

}  // namespace tools::shm_inspect
