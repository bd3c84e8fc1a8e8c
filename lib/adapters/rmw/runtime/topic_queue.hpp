#pragma once

#include <map>
#include <optional>

#include "runtime/queue.hpp"

namespace floe::ros {

/// A subscriber that accepts any type, and says of each message how it is to be read.
class TopicQueue final : public QueueOf<UntypedSubscriber> {
public:
    /// `plain` is the subscription's type as a struct, if it can be one.
    TopicQueue(UntypedSubscriber subscriber, const Qos& qos, std::optional<SampleType> plain)
        : QueueOf(std::move(subscriber)), qos_(qos), plain_(std::move(plain)) {}

    Result<void> take(Message& message) override;
    std::uint64_t take_shortfall() override { return std::exchange(shortfall_, 0); }

private:
    struct Origin {
        Message::Form form;
        Duration lifespan;
        std::uint64_t next_sequence;
        Time last_sent;
    };

    /// Of the sample that was just taken.
    Origin& origin_of(const UntypedSample& sample);

    const Qos qos_;
    const std::optional<SampleType> plain_;
    std::map<Id, Origin> origins_;
    Id forgotten_ = 0;  ///< The last that was dropped from them.
    std::uint64_t shortfall_ = 0;
};

}  // namespace floe::ros
