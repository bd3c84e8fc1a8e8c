#pragma once

#include <optional>

#include "floe/type.hpp"
#include "format/dimensions.hpp"
#include "format/shared_text.hpp"

namespace floe::detail {

struct TypeRecord {
    Atomic<u64> size;
    Atomic<u32> alignment;
    Atomic<u32> version;
    SharedText<text_bytes> name;
};

/// What an entry is for. Each has a name space of its own.
enum class TopicKind : u32 {
    topic,
    event,
    request,    ///< A server's subscription, and each client's channel to it.
    response,   ///< A client's subscription, and the server's channel to it.
    wait_set,   ///< A subscription with no links, for its doorbell.
    discovery,  ///< The same, told of every change in the domain.
};

struct Address {
    TopicKind pattern;
    std::string_view name;

    constexpr u32 hash() const noexcept {
        const u64 hash = stable_hash(name);
        return static_cast<u32>(hash ^ hash >> 32) + static_cast<u32>(pattern);
    }
};

/// What an endpoint is, fixed before its entry opens.
struct Description {
    Atomic<u64> id;
    Atomic<u64> participant;
    Atomic<u32> purpose;  ///< A `TopicKind`.
    Atomic<u16> typed;
    Atomic<u16> slice;
    SharedText<text_bytes> topic;
    TypeRecord payload;
    TypeRecord header;

    TopicKind pattern() const noexcept { return static_cast<TopicKind>(purpose.load(acquire)); }
    bool is_at(const Address& address) const noexcept {
        return pattern() == address.pattern && topic.equals(address.name);
    }

    /// Null for an untyped subscriber.
    void store_type(const SampleType* type) noexcept;
    std::optional<SampleType> load_type() const;
};

/// What is wrong with `type`, or null. It may have come from a user or from shared memory.
const char* find_fault(const SampleType& type) noexcept;

}  // namespace floe::detail
