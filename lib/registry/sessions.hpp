#pragma once

// Servers and their clients. A client does all the linking, so a server never waits for the
// registry once it runs. For each server that it meets, a client links its own channel to the
// server's subscription, and opens a channel for the responses. The server adopts that one with a
// compare-and-swap at its first response. When the client goes, the channel's `Lease` lets whoever
// closes the client close the channel too.
//
// Each function that opens something needs the registry mutex.

#include "registry/entries.hpp"

namespace floe::detail {

/// Fails with `name_taken` if the service has a live server. Its responses come from `segment`.
Result<Subscription> open_server(const EndpointContext& context, const SubscriptionRequest& request,
                                 u32 segment);

/// The service's live server, if it has one.
Subscription find_server(const EndpointContext& context, std::string_view service);

/// A client's subscription, with a place in `awaited` for each of `pendings`.
Result<Subscription> open_responses(const EndpointContext& context,
                                    const SubscriptionRequest& request, u32 pendings);

/// The channel of that client.
Result<Channel> open_requests(const EndpointContext& context, const ChannelRequest& request,
                              const Subscription& client);

/// One client's tie to one server.
struct Session {
    Subscription server;
    Channel responses;

    bool is_open() const noexcept { return server && server.row->tenancy.load() == server.tenancy; }
    bool is_offered() const noexcept { return is_open() && server->endpoint.is_offered(); }
};

struct SessionRequest {
    std::string_view service;
    const SampleType& request_type;
    const SampleType& response_type;
    const Channel& requests;
    const Subscription& client;
    Timeout patience;  ///< As for `limit_backlog`.
};

/// The session is empty if there is no server.
Result<Session> open_session(const EndpointContext& context, const SessionRequest& request);

/// The subscription that a channel of responses leads to. Empty if that has gone.
Subscription client_of(const Tables& tables, const Channel& responses) noexcept;

/// Takes over the channel that a client opened for `server`. Empty if the client has gone.
Channel adopt_responses(const Registration& registration, Id server, u32 index,
                        u32 generation) noexcept;

}  // namespace floe::detail
