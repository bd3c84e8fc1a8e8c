#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "floe/config.hpp"
#include "floe/encoding.hpp"
#include "floe/log.hpp"
#include "floe/terms.hpp"
#include "floe/timeout.hpp"

namespace floe {

/// The most that a delivery's depth or a history may be.
inline constexpr std::uint32_t max_depth = 1024;
/// The most that `UntypedSubscriber::deepen` can raise a depth to, and a pattern can ask for.
inline constexpr std::uint32_t max_deepened = 65'536;
/// The most that `max_loans`, `max_held` or `max_in_flight` may be. The least is 1.
inline constexpr std::uint32_t max_handles = 256;
/// How many sources a wait set or listener holds.
inline constexpr std::uint32_t max_sources = 1024;
/// The most bytes that an endpoint's `attributes` may have.
inline constexpr std::uint32_t max_attributes_size = 1024;

/// What happens when a subscriber falls behind. Make one with `keep_latest` or `lossless`.
struct Delivery {
    bool lossless;        ///< Whether a full queue holds the publisher back, or loses its oldest.
    std::uint32_t depth;  ///< Unread samples for each publisher, from 1 to `max_depth`.
};

/// Keeps the newest `n` unread samples of each publisher, and never holds a publisher back.
constexpr Delivery keep_latest(std::uint32_t n) noexcept {
    return {false, n};
}

/// Drops nothing: with `n` of its samples unread, a publisher waits up to its `max_block`.
constexpr Delivery lossless(std::uint32_t n) noexcept {
    return {true, n};
}

/// How one of floe's threads runs. What is left as it is comes from the thread that starts it.
/// What cannot be applied fails `join` or `listener` with `bad_name`, `invalid_argument` or
/// `permission_denied`.
struct ThreadOptions {
    /// Up to 15 bytes. Empty: floe's own, such as "floe-listener".
    std::string name;
    /// Above 0, its priority under `SCHED_FIFO`.
    int priority = 0;
    /// The CPUs that it may run on. The `posix` back end refuses any.
    std::vector<unsigned> cpus;
};

/// For `Participant::join`, which keeps no reference to it.
struct ParticipantOptions {
    /// Up to 64 letters, digits, `_` and `-`. Empty: `FLOE_DOMAIN`, else "default".
    std::string domain;
    /// A configuration built in code. With neither this nor `config_path`: `FLOE_CONFIG`, else
    /// `/etc/floe/<domain>.toml`, else the running domain's, else the built-in one.
    std::optional<Config> config;
    /// A TOML file. Give this or `config`, not both.
    std::string config_path;
    /// If set, `join` never creates the domain, and waits this long for another process to. Then it
    /// fails with `timed_out`.
    std::optional<Timeout> wait_for_domain;
    /// How long `join` and endpoint creation wait for a peer that is stopped inside the registry,
    /// before they fail with `timed_out`. For an endpoint, the time starts again whenever another
    /// gets its turn. Outside the PID namespace of the domain's creator, only outsiders' turns
    /// count.
    Timeout registry_timeout = std::chrono::seconds(2);
    /// If false there is no heartbeat thread: call `Participant::housekeep` once every heartbeat.
    bool background_thread = true;
    /// For the heartbeat thread.
    ThreadOptions thread;
    /// Receives warnings, and what `join` has added to the domain, on any thread. It must not
    /// destroy the participant or its handles.
    Log log;
    /// How long each wait of this participant and its handles polls before it sleeps. That spares
    /// the wake-up of what comes within this time, and keeps a core busy meanwhile.
    Timeout poll_before_sleep = Timeout::zero();
};

/// For `Participant::publisher`, which fails with `invalid_argument` if a number is out of range.
struct PublisherOptions {
    /// How many past samples are kept for subscribers that come later, up to `max_depth`.
    std::uint32_t history = 0;
    /// How many loans may be out at once, up to `max_handles`.
    std::uint32_t max_loans = 8;
    /// How long `publish` waits for a lossless subscriber.
    Timeout max_block = std::chrono::milliseconds(100);
    /// Where loans come from. Empty: "default", else the only segment this process may write.
    /// Fails with `bad_config` if there is no such segment, and `permission_denied` if this process
    /// may not write it.
    std::string segment;
    /// Whether a process that may only read the segment may be a lossless subscriber.
    bool allow_lossless_readers = false;
    /// If set, nobody can hold it back: a lossless subscriber gets `delivery_mismatch`.
    bool never_block = false;
    /// If set, it is the topic's only publisher: whichever comes second gets `name_taken`.
    bool exclusive = false;
    /// If set, each sample has a `timestamp()`.
    bool timestamps = false;
    /// If false, it starts withdrawn.
    bool offered = true;
    /// How long its creation waits while too many closed publishers have samples for a lossless
    /// subscriber. Then that fails with `timed_out`, or if this is 0 with `limit_reached`.
    Timeout wait_for_backlog = Timeout::zero();
    /// Any bytes, up to `max_attributes_size`. Discovery shows them, and floe does not read them.
    std::string attributes{};
    /// For a slice of bytes: what they are. It replaces that of an untyped publisher's type.
    Encoding encoding{};
    /// If set, `publish` can give each sample an `original_time()`. It implies `timestamps`.
    bool replays = false;
    /// What it offers to subscribers that have terms.
    Terms terms{};
};

/// For `Participant::subscriber`, which fails with `invalid_argument` if a number is out of range.
struct SubscriberOptions {
    /// How many past samples of each publisher to start with, as far as it keeps them, up to
    /// `max_depth`. With `keep_latest(n)` it gets no more than `n`.
    std::uint32_t history = 0;
    /// How many samples may be held at once, up to `max_handles`.
    std::uint32_t max_held = 8;
    /// When it has taken nothing for this long, `take` gives `deadline_missed` in place of `empty`,
    /// once in each such period. It must be above 0.
    Timeout deadline = forever;
    /// If set, it is not matched with the publishers of its own participant.
    bool ignore_own = false;
    /// Any bytes, up to `max_attributes_size`. Discovery shows them, and floe does not read them.
    std::string attributes{};
    /// For a slice of bytes: what it expects them to be. One with no type cannot have this.
    Encoding encoding{};
    /// If set, each sample that is published from now on has a `timestamp()` for this subscriber.
    bool timestamps = false;
    /// What it requests of a publisher.
    Terms terms{};
};

/// For `Participant::pattern_subscriber`: what the subscriber of each topic is to be like. What is
/// not described is as in `SubscriberOptions`.
struct PatternOptions {
    /// Globs for the topics that are `lossless`. All others are `keep_latest`, and so is a second
    /// subscriber for any publishers of these topics that it may not hold back.
    std::vector<std::string> lossless{};
    /// The deepest queue, up to `max_deepened`. A topic's is shallower if its samples have a fixed
    /// size and would take more than `max_bytes`, or if the registry is small or half in use. More
    /// than `max_depth` is only for `keep_latest` and a fixed size, while a 32nd of the registry is
    /// enough. The lossless ones share a quarter of each pool.
    std::uint32_t depth = max_depth;
    std::uint64_t max_bytes = 64 << 20;
    std::uint32_t history = 0;
    std::uint32_t max_held = 8;
    /// If set, the filter chooses among events too.
    bool events = false;
    bool ignore_own = false;
    bool timestamps = false;
};

/// For `Participant::server`. Each number is at least 1, or that fails with `invalid_argument`.
struct ServerOptions {
    /// How many requests of each client may be unread, up to `max_depth`. Then that client waits.
    std::uint32_t queue = 64;
    /// How many requests may be held at once, up to `max_handles`.
    std::uint32_t max_held = 16;
    /// How many responses may be on loan for each client, up to `max_handles`.
    std::uint32_t max_loans = 8;
    /// Where responses come from. Empty: as for a publisher.
    std::string segment;
    /// If false no client waits: a full `queue` loses its oldest request.
    bool lossless = true;
    /// How long `respond` waits for a client whose queue is full.
    Timeout max_block = Timeout::zero();
    /// If false, it starts withdrawn.
    bool offered = true;
    /// Any bytes, up to `max_attributes_size`. Discovery shows them, and floe does not read them.
    std::string attributes{};
};

/// For `Participant::client`. Each number is at least 1, or that fails with `invalid_argument`.
struct ClientOptions {
    /// How many responses may be unread, up to `max_depth`. Then the server gets `limit_reached`.
    std::uint32_t queue = 128;
    /// How many `Pending` handles may exist at once, up to `max_handles`.
    std::uint32_t max_in_flight = 64;
    /// How many requests may be on loan at once, up to `max_handles`.
    std::uint32_t max_loans = 8;
    /// How long `send` waits for a server whose queue is full.
    Timeout max_block = std::chrono::milliseconds(100);
    /// Where requests come from. Empty: as for a publisher.
    std::string segment;
    /// As for a publisher, whenever it meets a server that has yet to take what closed clients
    /// sent.
    Timeout wait_for_backlog = Timeout::zero();
    /// Any bytes, up to `max_attributes_size`. Discovery shows them, and floe does not read them.
    std::string attributes{};
};

/// For `Participant::queue_client`. What is not described is as in `ClientOptions`.
struct QueueClientOptions {
    /// What happens when responses pile up.
    Delivery responses = lossless(128);
    /// How many responses may be held at once, up to `max_handles`.
    std::uint32_t max_held = 16;
    std::uint32_t max_loans = 8;
    Timeout max_block = std::chrono::milliseconds(100);
    std::string segment{};
    Timeout wait_for_backlog = Timeout::zero();
    std::string attributes{};
};

}  // namespace floe
