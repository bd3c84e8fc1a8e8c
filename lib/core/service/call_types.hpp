#pragma once

#include <cstring>
#include <new>
#include <utility>

#include "floe/call.hpp"
#include "floe/type.hpp"

namespace floe::detail {

/// The types of a service's two directions, each with a `Call` as its user header.
struct CallTypes {
    CallTypes(SampleType in, SampleType out, bool counts_bytes)
        : request(std::move(in)), response(std::move(out)), untyped(counts_bytes) {
        request.header = response.header = {"floe::Call", sizeof(Call), alignof(Call), 0};
    }

    SampleType request;
    SampleType response;
    bool untyped;  ///< Whether loans are counted in bytes.
};

/// A copy, since the peer could change the original.
inline Call read_call(const std::byte* header) noexcept {
    Call call;
    std::memcpy(&call, header, sizeof call);
    return call;
}

inline void write_call(std::byte* header, const Call& call) noexcept {
    ::new (static_cast<void*>(header)) Call(call);
}

}  // namespace floe::detail
