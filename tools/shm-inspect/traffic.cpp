#include "traffic.hpp"

#include <algorithm>
#include <map>

namespace tools::shm_inspect {
namespace {

/// By endpoint: what a publisher had published, and what a subscriber had lost. Also a publisher's
/// timeouts.
class Counters {
public:
    explicit Counters(const floe::Snapshot& snapshot) {
        for (const auto* named : {&snapshot.topics, &snapshot.events}) {
            for (const auto& topic : *named) {
                for (const auto& one : topic.publishers) {
                    counts_[one.id] = one.published;
                    timeouts_[one.id] = one.timeouts;
                }
                for (const auto& one : topic.subscribers) counts_[one.id] = one.lost;
            }
        }
    }

    std::uint64_t rise(floe::Id endpoint, std::uint64_t now) const {
        return rise_in(counts_, endpoint, now);
    }
    std::uint64_t new_timeouts(const floe::PublisherInfo& now) const {
        return rise_in(timeouts_, now.id, now.timeouts);
    }

private:
    using ById = std::map<floe::Id, std::uint64_t>;

    /// An endpoint that has come since started from 0.
    static std::uint64_t rise_in(const ById& counts, floe::Id endpoint, std::uint64_t now) {
        const auto then = counts.find(endpoint);
        return then == counts.end() ? now : now - std::min(now, then->second);
    }

    ById counts_;
    ById timeouts_;
};

Traffic traffic_of(const floe::TopicInfo& topic, const Counters& earlier, double seconds) {
    Traffic traffic;
    traffic.name = topic.name;
    traffic.publishers = topic.publishers.size();
    traffic.subscribers = topic.subscribers.size();
    for (const auto& one : topic.publishers) {
        const std::uint64_t samples = earlier.rise(one.id, one.published);
        const double rate = static_cast<double>(samples) / seconds;
        traffic.samples += samples;
        traffic.rate += rate;
        traffic.bandwidth += rate * static_cast<double>(one.mean_size);
        traffic.timeouts += one.timeouts;
        traffic.timeout_rate += static_cast<double>(earlier.new_timeouts(one)) / seconds;
    }
    for (const auto& one : topic.subscribers) {
        const std::uint64_t capacity =
            one.delivery.depth * std::max<std::uint64_t>(traffic.publishers, 1);
        if (one.unread * traffic.capacity >= traffic.unread * capacity) {
            traffic.unread = one.unread;
            traffic.capacity = capacity;
        }
        traffic.lost += one.lost;
        traffic.loss_rate += static_cast<double>(earlier.rise(one.id, one.lost)) / seconds;
    }
    return traffic;
}

}  // namespace

std::vector<Traffic> traffic_between(const floe::Snapshot& earlier, const floe::Snapshot& now,
                                     double seconds) {
    const Counters counters(earlier);
    std::vector<Traffic> all;
    all.reserve(now.topics.size() + now.events.size());
    for (const auto& topic : now.topics) all.push_back(traffic_of(topic, counters, seconds));
    for (const auto& event : now.events) {
        all.emplace_back(traffic_of(event, counters, seconds)).event = true;
    }
    return all;
}

}  // namespace tools::shm_inspect
