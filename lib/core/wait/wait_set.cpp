// `WaitSet` and `Listener`, two faces of one core.

#include "base/guarded.hpp"
#include "core/wait/wait_set_core.hpp"
#include "floe/listener.hpp"

namespace floe {
namespace {

Result<void> attach_callback(detail::WaitSetCore& set, detail::Waitable& source,
                             const std::function<void()>& callback, Report when) noexcept {
    if (!callback) return Error(Errc::invalid_argument, "the callback is empty; give one", nullptr);
    return detail::guarded([&] {
        return set.attach(source, 0, when, std::make_shared<const std::function<void()>>(callback));
    });
}

}  // namespace

Result<void> WaitSet::add(detail::Waitable& source, std::uint64_t tag, Report when) noexcept {
    return detail::live(core_).attach(source, tag, when);
}

Result<void> WaitSet::add(detail::Waitable& source, const std::function<void()>& callback,
                          Report when) noexcept {
    return attach_callback(detail::live(core_), source, callback, when);
}

void WaitSet::remove(detail::Waitable& source) noexcept {
    detail::live(core_).detach(source);
}

Result<Ready> WaitSet::wait(Timeout timeout) noexcept {
    return detail::live(core_).wait(timeout);
}

Result<void> WaitSet::run() noexcept {
    return detail::live(core_).run();
}

Result<int> WaitSet::descriptor() noexcept {
    return detail::live(core_).descriptor();
}

Result<void> Listener::add(detail::Waitable& source, const std::function<void()>& callback,
                           Report when) noexcept {
    return attach_callback(detail::live(core_), source, callback, when);
}

void Listener::remove(detail::Waitable& source) noexcept {
    detail::live(core_).detach(source);
}

}  // namespace floe
