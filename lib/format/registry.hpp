#pragma once

// The registry: a header, the encoded charter, the dense tables, and then endpoint entries in the
// order in which they were first needed.

#include "floe/participant.hpp"
#include "format/channel.hpp"
#include "format/shared_text.hpp"
#include "platform/robust_mutex.hpp"
#include "pool/pool.hpp"

namespace floe::detail {

/// Raise it with any change to a shared struct or to the protocol.
inline constexpr u32 layout_version = 2;

/// How many closed channels of one topic may have samples unread when another publisher starts.
inline constexpr u32 max_draining = 32;

/// The same in every version, so that any two can name their difference.
struct Fingerprint {
    static constexpr u64 floe = 0x6765722d656f6c66;  // "floe-reg"

    Atomic<u64> magic;  ///< Stored last, when the registry is complete.
    Atomic<u32> version;
    Atomic<u32> word_bits;
    SharedText<16> libc;
    SharedText<16> backend;
    Atomic<u64> pulse;  ///< Every heartbeat bumps it. Across back ends it is the only sign of life.
    Atomic<u64> heartbeat_ms;
};

struct alignas(entry_alignment) RegistryHeader {
    Fingerprint fingerprint;
    alignas(entry_alignment) RobustMutex mutex;
    Atomic<u64> next_id;
    Atomic<u32> last_channel;
    Atomic<u32> last_subscriber;
    Atomic<u32> has_foreigners;  ///< Set once a member of another PID namespace wanted the mutex.
    alignas(entry_alignment) Atomic<u32> config_bytes;
    Atomic<u32> participants_used;
    Atomic<u32> channels_used;
    Atomic<u32> subscribers_used;
};

/// Dense, so that one pass over all of them reads few cache lines.
struct HeartbeatEntry {
    TenancyCell tenancy;
    Atomic<u64> beats;
};

/// How far a participant has come towards the registry mutex, so that a timeout can name it.
enum class LockStage : u32 { outside, at_gate, at_mutex, holding };

struct ParticipantEntry {
    Atomic<u64> id;
    Atomic<u32> pid;
    Atomic<u32> lock_stage;
    SharedText<Participant::max_name_length> name;
};

static_assert(sizeof(Fingerprint) == 64);
static_assert(sizeof(RegistryHeader) == 384);
static_assert(sizeof(HeartbeatEntry) == 16);
static_assert(sizeof(ParticipantEntry) == 144);
static_assert(sizeof(PoolRecord) == 64);
static_assert(sizeof(ChunkHeader) == Geometry::header_bytes);
static_assert(sizeof(Slot) == 16);
static_assert(sizeof(Link) == 56);
static_assert(sizeof(ChannelEntry) == 18560);
static_assert(sizeof(SubscriptionEntry) == 5248);

}  // namespace floe::detail
