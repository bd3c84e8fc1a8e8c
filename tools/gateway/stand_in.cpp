#include "stand_in.hpp"

namespace gateway {

StandIn::StandIn(Host& host, std::uint64_t origin, const std::string& topic, const Source& source)
    : host_(host),
      origin_(origin),
      topic_(topic),
      tally_(host.journal.tally(topic)),
      source_(source),
      type_(source_.type->sample) {
    open();
}

void StandIn::refuse(Drop kind, std::string why) {
    if (why != reason_) host_.journal.tell("refused", topic_, why);
    refusal_ = kind;
    reason_ = std::move(why);
}

void StandIn::open() {
    is_crowded_out_ = false;
    tried_version_ = host_.version();
    tried_at_ = Clock::now();
    // floe lets a publisher in over a subscriber of another type, whose own publisher would then be
    // locked out.
    for (const floe::SubscriberInfo& subscriber : host_.topic(topic_).subscribers) {
        if (!subscriber.type || *subscriber.type == type_) continue;
        return refuse(Drop::wrong_type,
                      "another host publishes " + to_string(type_) +
                          ", and a subscriber here expects " + to_string(*subscriber.type) + ": " +
                          first_difference(type_, "at the publisher", *subscriber.type, "here") +
                          "; use one type on all hosts");
    }
    auto place = host_.reserve_stand_in();
    auto entry = place ? host_.ledger.claim(origin_, topic_, source_.id) : nullptr;
    if (!entry) {
        is_crowded_out_ = true;
        return refuse(Drop::no_publisher,
                      "stand-ins fill half of the domain's publishers, or number " +
                          std::to_string(Ledger::capacity) +
                          "; narrow --receive, or raise [limits] publishers");
    }

    floe::PublisherOptions options;
    options.segment = host_.options.segment;
    options.history = source_.history;
    options.offered = source_.offered;
    // Long enough for a subscriber that runs. For any other, the caller comes back later.
    options.max_block = std::chrono::microseconds(500);
    const floe::PoolInfo* pool = pool_for(host_.pools(options.segment), type_);
    auto history_share = pool != nullptr ? host_.reserve_history(*pool, options.history) : nullptr;
    auto opened = host_.participant.untyped_publisher(topic_, type_, options);
    if (!opened) {
        const floe::Errc code = opened.error().code();
        is_crowded_out_ = code == floe::Errc::limit_reached &&
                          host_.topic(topic_).publishers.size() >=
                              host_.participant.config().limits.publishers_per_topic;
        return refuse(code == floe::Errc::type_mismatch      ? Drop::wrong_type
                      : code == floe::Errc::too_large        ? Drop::too_large
                      : code == floe::Errc::invalid_argument ? Drop::malformed
                                                             : Drop::no_publisher,
                      opened.error().message());
    }
    if (options.history < source_.history) {
        host_.journal.tell("warning", topic_,
                           "a history of " + std::to_string(source_.history) + " is cut to " +
                               std::to_string(options.history) +
                               " for lack of room in its pool; raise that pool's count");
    }
    publisher_.emplace(std::move(*opened));
    place_ = std::move(place);
    history_share_ = std::move(history_share);
    entry_ = std::move(entry);
    const std::uint64_t position = entry_->position.load(std::memory_order_relaxed);
    tally_.drop(Drop::unconfirmed, position % 2, "the last gateway was killed as it published it");
    entry_->position.store(position - position % 2, std::memory_order_relaxed);
    note_witnesses();
}

void StandIn::retry() {
    if (publisher_) return;
    const bool is_for_type = refusal_ == Drop::wrong_type || refusal_ == Drop::malformed;
    // The view does not change for a publisher that was withdrawn, or came and went unseen.
    const bool is_due = tried_version_ != host_.version() ||
                        Clock::now() - tried_at_ > std::chrono::milliseconds(200);
    if (!is_for_type || is_due) open();
}

bool StandIn::review() {
    if (publisher_) {
        note_witnesses();
        return false;
    }
    open();
    return publisher_ && was_refused_samples_ && source_.history != 0;
}

void StandIn::note_witnesses() {
    if (!publisher_->is_offered()) return;
    for (const floe::SubscriberInfo& subscriber : host_.topic(topic_).subscribers) {
        if (host_.is_gateway(subscriber.participant)) continue;
        entry_->witness = std::max(entry_->witness, subscriber.id);
    }
}

void StandIn::set_offered(bool offered) {
    source_.offered = offered;
    if (!publisher_ || publisher_->is_offered() == offered) return;
    if (offered) {
        publisher_->offer();
        note_witnesses();
    } else {
        publisher_->withdraw();
        loan_.reset();
    }
}

std::uint64_t StandIn::next() const {
    return entry_->position.load(std::memory_order_relaxed) / 2;
}

void StandIn::pass(std::uint64_t sequence) {
    entry_->position.store(2 * (sequence + 1), std::memory_order_relaxed);
}

// A short one is only a subscriber that sets the pace.
void StandIn::note_lack_of_chunks(const floe::Error& error) {
    if (!lack_due_) lack_due_ = Clock::now() + std::chrono::seconds(1);
    if (Clock::now() < *lack_due_) return;
    lack_due_ = Clock::time_point::max();
    host_.journal.tell("refused", topic_, error.message());
}

void StandIn::give_up(const Load& load, std::size_t index, std::size_t count) {
    const bool ends = load.offset + count == type_.header.size + load.sizes[index];
    // An open one passes over the sample's other pieces by itself.
    tally_.drop(refusal_, ends || publisher_ ? 1 : 0, reason_);
    if (!publisher_) return;
    dropped_sequence_ = load.first + index;
    pass(*dropped_sequence_);
}

bool StandIn::begin(const Load& load, std::uint64_t sequence, std::uint64_t size) {
    if (next() != 0 && sequence > next()) {
        tally_.drop(Drop::missed, sequence - next(),
                    "they never arrived; the sending gateway skipped them, or was away");
        pass(sequence - 1);
    }
    const auto drop = [&](Drop kind, const std::string& why) {
        tally_.drop(kind, 1, why);
        dropped_sequence_ = sequence;
        pass(sequence);
        return true;
    };
    loan_.reset();
    if (!type_.admits(size)) {
        return drop(Drop::wrong_size, "a payload of " + std::to_string(size) +
                                          " bytes cannot be a " + to_string(type_));
    }
    auto loaned =
        publisher_->loan(static_cast<std::size_t>(std::min<std::uint64_t>(size, SIZE_MAX)));
    const bool too_large = !loaned && loaned.error().code() == floe::Errc::too_large;
    is_unfit_ = too_large;
    if (!loaned) {
        if (!load.lossless) {
            return drop(too_large ? Drop::too_large : Drop::no_chunk, loaned.error().message());
        }
        if (too_large) {
            refuse(Drop::too_large, loaned.error().message());
        } else {
            note_lack_of_chunks(loaned.error());
        }
        return false;
    }
    lack_due_.reset();
    loan_ = std::move(*loaned);
    loan_sequence_ = sequence;
    filled_ = 0;
    return true;
}

bool StandIn::take(const Load& load, std::size_t index, const std::byte* bytes, std::size_t count) {
    const std::uint64_t sequence = load.first + index;
    const std::uint64_t size = load.sizes[index];
    const std::uint64_t total = type_.header.size + size;
    const std::uint64_t end = load.offset + count;
    const std::uint64_t ending = end == total ? 1 : 0;
    if (load.lossless) retry();
    if (!publisher_) {
        is_unfit_ = refusal_ != Drop::no_publisher;
        if (load.lossless) return false;
        was_refused_samples_ = true;
        tally_.drop(refusal_, ending, reason_);
        return true;
    }
    if (sequence < next()) {
        if (sequence != dropped_sequence_) tally_.repeats += ending;
        return true;
    }
    const auto is_begun = [&] {
        return loan_ && loan_sequence_ == sequence && loan_.size() == size;
    };
    if (is_begun() && filled_ == total && end == total) return publish(load, sequence);

    if (load.offset == 0) {
        if (!begin(load, sequence, size)) return false;
        if (!loan_) return true;
    } else if (!is_begun() || filled_ != load.offset) {
        loan_.reset();
        tally_.drop(Drop::malformed, ending, "a sample's earlier pieces are missing");
        return true;
    }
    const std::size_t header = loan_.header_size();
    const auto offset = static_cast<std::size_t>(load.offset);
    const std::size_t in_header = offset < header ? std::min(count, header - offset) : 0;
    if (in_header != 0) std::copy_n(bytes, in_header, loan_.header() + offset);
    if (count > in_header) {
        std::copy_n(bytes + in_header, count - in_header,
                    loan_.data() + (offset + in_header - header));
    }
    filled_ = end;
    return end < total || publish(load, sequence);
}

// The ledger is written first, so a kill in between loses this sample and never repeats it.
bool StandIn::publish(const Load& load, std::uint64_t sequence) {
    const std::uint64_t before = entry_->position.load(std::memory_order_relaxed);
    entry_->position.store(2 * (sequence + 1) + 1, std::memory_order_relaxed);
    const auto published = publisher_->publish(std::move(loan_));
    if (!published && (load.lossless || published.error().code() == floe::Errc::timed_out)) {
        entry_->position.store(before, std::memory_order_relaxed);
        return false;
    }
    pass(sequence);
    if (published) {
        ++tally_.received;
    } else {
        loan_.reset();
        tally_.drop(Drop::no_publisher, 1, published.error().message());
    }
    return true;
}

}  // namespace gateway
