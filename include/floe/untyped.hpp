#pragma once

// Endpoints for tools, gateways and language bindings, which learn types at run time. Payloads are
// counted in bytes, and `header()` points to `header_size()` bytes.

#include <cstddef>

#include "floe/client.hpp"
#include "floe/latest.hpp"
#include "floe/publisher.hpp"
#include "floe/queue_client.hpp"
#include "floe/server.hpp"
#include "floe/subscriber.hpp"
#include "floe/type.hpp"

namespace floe {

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

private:
    friend struct detail::Access;
    using Subscriber::Subscriber;
};

/// These are like their typed forms, which they match as usual.
using UntypedLatest = Latest<std::byte[], detail::AnyHeader>;
using UntypedServer = Server<std::byte[], std::byte[]>;
using UntypedClient = Client<std::byte[], std::byte[]>;
using UntypedQueueClient = QueueClient<std::byte[], std::byte[]>;

}  // namespace floe
