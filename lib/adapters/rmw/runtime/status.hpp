#pragma once

#include <vector>

#include "contract/qos.hpp"
#include "runtime/waitable.hpp"

namespace floe::ros {

/// One of an endpoint's QoS events. It is ready from a change until the next `take`.
class Status final : public Waitable {
public:
    struct Count {
        std::int64_t total = 0;
        std::int64_t change = 0;  ///< Since the last `take`.
    };
    struct Values {
        Count count;  ///< Of what has happened. For liveliness, of the living publishers.
        /// For liveliness, of the other publishers. For matches, of those that are still there.
        Count second;
        Policy last_policy = Policy::none;
    };

    /// What an `rmw_event_t` holds. That may outlast its endpoint, as in Humble's rclcpp, and rmw
    /// does not tell a middleware of its end. So it can neither point to a status nor own one.
    using Key = std::uintptr_t;

    ~Status() override;

    /// It is the same at each call, and never 0.
    Key key();
    /// Null if that status has gone.
    static std::shared_ptr<Status> find(Key key);

    /// Each does nothing for zeros.
    void add(std::int64_t count, Policy policy = Policy::none) { record(count, 0, policy); }
    void add_both(std::int64_t count, std::int64_t second) { record(count, second, Policy::none); }
    /// Where it would undo a change of the second count that has not been taken, that change keeps
    /// a `take` of its own. So a lapse and its end do not cancel out.
    void add_apart(std::int64_t count, std::int64_t second) {
        record(count, second, Policy::none, true);
    }

    Values take();
    /// Calls it at once if there are changes that were not taken. Once this returns, the one before
    /// is not running on another thread.
    void set_callback(Callback callback);

    bool poll() override { return has_changed_; }

private:
    void record(std::int64_t count, std::int64_t second, Policy policy, bool is_apart = false);
    void set_aside();
    void report();

    Key key_ = 0;                          ///< Guarded by the mutex of the table of keys.
    std::recursive_mutex callback_mutex_;  ///< Taken before the other.
    Callback callback_;
    std::mutex mutex_;
    Values values_;
    std::vector<Values> aside_;  ///< Oldest first, and all before `values_`.
    std::size_t unreported_ = 0;
    std::atomic<bool> has_changed_{false};
};

}  // namespace floe::ros
