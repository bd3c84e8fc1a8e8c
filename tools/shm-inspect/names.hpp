#pragma once

// The words for the library's values, which tables and JSON share.

#include <string>

#include <floe/options.hpp>
#include <floe/snapshot.hpp>
#include <floe/type.hpp>

namespace tools::shm_inspect {

inline const char* name_of(floe::Commit commit) {
    return commit == floe::Commit::eager ? "eager" : "lazy";
}

inline const char* name_of(floe::Delivery delivery) {
    return delivery.lossless ? "lossless" : "keep_latest";
}

/// "keep_latest(8)".
inline std::string name_with_depth(floe::Delivery delivery) {
    return name_of(delivery) + ('(' + std::to_string(delivery.depth) + ')');
}

inline const char* name_of(floe::RefusalInfo::Reason reason) {
    switch (reason) {
        case floe::RefusalInfo::Reason::wrong_type: return "wrong_type";
        case floe::RefusalInfo::Reason::unreadable: return "unreadable";
        case floe::RefusalInfo::Reason::may_not_block: return "may_not_block";
        case floe::RefusalInfo::Reason::never_blocks: return "never_blocks";
    }
    return "unknown";
}

inline const char* name_of(floe::Kind kind) {
    constexpr const char* names[] = {
        "opaque",       "boolean",     "character", "signed_integer", "unsigned_integer",
        "floating",     "enumeration", "structure", "array",          "fixed_vector",
        "fixed_string", "vector",      "string"};
    return names[static_cast<std::size_t>(kind)];
}

/// The payload's type as a program spells it: "Frame", "Point[]".
inline std::string name_of(const floe::SampleType& type) {
    return type.payload.name + (type.slice ? "[]" : "");
}

/// The same for people, who know bytes with an encoding by their message's name.
inline std::string message_name(const floe::SampleType& type) {
    return type.encoding.schema_name.empty() ? name_of(type) : type.encoding.schema_name;
}

}  // namespace tools::shm_inspect
