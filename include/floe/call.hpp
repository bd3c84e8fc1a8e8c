#pragma once

#include <cstdint>

#include "floe/loan.hpp"
#include "floe/sample.hpp"

namespace floe {

/// Says which request of which client a message belongs to. It is the `header()` of requests and
/// responses. A server may copy it, to answer after it has released the request. Only floe writes
/// its fields.
struct Call {
    std::uint64_t request;     ///< What `QueueClient::send` returned. Opaque for any other client.
    std::uint32_t generation;  ///< Opaque. With the next, it tells the server's clients apart.
    std::uint16_t channel;
    std::uint16_t last;  ///< In a response: whether no more will follow.
};

/// What a server takes, and what a client takes. Each reads like any `Sample`.
template <class T>
using Request = Sample<T, Call>;
template <class T>
using Response = Sample<T, Call>;

/// A request or response that is being written. Leave its `header()` as it is.
template <class T>
using CallLoan = Loan<T, Call>;

}  // namespace floe
