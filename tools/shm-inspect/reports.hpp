#pragma once

// What the commands find out, between finding it and printing it as text or JSON.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <floe/snapshot.hpp>

namespace tools::shm_inspect {

/// How much of a snapshot a command shows. `topics` includes services and events.
enum class Part : std::uint8_t { everything, participants, topics, pools };

inline bool includes(Part shown, Part one) {
    return shown == Part::everything || shown == one;
}

/// What `clean` did with one domain.
struct Cleaning {
    enum class Action : std::uint8_t { removed, would_remove, kept, failed };

    std::string domain;
    Action action = Action::kept;
    std::uint64_t bytes = 0;
    std::string reason;  ///< Why it is still there.
};
const char* name_of(Cleaning::Action action);

/// One diagnosis of `doctor`.
struct Finding {
    /// A note is worth knowing, but may be intended, and leaves the exit status at 0.
    enum class Severity : std::uint8_t { problem, note };

    Severity severity = Severity::problem;
    std::string code;
    std::string cause;
    std::string fix;
};
const char* name_of(Finding::Severity severity);

/// Whether one endpoint's process maps a sample.
struct Witness {
    enum class Verdict : std::uint8_t { maps, not_mapped, refused, unknown };

    const char* role = "";
    floe::ParticipantInfo participant;
    Verdict verdict = Verdict::unknown;
    std::optional<std::uint64_t> address;  ///< Of the payload, in that process.
    bool writable = false;
    std::string reason;  ///< For any verdict but `maps`.
};
const char* name_of(Witness::Verdict verdict);

/// The newest sample of one publisher, and who maps it.
struct Evidence {
    floe::Id publisher = 0;
    floe::SamplePlace place;
    std::optional<std::uint64_t> inode;
    std::vector<Witness> witnesses;
};

struct Verification {
    std::string topic;
    std::vector<Evidence> samples;
    std::string doubt;  ///< What keeps the evidence from being proof. Empty if nothing does.
};

struct Graph {
    enum class Kind : std::uint8_t { participant, topic, service, event };

    struct Node {
        std::string id;
        Kind kind = Kind::participant;
        std::string name;
        std::string detail;
        bool faulty = false;
    };
    /// Points the way that data flows.
    struct Edge {
        std::string from;
        std::string to;
        std::string label;
        bool faulty = false;
    };

    std::string domain;
    std::vector<Node> nodes;
    std::vector<Edge> edges;
};
const char* name_of(Graph::Kind kind);

/// A topic or event between two snapshots. Rates are in a second.
struct Traffic {
    std::string name;
    bool event = false;
    std::uint64_t publishers = 0;
    std::uint64_t subscribers = 0;
    std::uint64_t samples = 0;
    double rate = 0;
    double bandwidth = 0;
    std::uint64_t unread = 0;    ///< Of the subscriber that is nearest to its `capacity`.
    std::uint64_t capacity = 0;  ///< Its depth, times the publishers.
    std::uint64_t lost = 0;      ///< By all present subscribers, since they came.
    double loss_rate = 0;
    std::uint64_t timeouts = 0;  ///< Of all present publishers, since they came.
    double timeout_rate = 0;
};

/// Percentiles of some times, in seconds.
struct Spread {
    std::uint64_t count = 0;
    double median = 0;
    double p90 = 0;
    double p99 = 0;
    double max = 0;
};

/// What `latency` has seen of one subscriber.
struct Latency {
    std::string topic;
    bool event = false;
    floe::Id subscriber = 0;
    floe::ParticipantInfo participant;
    Spread wait{};
    Spread hold{};
};

/// One line of `hz`. Gaps are in seconds.
struct Pulse {
    std::uint64_t samples = 0;
    double rate = 0;
    double bandwidth = 0;
    std::optional<double> shortest_gap;
    std::optional<double> longest_gap;
};

/// A copy of as much of a sample as `echo` shows.
struct Echo {
    floe::Id origin = 0;
    floe::Id publisher = 0;
    std::uint64_t sequence = 0;
    std::uint64_t size = 0;
    std::uint64_t lost = 0;  ///< Since the last one shown.
    std::string type{};
    std::string header{};
    std::string payload{};
    std::optional<std::string> text{};  ///< The payload, if it is shown as text.
    std::optional<double> age{};        ///< Seconds from its publishing until it was taken.
};

/// One of the types of a topic or a service.
struct TypeRole {
    std::string role;  ///< "payload", "header", "request" or "response".
    floe::TypeInfo type;
    bool is_slice = false;
    floe::Encoding encoding;
};

/// What `pub` has sent.
struct Receipt {
    std::string topic;
    std::string type;
    std::uint64_t published = 0;
    std::uint64_t size = 0;
    std::uint64_t subscribers = 0;  ///< Of the last sample.
};

}  // namespace tools::shm_inspect
