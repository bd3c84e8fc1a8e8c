#pragma once

#include <functional>
#include <utility>

#include "floe/wait_set.hpp"

namespace floe {

/// Runs callbacks on a thread of its own, one at a time, for the sources that a `WaitSet` takes.
/// Thread-safe. Destroying it waits for a running callback, unless that callback does it.
class FLOE_API Listener {
public:
    /// By default `callback` runs again while the source is ready, so it should take what there is.
    /// The source stays an endpoint for one thread at a time. An exception from the callback
    /// detaches it, with a warning to the log. The callback is copied, and must not be the last
    /// owner of its source. Fails like `WaitSet::attach`, and with `invalid_argument` if the
    /// callback is empty.
    template <class Source>
    Result<void> attach(Source& source, const std::function<void()>& callback,
                        Report when = Report::while_ready) noexcept {
        return add(detail::Access::source(source), callback, when);
    }

    /// Once it returns the callback is not running and will not run again. A callback may detach
    /// any source of this listener, its own too, and attach it elsewhere, after which it must leave
    /// that source alone. Destroying a source detaches it as well.
    template <class Source>
    void detach(Source& source) noexcept {
        remove(detail::Access::source(source));
    }

private:
    friend struct detail::Access;
    explicit Listener(detail::Endpoint<detail::WaitSetCore> core) noexcept
        : core_(std::move(core)) {}

    Result<void> add(detail::Waitable& source, const std::function<void()>& callback,
                     Report when) noexcept;
    void remove(detail::Waitable& source) noexcept;

    detail::Endpoint<detail::WaitSetCore> core_;
};

}  // namespace floe
