#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include <floe/participant.hpp>

#include "messages/failure.hpp"

namespace floe::ros {

/// A thread that watches queues which no wait set can: see `Inbox`. It starts when it is needed,
/// and another for each `max_sources` queues. Thread-safe.
class Relay {
public:
    Relay(std::shared_ptr<const Participant> participant, const char* thread_name)
        : participant_(std::move(participant)) {
        thread_.name = thread_name;
    }

    /// `attach` attaches one source to the listener that it is given.
    template <class Attach>
    void add(Attach attach) {
        const std::lock_guard lock(mutex_);
        for (Listener& listener : listeners_) {
            if (attach(listener)) return;
        }
        checked(attach(listeners_.emplace_back(checked(participant_->listener(thread_)))));
    }

private:
    std::shared_ptr<const Participant> participant_;
    ThreadOptions thread_;
    std::mutex mutex_;
    std::deque<Listener> listeners_;
};

/// There are two, since a user's callback may wait for a deep queue to be emptied.
struct Relays {
    explicit Relays(const std::shared_ptr<const Participant>& participant)
        : calling(participant, "floe-callbacks"), draining(participant, "floe-backlogs") {}

    Relay calling;
    Relay draining;
};

}  // namespace floe::ros
