#include "inbox.hpp"

#include "names.hpp"
#include "runtime.hpp"

namespace floe::iox {
namespace {

/// Whether floe objects to one of the topic's publishers. iceoryx just does not connect those.
bool is_refusal(Errc code) noexcept {
    return code == Errc::delivery_mismatch || code == Errc::type_mismatch ||
           code == Errc::permission_denied;
}

}  // namespace

Inbox::Inbox(Kind kind, std::string topic, const Settings& settings)
    : Source(kind), topic_(std::move(topic)), settings_(settings) {}

void Inbox::open() noexcept {
    const Lock lock(mutex_);
    if (!subscriber_) subscribe();
}

void Inbox::subscribe() noexcept {
    const auto member = participant();
    auto made = member->subscriber<ChunkWord[]>(topic_, settings_.delivery,
                                                {settings_.history, most_held, forever});
    if (made) {
        subscriber_ = std::move(*made);
        watch_.reset();
        return wire(subscriber_, true);
    }
    if (!is_refusal(made.error().code())) die(made.error().message());
    complaints_.add(made.error());
    if (watch_) return;
    watch_ = or_die(member->discovery(literal_pattern(topic_)));
    wire(watch_, true);
    // The publisher may have gone before the watch began.
    subscribe();
}

void Inbox::retry_if_refused() noexcept {
    if (!watch_) return;
    bool changed = false;
    while (watch_->take()) changed = true;
    if (changed) subscribe();
}

void Inbox::close() noexcept {
    const Lock lock(mutex_);
    watch_.reset();
    if (!subscriber_) return;
    trim_aside();
    for (std::size_t left = unread(); left != 0; --left) {
        ChunkSample sample;
        const iox_ChunkReceiveResult result = fetch(sample);
        if (sample) aside_.push_back(std::move(sample));
        if (result == ChunkReceiveResult_TOO_MANY_CHUNKS_HELD_IN_PARALLEL) ++lost_;
    }
    const std::uint64_t skips = skipped();
    arrived_ += skips;
    lost_ += skips;
    subscriber_.reset();
    nudge();
}

Inbox::State Inbox::state() noexcept {
    const Lock lock(mutex_);
    retry_if_refused();
    return subscriber_ ? State::open : watch_ ? State::refused : State::closed;
}

iox_ChunkReceiveResult Inbox::fetch(ChunkSample& sample) noexcept {
    // Bounded, so that a fast publisher whose chunks are all unwanted cannot keep the caller here.
    for (std::uint32_t left = 16 * max_depth; subscriber_ && left != 0; --left) {
        auto taken = subscriber_->take();
        if (!taken) {
            const Errc code = taken.error().code();
            if (code == Errc::empty) break;
            if (code == Errc::limit_reached) {
                if (unread() == 0) break;
                return ChunkReceiveResult_TOO_MANY_CHUNKS_HELD_IN_PARALLEL;
            }
            complaints_.add(taken.error());
            if (is_refusal(code)) break;
            return ChunkReceiveResult_UNDEFINED_ERROR;
        }
        ++arrived_;
        if (checked_payload(*taken) == nullptr ||
            (*taken)[0].bytes.payload_offset < sizeof(ChunkHeader) + settings_.user_header) {
            ++lost_;
            complaints_.add(
                {Errc::corrupted, "the header of a chunk on topic '" + printable(topic_) +
                                      "' was overwritten; look for a write outside the payload"});
            return ChunkReceiveResult_UNDEFINED_ERROR;
        }
        const ChunkHeader& header = (*taken)[0].bytes;
        if (header.age <= settings_.history &&
            (header.has_history != 0 || !settings_.needs_history)) {
            sample = std::move(*taken);
            return ChunkReceiveResult_SUCCESS;
        }
    }
    return ChunkReceiveResult_NO_CHUNK_AVAILABLE;
}

// Chunks that were set aside are the queue's oldest, so newer ones push them out.
void Inbox::trim_aside() noexcept {
    if (settings_.delivery.lossless || !subscriber_) return;
    for (; !aside_.empty() && aside_.size() + unread() > settings_.delivery.depth; ++lost_) {
        aside_.pop_front();
    }
}

iox_ChunkReceiveResult Inbox::take(const void*& payload) noexcept {
    const Lock lock(mutex_);
    retry_if_refused();
    if (held_.size() == most_held) {
        if (aside_.empty() && unread() == 0) return ChunkReceiveResult_NO_CHUNK_AVAILABLE;
        return ChunkReceiveResult_TOO_MANY_CHUNKS_HELD_IN_PARALLEL;
    }
    trim_aside();
    ChunkSample sample;
    if (!aside_.empty()) {
        sample = std::move(aside_.front());
        aside_.pop_front();
    } else if (const auto result = fetch(sample); !sample) {
        return result;
    }
    payload = payload_of(sample.data());
    held_.add(payload, std::move(sample));
    return ChunkReceiveResult_SUCCESS;
}

void Inbox::release(const void* payload) noexcept {
    const Lock lock(mutex_);
    const bool was_at_limit = held_.size() == most_held;
    if (!held_.remove(payload) || !was_at_limit) return;
    ++arrived_;  // Whatever waits is an event again.
    nudge();
}

void Inbox::release_queued() noexcept {
    const Lock lock(mutex_);
    aside_.clear();
    for (std::size_t left = unread(); left != 0 && subscriber_->take(); --left) ++arrived_;
}

bool Inbox::take_loss() noexcept {
    const Lock lock(mutex_);
    trim_aside();
    const std::uint64_t losses = lost_ + skipped();
    return std::exchange(losses_told_, losses) != losses;
}

bool Inbox::look() noexcept {
    retry_if_refused();
    if (!aside_.empty()) return true;
    if (!settings_.needs_history) return unread() != 0;
    // Only a chunk tells whether its publisher keeps a history.
    ChunkSample sample;
    const iox_ChunkReceiveResult result = fetch(sample);
    if (sample) {
        aside_.push_back(std::move(sample));
        nudge();  // floe's wait set no longer sees it.
    }
    return result != ChunkReceiveResult_NO_CHUNK_AVAILABLE;
}

bool Inbox::has_data() noexcept {
    const Lock lock(mutex_);
    return look();
}

bool Inbox::can_take() noexcept {
    const Lock lock(mutex_);
    return is_ready();
}

bool Inbox::take_event() noexcept {
    const Lock lock(mutex_);
    retry_if_refused();
    // In this order, a chunk that is pushed out between the two is not missed.
    const std::uint64_t waiting = unread();
    const std::uint64_t arrivals = arrived_ + waiting + skipped();
    return std::exchange(arrivals_told_, arrivals) != arrivals && is_ready();
}

void Inbox::wire_all(bool on) noexcept {
    wire(subscriber_, on);
    wire(watch_, on);
}

void Inbox::leave() noexcept {
    const Lock lock = lock_at_exit(mutex_);
    if (!lock) return;
    held_.leave();
    aside_.clear();
    watch_.reset();
    subscriber_.reset();
}

}  // namespace floe::iox
