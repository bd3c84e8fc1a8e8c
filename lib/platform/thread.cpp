#include "platform/thread.hpp"

#include <pthread.h>
#include <sched.h>

#include <cerrno>
#include <mutex>
#include <system_error>
#include <tuple>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "platform/backend.hpp"
#include "platform/mutex.hpp"
#include "platform/private_descriptor.hpp"
#include "platform/process.hpp"

namespace floe::detail {
namespace {

#ifdef __GLIBC__
// Before glibc 2.34, `std::thread` refers to these only weakly. A static program that names them
// nowhere else would link, and then call address 0.
[[gnu::used]] constexpr std::tuple thread_functions(&pthread_create, &pthread_join,
                                                    &pthread_detach);
#endif

Result<void> configure(pthread_t thread, const std::string& name, const ThreadOptions& options) {
    const auto refused = [&](Errc code, const std::string& problem) {
        return Error(code, concat("cannot start the thread '", name, "': ", problem));
    };
    constexpr std::size_t longest_name = 15;
    if (name.size() > longest_name || name.find('\0') != std::string::npos) {
        return refused(Errc::bad_name, "use a name of up to 15 bytes, none of them NUL");
    }
    {
        const Opening opening;  // libc opens a file under /proc for this.
        pthread_setname_np(thread, name.c_str());
    }
    if (const int reason = options.cpus.empty() ? 0 : backend::pin(thread, options.cpus)) {
        return refused(
            Errc::invalid_argument,
            reason == ENOSYS
                ? "the posix back end cannot choose CPUs; leave ThreadOptions::cpus empty"
                : "it may run on none of ThreadOptions::cpus; name one that it may");
    }
    if (options.priority == 0) return {};
    sched_param parameters{};
    parameters.sched_priority = options.priority;
    const int reason = pthread_setschedparam(thread, SCHED_FIFO, &parameters);
    if (reason == 0) return {};
    if (reason == EPERM) {
        return refused(Errc::permission_denied,
                       concat("this process may not use priority ", options.priority,
                              "; raise its limit (ulimit -r), or give it CAP_SYS_NICE"));
    }
    return refused(
        Errc::invalid_argument,
        concat("its priority is ", options.priority, "; use 0, or from ",
               sched_get_priority_min(SCHED_FIFO), " to ", sched_get_priority_max(SCHED_FIFO)));
}

}  // namespace

Result<std::thread> start_thread(const char* name, const ThreadOptions& options,
                                 std::function<void()> body) {
    const std::string chosen = options.name.empty() ? name : options.name;
#ifdef _LIBCPP_VERSION
    // libc++ makes this static on the first thread that it starts. A `fork` at that moment would
    // leave it half made, and every thread of the child would wait for it.
    {
        const ForksHeld forks_held;
        std::__thread_local_data();
    }
#endif
    struct Start {
        InheritingMutex gate;
        bool configured = false;
    };
    const auto start = std::make_shared<Start>();
    std::unique_lock closed(start->gate);
    std::thread thread;
    try {
        const SignalsBlocked inherited_by_the_thread;
        thread = std::thread([start, body = std::move(body)] {
            start->gate.lock();
            start->gate.unlock();
            if (start->configured) body();
        });
    } catch (const std::system_error& failure) {
        return Error(Errc::limit_reached,
                     concat("cannot start the thread '", chosen, "': ", failure.what(),
                            "; raise the limit on threads (ulimit -u) or memory"));
    }
    const auto outcome =
        guarded([&] { return configure(thread.native_handle(), chosen, options); });
    start->configured = outcome.has_value();
    closed.unlock();
    if (outcome) return thread;
    thread.join();
    return outcome.error();
}

void end_thread(std::thread& thread) noexcept {
    if (thread.get_id() == std::this_thread::get_id()) thread.detach();
    if (thread.joinable()) thread.join();
}

}  // namespace floe::detail
