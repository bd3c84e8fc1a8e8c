#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include <floe/participant.hpp>

#include "messages/failure.hpp"

namespace floe::ros {

/// The threads that watch queues which no wait set can: see `Inbox`. The first starts when it is
/// needed, and another for each `max_sources` queues. Thread-safe.
class Relay {
public:
    explicit Relay(std::shared_ptr<const Participant> participant)
        : participant_(std::move(participant)) {}

    /// `attach` attaches one source to the listener that it is given.
    template <class Attach>
    void add(Attach attach) {
        const std::lock_guard lock(mutex_);
        for (Listener& listener : listeners_) {
            if (attach(listener)) return;
        }
        ThreadOptions thread;
        thread.name = "floe-relay";
        checked(attach(listeners_.emplace_back(checked(participant_->listener(thread)))));
    }

private:
    std::shared_ptr<const Participant> participant_;
    std::mutex mutex_;
    std::deque<Listener> listeners_;
};

}  // namespace floe::ros
