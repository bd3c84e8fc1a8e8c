#pragma once

#include <cstring>

#include "base/numbers.hpp"
#include "floe/call.hpp"
#include "floe/options.hpp"
#include "floe/type.hpp"

namespace floe::detail {

/// The types of a service's two directions, each with a `Call` as its header. That of the requests
/// is named after the response, so that one comparison checks both.
struct CallTypes {
    CallTypes(SampleType in, SampleType out) : request(std::move(in)), response(std::move(out)) {
        const std::string answer = to_string(response);
        response.header = {"floe::Call", sizeof(Call), alignof(Call), 0};
        request.header = response.header;
        request.header.name = "a call for " + answer.substr(0, 400);
        // What is cut from the name still counts.
        if (answer.size() > 400) request.header.version = static_cast<u32>(stable_hash(answer));
    }

    SampleType request;
    SampleType response;
};

/// A request's number is its place among its client's `Pending`s, and above that a count.
constexpr u32 place_of(u64 request) noexcept {
    return static_cast<u32>(request % max_handles);
}

/// What stands at that place in the client's `awaited` while it wants responses. Never 0.
constexpr u32 await_mark(u64 request) noexcept {
    return static_cast<u32>(request / max_handles) << 1 | 1;
}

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
