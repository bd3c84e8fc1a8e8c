#pragma once

// ROS 2's quality of service, and who meets whom under it.

#include <chrono>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <floe/options.hpp>

namespace floe::ros {

using Duration = std::chrono::nanoseconds;
inline constexpr Duration infinite = Duration::max();

/// A profile in which every "system default" has been decided.
struct Qos {
    bool reliable = true;
    bool transient_local = false;
    bool keep_all = false;
    std::uint64_t depth = 1;  ///< At least 1.
    Duration deadline = infinite;
    Duration lifespan = infinite;
    bool manual_liveliness = false;
    Duration lease = infinite;
    /// If set, its name is outside ROS's name space, and only others like it share that.
    bool avoids_conventions = false;

    /// How many messages are to be kept.
    std::uint64_t capacity() const {
        return keep_all ? std::numeric_limits<std::uint64_t>::max() : depth;
    }
    /// Whether that is more than one of floe's queues holds.
    bool is_deep() const { return capacity() > max_depth; }
    /// As much of it as one does hold.
    std::uint32_t shared_depth() const {
        return is_deep() ? max_depth : static_cast<std::uint32_t>(depth);
    }
    /// Whether it would rather wait than lose a message. Only between two such does anyone wait.
    bool is_strict() const { return reliable && is_deep(); }
};

/// The policies in which an offer can fall short of a request.
enum class Policy : std::uint8_t { none, reliability, durability, deadline, liveliness };

Policy first_conflict(const Qos& offered, const Qos& requested);

/// The strongest request that all these offers meet, and the offer that meets all these requests.
/// The offer is always reliable and transient local.
Qos best_request(const std::vector<Qos>& offers);
Qos best_offer(const std::vector<Qos>& requests);

/// Which publishers one of a subscription's queues is for.
enum class Publishers : std::uint8_t { all, strict, others };

/// Terms that agree exactly if the types are equal and there is no conflict.
Terms offer(const std::string& type, const Qos& qos);
Terms request(const std::string& type, const Qos& qos, Publishers publishers);

}  // namespace floe::ros
