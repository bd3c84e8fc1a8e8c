#pragma once

#include <optional>
#include <thread>

#include "support/process.hpp"

namespace floe::test {

/// A thread that is asleep in a call, which returns a `Result`, once this is made.
class Sleeper {
public:
    template <class Call>
    explicit Sleeper(Call call)
        : thread_([this, call] {
              id_ = gettid();
              if (const auto result = call(); !result) error_ = result.error().code();
              has_returned_ = true;
          }) {
        verify(eventually([this] { return has_returned_ || (id_ != 0 && is_asleep(id_)); }));
        verify(!has_returned_);
    }
    ~Sleeper() { thread_.join(); }

    /// Both wait for the call to return, and end the process if it does not.
    bool succeeds() const { return !error(); }
    std::optional<Errc> error() const {
        verify(eventually([this] { return has_returned_.load(); }));
        return error_;
    }

private:
    std::atomic<pid_t> id_{0};
    std::atomic<bool> has_returned_{false};
    std::optional<Errc> error_;
    std::thread thread_;
};

}  // namespace floe::test
