#include "runtime/topic_queue.hpp"

#include "contract/announcement.hpp"

namespace floe::ros {

TopicQueue::Origin& TopicQueue::origin_of(const UntypedSample& sample) {
    if (const auto known = origins_.find(sample.publisher()); known != origins_.end())
        return known->second;
    if (origins_.size() == Limits::max_per_topic) {
        forgotten_ = std::max(forgotten_, origins_.begin()->first);
        origins_.erase(origins_.begin());
    }
    const SampleType& type = endpoint.last_type();
    const auto form = type.encoding.name == "cdr" ? Message::Form::serialized
                      : plain_ && type == *plain_ ? Message::Form::plain
                                                  : Message::Form::foreign;
    const Qos offered =
        Announcement::decode(endpoint.last_sender().attributes).value_or(Announcement()).qos;
    // Both sides may have asked for a longer history than floe keeps.
    const std::uint64_t wanted = std::min(offered.capacity(), qos_.capacity());
    if (qos_.transient_local && wanted > max_depth && sample.publisher() > forgotten_)
        shortfall_ += std::min(sample.sequence(), wanted - max_depth);
    // Its first messages may be from before this subscription, or may have been skipped.
    const std::uint64_t first = sample.sequence() - std::min(sample.sequence(), endpoint.lost());
    return origins_.emplace(sample.publisher(), Origin{form, offered.lifespan, first, Time()})
        .first->second;
}

Result<void> TopicQueue::take(Message& message) {
    auto taken = endpoint.take();
    if (!taken) return taken.error();
    const UntypedSample& sample = message.sample = std::move(*taken);
    Origin& origin = origin_of(sample);
    message.bytes = {sample.data(), sample.size()};
    message.form = origin.form;
    message.publisher = sample.publisher();
    message.sequence = sample.sequence();
    message.sent = sample.timestamp() ? *sample.timestamp() : Clock::now();
    message.expiry = later(message.sent, origin.lifespan);
    message.skipped = {message.sequence - std::exchange(origin.next_sequence, message.sequence + 1),
                       std::exchange(origin.last_sent, message.sent)};
    return {};
}

}  // namespace floe::ros
