#pragma once

// Servers and their clients. A client does all the linking, so a server never waits for the
// registry once it runs. For each server that it meets, a client links its own channel to the
// server's subscription, and opens a channel for the responses. The server adopts that one with a
// compare-and-swap at its first response. When the client goes, the channel's `Lease` lets whoever
// closes the client close the channel too.

#include "registry/entries.hpp"

namespace floe::detail {

/// With the mutex held. Fails with `name_taken` if the service has a live server.
Result<Subscription> open_server(const EndpointContext& context,
                                 const SubscriptionRequest& request);

/// The service's live server, if it has one. It needs no lock.
Subscription find_server(const EndpointContext& context, std::string_view service);

struct Session {
    Subscription server;
    Channel responses;

    bool is_open() const noexcept {
        return server && server.slot->tenancy.load() == server.tenancy;
    }
};

struct SessionRequest {
    std::string_view service;
    const SampleType& request_type;
    const SampleType& response_type;
    const Channel& requests;
    const Subscription& client;
};

/// With the mutex held. The session is empty if there is no server.
Result<Session> open_session(const EndpointContext& context, const SessionRequest& request);

/// The subscription that a channel of responses leads to. Empty if that has gone.
Subscription client_of(const Tables& tables, const Channel& responses) noexcept;

/// Takes over the channel that a client opened for `server`. Empty if the client has gone.
Channel adopt_responses(const Registration& registration, Id server, u32 index,
                        u32 generation) noexcept;

}  // namespace floe::detail
