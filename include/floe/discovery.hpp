#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "floe/detail/core.hpp"
#include "floe/snapshot.hpp"
#include "floe/topic.hpp"

namespace floe {

namespace detail {
class DiscoveryCore;
FLOE_API void close_core(DiscoveryCore* core) noexcept;
FLOE_API Waitable& waitable(DiscoveryCore& core) noexcept;
}  // namespace detail

/// The kind of an endpoint. A `Latest` counts as a subscriber.
enum class Role : std::uint8_t {
    publisher,
    subscriber,
    server,
    client,
    notifier,
    event_subscriber,
    participant,  ///< No endpoint, but a participant itself: see `participant_discovery`.
};

/// One open endpoint. It counts only while it is offered.
struct EndpointInfo {
    Role role = Role::publisher;
    Id id = 0;
    std::string topic;  ///< Or the name of its service, event or participant.
    /// None for events and untyped subscribers. A server's is its requests', a client's its
    /// responses'.
    std::optional<SampleType> type;
    ParticipantInfo participant;  ///< Its owner.
    /// A server's responses, and a client's requests.
    std::optional<SampleType> sent_type{};
    std::string attributes{};  ///< From its options.
};

/// What has become of an endpoint.
enum class Happening : std::uint8_t {
    appeared,      ///< It was created or offered, or has joined.
    left,          ///< It was closed or withdrawn.
    died,          ///< It was cleaned up after its process ended.
    unresponsive,  ///< Its participant has become `Liveness::unresponsive`.
    recovered,     ///< That participant's heartbeat runs again.
};

/// One report of a `Discovery`. An endpoint that has gone is described as it was last seen.
struct Change {
    Happening what = Happening::appeared;
    EndpointInfo endpoint;
};

/// The enumerator's own name.
FLOE_API const char* to_string(Role role) noexcept;
FLOE_API const char* to_string(Happening what) noexcept;

/// Tells of changes to the endpoints that match a pattern, starting with those that exist. It
/// compares the domain with its last look, so it misses an endpoint that came and went in between.
/// One thread uses it at a time.
class FLOE_API Discovery {
public:
    /// The next change, or `empty`.
    Result<Change> take() noexcept;
    /// Sleeps until there is one, or fails with `timed_out`.
    Result<Change> take(Timeout timeout) noexcept;

private:
    friend struct detail::Access;
    explicit Discovery(detail::Endpoint<detail::DiscoveryCore> core) noexcept
        : core_(std::move(core)) {}

    detail::Endpoint<detail::DiscoveryCore> core_;
};

}  // namespace floe
