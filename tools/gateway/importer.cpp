#include "importer.hpp"

namespace gateway {

Importer::Importer(Host& host, std::uint64_t origin, std::string topic)
    : host_(host), origin_(origin), topic_(std::move(topic)), tally_(host.journal.tally(topic_)) {}

/// Whether a subscriber that may have had this host's samples before is still here.
bool Importer::is_witnessed() const {
    const floe::Id witness = host_.ledger.witness(origin_, topic_);
    const auto& subscribers = host_.topic(topic_).subscribers;
    return std::any_of(subscribers.begin(), subscribers.end(),
                       [&](const floe::SubscriberInfo& one) {
                           return one.id <= witness && !host_.is_gateway(one.participant);
                       });
}

/// Makes the frame's flow the current one, if it may be. What is turned away here is sent again.
bool Importer::adopt(const Frame& frame) {
    if (flow_ && flow_->run == frame.run && frame.flow <= flow_->id) return frame.flow == flow_->id;
    if (!waiting_.empty()) return false;
    // Every subscriber gets all that a stand-in publishes. So after a break the history is
    // published again only if nobody would see it twice.
    const bool afresh = !flow_ && (names(host_.options.replay, topic_) || !is_witnessed());
    if (afresh) {
        stand_ins_.clear();
        host_.ledger.forget(origin_, topic_);
    }
    flow_ = {frame.run, frame.flow, frame.base, frame.base};
    flow_->given_up = afresh && frame.base != 0;
    // The sender has to start at `base`, and say again who publishes.
    flow_->round = frame.round;
    resend_due_ = frame.base != 0 || frame.number != 0;
    return true;
}

/// Looks up the type of each of its sources. False if it has some, and none is known.
bool Importer::find_types(Load& load) const {
    bool has_found = load.sources.empty();
    for (Source& source : load.sources) {
        source.type = types_.find(source.type_digest);
        has_found = has_found || source.type != nullptr;
    }
    return has_found;
}

void Importer::hear(const Frame& frame, Clock::time_point now) {
    if (frame.kind == Kind::type) return frame.type ? types_.add(*frame.type) : void();
    if (!adopt(frame)) return;
    heard_ = now;
    const bool lacks_types = frame.load && !find_types(*frame.load);
    // An acknowledgement from before a break may have reached the sender after it.
    if (frame.base > flow_->expected && waiting_.empty()) {
        flow_->expected = flow_->done = frame.base;
    }
    if (frame.kind == Kind::probe || flow_->given_up) {
        if (frame.kind == Kind::probe) latest_roster_ = frame.load;
        ack_due_ = true;
        flow_->round = frame.round;
        resend_due_ =
            resend_due_ || frame.number > flow_->expected || std::exchange(wants_types_, false);
    } else if (frame.number == flow_->expected && waiting_cost_ < window &&
               (!lacks_types || frame.load->roster)) {
        // A roster can do without them. Its publishers get their stand-ins from the next one.
        wants_types_ = wants_types_ || lacks_types;
        ++flow_->expected;
        latest_roster_.reset();
        waiting_cost_ += frame.load->cost();
        waiting_.push_back(frame.load);
    }
}

std::optional<Frame> Importer::next_frame() {
    if (!flow_ || (!ack_due_ && !resend_due_)) return std::nullopt;
    Kind kind = Kind::restart;
    if (flow_->given_up) {
        ack_due_ = resend_due_ = false;
    } else {
        kind = std::exchange(ack_due_, false) ? Kind::ack : Kind::resend;
        if (kind == Kind::resend) resend_due_ = false;
    }
    return Frame{0, 0, kind, topic_, flow_->id, flow_->done, 0, flow_->round, nullptr};
}

void Importer::review() {
    version_ = host_.version();
    bool was_flowing = false;
    bool lacks_history = false;
    for (auto& [id, one] : stand_ins_) {
        was_flowing = was_flowing || one.is_open();
        lacks_history = one.review() || lacks_history;
    }
    // A new flow brings the history, but would interrupt a stand-in that was open all along.
    if (flow_ && lacks_history && !was_flowing) {
        discard_waiting();
        flow_->given_up = ack_due_ = true;
    }
}

Clock::time_point Importer::deliver(Clock::time_point now) {
    using namespace std::chrono_literals;
    if (version_ != host_.version()) review();
    if (!waiting_.empty() && now < retry_at_) return retry_at_;
    while (!waiting_.empty()) {
        const std::uint64_t received = tally_.received;
        const Progress progress = use(*waiting_.front(), Clock::now() + 2ms);
        if (progress != Progress::blocked || tally_.received != received) pause_ = {};
        if (progress == Progress::turn_over) return now;
        if (progress == Progress::blocked) {
            retry_at_ = Clock::now() + pause_;
            pause_ = std::min<Clock::duration>(2 * pause_ + 100us, 20ms);
            return retry_at_;
        }
        waiting_cost_ -= waiting_.front()->cost();
        waiting_.pop_front();
        index_ = at_ = 0;
        ++flow_->done;
        ack_due_ = true;
        if (!waiting_.empty() && Clock::now() > now + 2ms) return now;
    }
    return Clock::time_point::max();
}

Importer::Progress Importer::use(const Load& load, Clock::time_point until) {
    if (const char* fault = index_ == 0 ? find_fault(load) : nullptr) {
        tally_.drop(Drop::malformed, std::max<std::size_t>(load.sizes.size(), 1),
                    std::string("a frame was refused: ") + fault);
        return Progress::finished;
    }
    if (load.roster) {
        apply_roster(load);
        return Progress::finished;
    }
    const SharedType& type = load.sources[0].type;
    const auto known = stand_ins_.find(load.sources[0].id);
    if (known != stand_ins_.end() && !are_identical(known->second.type(), type)) {
        tally_.drop(Drop::wrong_type, load.samples(),
                    "a publisher of " + to_string(known->second.type()->sample) + " sent " +
                        to_string(type->sample));
        return Progress::finished;
    }
    StandIn& publisher = stand_in(load.sources[0]);
    if (publisher.is_crowded_out()) make_way_for(publisher);
    publisher.set_offered(true);
    while (index_ < load.sizes.size()) {
        const auto count = static_cast<std::size_t>(
            load.sizes.size() == 1 ? load.bytes.size() : load.header_size + load.sizes[index_]);
        const std::byte* bytes = load.bytes.data() + at_;
        if (!publisher.take(load, index_, bytes, count)) {
            if (!publisher.is_unfit() || !has_waited_out(type) || !is_in_the_way(load, publisher)) {
                return Progress::blocked;
            }
            publisher.give_up(load, index_, count);
        }
        if (!publisher.is_unfit()) unfit_.reset();
        at_ += count;
        if (++index_ % 32 == 0 && Clock::now() > until) return Progress::turn_over;
    }
    return Progress::finished;
}

/// Whether samples of this type have been unfit for a whole peer timeout, from the first call on.
bool Importer::has_waited_out(const SharedType& type) {
    const Clock::time_point now = Clock::now();
    if (!unfit_ || !types_.match(*unfit_->type, *type)) unfit_ = {type, now};
    return now - unfit_->since > host_.options.network.timeout;
}

/// Whether the load's publisher has ended, and another's samples might get through after it.
bool Importer::is_in_the_way(const Load& load, const StandIn& publisher) {
    bool has_ended = false;
    bool has_follower = false;
    const auto consider = [&](const Load& later) {
        const auto is_own = [&](const Source& one) { return one.id == load.sources[0].id; };
        const bool has_others = !std::all_of(later.sources.begin(), later.sources.end(), is_own);
        // The publishers of one host share a type, and only some types have several sizes.
        const bool is_retyped =
            std::any_of(later.sources.begin(), later.sources.end(), [&](const Source& one) {
                return !is_own(one) && one.type && !types_.match(*one.type, *publisher.type());
            });
        has_follower |= is_retyped || (has_others && !publisher.type()->sample.has_fixed_size() &&
                                       publisher.is_open());
        has_ended |= is_retyped || (later.roster && std::none_of(later.sources.begin(),
                                                                 later.sources.end(), is_own));
    };
    for (const auto& later : waiting_) consider(*later);
    if (latest_roster_) consider(*latest_roster_);
    return has_ended && has_follower;
}

void Importer::apply_roster(const Load& load) {
    std::map<floe::Id, StandIn> listed;
    for (const Source& source : load.sources) {
        if (auto known = stand_ins_.extract(source.id)) listed.insert(std::move(known));
    }
    stand_ins_ = std::move(listed);
    for (const Source& source : load.sources) {
        if (source.type || stand_ins_.count(source.id) != 0)
            stand_in(source).set_offered(source.offered);
    }
}

StandIn& Importer::stand_in(const Source& source) {
    if (const auto known = stand_ins_.find(source.id); known != stand_ins_.end()) {
        return known->second;
    }
    // The publishers of one host share a type, so those of another type have ended. Refused ones
    // are only remembered, and make way before they can pile up.
    const bool is_crowded = stand_ins_.size() >= floe::Limits::max_per_topic;
    for (auto one = stand_ins_.begin(); one != stand_ins_.end();) {
        const bool goes = !types_.match(*one->second.type(), *source.type) ||
                          (is_crowded && !one->second.is_open());
        one = goes ? stand_ins_.erase(one) : std::next(one);
    }
    return stand_ins_.try_emplace(source.id, host_, origin_, topic_, source).first->second;
}

// The roster that says which publishers have ended may be waiting behind this very sample. So the
// oldest stand-in goes, and returns with its publisher's next sample or roster if it has one.
void Importer::make_way_for(StandIn& newcomer) {
    const auto oldest = std::find_if(stand_ins_.begin(), stand_ins_.end(),
                                     [](const auto& one) { return one.second.is_open(); });
    if (oldest == stand_ins_.end()) return;
    newcomer.retry();
    if (!newcomer.is_crowded_out()) return;
    stand_ins_.erase(oldest);
    newcomer.retry();
}

void Importer::discard_waiting() {
    waiting_.clear();
    waiting_cost_ = index_ = at_ = 0;
}

void Importer::suspend(std::string_view why) {
    std::size_t samples = 0;
    for (const auto& load : waiting_) samples += load->samples();
    tally_.drop(Drop::unconfirmed, samples - std::min(samples, index_), why);
    discard_waiting();
    flow_.reset();
    for (auto& [id, one] : stand_ins_) one.set_offered(false);
}

bool Importer::expire(Clock::time_point now) {
    const Clock::duration timeout = host_.options.network.timeout;
    if (flow_ && now - heard_ > timeout) {
        suspend("the sending gateway fell silent while they waited for a subscriber here");
    }
    return !flow_ && (stand_ins_.empty() || now - heard_ > 6 * timeout);
}

}  // namespace gateway
