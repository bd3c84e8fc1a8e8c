#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "exit.hpp"
#include "floe/trigger.hpp"
#include "floe/wait_set.hpp"
#include "handle.hpp"

namespace floe::iox {

class Reactor;

/// What a wait set or listener can watch. It is attached to one at a time. floe's wait set only
/// says when to look; `can_take` and `take_event` say what iceoryx would report.
class Source : public Handle {
public:
    enum class Kind { subscriber, client, server, user_trigger, service_discovery };

    /// Where it is attached.
    struct Route {
        std::shared_ptr<Reactor> reactor;
        std::shared_ptr<WaitSet> set;
        std::uint64_t place = 0;
    };

    explicit Source(Kind kind) noexcept : kind_(kind) {}
    Kind kind() const noexcept { return kind_; }

    /// Its state: whether a take would give a chunk.
    virtual bool can_take() noexcept { return false; }
    /// Whether its event has happened since the last call.
    virtual bool take_event() noexcept = 0;
    /// Whether an event that was taken earlier is still worth reporting.
    virtual bool event_holds() noexcept { return true; }

    Route route() noexcept;

    // These are for reactors, with their mutex held.
    enum class Connection { made, taken, ending };
    Connection connect(Route route) noexcept;
    /// With `is_being_called`, that reactor's callback for it is still running.
    void disconnect(bool is_being_called) noexcept;
    /// Only drops the route, since a call that `exit` has interrupted may hold floe's wait set.
    void disconnect_at_exit() noexcept;

    /// Detaches it for good, and waits for its running callbacks. The destructor of a final class
    /// starts with this.
    void leave_reactors() noexcept;

    /// Makes its reactor look. Safe in a signal handler.
    void nudge() const noexcept { nudge_.fire(); }

protected:
    /// Calls `wire` for each floe source of its own, with `mutex_` held.
    virtual void wire_all(bool /*on*/) noexcept {}

    template <class FloeSource>
    void wire(FloeSource& source, bool on) noexcept {
        if (!route_.set) return;
        if (!on) return route_.set->detach(source);
        const auto attached = route_.set->attach(source, route_.place, Report::on_arrival);
        if (!attached) log_error(attached.error().message());
    }

    template <class FloeSource>
    void wire(std::optional<FloeSource>& source, bool on) noexcept {
        if (source) wire(*source, on);
    }

    /// Taken after a reactor's mutex, never before.
    Mutex mutex_;

private:
    Kind kind_;
    Route route_;
    /// Those that it has left during its callback, which may still be running.
    std::vector<std::weak_ptr<Reactor>> earlier_;
    bool is_ending_ = false;
    Trigger nudge_ = or_die(Trigger::create());
};

}  // namespace floe::iox
