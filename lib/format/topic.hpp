#pragma once

// What channels and subscriptions have in common: the topic at which they meet, and what they say
// of themselves.

#include <string_view>

#include "format/heap.hpp"

namespace floe::detail {

/// Each kind has a name space of its own.
enum class TopicKind : u32 {
    samples,
    events,
    requests,   ///< A server's subscription, and each client's channel to it.
    responses,  ///< A client's subscription, and the server's channel to it.
    wait_set,   ///< A subscription with no name and no links, for its doorbell.
    discovery,  ///< The same, told of every change in the domain.
    pattern,    ///< The same, whose attributes are a `Pattern`. It is told of each new child.
    tracer,     ///< The same. While it is open, the subscriptions that name it are traced.
};

constexpr bool is_topic_or_event(TopicKind kind) noexcept {
    return kind == TopicKind::samples || kind == TopicKind::events;
}

/// What tells one topic from another.
struct Address {
    TopicKind kind;
    std::string_view name;

    /// For a `Row`.
    constexpr u32 label() const noexcept {
        const u64 hash = stable_hash(name);
        return static_cast<u32>(hash ^ hash >> 32) + static_cast<u32>(kind);
    }
};

/// A topic is one block, which all its endpoints refer to. It lasts as long as any of them.
///
///     0         8                      the block's end
///     +---------+----------------------+
///     | tickets |  the bytes of a name |
///     +---------+----------------------+
struct TopicRecord {
    /// The last ticket that was drawn. Publishers raise it, and it orders their samples.
    Atomic<u64> tickets;
};
FLOE_OFFSET(TopicRecord, tickets, 0);
FLOE_SIZE(TopicRecord, 8);

/// All but `withdrawn` is written by the holder of the registry mutex, before the entry opens.
///
///     0    8             16      24      32           40      48     52          56
///     +----+-------------+-------+-------+------------+-------+------+-----------+
///     | id | participant | topic | types | attributes | terms | kind | withdrawn |
///     +----+-------------+-------+-------+------------+-------+------+-----------+
struct EndpointRecord {
    Atomic<u64> id;           ///< Its `Id`.
    Atomic<u64> participant;  ///< The `Id` of the participant that it belongs to.
    BlockCell topic;          ///< A `TopicRecord`. None if it has no name.
    /// As `encode_types` gives them: what it carries, and for a server or a client what it sends in
    /// return. None if it accepts any type. A topic's endpoints share one block where they can.
    BlockCell types;
    BlockCell attributes;  ///< The user's bytes, which only discovery reads.
    BlockCell terms;       ///< As `encode_terms` gives them. Only the maker of a link reads them.
    Atomic<u32> kind;      ///< A `TopicKind`.
    /// Rises at each offer and withdrawal, and is odd while it is withdrawn. By its owner.
    Atomic<u32> withdrawn;

    TopicKind topic_kind() const noexcept { return static_cast<TopicKind>(kind.load(acquire)); }
    bool is_offered() const noexcept { return withdrawn.load(acquire) % 2 == 0; }
};
FLOE_OFFSET(EndpointRecord, id, 0);
FLOE_OFFSET(EndpointRecord, participant, 8);
FLOE_OFFSET(EndpointRecord, topic, 16);
FLOE_OFFSET(EndpointRecord, types, 24);
FLOE_OFFSET(EndpointRecord, attributes, 32);
FLOE_OFFSET(EndpointRecord, terms, 40);
FLOE_OFFSET(EndpointRecord, kind, 48);
FLOE_OFFSET(EndpointRecord, withdrawn, 52);
FLOE_SIZE(EndpointRecord, 56);

}  // namespace floe::detail
