#pragma once

#include <thread>

#include "runtime/context.hpp"

namespace floe::ros {

/// Waiting for a peer whose queue is full, where neither side wants to lose anything.
class Patience {
public:
    Patience(const Context& context, Duration most) : context_(context), most_(most) {}

    /// Pauses before the next attempt, which is worth it after this error. It warns once, and
    /// throws at any other error or when the time is up. False if the context has been shut down.
    bool bear(const Error& error, Errc worth_repeating) {
        using namespace std::chrono_literals;
        if (error.code() != worth_repeating) throw Failure(error.message());
        const Time now = Clock::now();
        if (since_ == never) since_ = now;
        if (now - since_ > most_) throw TimedOut(error.message());
        if (now - since_ > 2s && !std::exchange(has_warned_, true)) {
            const std::string message = error.message();
            context_.options().log("still waiting: " + message.substr(0, message.rfind("; ")));
        }
        std::this_thread::sleep_for(std::clamp<Duration>((now - since_) / 8, 20us, 5ms));
        return !context_.is_shut_down();
    }

private:
    const Context& context_;
    Duration most_;
    Time since_ = never;
    bool has_warned_ = false;
};

}  // namespace floe::ros
