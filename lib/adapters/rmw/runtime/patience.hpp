#pragma once

#include <thread>

#include "runtime/context.hpp"

namespace floe::ros {

/// Waiting for a peer whose queue is full, where neither side wants to lose anything.
class Patience {
public:
    Patience(const Context& context, Duration most) : context_(context), most_(most) {}

    /// Pauses before the next attempt. That is worth it after the error of a full queue, and for a
    /// while after that of a full pool, since large messages fill that first. It warns once, and
    /// throws at any other error, when the time is up, and at a shutdown.
    void bear(const Error& error, Errc queue_is_full) {
        using namespace std::chrono_literals;
        const bool lacks_chunk =
            error.code() == Errc::pool_exhausted || error.code() == Errc::out_of_memory;
        if (!lacks_chunk && error.code() != queue_is_full) throw Failure(error.message());
        const Time now = Clock::now();
        if (since_ == never) since_ = now;
        if (lacks_chunk && now - since_ > std::min<Duration>(most_, 5s))
            throw Failure(error.message());
        if (now - since_ > most_ || context_.is_shut_down()) throw TimedOut(error.message());
        if (now - since_ > 2s && !std::exchange(has_warned_, true)) {
            const std::string message = error.message();
            context_.options().log(
                "still waiting: " +
                message.substr(0, std::min(message.rfind(" after "), message.rfind("; "))));
        }
        std::this_thread::sleep_for(std::clamp<Duration>((now - since_) / 8, 20us, 5ms));
    }

private:
    const Context& context_;
    Duration most_;
    Time since_ = never;
    bool has_warned_ = false;
};

}  // namespace floe::ros
