#include "replay/outlet.hpp"

#include "contract/announcement.hpp"
#include "program.hpp"
#include "text.hpp"

namespace tools::recording {
namespace {

floe::PublisherOptions options_for(const RosTopic& topic) {
    auto options = floe::ros::publisher_options({"floe_replay", "/"}, topic.type, topic.qos);
    // It waits for a keep-all subscription, as for any lossless subscriber.
    floe::ros::Qos patient = topic.qos;
    patient.keep_all = true;
    options.terms = floe::ros::offer(topic.type, patient);
    return options;
}

}  // namespace

void Outlet::open(const Track& track, const Conversion* conversion) {
    if (track.ros && !track.ros->qos.avoids_conventions && name_.text.rfind('/', 0) != 0)
        warn_(
            concat("warning: no ROS node can hear ", quote(name_.text), "; start the name with /"));
    if (conversion != nullptr) {
        publisher_for(track, *conversion);
    } else if (!notifier_) {
        notifier_ = must(self_.notifier(name_.text));
    }
}

floe::UntypedPublisher& Outlet::publisher_for(const Track& track, const Conversion& conversion) {
    // Each of a latched ROS topic's may keep a message of its own, such as a static transform.
    const std::size_t most_publishers =
        track.ros && track.history != 0 ? floe::Limits::max_per_topic : 16;
    if (current_.count(&conversion) == 0) {
        // A topic has one type at a time.
        if (!current_.empty() && (*current_.begin())->type() != conversion.type()) {
            publishers_.clear();
            current_.clear();
        }
        current_.insert(&conversion);
    }
    for (auto& [id, publisher] : publishers_) {
        if (id == track.publisher) return publisher;
    }
    if (publishers_.size() <
        std::min<std::size_t>(most_publishers, self_.config().limits.publishers_per_topic)) {
        auto options = track.ros ? options_for(*track.ros) : floe::PublisherOptions();
        options.history = track.history;
        options.segment = segment_;
        options.allow_lossless_readers = true;
        options.replays = true;
        auto opened = self_.untyped_publisher(name_.text, conversion.type(), options);
        if (opened || publishers_.empty())
            return publishers_.emplace_back(track.publisher, must(std::move(opened))).second;
    }
    return publishers_[static_cast<std::size_t>(track.publisher % publishers_.size())].second;
}

template <class Attempt>
bool Outlet::persist(Attempt attempt) {
    using namespace std::chrono_literals;
    for (std::optional<Clock::time_point> since;;) {
        const floe::Result<void> outcome = attempt();
        if (outcome) return true;
        const floe::Errc code = outcome.error().code();
        const bool lacks_chunk =
            code == floe::Errc::pool_exhausted || code == floe::Errc::out_of_memory;
        if (!lacks_chunk && code != floe::Errc::timed_out)
            throw std::runtime_error(outcome.error().message());
        if (stop_requested()) return false;
        if (!since) since = Clock::now();
        if (Clock::now() > *since + 2s && !std::exchange(has_told_of_wait_, true)) {
            const std::string message = outcome.error().message();
            warn_("waiting: " + message.substr(0, message.rfind("; ")));
        }
        if (lacks_chunk) sleep_until(Clock::now() + 200us);
    }
}

Outlet::Outcome Outlet::send(const Entry& entry, const Conversion* conversion) {
    if (conversion == nullptr) {
        const auto id = event_id(entry.payload);
        if (!id) return Outcome::malformed;
        notifier_->notify(*id);
        return Outcome::sent;
    }
    const auto size = conversion->size_of(entry);
    if (!size) return Outcome::malformed;
    floe::UntypedPublisher& publisher = publisher_for(*entry.track, *conversion);
    floe::UntypedLoan loan;
    const auto borrow = [&]() -> floe::Result<void> {
        auto loaned = publisher.loan(static_cast<std::size_t>(*size));
        if (!loaned) return loaned.error();
        loan = std::move(*loaned);
        return {};
    };
    if (!persist(borrow)) return Outcome::stopped;
    if (!conversion->fill(entry, loan)) return Outcome::malformed;
    const floe::WallTime original(
        std::chrono::nanoseconds(static_cast<std::int64_t>(entry.publish_time)));
    return persist([&] { return publisher.republish(std::move(loan), original); })
               ? Outcome::sent
               : Outcome::stopped;
}

}  // namespace tools::recording
