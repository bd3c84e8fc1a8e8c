#pragma once

#include <unordered_map>

#include <floe/participant.hpp>
#include <floe/trigger.hpp>

#include "runtime/clock.hpp"
#include "runtime/waitable.hpp"

namespace floe::ros {

class Inbox;

/// ROS names what it waits for anew in each wait, and floe attaches it once. So an inbox stays
/// attached between waits, and a publisher wakes the waiting thread itself. One that turns out to
/// be ready when it was not asked for is detached then. One thread uses a set at a time.
class WaitSet {
public:
    explicit WaitSet(const Participant& participant);

    /// Sleeps until one of them is ready, and replaces each that is not with null. Null ones are
    /// ignored. Returns false if the time ran out.
    bool wait(std::vector<Waitable*>& waitables, Duration timeout);

    /// Makes a running `wait` poll again. On any thread.
    void wake() const { alarm_.fire(); }

    // For an inbox that enters it.

    const std::shared_ptr<floe::WaitSet>& sources() const { return sources_; }
    void remember(const std::shared_ptr<Inbox>& inbox);

private:
    bool collect(const std::vector<Waitable*>& waitables, Time deadline);
    bool mark(const std::vector<Waitable*>& waitables, std::uint64_t tag);
    void leave_all();

    std::shared_ptr<floe::WaitSet> sources_;
    Trigger alarm_;
    /// Those that have been attached, by their tag.
    std::unordered_map<std::uint64_t, std::weak_ptr<Inbox>> inboxes_;
    std::size_t tidy_at_ = 64;
    /// During a wait. rclcpp may destroy a guard condition meanwhile.
    std::vector<std::shared_ptr<Waitable>> entered_;
    std::vector<bool> is_ready_;
};

/// What floe's wait set reports a waitable by.
inline std::uint64_t tag_of(const Waitable* waitable) {
    return reinterpret_cast<std::uintptr_t>(waitable);
}

}  // namespace floe::ros
