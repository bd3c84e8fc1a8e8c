#pragma once

// The steps of a random program, and what comes of each. Both are plain values, so that they can
// pass to a process that may be killed.

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>

#include "floe/error.hpp"

namespace floe::test::random_programs {

/// Names a handle. No program uses a name twice.
using Handle = std::uint16_t;
inline constexpr std::size_t most_handles = 512;

/// Each process has two wait sets, and after them two listeners.
inline constexpr std::uint32_t wait_sets = 2;
inline constexpr std::uint32_t waiters = 4;

inline constexpr std::uint32_t request_queue = 6;
inline constexpr std::uint32_t requests_held = 3;

enum class Kind { publisher, notifier, client, subscriber, event_subscriber, server, pending };

/// A message's sender, and how many that one had sent before it.
struct Message {
    std::uint32_t bits;

    static Message of(Handle sender, std::uint32_t number) {
        return {std::uint32_t{sender} << 20 | number};
    }
    Handle sender() const { return static_cast<Handle>(bits >> 20); }
};

enum class Verb {
    open,  ///< `handle` of `kind` on `name`.
    close,
    send,  ///< `count` messages from `first` on. A client sends one, for the `Pending` in `other`.
    take,  ///< With `flag` it holds what it gets.
    release,  ///< The oldest that `handle` holds.
    respond,  ///< To the request `first`. With `flag` it is the last.
    attach,   ///< To the waiter `count`. With `flag` it is `on_arrival`.
    detach,
    look,  ///< Asks every waiter what is ready.
};

struct Command {
    Verb verb = Verb::look;
    Handle handle = 0;
    Kind kind = Kind::publisher;
    std::uint32_t name = 0;
    std::uint32_t count = 0;  ///< For a subscriber: its depth. With `flag` it is lossless.
    bool flag = false;
    Handle other = 0;  ///< For a subscriber: its `max_held`.
    Message first{};
};

struct Reply {
    std::optional<Errc> error;
    std::uint32_t count = 0;  ///< Messages that were sent.
    Message message{};
    std::uint64_t lost = 0;
    std::bitset<most_handles> reported;
};

}  // namespace floe::test::random_programs
