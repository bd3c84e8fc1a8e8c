#include "inbox.hpp"

#include "floe/log.hpp"

namespace floe::iox {

Inbox::Inbox(Kind kind, std::string topic, const Settings& settings)
    : Source(kind), topic_(std::move(topic)), settings_(settings) {}

void Inbox::set_queue_aside() noexcept {
    trim_aside();
    for (std::size_t left = unread(); left != 0; --left) {
        Received chunk;
        const iox_ChunkReceiveResult result = fetch(chunk);
        if (chunk) aside_.push_back(std::move(chunk));
        if (result == ChunkReceiveResult_TOO_MANY_CHUNKS_HELD_IN_PARALLEL) ++lost_;
    }
    const std::uint64_t skips = skipped();
    arrived_ += skips;
    lost_ += skips;
}

iox_ChunkReceiveResult Inbox::fetch(Received& chunk) noexcept {
    // Bounded, so that a fast publisher whose chunks are all unwanted cannot keep the caller here.
    for (std::uint32_t left = 16 * max_depth; has_queue() && left != 0; --left) {
        auto taken = receive();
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
        if (taken->payload == nullptr) {
            ++lost_;
            complaints_.add(
                {Errc::corrupted, "the header of a chunk on topic '" + printable(topic_) +
                                      "' was overwritten; look for a write outside the payload"});
            return ChunkReceiveResult_UNDEFINED_ERROR;
        }
        if (is_wanted(*taken)) {
            chunk = std::move(*taken);
            return ChunkReceiveResult_SUCCESS;
        }
    }
    return ChunkReceiveResult_NO_CHUNK_AVAILABLE;
}

bool Inbox::is_wanted(const Received& chunk) const noexcept {
    if (!chunk.sample) return true;
    const ChunkHeader& header = chunk.sample.header();
    return header.age <= settings_.history && (header.has_history != 0 || !settings_.needs_history);
}

// Chunks that were set aside are the queue's oldest, so newer ones push them out.
void Inbox::trim_aside() noexcept {
    if (settings_.delivery.lossless || !has_queue()) return;
    for (; !aside_.empty() && aside_.size() + unread() > settings_.delivery.depth; ++lost_) {
        aside_.pop_front();
    }
}

iox_ChunkReceiveResult Inbox::take(const void*& payload) noexcept {
    const Lock lock(mutex_);
    retry();
    if (held_.size() == most_held) {
        if (aside_.empty() && unread() == 0) return ChunkReceiveResult_NO_CHUNK_AVAILABLE;
        return ChunkReceiveResult_TOO_MANY_CHUNKS_HELD_IN_PARALLEL;
    }
    trim_aside();
    Received chunk;
    if (!aside_.empty()) {
        chunk = std::move(aside_.front());
        aside_.pop_front();
    } else if (const auto result = fetch(chunk); !chunk) {
        return result;
    }
    payload = chunk.payload;
    const bool with_user_header = !chunk.sample || (chunk.sample.header().has_user_header != 0 &&
                                                    payload != chunk.sample.data());
    held_.add(payload, std::move(chunk), with_user_header);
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
    for (std::size_t left = unread(); left != 0 && receive(); --left) ++arrived_;
}

bool Inbox::take_loss() noexcept {
    const Lock lock(mutex_);
    trim_aside();
    const std::uint64_t losses = lost_ + skipped();
    return std::exchange(losses_told_, losses) != losses;
}

bool Inbox::look() noexcept {
    retry();
    if (!aside_.empty()) return true;
    if (!settings_.needs_history) return unread() != 0;
    // Only a chunk tells whether its publisher keeps a history.
    Received chunk;
    const iox_ChunkReceiveResult result = fetch(chunk);
    if (chunk) {
        aside_.push_back(std::move(chunk));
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
    retry();
    // In this order, a chunk that is pushed out between the two is not missed.
    const std::uint64_t waiting = unread();
    const std::uint64_t arrivals = arrived_ + waiting + skipped();
    return std::exchange(arrivals_told_, arrivals) != arrivals && is_ready();
}

void Inbox::leave() noexcept {
    const Lock lock = lock_at_exit(mutex_);
    if (!lock) return;
    held_.leave();
    aside_.clear();
    close_endpoints();
}

}  // namespace floe::iox
