#pragma once

// The registry, `floe.<domain>`, is the one object that every participant maps and writes. This
// directory holds every struct that processes share, and this file is the place to start.
//
//     +--------------------------+
//     | RegistryHeader           |  this file
//     | the creator's config     |  encoding.hpp
//     | HeartbeatEntry[]         |  this file            one for each participant slot
//     | ParticipantEntry[]       |  this file
//     | Row[], twice             |  tenancy.hpp          one for each channel and subscription
//     | tags, twice              |  the low byte of each row's label, eight to a word
//     +--------------------------+  what follows gets its memory as it is first used
//     | PoolRecord[]             |  chunk.hpp            one for each pool
//     | ChannelEntry[]           |  channel.hpp          one for each publisher
//     | SubscriptionEntry[]      |  subscription.hpp     one for each subscriber
//     | ServiceChannel[]         |  service.hpp
//     | ServiceSubscription[]    |  service.hpp
//     | the heap                 |  heap.hpp             topics, types, rings, links and pins
//     +--------------------------+
//
// The limits in the domain's config set the lengths of the arrays. All fields have fixed widths and
// the machine's byte order. None is a pointer, and all zeros is the start of each.

#include "floe/config.hpp"
#include "format/channel.hpp"
#include "format/service.hpp"
#include "format/shared_text.hpp"
#include "format/subscription.hpp"
#include "format/tenancy.hpp"

namespace floe::detail {

/// Raise it with any change to this directory or to the protocol.
inline constexpr u32 layout_version = 9;

/// The same in every version, so that any two can name their difference. The domain's creator
/// writes all but `pulse`.
///
///     0       8         12          16     32        48      56             64
///     +-------+---------+-----------+------+---------+-------+--------------+
///     | magic | version | word_bits | libc | backend | pulse | heartbeat_ms |
///     +-------+---------+-----------+------+---------+-------+--------------+
struct Fingerprint {
    static constexpr u64 floe = 0x6765722d656f6c66;  // "floe-reg"

    Atomic<u64> magic;       ///< `floe`. It is stored last, when the registry is complete.
    Atomic<u32> version;     ///< `layout_version`.
    Atomic<u32> word_bits;   ///< Of a pointer. It and the next decide how a mutex is laid out.
    SharedText<16> libc;     ///< Such as "glibc".
    SharedText<16> backend;  ///< "linux" or "posix".
    /// Every heartbeat raises it. Across back ends it is the only sign of life.
    Atomic<u64> pulse;
    Atomic<u64> heartbeat_ms;  ///< How often that is.
};
FLOE_OFFSET(Fingerprint, magic, 0);
FLOE_OFFSET(Fingerprint, version, 8);
FLOE_OFFSET(Fingerprint, word_bits, 12);
FLOE_OFFSET(Fingerprint, libc, 16);
FLOE_OFFSET(Fingerprint, backend, 32);
FLOE_OFFSET(Fingerprint, pulse, 48);
FLOE_OFFSET(Fingerprint, heartbeat_ms, 56);
FLOE_SIZE(Fingerprint, 64);

///     0    +------------------------------------------------+
///          | fingerprint                                    |
///     64   | exit_bell, poller                              |  written by heartbeat threads
///     128  +------------------------------------------------+
///          | mutex                                          |
///     192  | next_id, where searches start, the heap        |  written as endpoints are made
///     256  +------------------------------------------------+
///          | config_bytes, the tables' sizes, grown_config  |  read at every lookup
///     384  +------------------------------------------------+
///          | free_runs                                      |  written as endpoints are made
///     512  +------------------------------------------------+
struct alignas(granule) RegistryHeader {
    Fingerprint fingerprint;
    /// Stays 0. On `linux` the heartbeat threads sleep at this futex, and when one of them dies the
    /// kernel wakes another.
    Atomic<u32> exit_bell;
    /// 1 + the slot of the participant that asks after those whose death wakes nobody. By itself.
    Atomic<u32> poller;

    alignas(granule) SharedMutex mutex;  ///< Held while an endpoint is made.
    Atomic<u64> next_id;                 ///< Whoever needs an `Id` raises it.
    /// 1 once a participant of another PID namespace than the creator's has wanted the mutex. By
    /// that participant.
    Atomic<u32> has_foreigners;
    // The holder of the mutex writes the next seven.
    Atomic<u32> last_channel;       ///< The entry last taken, where the next search starts.
    Atomic<u32> last_subscription;  ///< The same for subscriptions.
    Atomic<u32> turns;              ///< How often it was taken. It wraps.
    Atomic<u64> heap_bytes;         ///< How much of the heap has memory.
    Atomic<u64> allowance;          ///< Bytes until the next collection. 0 after a refusal.
    Atomic<u64> heap_used;          ///< At the last collection, with all that was allocated since.
    Atomic<u32> foreign_turns;      ///< Those of `turns` from other PID namespaces.

    alignas(granule) Atomic<u32> config_bytes;  ///< Of the encoded config. By the creator.
    /// The slots at and above this were never used. Joiners raise it.
    Atomic<u32> participants_used;
    /// The same for the two tables, whose entries below it have memory. By the holder of the mutex.
    Atomic<u32> channels_used;
    Atomic<u32> subscriptions_used;
    /// The encoded config, once pools have been added to the creator's. Each is longer than the one
    /// before. By the holder of the mutex.
    BlockCell grown_config;

    /// The first `FreeRun` of each list. By the holder of the mutex.
    alignas(granule) BlockCell free_runs[FreeRun::lists];
};
FLOE_OFFSET(RegistryHeader, fingerprint, 0);
FLOE_OFFSET(RegistryHeader, exit_bell, 64);
FLOE_OFFSET(RegistryHeader, poller, 68);
FLOE_OFFSET(RegistryHeader, mutex, 128);
FLOE_OFFSET(RegistryHeader, next_id, 192);
FLOE_OFFSET(RegistryHeader, has_foreigners, 200);
FLOE_OFFSET(RegistryHeader, last_channel, 204);
FLOE_OFFSET(RegistryHeader, last_subscription, 208);
FLOE_OFFSET(RegistryHeader, turns, 212);
FLOE_OFFSET(RegistryHeader, heap_bytes, 216);
FLOE_OFFSET(RegistryHeader, allowance, 224);
FLOE_OFFSET(RegistryHeader, heap_used, 232);
FLOE_OFFSET(RegistryHeader, foreign_turns, 240);
FLOE_OFFSET(RegistryHeader, config_bytes, 256);
FLOE_OFFSET(RegistryHeader, participants_used, 260);
FLOE_OFFSET(RegistryHeader, channels_used, 264);
FLOE_OFFSET(RegistryHeader, subscriptions_used, 268);
FLOE_OFFSET(RegistryHeader, grown_config, 272);
FLOE_OFFSET(RegistryHeader, free_runs, 384);
FLOE_SIZE(RegistryHeader, 512);

/// The part of a participant's entry that every heartbeat reads.
///
///     0         8       12       16
///     +---------+-------+--------+
///     | tenancy | beats | thread |
///     +---------+-------+--------+
struct HeartbeatEntry {
    TenancyCell tenancy;  ///< The participant opens it. It or a survivor closes it.
    Atomic<u32> beats;    ///< The participant raises it once in each period.
    /// The id of its heartbeat thread while the kernel would report that thread's death, else 0. By
    /// the thread. The kernel replaces it with `thread_has_died`.
    Atomic<u32> thread;

    static constexpr u32 thread_has_died = 0x40000000;  // FUTEX_OWNER_DIED
};
FLOE_OFFSET(HeartbeatEntry, tenancy, 0);
FLOE_OFFSET(HeartbeatEntry, beats, 8);
FLOE_OFFSET(HeartbeatEntry, thread, 12);
FLOE_SIZE(HeartbeatEntry, 16);

/// How far a participant has come towards the registry mutex, so that a timeout can name it.
enum class LockStage : u32 { outside, at_gate, at_mutex, holding };

/// The participant writes all of it.
///
///     0    8     12           16          144
///     +----+-----+------------+-----------+
///     | id | pid | lock_stage |   name    |
///     +----+-----+------------+-----------+
struct ParticipantEntry {
    static constexpr std::size_t name_bytes = 128;

    Atomic<u64> id;               ///< Its `Id`.
    Atomic<u32> pid;              ///< In its own PID namespace. For display only.
    Atomic<u32> lock_stage;       ///< A `LockStage`.
    SharedText<name_bytes> name;  ///< As given to `join`.
};
FLOE_OFFSET(ParticipantEntry, id, 0);
FLOE_OFFSET(ParticipantEntry, pid, 8);
FLOE_OFFSET(ParticipantEntry, lock_stage, 12);
FLOE_OFFSET(ParticipantEntry, name, 16);
FLOE_SIZE(ParticipantEntry, 144);

/// Where each part of the registry starts, in the order of the drawing above.
struct RegistryPlan {
    RegistryPlan(const Limits& limits, u64 config_bytes) noexcept {
        length = sizeof(RegistryHeader) + config_bytes;
        heartbeats = add(limits.participants * sizeof(HeartbeatEntry));
        participants = add(limits.participants * sizeof(ParticipantEntry));
        channel_rows = add(limits.publishers * sizeof(Row));
        subscription_rows = add(limits.subscribers * sizeof(Row));
        channel_tags = add(align_up(limits.publishers, sizeof(u64)));
        subscription_tags = add(align_up(limits.subscribers, sizeof(u64)));
        pools = add(PoolRecord::most * sizeof(PoolRecord));
        channels = add(limits.publishers * sizeof(ChannelEntry));
        subscriptions = add(limits.subscribers * sizeof(SubscriptionEntry));
        service_channels = add(limits.publishers * sizeof(ServiceChannel));
        service_subscriptions = add(limits.subscribers * sizeof(ServiceSubscription));
        heap = add(u64{limits.registry_mib} << 20);
    }

    u64 heartbeats, participants;
    u64 channel_rows, subscription_rows, channel_tags, subscription_tags;
    u64 pools, channels, subscriptions, service_channels, service_subscriptions;
    u64 heap;
    u64 length;

private:
    u64 add(u64 bytes) noexcept {
        const u64 start = align_up(length, granule);
        length = start + bytes;
        return start;
    }
};

}  // namespace floe::detail
