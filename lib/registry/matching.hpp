#pragma once

// Publishers and subscribers of topics and events, made with the registry mutex held. The later of
// two endpoints links them.

#include "registry/entries.hpp"

namespace floe::detail {

Result<Channel> open_channel(const EndpointContext& context, const ChannelRequest& request);

Result<Subscription> open_subscription(const EndpointContext& context,
                                       const SubscriptionRequest& request);

/// Why a subscriber of `type` gets nothing from `channel`, for a `kind` that is a refusal.
Error refusal(const EndpointContext& context, std::string_view topic, const SampleType* type,
              const Channel& channel, LinkKind kind);

}  // namespace floe::detail
