// The owner's side of a pattern. lib/registry/patterns.hpp says how its children come about.

#include "core/topic/pattern.hpp"

#include <set>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "core/topic/subscriber_core.hpp"
#include "platform/closing.hpp"
#include "registry/patterns.hpp"

namespace floe {
namespace detail {

class PatternCore final : public Waitable {
public:
    PatternCore(std::shared_ptr<ParticipantCore> participant, Pattern pattern)
        : participant_(std::move(participant)), pattern_(std::move(pattern)) {}

    Result<void> open() {
        const auto entry = participant_->with_registry([this](const EndpointContext& context) {
            return open_doorbell(context, TopicKind::pattern, encode_pattern(pattern_));
        });
        if (!entry) return entry.error();
        entry_ = *entry;
        auto caught_up = catch_up();
        if (caught_up) return {};
        // One topic that has no room must not cost all the others.
        if (!is_about_one_topic(caught_up.error())) return caught_up;
        first_failure_ = caught_up.error();
        has_first_failure_.store(true, relaxed);
        return {};
    }

    void close() noexcept {
        if (participant_->fork_guard().inherited()) return;
        leave_wait_set();
        if (entry_) detail::close(participant_->registry(), entry_, Phase::closed);
        delete this;
    }

    Result<Match> take() {
        if (participant_->fork_guard().inherited()) return inherited_handle();
        if (const Subscription child = oldest_child()) return accept(child);
        if (has_first_failure_.exchange(false, relaxed)) return *first_failure_;
        const u64 total = unmatched();
        const u64 news = total - reported_.exchange(total, relaxed);
        if (news == 0) {
            return Error(Errc::empty, "there is no new topic; try again, or take with a timeout",
                         nullptr);
        }
        return Error(Errc::limit_reached,
                     "{0} publishers have started with no subscriber of the pattern's, since the "
                     "domain had no room for one; choose fewer topics, or raise [limits] "
                     "subscribers or registry_mib",
                     nullptr, {news});
    }

    Result<Match> take(Timeout timeout) {
        if (participant_->fork_guard().inherited()) return inherited_handle();
        const auto found = [this] { return participant_->is_shut_down() || is_ready(); };
        const bool ended = participant_->wait_until(entry_->bell, deadline_after(timeout), found);
        if (participant_->is_shut_down()) return shut_down_error();
        if (ended) return take();
        return Error(Errc::timed_out, "no new topic within {0} ms; wait longer", nullptr,
                     {in_milliseconds(timeout)});
    }

    // It takes the mutex for one topic at a time, so that it holds nobody up for long.
    Result<void> catch_up() {
        FLOE_TRY(participant_->health());
        Result<void> outcome;
        for (const auto& [kind, name] : selected_topics()) {
            const Address address{kind, name};
            auto made = participant_->with_registry([&](const EndpointContext& context) {
                return make_children_at(context, entry_, pattern_, address);
            });
            if (!made && !is_about_one_topic(made.error())) return made;
            if (outcome) outcome = std::move(made);
        }
        return outcome;
    }

    Result<UntypedSubscriber> subscribe(const std::string& topic, bool lossless) {
        FLOE_TRY(participant_->health());
        if (topic.empty() || topic.size() > Topic::max_length ||
            topic.find('\0') != std::string::npos || !pattern_.filter.selects(topic)) {
            return Error(Errc::bad_name, concat("the pattern does not select topic ", quote(topic),
                                                "; use Participant::untyped_subscriber"));
        }
        const auto child = participant_->with_registry([&](const EndpointContext& context) {
            return make_extra_child(context, entry_, pattern_, {TopicKind::samples, topic},
                                    lossless);
        });
        if (!child) return child.error();
        auto match = accept(*child);
        if (!match) return match.error();
        return std::move(match->subscriber);
    }

    u64 unmatched() const noexcept {
        return participant_->fork_guard().inherited() ? 0 : entry_->unmatched.load(relaxed);
    }

    bool is_ready() noexcept override {
        return has_first_failure_.load(relaxed) || unmatched() != reported_.load(relaxed) ||
               oldest_child();
    }
    std::optional<Arrivals> arrivals() noexcept override {
        return Arrivals{entry_->changes.load(acquire)};
    }
    bool connect(const Outlet& outlet) noexcept override {
        set_route(entry_, outlet.route);
        return true;
    }
    const ParticipantCore* participant() const noexcept override { return participant_.get(); }

private:
    static bool is_about_one_topic(const Error& error) noexcept {
        return error.code() == Errc::limit_reached || error.code() == Errc::out_of_memory;
    }

    std::set<std::pair<TopicKind, std::string>> selected_topics() const {
        const Tables& tables = participant_->tables();
        std::set<std::pair<TopicKind, std::string>> topics;
        tables.channels.for_each([&](const Channel& channel) {
            const TopicKind kind = channel->endpoint.topic_kind();
            if (!channel.tenancy.is_open() || !is_topic_or_event(kind) ||
                (kind == TopicKind::events && !pattern_.options.events)) {
                return;
            }
            std::string name = name_of(tables.heap, channel->endpoint);
            if (channel.same_tenant() && pattern_.filter.selects(name)) {
                topics.emplace(kind, std::move(name));
            }
        });
        return topics;
    }

    /// Of those that have been handed over, and not taken yet.
    Subscription oldest_child() const noexcept {
        const auto id_of = [](const Subscription& one) { return one->endpoint.id.load(acquire); };
        Subscription oldest;
        participant_->tables().subscriptions.for_each([&](const Subscription& one) {
            if (one.tenancy.is_open() && one.tenancy.is_adopted() &&
                one.tenancy.owner() == entry_.tenancy.owner() &&
                one->parent.load(acquire) == ref_to(entry_).bits() &&
                one->accepted.load(acquire) == 0 && one.same_tenant() &&
                (!oldest || id_of(one) < id_of(oldest))) {
                oldest = one;
            }
        });
        return oldest;
    }

    Result<Match> accept(const Subscription& child) {
        std::string topic = name_of(participant_->tables().heap, child->endpoint);
        const bool is_event = child->endpoint.topic_kind() == TopicKind::events;
        const u32 depth = std::clamp(child->depth.load(acquire), 1U, max_deepened);
        const u32 least = child->least_depth.load(relaxed);
        SubscriptionRequest request{{is_event ? TopicKind::events : TopicKind::samples, topic},
                                    nullptr,
                                    {child->lossless.load(acquire) != 0,
                                     std::min({least != 0 ? least : depth, depth, max_depth})}};
        request.wanted_depth = depth;
        request.options.max_held = pattern_.options.max_held;
        request.options.timestamps = pattern_.options.timestamps;
        auto subscriber =
            Access::wrap<UntypedSubscriber>(SubscriberCore::accept(participant_, request, child));
        if (!subscriber) return subscriber.error();
        return Match{std::move(topic), is_event, std::move(*subscriber)};
    }

    std::shared_ptr<ParticipantCore> participant_;
    Pattern pattern_;
    Subscription entry_;
    std::atomic<u64> reported_{0};  ///< As much of the entry's `unmatched` as `take` has told of.
    std::optional<Error> first_failure_;          ///< Of the `catch_up` that it began with.
    std::atomic<bool> has_first_failure_{false};  ///< Until `take` has told of that.
};

Result<Endpoint<PatternCore>> make_pattern(const std::shared_ptr<ParticipantCore>& participant,
                                           Pattern pattern) {
    Endpoint<PatternCore> core(new PatternCore(participant, std::move(pattern)));
    FLOE_TRY(core->open());
    return core;
}

Waitable& waitable(PatternCore& core) noexcept {
    return core;
}

void close_core(PatternCore* core) noexcept {
    close_safely(core);
}

}  // namespace detail

Result<Match> PatternSubscriber::take() noexcept {
    return detail::guarded([this] { return detail::live(core_).take(); });
}

Result<Match> PatternSubscriber::take(Timeout timeout) noexcept {
    return detail::guarded([&] { return detail::live(core_).take(timeout); });
}

std::uint64_t PatternSubscriber::unmatched() const noexcept {
    return detail::live(core_).unmatched();
}

Result<void> PatternSubscriber::catch_up() noexcept {
    return detail::guarded([this] { return detail::live(core_).catch_up(); });
}

Result<UntypedSubscriber> PatternSubscriber::subscribe(const Topic& topic, bool lossless) noexcept {
    return detail::guarded([&] { return detail::live(core_).subscribe(topic.name(), lossless); });
}

std::optional<std::uint64_t> PatternSubscriber::retire(UntypedSubscriber& subscriber) noexcept {
    using Lost = std::optional<std::uint64_t>;
    const Lost lost = detail::guarded([&]() -> Result<Lost> {
                          return detail::live(subscriber.core_).retire();
                      }).value_or(Lost());
    if (lost) subscriber.core_.reset();
    return lost;
}

}  // namespace floe
