#include "runtime/topic_queue.hpp"

#include "contract/announcement.hpp"

namespace floe::ros {

const TopicQueue::Origin& TopicQueue::origin_of(const UntypedSample& sample) {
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
    return origins_.emplace(sample.publisher(), Origin{form, offered.lifespan}).first->second;
}

Result<void> TopicQueue::take(Message& message) {
    auto taken = endpoint.take();
    if (!taken) return taken.error();
    const UntypedSample& sample = message.sample = std::move(*taken);
    const Origin& origin = origin_of(sample);
    message.bytes = {sample.data(), sample.size()};
    message.form = origin.form;
    message.publisher = sample.publisher();
    message.sequence = sample.sequence();
    message.sent = sample.timestamp() ? *sample.timestamp() : Clock::now();
    message.expiry = later(message.sent, origin.lifespan);
    return {};
}

}  // namespace floe::ros
