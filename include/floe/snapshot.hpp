#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "floe/id.hpp"
#include "floe/options.hpp"
#include "floe/result.hpp"
#include "floe/topic.hpp"
#include "floe/type.hpp"

namespace floe {

namespace detail {
class Inspector;
}

/// How a participant is doing, as an observer judges by its own clock.
enum class Liveness : std::uint8_t {
    alive,         ///< Its heartbeat runs.
    unresponsive,  ///< Its process exists, but has missed four beats. It keeps what it holds.
    dead,          ///< Its process is gone, and no survivor has cleaned up yet.
};

/// The enumerator's own name.
FLOE_API const char* to_string(Liveness state) noexcept;

/// One participant of a domain.
struct ParticipantInfo {
    Id id = 0;
    std::string name;
    std::int64_t pid = 0;  ///< In its own PID namespace. For display only.
    Liveness state = Liveness::alive;
};

/// Where a sample's payload lies. Unless it is `copied`, every process that uses it maps these very
/// bytes.
struct SamplePlace {
    std::string object;          ///< The path of a shared-memory object.
    std::uint64_t offset = 0;    ///< In bytes, from the start of that object.
    std::uint64_t size = 0;      ///< In bytes. For a very large slice, its chunk's.
    std::uint64_t sequence = 0;  ///< As `Sample::sequence` gives it.
    bool copied = false;         ///< It is small, and lies in the registry for readers to copy.
};

/// One open publisher, offered or not, or a notifier.
struct PublisherInfo {
    Id id = 0;
    Id participant = 0;
    SampleType type;
    std::string segment;        ///< Where its loans come from. Empty for a notifier.
    std::uint32_t history = 0;  ///< Its option, however many samples it keeps now.
    bool offered = true;
    std::uint64_t published = 0;        ///< Samples so far.
    std::uint64_t mean_size = 0;        ///< Payload bytes, over its last 64 samples.
    std::optional<SamplePlace> newest;  ///< Its chunk may have been reused since.
    std::uint32_t max_loans = 0;
    bool all_loans_out = false;
    std::uint64_t refused_loans = 0;  ///< Loans that failed so far because all were out.
    std::uint64_t timeouts = 0;  ///< Publishes so far that gave up on a full lossless subscriber.
    Id held_back_by = 0;         ///< The participant that the last of those waited for.
};

/// Why a subscriber gets nothing from a publisher that came after it.
struct RefusalInfo {
    enum class Reason : std::uint8_t {
        wrong_type,     ///< Their types differ.
        unreadable,     ///< It may not read the publisher's segment.
        may_not_block,  ///< It is lossless, and may only read the segment.
        never_blocks,   ///< It is lossless, and the publisher has `never_block` set.
    };

    Id publisher = 0;
    Reason reason = Reason::wrong_type;
};

/// One open subscriber, or the queue of a server, a client or an event subscriber.
struct SubscriberInfo {
    Id id = 0;
    Id participant = 0;
    std::optional<SampleType> type;  ///< None for an untyped subscriber.
    Delivery delivery = keep_latest(1);
    std::uint64_t unread = 0;  ///< Samples that wait, from all its publishers.
    std::uint32_t held = 0;    ///< Samples that it has taken and not released.
    std::uint64_t lost = 0;    ///< Samples that it has skipped so far.
    /// Whether some publisher's unread samples have reached its depth.
    bool full = false;
    std::vector<RefusalInfo> refusals;      ///< One for each such publisher that is open.
    std::optional<SampleType> sent_type{};  ///< A server's responses, and a client's requests.
    std::uint64_t taken = 0;                ///< Samples so far.
    std::uint32_t max_held = 0;
    std::uint64_t refused_takes = 0;  ///< Takes that failed so far because it held that many.
    Timeout deadline = forever;
    std::uint64_t missed_deadlines = 0;  ///< How often a take has said so.
    bool by_pattern = false;             ///< Whether it is one of a `PatternSubscriber`'s.
};

/// One open `PatternSubscriber`.
struct PatternInfo {
    Id participant = 0;
    TopicFilter filter;
    bool events = false;  ///< From its options.
};

/// A name that has an open publisher or subscriber.
struct TopicInfo {
    std::string name;
    std::optional<SampleType> type;  ///< Its publishers', else its first typed subscriber's.
    std::vector<PublisherInfo> publishers;
    std::vector<SubscriberInfo> subscribers;
};

/// Each side is described by its queue: the server's holds requests, and a client's responses.
struct ServiceInfo {
    std::string name;
    std::optional<SubscriberInfo> server;
    std::vector<SubscriberInfo> clients;
};

/// The chunks of one pool that one participant keeps in use. A chunk may count for several.
struct HolderInfo {
    Id participant = 0;
    std::uint64_t loaned = 0;   ///< By its publishers.
    std::uint64_t history = 0;  ///< In its publishers' histories.
    std::uint64_t unread = 0;   ///< In its subscribers' queues.
    std::uint64_t held = 0;     ///< Taken by its subscribers, and not released.
};

/// One pool of a segment, and who uses it.
struct PoolInfo {
    std::uint64_t size = 0;       ///< Usable bytes in each chunk.
    std::uint64_t count = 0;      ///< Chunks that it may have.
    std::uint64_t committed = 0;  ///< Chunks that have memory.
    /// Chunks that a loan, a queue, a history or a held sample can still reach. None if this
    /// process may not read the segment, or the pool's object was deleted.
    std::optional<std::uint64_t> used;
    /// The most chunks that were ever in circulation. `used` was never above it. It includes the
    /// spare chunks that publishers cycle through: in an eager pool about 100 each, or more.
    std::uint64_t peak = 0;
    std::uint64_t failed_loans = 0;  ///< Loans that found no chunk, in this life of the domain.
    /// Payload bytes over the last sample of each chunk. None if there was none, or as for `used`.
    std::optional<std::uint64_t> mean_payload;
    std::vector<HolderInfo> holders;  ///< By id. Empty where `used` is none.
    std::string object;  ///< The path of its shared-memory object. Empty until a writer makes it.
};

/// One segment of the configuration, whether or not this process may use it.
struct SegmentInfo {
    std::string name;
    std::vector<PoolInfo> pools;  ///< Smallest first.
    /// How many more times chunks of some size can be added to it while the domain runs.
    std::uint32_t additions_left = 0;
};

/// A domain as seen from outside. It is read without any lock, so under traffic its figures are
/// from slightly different moments. Names are as their owners gave them: see `printable`.
struct Snapshot {
    std::string domain;
    std::vector<ParticipantInfo> participants;
    std::vector<TopicInfo> topics;  ///< Sorted by name, like the next two.
    std::vector<TopicInfo> events;  ///< Their notifiers count as publishers.
    std::vector<ServiceInfo> services;
    std::vector<SegmentInfo> segments;
    Config config;  ///< What the domain runs with.
    std::vector<PatternInfo> patterns{};
};

/// Looks at `domain` (empty: `FLOE_DOMAIN`, else "default") without joining it, creating it or
/// holding it up. It watches the heartbeats, which takes up to one period, or four if one has
/// stopped. Fails with `no_such_domain` if there is none, and with `bad_name`, `permission_denied`
/// or `version_mismatch`.
FLOE_API Result<Snapshot> inspect(const std::string& domain = {}) noexcept;

/// The same at once, for a display that repeats it: no participant shows as `unresponsive` before
/// the monitor has watched it for four periods. One thread uses it at a time.
class FLOE_API Monitor {
public:
    /// Opens nothing yet, so the domain need not exist.
    explicit Monitor(std::string domain = {}) noexcept;
    Monitor(Monitor&&) noexcept;
    Monitor& operator=(Monitor&&) noexcept;
    ~Monitor();

    /// It follows a domain that has been replaced. Fails like `inspect`, and may be called again.
    Result<Snapshot> snapshot() noexcept;

private:
    std::string domain_;
    std::unique_ptr<detail::Inspector> inspector_;
};

/// The names of the domains that have any file in shared memory, alive or not. Sorted.
FLOE_API Result<std::vector<std::string>> list_domains() noexcept;

/// Removes the files of a domain that has no live participant, and returns true. It returns false
/// and changes nothing if the domain has one, even a stopped one, or if a process is joining it.
/// Fails with `permission_denied` if some file is another user's. An empty name is as for
/// `inspect`.
FLOE_API Result<bool> remove_dead_domain(const std::string& domain) noexcept;

}  // namespace floe
