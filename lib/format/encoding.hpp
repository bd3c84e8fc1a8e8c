#pragma once

// The values that are written once and have no fixed size: a domain's config, credentials,
// types and patterns.
//
//     number    8 bytes
//     text      a number of bytes, and those bytes
//     list      a number of items, and those items
//
// Each `transfer` below is the definition of one value's fields, in their stored order. It serves
// for writing and for reading.

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.hpp"
#include "floe/config.hpp"
#include "floe/options.hpp"
#include "floe/topic.hpp"
#include "floe/type.hpp"

namespace floe::detail {

/// Who may use an object besides its owner. Groups are kept as ids, since participants in
/// containers may not share a group database.
struct Grant {
    std::vector<gid_t> writers;
    std::vector<gid_t> readers;
};

/// Who a participant was when it joined.
struct Credentials {
    uid_t user = 0;
    std::vector<gid_t> groups;
};

/// One pool object. A segment has several of one size if chunks were added while the domain ran, or
/// are too many for a `ChunkRef`.
struct PoolEntry {
    u32 segment = 0;
    PoolConfig pool;
};

/// What a domain runs with. The creator's follows the `RegistryHeader`. Joiners may append to its
/// lists, and nothing else ever changes.
struct DomainConfig {
    Config config;              ///< Normalised. Its pools are not stored, but summed from `pools`.
    u64 generation = 0;         ///< Random, and part of the name of every pool.
    u64 pid_namespace = 0;      ///< The creator's.
    uid_t creator = 0;          ///< Its user.
    Grant registry;             ///< Who may join.
    std::vector<Grant> grants;  ///< For each segment.
    /// One for each `PoolRecord`. A pool's number is its place among those of its segment.
    std::vector<PoolEntry> pools;
};

/// What a pattern's children are to be like.
struct Pattern {
    TopicFilter filter;
    PatternOptions options;
};

template <class Io, class Value>
void transfer_domain_config(Io& io, Value& domain) {
    const auto groups = [&](auto& grant) {
        io.list(grant.writers, [&](auto& group) { io.number(group); });
        io.list(grant.readers, [&](auto& group) { io.number(group); });
    };
    io.number(domain.generation);
    io.number(domain.pid_namespace);
    io.number(domain.creator);
    groups(domain.registry);
    io.list(domain.grants, groups);

    auto& config = domain.config;
    io.text(config.group);
    io.milliseconds(config.heartbeat);
    io.number(config.limits.participants);
    io.number(config.limits.publishers);
    io.number(config.limits.subscribers);
    io.number(config.limits.publishers_per_topic);
    io.number(config.limits.subscribers_per_topic);
    io.number(config.limits.registry_mib);
    io.list(config.segments, [&](auto& segment) {
        io.text(segment.name);
        io.text(segment.reader);
        io.text(segment.writer);
        io.number(segment.commit);
        io.number(segment.lock);
    });
    io.list(domain.pools, [&](auto& entry) {
        io.number(entry.segment);
        io.number(entry.pool.size);
        io.number(entry.pool.count);
    });
}

template <class Io, class Value>
void transfer_credentials(Io& io, Value& credentials) {
    io.number(credentials.user);
    io.list(credentials.groups, [&](auto& group) { io.number(group); });
}

template <class Io, class Value>
void transfer_types(Io& io, Value& types) {
    const auto part = [&](auto& type) {
        io.text(type.name);
        io.number(type.size);
        io.number(type.alignment);
        io.number(type.version);
        io.text(type.description);
    };
    io.list(types, [&](auto& type) {
        part(type.payload);
        io.number(type.slice);
        part(type.header);
        io.number(type.variable);
        io.text(type.encoding.name);
        io.text(type.encoding.schema_name);
        io.text(type.encoding.schema_encoding);
        io.text(type.encoding.schema);
    });
}

template <class Io, class Value>
void transfer_pattern(Io& io, Value& pattern) {
    auto& options = pattern.options;
    for (auto* globs : {&pattern.filter.globs, &pattern.filter.within, &pattern.filter.except,
                        &options.lossless}) {
        io.list(*globs, [&](auto& glob) { io.text(glob); });
    }
    io.number(options.depth);
    io.number(options.max_bytes);
    io.number(options.history);
    io.number(options.max_held);
    io.number(options.events);
    io.number(options.ignore_own);
    io.number(options.timestamps);
}

/// More than a pattern's four lists of globs can take.
inline constexpr std::size_t most_pattern_bytes =
    4 * TopicFilter::max_globs * (Topic::max_length + 8) + 4096;

/// More than an endpoint's two types can take, with their descriptions, schemas and names.
inline constexpr std::size_t most_types_bytes =
    2 * (2 * Description::max_encoded_size + Encoding::max_schema_size + 4096);

/// Each value ends with a number: the `stable_hash` of the bytes before it. The readers give
/// nothing if that is wrong.
std::string encode_domain_config(const DomainConfig& domain);
std::optional<DomainConfig> decode_domain_config(std::string_view bytes);
std::string encode_credentials(const Credentials& credentials);
std::optional<Credentials> decode_credentials(std::string_view bytes);
std::string encode_types(const std::vector<SampleType>& types);
std::optional<std::vector<SampleType>> decode_types(std::string_view bytes);
std::string encode_pattern(const Pattern& pattern);
std::optional<Pattern> decode_pattern(std::string_view bytes);

}  // namespace floe::detail
