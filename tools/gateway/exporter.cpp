#include "exporter.hpp"

#include <algorithm>

namespace gateway {

Exporter::Exporter(Host& host, floe::PatternSubscriber& pattern, floe::Match match,
                   std::uint64_t flow)
    : host_(host),
      pattern_(pattern),
      topic_(std::move(match.topic)),
      tally_(host.journal.tally(topic_)),
      flow_(flow),
      lossless_(match.subscriber.delivery().lossless),
      is_partial_(!lossless_ && names(host.options.lossless, topic_)),
      fitted_type_(published_type()) {
    if (is_partial_) tell_of_loss();
    use(std::move(match.subscriber));
}

void Exporter::meet(floe::Match match) {
    const bool is_lossless = match.subscriber.delivery().lossless;
    if (is_lossless ? !is_partial_ : !lossless_) return;
    if (lossless_ && match.subscriber.publisher_count() == 0) {
        const char* why = "a publisher is not forwarded: it could not be held back, and has gone";
        tally_.drop(Drop::skipped,
                    match.subscriber.drain([](const auto& /*dropped*/) {}).value_or(0), why);
        // Unless another such publisher has just come.
        if (floe::PatternSubscriber::retire(match.subscriber))
            return host_.journal.tell("warning", topic_, why);
    }
    auto whole = pattern_.subscribe(topic_, false);
    if (!whole) {
        return host_.journal.tell("warning", topic_,
                                  "a publisher is not forwarded: " + whole.error().message());
    }
    if (lossless_) tell_of_loss();
    lossless_ = is_partial_ = false;
    successor_.reset();
    // `whole` starts only with the history.
    salvage();
    use(std::move(match.subscriber));
    salvage();
    use(std::move(*whole));
}

void Exporter::salvage() {
    for (std::size_t left = subscriber_->unread(); left != 0; --left) {
        const auto sample = subscriber_->take();
        const Tracked* publisher = sample ? admit(*sample) : nullptr;
        if (publisher == nullptr) continue;
        if (replay_ || window_.is_full()) {
            ++gaps_;
        } else {
            window_.pack(*sample, publisher->source, *publisher->scrubbers, false);
        }
    }
}

void Exporter::tell_of_loss() const {
    host_.journal.tell(
        "warning", topic_,
        "forwarding may drop samples despite --lossless: a publisher has never_block "
        "set, or lacks allow_lossless_readers in a segment that the gateway may only "
        "read");
}

void Exporter::use(floe::UntypedSubscriber subscriber) {
    subscriber_.emplace(std::move(subscriber));
    last_error_.reset();
    must(host_.waits.attach(*subscriber_, 0, floe::Report::on_arrival));
}

std::optional<floe::SampleType> Exporter::published_type() const {
    const auto& listed = host_.topic(topic_).publishers;
    return listed.empty() ? std::nullopt : std::optional(listed.front().type);
}

void Exporter::refit() {
    const auto type = published_type();
    if (!lossless_ || successor_ || !type || type == fitted_type_) return;
    auto opened = pattern_.subscribe(topic_, lossless_);
    if (!opened) return;
    fitted_type_ = type;
    successor_.emplace(std::move(*opened));
}

void Exporter::review() {
    version_ = host_.version();
    history_ = 0;
    const auto& listed = host_.topic(topic_).publishers;
    for (const floe::PublisherInfo& publisher : listed) {
        history_ += publisher.history;
        if (!host_.is_gateway(publisher.participant)) note_publisher(publisher.id, publisher.type);
        has_stand_ins_ = has_stand_ins_ || (publisher.participant != host_.participant.id() &&
                                            host_.is_gateway(publisher.participant));
    }
    roster_due_ = true;
    // Publishers take turns, so this many takes reach every sample that is waiting now.
    takes_before_roster_ = subscriber_->unread() * (publishers_.size() + listed.size() + 1);
    refit();
}

void Exporter::note_publisher(floe::Id id, const floe::SampleType& type) {
    if (id <= youngest_.id) return;
    youngest_.id = id;
    youngest_.set_type(share(type));
}

bool Exporter::collect() {
    constexpr int turn = 4096;
    int taken = 0;
    for (; taken < turn; ++taken) {
        if (replay_) {
            if (window_.is_full()) break;
            advance_replay();
            continue;
        }
        if (version_ != host_.version()) review();
        if (roster_due_ && takes_before_roster_ == 0 && !successor_ && !window_.is_full()) {
            add_roster();
        }
        if (window_.is_full()) {
            if (!lossless_) trim();
            break;
        }
        const auto sample = subscriber_->take();
        // The successor holds the publishers back meanwhile, so this does run dry.
        if (!sample && successor_) {
            use(*std::exchange(successor_, std::nullopt));
            review();
            continue;
        }
        if (!sample) {
            found_nothing(sample.error());
            if (roster_due_ && !window_.is_full()) add_roster();
            break;
        }
        if (takes_before_roster_ != 0) --takes_before_roster_;
        if (const Tracked* publisher = admit(*sample)) {
            window_.pack(*sample, publisher->source, *publisher->scrubbers, lossless_);
        }
    }
    return taken == turn;
}

void Exporter::found_nothing(const floe::Error& error) {
    takes_before_roster_ = 0;
    if (error.code() == floe::Errc::empty || last_error_ == error.code()) return;
    last_error_ = error.code();
    host_.journal.tell("warning", topic_, "a publisher is not forwarded: " + error.message());
}

/// The size of a slice was unknown when the depth was chosen, so a queue of large ones is cut here.
void Exporter::trim() {
    const floe::TopicInfo& topic = host_.topic(topic_);
    if (!topic.type || topic.type->has_fixed_size()) return;
    const auto most = [&] {
        const std::uint64_t each = waiting_bytes / std::max<std::uint64_t>(largest_, 1);
        return std::max(history_, std::max<std::uint64_t>(each, 2) * topic.publishers.size());
    };
    for (std::size_t left = subscriber_->unread(); left > most(); --left) {
        const auto sample = subscriber_->take();
        if (!sample) return;
        if (admit(*sample) != nullptr) ++gaps_;
        if (version_ != host_.version()) return;  // `topic` is gone.
    }
}

Exporter::Tracked& Exporter::track(const floe::UntypedSample& sample) {
    Tracked& tracked = publishers_[sample.publisher()];
    if (tracked.next) return tracked;

    tracked.scrubbers.emplace(subscriber_->last_type());
    tracked.source.set_type(share(subscriber_->last_type()));
    host_.refresh();
    roster_due_ = true;
    roster_.reset();
    tracked.source.id = sample.publisher();
    tracked.is_stand_in = host_.is_gateway(sample.origin());
    if (!tracked.is_stand_in) note_publisher(sample.publisher(), subscriber_->last_type());
    tracked.next = sample.sequence();
    for (const floe::PublisherInfo& info : host_.topic(topic_).publishers) {
        if (info.id != sample.publisher()) continue;
        tracked.source.history = info.history;
        // A publisher that came after the subscriber is owed from its start in any case.
        if (info.newest && info.id > subscriber_->id()) {
            tracked.next = info.newest->sequence + 1 - info.published;
        }
    }
    return tracked;
}

const Exporter::Tracked* Exporter::admit(const floe::UntypedSample& sample) {
    largest_ = std::max<std::uint64_t>(largest_, sample.header_size() + sample.size());
    Tracked& tracked = track(sample);
    if (tracked.is_stand_in || sample.sequence() < *tracked.next) return nullptr;
    gaps_ += sample.sequence() - *tracked.next;
    tracked.next = sample.sequence() + 1;
    return &tracked;
}

Load Exporter::roster() const {
    const floe::TopicInfo& topic = host_.topic(topic_);
    Load load;
    load.roster = true;
    load.lossless = lossless_;
    for (const floe::PublisherInfo& info : topic.publishers) {
        if (host_.is_gateway(info.participant)) continue;
        const auto known = publishers_.find(info.id);
        load.sources.emplace_back(Source{info.id, info.history, info.offered})
            .set_type(known != publishers_.end() ? known->second.source.type : share(info.type));
    }
    return load;
}

void Exporter::add_roster() {
    roster_due_ = false;
    Load load = roster();
    std::map<floe::Id, Tracked> remaining;
    for (const floe::PublisherInfo& info : host_.topic(topic_).publishers) {
        if (auto known = publishers_.extract(info.id)) remaining.insert(std::move(known));
    }
    for (const Source& source : load.sources) remaining[source.id].source = source;
    publishers_ = std::move(remaining);
    if (load.sources.empty()) publishers_.clear();
    if (roster_ == load.sources) return;
    roster_ = load.sources;
    window_.add(std::move(load));
}

std::optional<Frame> Exporter::next_of_window() {
    std::optional<Frame> frame =
        std::exchange(probe_due_, false) ? window_.probe() : window_.next_frame();
    if (frame && frame->kind == Kind::probe && lossless_ && !window_.is_empty()) {
        Load latest = roster();
        if (latest.sources.empty() && youngest_.type) latest.sources = {youngest_};
        frame->load = std::make_shared<Load>(std::move(latest));
    }
    return frame;
}

std::optional<Frame> Exporter::next_frame() {
    if (ready_.empty()) {
        std::optional<Frame> next = next_of_window();
        if (!next) return std::nullopt;
        for (std::size_t at = 0; next->load && at < next->load->sources.size(); ++at) {
            const SharedType& type = next->load->sources[at].type;
            if (sent_types_.find(type->digest)) continue;
            sent_types_.add(type);
            ready_.push_back({0, 0, Kind::type, {}, 0, 0, 0, 0, nullptr, type});
        }
        ready_.push_back(std::move(*next));
    }
    Frame frame = std::move(ready_.front());
    ready_.pop_front();
    frame.topic = topic_;
    frame.flow = flow_;
    return frame;
}

void Exporter::hear(const Frame& answer) {
    if (answer.kind == Kind::ack) {
        tally_.sent += window_.confirm(answer.number);
    } else if (window_.go_back(answer.round)) {
        sent_types_ = {};
        ready_.clear();
        roster_due_ = true;
        roster_.reset();
    }
}

void Exporter::restart(std::uint64_t flow) {
    std::deque<Load> unconfirmed = std::exchange(window_, {}).unconfirmed();
    if (replay_) {
        std::move(replay_->unconfirmed.begin(), replay_->unconfirmed.end(),
                  std::back_inserter(unconfirmed));
    }
    flow_ = flow;
    sent_types_ = {};
    ready_.clear();
    roster_due_ = true;
    roster_.reset();
    auto history = pattern_.subscribe(topic_, lossless_);
    if (!history) {
        host_.journal.tell("warning", topic_, "no history is sent: " + history.error().message());
        replay_.reset();
        for (Load& load : unconfirmed) window_.add(std::move(load));
        return;
    }
    std::map<floe::Id, std::uint64_t> owed;
    for (const Load& load : unconfirmed) {
        if (!load.roster) owed.try_emplace(load.sources[0].id, load.first);
    }
    for (const auto& [id, tracked] : publishers_) {
        if (tracked.next && !tracked.is_stand_in) owed.try_emplace(id, *tracked.next);
    }
    replay_ = Replay{std::move(*history), std::move(unconfirmed), std::move(owed)};
}

// It ends, since the other subscriber takes nothing meanwhile and so holds the publishers back.
void Exporter::advance_replay() {
    const auto sample = replay_->history.take();
    if (!sample) {
        for (Load& load : replay_->unconfirmed) window_.add(std::move(load));
        return replay_.reset();
    }
    const auto owed = replay_->owed.find(sample->publisher());
    const auto tracked = publishers_.find(sample->publisher());
    if (owed != replay_->owed.end() && tracked != publishers_.end() &&
        sample->sequence() < owed->second) {
        std::optional<Scrubbers>& scrubbers = tracked->second.scrubbers;
        if (!scrubbers) scrubbers.emplace(replay_->history.last_type());
        window_.pack(*sample, tracked->second.source, *scrubbers, true);
    }
}

void Exporter::tick() {
    probe_due_ = true;
    count_skipped(subscriber_->lost());
}

// A gap shows only once a later sample is taken. `lost` knows at once, but includes stand-ins.
void Exporter::count_skipped(std::uint64_t lost) {
    const std::uint64_t known = std::max({skipped_, gaps_, has_stand_ins_ ? 0 : lost});
    tally_.drop(Drop::skipped, known - std::exchange(skipped_, known),
                "they were published faster than the link took them; see --lossless");
}

bool Exporter::retire() {
    if (version_ != host_.version() || roster_due_ || !publishers_.empty() || successor_ ||
        !is_idle())
        return false;
    const auto lost = floe::PatternSubscriber::retire(*subscriber_);
    if (lost) count_skipped(*lost);
    return lost.has_value();
}

void Exporter::abandon(std::string_view why) {
    std::uint64_t unconfirmed = window_.samples();
    if (replay_) {
        for (const Load& load : replay_->unconfirmed) unconfirmed += load.samples();
    }
    for (std::size_t left = subscriber_->unread(); left != 0; --left) {
        const auto sample = subscriber_->take();
        if (sample && admit(*sample) != nullptr) ++unconfirmed;
    }
    count_skipped(subscriber_->lost());
    tally_.drop(Drop::unconfirmed, unconfirmed, why);
}

}  // namespace gateway
