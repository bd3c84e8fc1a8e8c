#include "registry/sessions.hpp"

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "protocol/links.hpp"
#include "protocol/readiness.hpp"
#include "protocol/wakeups.hpp"
#include "registry/allocation.hpp"
#include "registry/backlog.hpp"

namespace floe::detail {
namespace {

std::string describe_call(SampleType request, SampleType response) {
    request.header = response.header = {};
    return concat("a call of ", to_string(request), " for ", to_string(response));
}

Result<void> check_server(const EndpointContext& context, const SessionRequest& request,
                          const Subscription& server) {
    const Registry& registry = context.registry();
    const auto start = [&] {
        return concat("service '", request.service, "' is served by ",
                      registry.describe(server.tenancy.owner()));
    };
    const auto in = carried_type(context.tables().heap, server->endpoint);
    const auto out = sent_type(context.tables().heap, server->endpoint);
    if (in != request.request_type || out != request.response_type) {
        std::string difference;
        if (in && out) {
            const bool is_request = *in != request.request_type;
            difference =
                concat(": in the ", is_request ? "request" : "response", ", ",
                       first_difference(is_request ? *in : *out, "at the server",
                                        is_request ? request.request_type : request.response_type,
                                        "here"));
        }
        return Error(Errc::type_mismatch,
                     concat(start(), " as ", in && out ? describe_call(*in, *out) : "unknown types",
                            ", and this client has ",
                            describe_call(request.request_type, request.response_type), difference,
                            "; use the same two types on both sides, or another service"));
    }
    const u32 theirs = registry.service_of(server).segment.load(relaxed);
    const u32 ours = request.requests->segment.load(relaxed);
    if (std::max(theirs, ours) >= context.segments.size()) return registry.corruption("a service");
    if (context.segments[theirs].rights() == Rights::none) {
        return Error(Errc::permission_denied,
                     concat(start(), ", and ",
                            context.segments[theirs].refusal("read", Rights::read).message()));
    }
    if (rights_of(context.tables(), server, context.segments[ours]) != Rights::none) return {};
    return Error(Errc::permission_denied,
                 concat(start(), ", which may not read segment '", context.segments[ours].name(),
                        "'; set ClientOptions::segment to one that it may, or make it a reader"));
}

Subscription live_server(const EndpointContext& context, std::vector<Subscription>& servers) {
    check_owners(context, servers);
    const auto found = std::find_if(servers.begin(), servers.end(),
                                    [](const Subscription& one) { return one.tenancy.is_open(); });
    return found != servers.end() ? *found : Subscription();
}

/// Whether the server may have one more client.
Result<void> check_clients(const EndpointContext& context, const Address& address,
                           const Subscription& server) {
    const u32 most = context.registry().limits().publishers_per_topic;
    u32 count = 0;
    any_link(context.tables(), server,
             [&](Link& /*link*/, LinkState state, const Channel& channel) {
                 if (channel.tenancy.is_open() && is_about(state, channel)) ++count;
                 return false;
             });
    if (count < most) return {};
    return table_full(context.registry(), address, "that service in domain", most,
                      "publishers_per_topic");
}

/// The channel of one session's responses, which is not open yet.
Result<Channel> prepare_responses(const EndpointContext& context, const SessionRequest& request,
                                  const Subscription& server) {
    const Registry& registry = context.registry();
    const Address address{TopicKind::responses, request.service};
    const u32 segment = registry.service_of(server).segment.load(relaxed);
    if (segment >= context.segments.size()) return registry.corruption("a service");
    Peers peers;
    peers.subscriptions = {request.client};
    auto channel = prepare_channel(context, {address, request.response_type, {}, segment}, peers,
                                   request.client->depth.load(relaxed));
    if (!channel) return channel;
    FLOE_TRY(reserve(registry, (*channel)->backlinks, 1));
    (*channel)->endpoint.participant.store(server->endpoint.participant.load(relaxed), release);
    ServiceChannel& service = registry.service_of(*channel);
    service.server.store(server->endpoint.id.load(relaxed), release);
    service.client.store(request.client.index, release);
    service.lease.reset(channel->tenancy.generation());
    return channel;
}

}  // namespace

Subscription find_server(const EndpointContext& context, std::string_view service) {
    const Tables& tables = context.tables();
    auto servers = entries_at(tables, tables.subscriptions, {TopicKind::requests, service});
    return live_server(context, servers);
}

Result<Subscription> open_server(const EndpointContext& context, const SubscriptionRequest& request,
                                 u32 segment) {
    Peers peers(context.tables(), request.address);
    if (const Subscription other = live_server(context, peers.subscriptions)) {
        return Error(Errc::name_taken, concat("service '", request.address.name, "' is served by ",
                                              context.registry().describe(other.tenancy.owner()),
                                              "; close that server, or choose another name"));
    }
    auto server = prepare_subscription(context, request, peers);
    if (!server) return server;
    context.registry().service_of(*server).segment.store(segment, relaxed);
    open_entry(context.tables(), *server);
    for (const Channel& client : peers.channels) wake(client->room);  // For `wait_for_server`.
    announce(context.tables());
    return server;
}

Result<Subscription> open_responses(const EndpointContext& context,
                                    const SubscriptionRequest& request, u32 pendings) {
    const Registry& registry = context.registry();
    auto client = prepare_subscription(context, request, {context.tables(), request.address});
    if (!client) return client;
    const auto awaited = allocate_copy(registry, std::string(pendings * sizeof(u32), '\0'));
    if (!awaited) return awaited.error();
    registry.service_of(*client).awaited.store(*awaited);
    registry.service_of(*client).has_abandoned.store(0, relaxed);
    open_entry(context.tables(), *client);
    return client;
}

Result<Channel> open_requests(const EndpointContext& context, const ChannelRequest& request,
                              const Subscription& client) {
    Peers peers(context.tables(), request.address);
    shrink_closed(context.registry(), peers.channels);
    auto channel = prepare_channel(context, request, peers, 0);
    if (!channel) return channel;
    context.registry().service_of(*channel).client.store(client.index, release);
    open_entry(context.tables(), *channel);
    announce(context.tables());
    return channel;
}

Result<Session> open_session(const EndpointContext& context, const SessionRequest& request) {
    const Registry& registry = context.registry();
    const Tables& tables = context.tables();
    const Address address{TopicKind::requests, request.service};
    const Subscription server = find_server(context, request.service);
    if (!server) return Session{};
    FLOE_TRY(check_server(context, request, server));
    FLOE_TRY(
        despite_the_dead(context.cleaner, [&] { return check_clients(context, address, server); }));
    FLOE_TRY(limit_backlog(context, address, server, request.patience));
    FLOE_TRY(limit_backlog(context, {TopicKind::responses, request.service}, request.client,
                           request.patience));
    FLOE_TRY(make_room_for_link(registry, server));
    FLOE_TRY(make_room_for_link(registry, request.client));
    const auto ring = make_room_for_reader(registry, request.requests, server->depth.load(relaxed));
    if (!ring) return ring.error();
    const auto responses = prepare_responses(context, request, server);
    if (!responses) return responses.error();

    ring->install();
    open_entry(tables, *responses);
    if (link_up(tables, *responses, request.client, LinkKind::attached, 0) &&
        link_up(tables, request.requests, server, LinkKind::attached, 0)) {
        return Session{server, *responses};
    }
    close(registry, *responses, Phase::closed);
    if (!server.row->tenancy.load().is_open()) return Session{};
    return table_full(registry, address, "that service in domain",
                      registry.limits().publishers_per_topic, "publishers_per_topic");
}

Subscription client_of(const Tables& tables, const Channel& responses) noexcept {
    Subscription client;
    tables.for_each_reader(responses, [&](const Reader& reader) { client = reader.subscription; });
    return client;
}

Channel adopt_responses(const Registration& registration, Id server, u32 index,
                        u32 generation) noexcept {
    const Registry& registry = registration.registry();
    Channel channel = registry.tables().channels[index];
    if (!channel || channel.tenancy.generation() != generation || !channel.tenancy.is_open() ||
        channel.tenancy.is_adopted() || channel->endpoint.topic_kind() != TopicKind::responses ||
        registry.service_of(channel).server.load(acquire) != server) {
        return {};
    }
    // The client, or whoever cleans up after it, closes the channel from the same value.
    const Tenancy adopted = channel.tenancy.adopted_by(registration.slot());
    if (!channel.row->tenancy.replace(channel.tenancy, adopted)) return {};
    channel.tenancy = adopted;
    return channel;
}

}  // namespace floe::detail
