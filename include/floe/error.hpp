#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "floe/detail/export.hpp"

namespace floe {

/// Why a call failed.
enum class Errc : std::uint8_t {
    empty = 1,          ///< There is nothing to take.
    timed_out,          ///< The wait ended first.
    pool_exhausted,     ///< Every chunk of the pool is in use.
    out_of_memory,      ///< The system has no more shared memory, address space or heap.
    too_large,          ///< No pool has chunks of that size, or a fixed container is full.
    limit_reached,      ///< A table, queue or endpoint is full, or descriptors or threads ran out.
    type_mismatch,      ///< The topic carries another type.
    permission_denied,  ///< This process may not use the object.
    bad_config,         ///< The configuration cannot be read, makes no sense or lacks the segment.
    config_mismatch,    ///< The domain's configuration differs in more than its pools.
    version_mismatch,   ///< The domain runs with another layout, libc, word size or back end.
    corrupted,          ///< Shared memory holds a value that floe cannot have written.
    peer_gone,          ///< The other side is not there.
    bad_name,           ///< A name is empty, too long or holds a forbidden character.
    invalid_argument,   ///< An option or argument is out of range.
    no_such_domain,     ///< Nobody has created the domain.
    domain_deleted,     ///< The domain's files were deleted while it ran.
    forked,             ///< The handle belongs to the parent of this process.
    name_taken,         ///< The service has a server, or the topic is to have one publisher.
    delivery_mismatch,  ///< A lossless subscriber has met a publisher that never blocks.
    deadline_missed,    ///< The topic has been silent for longer than the subscriber's deadline.
    not_offered,        ///< The publisher has withdrawn its topic.
    finished,           ///< The request's last response has been taken.
    system_error,       ///< The system refused something else, or a callback threw.
    shut_down,          ///< `Participant::shutdown` has ended the wait.
};

/// The enumerator's own name, such as "timed_out".
FLOE_API const char* to_string(Errc code) noexcept;

/// A failure. It keeps the parts of its message and joins them only when asked, so making or
/// copying one on the data path allocates nothing.
class FLOE_API Error {
public:
    /// The numbers and the name that a message is worded from. A subject may be null.
    using Figures = std::array<std::uint64_t, 4>;
    using Subject = std::shared_ptr<const std::string>;

    /// An error with a finished message.
    Error(Errc code, std::string message) noexcept;

    /// An error worded on demand. `pattern` must be a literal. In it `{s}` stands for `subject`,
    /// `{0}` to `{3}` for the figures, and `{p}` for the first 31 bytes of `peer`.
    Error(Errc code, const char* pattern, Subject subject, Figures figures = {},
          std::string_view peer = {}) noexcept;

    /// What a program should test. The message is for people.
    Errc code() const noexcept { return code_; }

    /// The cause, the names and figures involved, and the fix. Safe to print on a terminal. It
    /// allocates, and is empty if the heap is exhausted.
    std::string message() const noexcept;

private:
    Errc code_;
    std::array<char, 31> peer_{};
    const char* pattern_;
    Subject subject_;
    Figures figures_{};
};

}  // namespace floe
