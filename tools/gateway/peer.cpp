#include "peer.hpp"

namespace gateway {

bool Peer::hear(Hello hello, Clock::time_point now) {
    const Journal& journal = context_.host.journal;
    const bool hears_us =
        std::find(hello.hears.begin(), hello.hears.end(), context_.run) != hello.hears.end();
    const bool is_new_run = hello.run != hello_.run;
    if (!is_new_run && hello_.leaving) return false;
    const bool is_news = is_new_run || !audible(now);
    if (is_new_run) outbox_.reset();
    if (is_new_run || hello.wants != hello_.wants) {
        version_ = 0;
        is_settled_ = false;
    }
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
    exporters_.erase(found);
    version_ = 0;
    is_settled_ = false;
}

void Peer::open_exporters() {
    Host& host = context_.host;
    for (auto one = exporters_.begin(); one != exporters_.end();) {
        const bool is_wanted = names(hello_.wants, one->first);
        if (!is_wanted) one->second.abandon(hello_.name + " no longer receives the topic");
        one = is_wanted ? std::next(one) : exporters_.erase(one);
    }
    version_ = host.version();
    std::map<std::string, std::string> failures;
    for (const floe::TopicInfo& topic : host.topics()) {
        const bool is_published = std::any_of(
            topic.publishers.begin(), topic.publishers.end(), [&](const floe::PublisherInfo& one) {
                return one.offered && !host.is_gateway(one.participant);
            });
        if (!is_published || exporters_.count(topic.name) != 0 ||
            !names(host.options.send, topic.name) || !names(hello_.wants, topic.name)) {
            continue;
        }
        try {
            exporters_.try_emplace(topic.name, host, topic.name, ++context_.flows, is_settled_);
        } catch (const std::runtime_error& error) {
            failures[topic.name] = error.what();
            if (failures_[topic.name] == error.what()) continue;
            host.journal.tell("warning", topic.name, std::string("not forwarded: ") + error.what());
        }
    }
    failures_ = std::move(failures);
    is_settled_ = true;
}

Clock::time_point Peer::work(Clock::time_point now) {
    Clock::time_point again = Clock::time_point::max();
    if (is_up_ && version_ != context_.host.version()) open_exporters();
    for (auto& [topic, importer] : importers_) again = std::min(again, importer.deliver(now));
    for (auto one = exporters_.begin(); one != exporters_.end();) {
        if (one->second.collect()) again = now;
        if (one->second.is_lossless() || !one->second.is_finished()) {
            ++one;
            continue;
        }
        one->second.abandon("its publishers have ended");
        one = exporters_.erase(one);
        version_ = 0;
        again = now;
    }
    if (close_longest_idle()) again = now;
    if (outbox_) send();
    return again;
}

// A publisher may be linking to a lossless subscriber just as that closes, and would then send to
// nobody. So those go only to make room, and the one least likely to be used goes first.
bool Peer::close_longest_idle() {
    constexpr std::size_t most_idle = 256;
    if (exporters_.size() <= most_idle) return false;
    std::size_t idle = 0;
    auto longest = exporters_.end();
    for (auto one = exporters_.begin(); one != exporters_.end(); ++one) {
        if (!one->second.is_finished()) continue;
        if (++idle == 1 || one->second.last_change() < longest->second.last_change()) longest = one;
    }
    if (idle <= most_idle) return false;
    longest->second.abandon("its publishers have ended");
    exporters_.erase(longest);
    version_ = 0;
    return true;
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
    if (!failures_.empty()) version_ = 0;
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
    failures_.clear();
    outbox_.reset();
    is_up_ = is_settled_ = false;
    version_ = 0;
}

}  // namespace gateway
