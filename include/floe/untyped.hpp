#pragma once

// Endpoints for tools, gateways and language bindings, which learn types at run time. Payloads are
// counted in bytes, and `header()` points to `header_size()` bytes.

#include <cstddef>
#include <cstdint>
#include <string>

#include "floe/client.hpp"
#include "floe/latest.hpp"
#include "floe/publisher.hpp"
#include "floe/queue_client.hpp"
#include "floe/server.hpp"
#include "floe/snapshot.hpp"
#include "floe/subscriber.hpp"
#include "floe/type.hpp"

namespace floe {

/// What is known of a sample's publisher, even just after it has gone.
struct Sender {
    std::string participant;    ///< Its name. Empty if another has taken its place since.
    std::uint32_t history = 0;  ///< From its options, like the next.
    std::string attributes{};
};

namespace detail {
FLOE_API Sender last_sender(const SubscriberCore& core) noexcept;
FLOE_API Delivery delivery(const SubscriberCore& core) noexcept;
FLOE_API Result<void> deepen(SubscriberCore& core, std::uint32_t depth) noexcept;
}  // namespace detail

/// What the endpoints of a topic loan and take. A loan's user header is zeroed.
using UntypedLoan = Loan<std::byte[], detail::AnyHeader>;
using UntypedSample = Sample<std::byte[], detail::AnyHeader>;

/// Publishes under a `SampleType` given at run time, which typed subscribers match as usual. A
/// payload whose size that type cannot have is refused with `invalid_argument`.
using UntypedPublisher = Publisher<std::byte[], detail::AnyHeader>;

/// Receives under a `SampleType` given at run time, or from every publisher whatever its type.
class UntypedSubscriber : public Subscriber<std::byte[], detail::AnyHeader> {
public:
    /// The type of the sample that `take` just returned. Valid until the next call on this object.
    /// Before the first sample it is an empty `SampleType`.
    const SampleType& last_type() const noexcept { return detail::last_type(detail::live(core_)); }
    /// The publisher of that sample. It allocates.
    Sender last_sender() const noexcept { return detail::last_sender(detail::live(core_)); }

    Delivery delivery() const noexcept { return detail::delivery(detail::live(core_)); }

    /// Raises the depth of a `keep_latest` subscriber to at least this, for a topic that has turned
    /// out to be fast. It holds for each present publisher from its next publish on, and for later
    /// ones as a pattern's depth does. Fails with `invalid_argument` above `max_deepened`, with
    /// `limit_reached` if half of the registry would be in use, with `out_of_memory`, and with
    /// `timed_out` if the registry is busy for 1 ms.
    Result<void> deepen(std::uint32_t depth) noexcept {
        return detail::deepen(detail::live(core_), depth);
    }

private:
    friend struct detail::Access;
    friend class PatternSubscriber;
    using Subscriber::Subscriber;
};

/// These are like their typed forms, which they match as usual.
using UntypedLatest = Latest<std::byte[], detail::AnyHeader>;
using UntypedServer = Server<std::byte[], std::byte[]>;
using UntypedClient = Client<std::byte[], std::byte[]>;
using UntypedQueueClient = QueueClient<std::byte[], std::byte[]>;

}  // namespace floe
