#include "record/sources.hpp"

#include <thread>

#include "contract/announcement.hpp"
#include "program.hpp"
#include "text.hpp"

namespace tools::recording {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t pattern_tag = 0;

floe::PatternOptions pattern_options(const RecordOptions& options) {
    floe::PatternOptions pattern;
    if (options.lossless) pattern.lossless = {"*"};
    // A burst can come before the recorder has been woken, or has seen how fast the topic is.
    pattern.depth = 8 * floe::max_depth;
    pattern.history = floe::max_depth;
    pattern.max_held =
        2;  // With one, a wait set would not report the source while it has a `next`.
    pattern.events = true;
    pattern.timestamps = true;
    return pattern;
}

bool is_later(const Source* a, const Source* b) {
    return a->next_time > b->next_time;
}

}  // namespace

Sources::Sources(const floe::Participant& self, const RecordOptions& options, Listener listener)
    : self_(self),
      options_(options),
      listener_(std::move(listener)),
      pattern_(must(self.pattern_subscriber(floe::ros::without_leases(options.filter),
                                            pattern_options(options)))) {
    must(wait_sets_.emplace_back(must(self.wait_set()), 1).first.attach(pattern_, pattern_tag));
}

void Sources::wait(Clock::time_point deadline) {
    if (!waiting_.empty()) return;
    // Waking the recorder costs a publisher a system call, which in a stream a nap spares it.
    if (std::exchange(is_streaming_, false)) return std::this_thread::sleep_for(50us);
    // It can sleep at only one of them.
    if (wait_sets_.size() > 1) deadline = std::min(deadline, Clock::now() + 1ms);
    static_cast<void>(wait_sets_.front().first.wait(deadline - Clock::now()));
}

void Sources::accept_new() {
    auto match = pattern_.take();
    for (; match; match = pattern_.take()) {
        auto set = std::find_if(wait_sets_.begin(), wait_sets_.end(),
                                [](const auto& one) { return one.second < floe::max_sources; });
        if (set == wait_sets_.end()) set = wait_sets_.emplace(set, must(self_.wait_set()), 0);
        const floe::Id id = match->subscriber.id();
        Source& source = sources_.try_emplace(id, std::move(*match)).first->second;
        source.wait_set = static_cast<std::size_t>(set - wait_sets_.begin());
        must(set->first.attach(source.match.subscriber, id));
        ++set->second;
        ++new_sources_;
        if (options_.lossless && !source.is_lossless && !source.name.is_event) {
            listener_.warn(concat("a publisher of ", quote(source.name.text),
                                  " may not be held back, so its samples can be missed"));
        }
    }
    if (match.error().code() == floe::Errc::empty) return;
    may_lack_subscribers_ = true;
    if (!std::exchange(has_told_of_room_, true)) listener_.warn(match.error().message());
}

void Sources::fetch(Source& source, Clock::time_point now) {
    auto sample = source.match.subscriber.take();
    if (!sample) {
        const floe::Errc code = sample.error().code();
        if (code == floe::Errc::empty) return;
        may_be_refused_ = true;
        if (source.told.insert(code).second) listener_.warn(sample.error().message());
        return;
    }
    source.next = std::move(*sample);
    if (source.origins.count(source.next.publisher()) == 0) {
        constexpr std::size_t most_origins = 64;
        if (source.origins.size() >= most_origins) source.origins.clear();
        const floe::UntypedSubscriber& subscriber = source.match.subscriber;
        source.origins[source.next.publisher()] = {subscriber.last_type(),
                                                   subscriber.last_sender()};
    }
    // One from before the recorder has no time, and another's clock may be ahead. A coarse clock's
    // times lead it by less than a tick, and are kept for their order.
    source.next_time = source.next.timestamp().value_or(Clock::time_point());
    if (source.next_time > now && source.next_time > Clock::now() + 1ms)
        source.next_time = Clock::now();
    waiting_.push_back(&source);
    std::push_heap(waiting_.begin(), waiting_.end(), is_later);
}

// If one sample was published before another began, and the second has a time before `now`, then
// the wait sets show the first. So the order holds across topics too.
void Sources::turn() {
    constexpr std::size_t most_new_sources = 64;
    constexpr int longest_turn = 16'384;
    const Clock::time_point now = Clock::now();
    for (std::size_t index = 0; index < wait_sets_.size(); ++index) {
        auto ready = wait_sets_[index].first.wait(0s);
        if (ready && ready->contains(pattern_)) {
            accept_new();
            ready = wait_sets_[index].first.wait(0s);
        }
        for (const floe::Ready::Entry& entry : ready.value_or({nullptr, 0})) {
            if (entry.tag == pattern_tag) continue;
            if (Source& source = sources_.at(entry.tag); !source.next) fetch(source, now);
        }
    }
    int stored = 0;
    bool has_held_back = false;
    for (; !waiting_.empty() && waiting_.front()->next_time <= now; ++stored) {
        if (stored == longest_turn ||
            (stored != 0 && stored % 64 == 0 && Clock::now() > now + longest_nap))
            return;
        std::pop_heap(waiting_.begin(), waiting_.end(), is_later);
        Source& source = *waiting_.back();
        waiting_.pop_back();
        listener_.store(source);
        has_held_back = has_held_back || source.is_lossless;
        if (!source.is_lossless) gauge(source);
        source.next.reset();
        fetch(source, now);
    }
    horizon_ = now;
    // Topics that come and go quickly would otherwise use up the domain's room for subscribers.
    if (new_sources_ >= most_new_sources) retire_idle(true);
    is_streaming_ = stored != 0 && !has_held_back && Clock::now() < now + 100us;
}

/// Deepens a queue that would not last through a pause of the recorder's.
void Sources::gauge(Source& source) {
    constexpr auto longest_pause = 200ms;
    constexpr std::uint32_t parts = 8;
    constexpr std::uint32_t growth = 4;
    if (!source.next.timestamp()) return;
    if (source.gauged++ == 0) source.gauged_since = source.next_time;
    source.gauged_bytes += source.next.size();
    // A new publisher has not been deepened yet. Ids rise.
    if (source.next.publisher() > source.newest_publisher) {
        source.newest_publisher = source.next.publisher();
        source.depth = std::min(source.match.subscriber.delivery().depth, floe::max_depth);
    }
    const std::uint32_t depth = source.depth;
    if (source.gauged <= std::max(depth / parts, parts)) return;
    const std::uint64_t mean_size =
        std::exchange(source.gauged_bytes, 0) / std::exchange(source.gauged, 0);
    const std::uint32_t deeper = std::min(growth * depth, floe::max_deepened);
    if (source.next_time - source.gauged_since < longest_pause / parts && deeper > depth &&
        deeper * mean_size <= floe::PatternOptions().max_bytes) {
        // If that fails, the queue stays as it is, and what it loses is counted.
        if (source.match.subscriber.deepen(deeper)) source.depth = deeper;
    }
}

void Sources::count_lost(Source& source, std::uint64_t lost) {
    if (lost > source.lost)
        listener_.count_missed(source.name, lost - std::exchange(source.lost, lost));
}

void Sources::count_losses() {
    for (auto& [id, source] : sources_) count_lost(source, source.match.subscriber.lost());
    if (const std::uint64_t now = pattern_.unmatched(); now != unmatched_)
        listener_.count_unmatched(now - std::exchange(unmatched_, now));
    if (may_lack_subscribers_ || may_be_refused_) count_unheard();
}

/// What does not reach the recorder at all shows only in its publisher's counter.
void Sources::count_unheard() {
    const floe::Snapshot snapshot = must(self_.snapshot());
    std::map<floe::Id, std::uint64_t> unheard;
    for (const auto* named : {&snapshot.topics, &snapshot.events}) {
        for (const floe::TopicInfo& topic : *named) {
            if (!options_.filter.selects(topic.name)) continue;
            bool is_subscribed = false;
            std::set<floe::Id> refusing;
            for (const floe::SubscriberInfo& one : topic.subscribers) {
                if (one.participant != self_.id() || !one.by_pattern) continue;
                is_subscribed = true;
                for (const floe::RefusalInfo& refusal : one.refusals)
                    refusing.insert(refusal.publisher);
            }
            for (const floe::PublisherInfo& one : topic.publishers) {
                if (is_subscribed && refusing.count(one.id) == 0) continue;
                const auto known = unheard_.find(one.id);
                const std::uint64_t before = known != unheard_.end() ? known->second
                                             : one.id > self_.id()   ? 0
                                                                     : one.published;
                unheard[one.id] = one.published;
                if (one.published > before)
                    listener_.count_missed({topic.name, named == &snapshot.events},
                                           one.published - before);
            }
        }
    }
    unheard_ = std::move(unheard);
    may_be_refused_ = may_be_refused_ && !unheard_.empty();
}

void Sources::tidy() {
    count_losses();
    retire_idle(false);
    if (may_lack_subscribers_ && pattern_.catch_up()) may_lack_subscribers_ = false;
}

void Sources::retire_idle(bool at_once) {
    for (auto one = sources_.begin(); one != sources_.end();) {
        Source& source = one->second;
        const bool is_idle = !source.next && source.match.subscriber.publisher_count() == 0;
        // At the second look, so that a publisher that comes and goes keeps its subscriber.
        const auto lost = (std::exchange(source.was_idle, is_idle) || at_once) && is_idle
                              ? floe::PatternSubscriber::retire(source.match.subscriber)
                              : std::nullopt;
        if (lost) {
            count_lost(source, *lost);
            --wait_sets_[source.wait_set].second;
        }
        one = lost ? sources_.erase(one) : std::next(one);
    }
    if (at_once) new_sources_ = 0;
}

}  // namespace tools::recording
