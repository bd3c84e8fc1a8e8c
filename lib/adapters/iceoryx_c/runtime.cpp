// The one participant of a process and its handles, from `iox_runtime_init` to its exit.

#include "runtime.hpp"

#include <unistd.h>

#include <atomic>
#include <charconv>
#include <cstdlib>
#include <string>
#include <unordered_set>

#include "exit.hpp"
#include "names.hpp"

namespace floe::iox {
namespace {

struct Runtime {
    std::atomic<pid_t> process{0};  ///< A forked child must leave its parent's handles be.

    Mutex mutex;  ///< Taken after any other.
    std::string name;
    std::shared_ptr<const Participant> participant;

    Mutex handles_mutex;  ///< Taken before any other.
    std::unordered_set<Handle*> handles;
};

/// Never destroyed, since other threads may call in until the process is gone.
Runtime& runtime() {
    static auto* const instance = new Runtime;
    return *instance;
}

std::atomic<bool> shutting_down{false};

Timeout polling_time() {
    const char* const variable = std::getenv("FLOE_POLL_BEFORE_SLEEP_US");
    const std::string_view text = variable != nullptr && *variable != '\0' ? variable : "0";
    std::uint32_t microseconds = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), microseconds);
    if (error != std::errc() || end != text.data() + text.size()) {
        die("FLOE_POLL_BEFORE_SLEEP_US is '" + printable(text) +
            "'; set it to a whole number of microseconds, such as 50, or unset it");
    }
    return std::chrono::microseconds(microseconds);
}

void join(Runtime& state) {
    ParticipantOptions options;
    options.log = log_warning;
    options.poll_before_sleep = polling_time();
    state.participant =
        std::make_shared<const Participant>(or_die(Participant::join(state.name, options)));
    log_info("'" + printable(state.name) + "' has joined the domain '" +
             state.participant->domain() + "'");
}

/// Programs exit with open handles, and iceoryx's daemon cleans up after them. As a library's
/// destructor this runs after the program's own, and after those of libraries that use this one.
[[gnu::destructor]] void leave_at_exit() {
    Runtime& state = runtime();
    if (state.process.load(std::memory_order_relaxed) != getpid()) return;
    shutting_down.store(true, std::memory_order_relaxed);
    const auto lock = lock_at_exit(state.handles_mutex);
    if (!lock) return;
    bool stopped = true;
    for (Handle* handle : state.handles) stopped = handle->stop() && stopped;
    // A wait that `exit` has interrupted may hold a mutex that its sources need to leave. It keeps
    // the process in the domain anyway, so the other participants clean up.
    if (!stopped) return;
    for (Handle* handle : state.handles) handle->leave();
    if (const auto last = lock_at_exit(state.mutex)) state.participant.reset();
}

}  // namespace

std::shared_ptr<const Participant> participant() noexcept {
    Runtime& state = runtime();
    const std::lock_guard lock(state.mutex);
    if (state.name.empty()) die("there is no runtime; call iox_runtime_init first");
    // Only a thread that outlasts `leave_at_exit` finds none.
    if (!state.participant) join(state);
    return state.participant;
}

Limits domain_limits() noexcept {
    Runtime& state = runtime();
    const std::lock_guard lock(state.mutex);
    return state.participant ? state.participant->config().limits : Limits();
}

bool is_shutting_down() noexcept {
    return shutting_down.load(std::memory_order_relaxed);
}

void* enrol(std::unique_ptr<Handle> handle) noexcept {
    void* const address = handle->address();
    const std::lock_guard lock(runtime().handles_mutex);
    runtime().handles.insert(handle.release());
    return address;
}

void destroy(void* handle) noexcept {
    // It ends after the lock, since it may wait for a callback that makes or destroys a handle.
    const std::unique_ptr<Handle> doomed(&object<Handle>(handle));
    const std::lock_guard lock(runtime().handles_mutex);
    runtime().handles.erase(doomed.get());
}

}  // namespace floe::iox

using namespace floe::iox;

void iox_runtime_init(const char* name) {
    if (name == nullptr || *name == '\0' || std::string_view(name).size() > longest_name) {
        die("the runtime's name is NULL, empty or too long; give iox_runtime_init 1 to 100 bytes");
    }
    Runtime& state = runtime();
    const std::lock_guard handles_lock(state.handles_mutex);
    const std::lock_guard lock(state.mutex);
    const pid_t before = state.process.exchange(getpid(), std::memory_order_relaxed);
    if (before == getpid()) return;
    if (before != 0) state.handles.clear();
    state.name = name;
    join(state);
}

uint64_t iox_runtime_get_instance_name(char* name, uint64_t capacity) {
    return name != nullptr ? copy_name(participant()->name(), name, capacity) : 0;
}

void iox_runtime_shutdown() {
    shutting_down.store(true, std::memory_order_relaxed);
}
