#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "floe/client.hpp"
#include "floe/discovery.hpp"
#include "floe/event.hpp"
#include "floe/latest.hpp"
#include "floe/listener.hpp"
#include "floe/options.hpp"
#include "floe/pattern.hpp"
#include "floe/publisher.hpp"
#include "floe/queue_client.hpp"
#include "floe/server.hpp"
#include "floe/snapshot.hpp"
#include "floe/subscriber.hpp"
#include "floe/topic.hpp"
#include "floe/tracer.hpp"
#include "floe/untyped.hpp"
#include "floe/wait_set.hpp"

namespace floe {

/// A process's place in a domain, and the maker of endpoints. Thread-safe. It leaves when this
/// handle and every endpoint, loan and sample made through it are gone, in any order.
///
/// Making an endpoint allocates, and takes the registry mutex. Besides its own errors it can fail
/// with `bad_name`, `invalid_argument`, `limit_reached` at one of the `Limits`, `out_of_memory`,
/// `timed_out` if one peer keeps that mutex for `registry_timeout`, and like `health`.
///
/// This handle and those that it makes are move-only, and using one after a move aborts. In a
/// forked child their calls fail with `forked`, or do nothing.
class FLOE_API Participant {
public:
    static constexpr std::size_t max_name_length = 128;  ///< In bytes.

    /// Joins the domain, and creates it if it has no live participant. To a running one it adds the
    /// pools that it lacks. `name` is a label for people and need not be unique. Fails with
    /// `bad_name` if it is empty, too long or holds a NUL, and with `bad_config`,
    /// `config_mismatch`, `version_mismatch`, `permission_denied`, `limit_reached`, `out_of_memory`
    /// or `timed_out`.
    static Result<Participant> join(std::string_view name,
                                    const ParticipantOptions& options = {}) noexcept;

    Participant(Participant&&) noexcept = default;
    Participant& operator=(Participant&&) noexcept = default;
    /// Empties the handle first, for a signal handler that calls `shutdown` meanwhile.
    ~Participant() { core_.reset(); }

    /// A publisher of `T`, or of a slice `T[]`, with an optional user header. Fails with
    /// `type_mismatch` if the topic has a live publisher of another type, with `name_taken` if
    /// either is `exclusive`, and with `too_large` if `T` fits no pool.
    template <class T, class Header = void>
    Result<Publisher<T, Header>> publisher(const Topic& topic,
                                           const PublisherOptions& options = {}) const {
        return detail::Access::wrap<Publisher<T, Header>>(
            open_publisher(topic, detail::described<T, Header>().type, false, options));
    }

    /// A subscriber that gets every sample published once this call has returned, as far as
    /// `delivery` keeps it. Fails with `type_mismatch`, `permission_denied` or `delivery_mismatch`
    /// if there is a live publisher that it cannot receive from.
    template <class T, class Header = void>
    Result<Subscriber<T, Header>> subscriber(const Topic& topic, Delivery delivery,
                                             const SubscriberOptions& options = {}) const {
        const auto described = detail::described<T, Header>();
        return detail::Access::wrap<Subscriber<T, Header>>(
            open_subscriber(topic, &described.type, delivery, options));
    }

    /// A reader of the topic's newest value. Fails like `subscriber`.
    template <class T, class Header = void>
    Result<Latest<T, Header>> latest(const Topic& topic) const {
        const auto described = detail::described<T, Header>();
        return detail::Access::wrap<Latest<T, Header>>(open_latest(topic, &described.type));
    }

    /// The server of a service that takes `In` and answers `Out`. Fails with `name_taken` if the
    /// service has a live one, and with `too_large` if `Out` fits no pool. Services, events and
    /// topics each have names of their own.
    template <class In, class Out>
    Result<Server<In, Out>> server(const Topic& service, const ServerOptions& options = {}) const {
        return detail::Access::wrap<Server<In, Out>>(open_server(
            service, detail::described<In>().type, detail::described<Out>().type, false, options));
    }

    /// A client of the service, which need not have a server yet. Fails with `type_mismatch` or
    /// `permission_denied` if it has one that this client cannot talk to, and with `too_large` if
    /// `In` fits no pool.
    template <class In, class Out>
    Result<Client<In, Out>> client(const Topic& service, const ClientOptions& options = {}) const {
        return detail::Access::wrap<Client<In, Out>>(open_client(
            service, detail::described<In>().type, detail::described<Out>().type, false, options));
    }

    /// A client whose responses all come in one queue. Fails like `client`.
    template <class In, class Out>
    Result<QueueClient<In, Out>> queue_client(const Topic& service,
                                              const QueueClientOptions& options = {}) const {
        return detail::Access::wrap<QueueClient<In, Out>>(open_queue_client(
            service, detail::described<In>().type, detail::described<Out>().type, false, options));
    }

    /// The same six for types that are known only at run time. They also fail with
    /// `invalid_argument` if no C++ type could be like one, or a service's has a user header.
    Result<UntypedPublisher> untyped_publisher(const Topic& topic, const SampleType& type,
                                               const PublisherOptions& options = {}) const {
        return detail::Access::wrap<UntypedPublisher>(open_publisher(topic, type, true, options));
    }
    Result<UntypedSubscriber> untyped_subscriber(const Topic& topic, const SampleType& type,
                                                 Delivery delivery,
                                                 const SubscriberOptions& options = {}) const {
        return detail::Access::wrap<UntypedSubscriber>(
            open_subscriber(topic, &type, delivery, options));
    }
    Result<UntypedLatest> untyped_latest(const Topic& topic, const SampleType& type) const {
        return detail::Access::wrap<UntypedLatest>(open_latest(topic, &type));
    }
    Result<UntypedServer> untyped_server(const Topic& service, const SampleType& in,
                                         const SampleType& out,
                                         const ServerOptions& options = {}) const {
        return detail::Access::wrap<UntypedServer>(open_server(service, in, out, true, options));
    }
    Result<UntypedClient> untyped_client(const Topic& service, const SampleType& in,
                                         const SampleType& out,
                                         const ClientOptions& options = {}) const {
        return detail::Access::wrap<UntypedClient>(open_client(service, in, out, true, options));
    }
    Result<UntypedQueueClient> untyped_queue_client(const Topic& service, const SampleType& in,
                                                    const SampleType& out,
                                                    const QueueClientOptions& options = {}) const {
        return detail::Access::wrap<UntypedQueueClient>(
            open_queue_client(service, in, out, true, options));
    }

    /// A subscriber that accepts any type. Otherwise it fails like `subscriber`.
    Result<UntypedSubscriber> untyped_subscriber(const Topic& topic, Delivery delivery,
                                                 const SubscriberOptions& options = {}) const {
        return detail::Access::wrap<UntypedSubscriber>(
            open_subscriber(topic, nullptr, delivery, options));
    }

    /// What a `Latest` is made of, for a binding that keeps the value itself: `take` gives only the
    /// newest sample, and only if that is newer than all before. A null `type` accepts any.
    Result<UntypedSubscriber> newest_subscriber(const Topic& topic, const SampleType* type,
                                                std::uint32_t max_held) const {
        return detail::Access::wrap<UntypedSubscriber>(open_latest(topic, type, max_held));
    }

    /// Subscribes to every topic that the filter selects, now and later. It takes one of the
    /// domain's `subscribers` itself.
    Result<PatternSubscriber> pattern_subscriber(const TopicFilter& filter,
                                                 const PatternOptions& options = {}) const noexcept;

    /// The two ends of a named event. They need no right to any segment. `attributes` are as in
    /// `SubscriberOptions`.
    Result<Notifier> notifier(const Topic& name) const noexcept;
    Result<EventSubscriber> event_subscriber(const Topic& name,
                                             std::string_view attributes = {}) const noexcept;

    /// Each of these four takes one of the domain's `subscribers`. A listener starts its thread at
    /// once, and the last two watch each name that `matches` the pattern.
    Result<WaitSet> wait_set() const noexcept;
    Result<Listener> listener(const ThreadOptions& thread = {}) const noexcept;
    Result<Discovery> discovery(const Topic& pattern = "*") const noexcept;
    Result<Tracer> tracer(const Topic& pattern = "*") const noexcept;

    /// The open endpoints whose topic `matches` the pattern, oldest first. It takes no lock.
    Result<std::vector<EndpointInfo>> find(const Topic& pattern = "*") const noexcept;

    /// The same two for the participants whose name `matches`, with or without endpoints.
    Result<Discovery> participant_discovery(const Topic& pattern = "*") const noexcept;
    Result<std::vector<ParticipantInfo>> participants(const Topic& pattern = "*") const noexcept;

    /// What its samples give as `origin()`.
    Id id() const noexcept;
    /// As given to `join`, and the domain that it chose. These and `config()` last as long as this
    /// handle.
    const std::string& name() const noexcept;
    const std::string& domain() const noexcept;
    /// The configuration that the domain runs with now, its segments named and its pools sorted.
    const Config& config() const noexcept;

    /// What `inspect` shows, at once: liveness is as this participant's heartbeat last saw it.
    Result<Snapshot> snapshot() const noexcept;

    /// Fails with `domain_deleted` if the domain's files were deleted. Endpoints that exist keep
    /// working then, but a process that joins later lands in a new domain and cannot reach them.
    Result<void> health() const noexcept;

    /// Ends every wait of this participant and its handles, present and later, with `shut_down`,
    /// even one whose condition holds already. `WaitSet::run` returns, and each descriptor turns
    /// readable once. What does not wait keeps working, and listeners go on until they are
    /// destroyed. Safe on any thread and in a signal handler, any number of times, also while a
    /// participant in static storage is being destroyed.
    void shutdown() const noexcept;
    /// Whether `shutdown` has been called. Safe in the same places.
    bool is_shut_down() const noexcept;

    /// Beats the heart once, cleans up after dead peers, and gives idle memory back. Only a
    /// participant without its `background_thread` needs this call.
    void housekeep() const noexcept;

private:
    explicit Participant(std::shared_ptr<detail::ParticipantCore> core) noexcept
        : core_(std::move(core)) {}

    Result<detail::Endpoint<detail::PublisherCore>> open_publisher(
        const Topic& topic, const SampleType& given, bool untyped,
        const PublisherOptions& options) const noexcept;
    Result<detail::Endpoint<detail::SubscriberCore>> open_subscriber(
        const Topic& topic, const SampleType* type, Delivery delivery,
        const SubscriberOptions& options) const noexcept;
    /// A `Latest` holds two samples: its value, and the one that replaces it.
    Result<detail::Endpoint<detail::SubscriberCore>> open_latest(
        const Topic& topic, const SampleType* type, std::uint32_t max_held = 2) const noexcept;
    Result<detail::Endpoint<detail::ServerCore>> open_server(
        const Topic& service, const SampleType& in, const SampleType& out, bool untyped,
        const ServerOptions& options) const noexcept;
    Result<detail::Endpoint<detail::ClientCore>> open_client(
        const Topic& service, const SampleType& in, const SampleType& out, bool untyped,
        const ClientOptions& options) const noexcept;
    Result<detail::Endpoint<detail::Connection>> open_queue_client(
        const Topic& service, const SampleType& in, const SampleType& out, bool untyped,
        const QueueClientOptions& options) const noexcept;

    std::shared_ptr<detail::ParticipantCore> core_;
};

}  // namespace floe
