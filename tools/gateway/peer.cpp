#include "peer.hpp"

#include "contract/announcement.hpp"

namespace gateway {

bool Peer::hear(Hello hello, Clock::time_point now) {
    const Journal& journal = context_.host.journal;
    const bool hears_us =
        std::find(hello.hears.begin(), hello.hears.end(), context_.run) != hello.hears.end();
    const bool is_new_run = hello.run != hello_.run;
    if (!is_new_run && hello_.leaving) return false;
    const bool is_news = is_new_run || !audible(now);
    if (is_new_run) outbox_.reset();
    wants_changed_ = wants_changed_ || hello.wants != hello_.wants;
    hello_ = std::move(hello);
    heard_ = now;

    if (hello_.leaving) {
        // The flows to it stay until the timeout, so that a restart loses nothing.
        journal.tell("left", hello_.name, "its gateway has stopped");
        outbox_.reset();
        for (auto& [topic, importer] : importers_) importer.suspend("the sending gateway stopped");
    } else if (hears_us) {
        confirmed_ = now;
        is_up_ = true;
        if (!outbox_) {
            outbox_.emplace(context_.network, hello_.run, context_.wake);
            journal.tell("connected", hello_.name, "connected");
        }
    }
    return is_news;
}

void Peer::hear(const Frame& frame, Clock::time_point now) {
    if (frame.run != hello_.run || hello_.leaving) return;  // A successor's will be sent again.
    heard_ = confirmed_ = now;
    if (frame.kind != Kind::data && frame.kind != Kind::probe && frame.kind != Kind::type)
        return hear_answer(frame);
    Host& host = context_.host;
    auto importer = importers_.find(frame.topic);
    if (importer == importers_.end()) {
        constexpr std::size_t most_topics = 1024;
        const std::size_t samples = frame.load ? frame.load->samples() : 0;
        if (!names(host.options.receive, frame.topic)) {
            return host.journal.other().drop(
                Drop::unasked, samples,
                hello_.name + " sent topic '" + frame.topic + "', which no --receive names");
        }
        if (importers_.size() >= most_topics) {
            return host.journal.other().drop(
                Drop::no_publisher, samples,
                hello_.name + " sends more than 1024 topics; narrow --receive");
        }
        importer = importers_.try_emplace(frame.topic, host, hello_.host, frame.topic).first;
    }
    importer->second.hear(frame, now);
}

void Peer::hear_answer(const Frame& frame) {
    const auto found = exporters_.find(frame.topic);
    if (found == exporters_.end() || found->second.flow() != frame.flow) return;
    if (frame.kind != Kind::restart) return found->second.hear(frame);
    if (found->second.is_lossless()) return found->second.restart(++context_.flows);
    found->second.abandon(hello_.name + " started the topic afresh, from its history");
    auto fresh = pattern_->subscribe(frame.topic, false);
    exporters_.erase(found);
    if (!fresh) return tell_failure(fresh.error());
    open_exporter({frame.topic, false, std::move(*fresh)});
}

void Peer::follow_wants() {
    Host& host = context_.host;
    floe::PatternOptions options;
    options.lossless = host.options.lossless;
    options.max_bytes = waiting_bytes;
    options.history = floe::max_depth;
    // Or it would hold back this gateway's stand-ins, and two hosts could wait for each other.
    options.ignore_own = true;
    const Globs wants = host.options.send.empty() ? Globs() : hello_.wants;
    auto pattern = host.participant.pattern_subscriber(
        floe::ros::without_leases({wants, {}, host.options.send}), options);
    if (!pattern) return tell_failure(pattern.error());

    open_exporters();  // The last pattern's topics have the earlier samples.
    for (auto one = exporters_.begin(); one != exporters_.end();) {
        const bool is_wanted = names(wants, one->first);
        if (!is_wanted) one->second.abandon(hello_.name + " no longer receives the topic");
        one = is_wanted ? std::next(one) : exporters_.erase(one);
    }
    pattern_ = std::move(*pattern);
    must(host.waits.attach(*pattern_));
    wants_changed_ = false;
    failures_ = 0;
}

void Peer::open_exporters() {
    if (!pattern_) return;
    std::vector<floe::Match> matches;
    auto match = pattern_->take();
    for (; match; match = pattern_->take()) matches.push_back(std::move(*match));
    if (match.error().code() != floe::Errc::empty) tell_failure(match.error());
    if (!matches.empty()) context_.host.refresh();
    for (floe::Match& one : matches) open_exporter(std::move(one));
}

void Peer::open_exporter(floe::Match match) {
    const std::string topic = match.topic;
    if (const auto known = exporters_.find(topic); known != exporters_.end())
        return known->second.meet(std::move(match));
    try {
        exporters_.try_emplace(topic, context_.host, *pattern_, std::move(match), ++context_.flows);
    } catch (const std::runtime_error& error) {
        tell_failure({floe::Errc::limit_reached, "topic '" + topic + "': " + error.what()});
    }
}

void Peer::retry() {
    if (wants_changed_) return follow_wants();
    const std::uint64_t failures_before = failures_;
    if (!pattern_->catch_up()) return;
    open_exporters();
    if (failures_ == failures_before) failures_ = 0;
}

void Peer::tell_failure(const floe::Error& error) {
    if (failures_++ == 0) {
        context_.host.journal.tell("warning", hello_.name,
                                   "not forwarded to that host: " + error.message());
    }
}

Clock::time_point Peer::work(Clock::time_point now, const floe::Ready& ready) {
    Clock::time_point again = Clock::time_point::max();
    if (is_up_ && wants_changed_ && failures_ == 0) follow_wants();
    if (pattern_ && ready.contains(*pattern_)) open_exporters();
    for (auto& [topic, importer] : importers_) again = std::min(again, importer.deliver(now));
    for (auto one = exporters_.begin(); one != exporters_.end();) {
        if (one->second.collect()) again = now;
        one = one->second.retire() ? exporters_.erase(one) : std::next(one);
    }
    if (outbox_) send();
    return again;
}

void Peer::send() {
    send_from(importers_, last_importer_);
    send_from(exporters_, last_exporter_);
}

/// One frame from each end in turn, until the outbox is full or none has any.
template <class Ends>
void Peer::send_from(Ends& ends, std::string& last) {
    auto end = ends.upper_bound(last);
    for (std::size_t silent = 0; silent < ends.size() && outbox_->has_room(); ++end) {
        if (end == ends.end()) end = ends.begin();
        std::optional<Frame> frame = end->second.next_frame();
        silent = frame ? 0 : silent + 1;
        if (!frame) continue;
        frame->host = context_.host.ledger.host();
        frame->run = context_.run;
        outbox_->push(*frame);
        last = end->first;
    }
}

bool Peer::tick(Clock::time_point now) {
    if (is_up_ && now - confirmed_ > context_.host.options.network.timeout) {
        if (!hello_.leaving) {
            context_.host.journal.tell("lost", hello_.name, "no answer within --peer-timeout");
        }
        disconnect("the link to " + hello_.name + " was lost");
    }
    if (is_up_ && failures_ != 0) retry();
    for (auto& [topic, exporter] : exporters_) exporter.tick();
    for (auto one = importers_.begin(); one != importers_.end();) {
        one = one->second.expire(now) ? importers_.erase(one) : std::next(one);
    }
    return !is_up_ && !audible(now) && importers_.empty();
}

std::optional<std::uint64_t> Peer::audible(Clock::time_point now) const {
    if (hello_.run == 0 || now - heard_ > context_.host.options.network.timeout)
        return std::nullopt;
    return hello_.run;
}

bool Peer::is_idle() const {
    return !outbox_ || std::all_of(exporters_.begin(), exporters_.end(),
                                   [](const auto& one) { return one.second.is_idle(); });
}

void Peer::disconnect(std::string_view why) {
    for (auto& [topic, exporter] : exporters_) exporter.abandon(why);
    for (auto& [topic, importer] : importers_) importer.suspend(why);
    exporters_.clear();
    pattern_.reset();
    failures_ = 0;
    outbox_.reset();
    is_up_ = false;
    wants_changed_ = true;
}

}  // namespace gateway
