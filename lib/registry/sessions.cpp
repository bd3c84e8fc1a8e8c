#include "registry/sessions.hpp"

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "protocol/links.hpp"
#include "protocol/wakeups.hpp"

namespace floe::detail {
namespace {

Result<void> check_server(const EndpointContext& context, const SessionRequest& request,
                          const Subscription& server) {
    const Registry& registry = context.registry();
    const auto start = [&] {
        return concat("service '", request.service, "' is served by ",
                      registry.describe(server.tenancy.owner()));
    };
    if (const auto type = server->description.load_type(); type != request.request_type) {
        return Error(Errc::type_mismatch,
                     concat(start(), " as ", type ? to_string(*type) : "an unknown type",
                            ", and this client has ", to_string(request.request_type),
                            "; use the same two types on both sides, or another service"));
    }
    const u32 theirs = server->segment.load(relaxed);
    const u32 ours = request.requests->segment.load(relaxed);
    if (std::max(theirs, ours) >= context.segments.size()) return registry.corruption("a service");
    if (context.segments[theirs]->rights() == Rights::none) {
        return Error(Errc::permission_denied,
                     concat(start(), ", and ",
                            context.segments[theirs]->refusal("read", Rights::read).message()));
    }
    if (server->readable.contains(ours)) return {};
    return Error(Errc::permission_denied,
                 concat(start(), ", which may not read segment '", context.segments[ours]->name(),
                        "'; set ClientOptions::segment to one that it may, or make it a reader"));
}

}  // namespace

Subscription find_server(const EndpointContext& context, std::string_view service) {
    for (const Subscription& server :
         living_at(context, context.tables().subscribers, {TopicKind::request, service})) {
        if (server.tenancy.is_open()) return server;
    }
    return {};
}

Result<Subscription> open_server(const EndpointContext& context,
                                 const SubscriptionRequest& request) {
    const std::string_view service = request.address.name;
    if (const Subscription other = find_server(context, service)) {
        return Error(Errc::name_taken, concat("service '", service, "' is served by ",
                                              context.registry().describe(other.tenancy.owner()),
                                              "; close that server, or choose another name"));
    }
    const auto clients = entries_at(context.tables().channels, {TopicKind::request, service});
    auto server = occupy_subscription(context, request);
    if (!server) return server;
    for (const Channel& client : clients) client->room.ring();  // For `wait_for_server`.
    announce(context.tables());
    return server;
}

Result<Session> open_session(const EndpointContext& context, const SessionRequest& request) {
    const Subscription server = find_server(context, request.service);
    if (!server) return Session{};
    FLOE_TRY(check_server(context, request, server));

    const Address address{TopicKind::response, request.service};
    const auto responses = occupy_channel(context, {address,
                                                    request.response_type,
                                                    {},
                                                    server->segment.load(relaxed),
                                                    &request.client,
                                                    &server});
    if (!responses) return responses.error();
    const Tables& tables = context.tables();
    if (link_up(tables, *responses, request.client, LinkKind::attached, 0) &&
        link_up(tables, request.requests, server, LinkKind::attached, 0)) {
        return Session{server, *responses};
    }
    close(tables, *responses, Phase::closed);
    return table_full(context.registry(), address, "that service in domain",
                      context.registry().limits().publishers_per_topic, "publishers_per_topic");
}

Subscription client_of(const Tables& tables, const Channel& responses) noexcept {
    Subscription client;
    tables.for_each_reader(responses, [&](const Reader& reader) { client = reader.subscription; });
    return client;
}

Channel adopt_responses(const Registration& registration, Id server, u32 index,
                        u32 generation) noexcept {
    Channel channel = registration.registry().tables().channels[index];
    if (!channel || channel.tenancy.generation() != generation || !channel.tenancy.is_open() ||
        channel.tenancy.is_adopted() || channel->description.pattern() != TopicKind::response ||
        channel->server.load(acquire) != server) {
        return {};
    }
    // The client, or whoever cleans up after it, closes the channel from the same value.
    const Tenancy adopted = channel.tenancy.adopted_by(registration.slot());
    if (!channel.slot->tenancy.replace(channel.tenancy, adopted)) return {};
    channel.tenancy = adopted;
    return channel;
}

}  // namespace floe::detail
