#pragma once

// Checks of what users pass in. Each error names the value, its limit and the fix.

#include <string_view>

#include "floe/options.hpp"
#include "floe/topic.hpp"
#include "floe/type.hpp"

namespace floe::detail {

Result<void> check_participant(std::string_view name);

Result<void> check_publisher(const std::string& topic, const SampleType& type,
                             const PublisherOptions& options);

Result<void> check_subscriber(const std::string& topic, const SampleType* type, Delivery delivery,
                              const SubscriberOptions& options);

Result<void> check_service(const std::string& service, const SampleType& in, const SampleType& out,
                           const ServerOptions& options);
Result<void> check_service(const std::string& service, const SampleType& in, const SampleType& out,
                           const ClientOptions& options);
Result<void> check_service(const std::string& service, const SampleType& in, const SampleType& out,
                           const QueueClientOptions& options);

Result<void> check_pattern_subscriber(const TopicFilter& filter, const PatternOptions& options);
Result<void> check_topic(const std::string& topic);
Result<void> check_pattern(const std::string& pattern);

}  // namespace floe::detail
