#include "api/c/status.hpp"

#include <optional>

#include "base/text.hpp"

namespace floe::detail::c {
namespace {

static_assert(FLOE_EMPTY == static_cast<int>(Errc::empty) &&
              FLOE_SHUT_DOWN == static_cast<int>(Errc::shut_down));

struct LastFailure {
    std::optional<Error> error;
    std::string message;  ///< As it was last asked for.
};

/// A function that `atexit` runs may still fail after this thread's destructors. So the state has
/// no destructor, and is only emptied when its thread ends.
struct ThreadState {
    alignas(LastFailure) std::byte room[sizeof(LastFailure)];
    LastFailure* last;
    bool is_empty_take;  ///< The last failure was `empty`, which a polling loop gives too often to
                         ///< copy.
};
thread_local ThreadState this_thread;

LastFailure& last_failure() noexcept {
    struct Emptier {
        ~Emptier() {
            this_thread.last->error.reset();
            std::string().swap(this_thread.last->message);
        }
    };
    if (this_thread.last == nullptr) {
        this_thread.last = ::new (this_thread.room) LastFailure();
        thread_local const Emptier emptier;
    }
    return *this_thread.last;
}

}  // namespace

floe_status fail(const Error& error) noexcept {
    this_thread.is_empty_take = error.code() == Errc::empty;
    if (error.code() != Errc::empty) last_failure().error = error;
    return static_cast<floe_status>(error.code());
}

floe_status refuse(const char* function, const char* argument, const char* why) noexcept {
    return attempt([&]() -> Result<void> {
        return Error(Errc::invalid_argument, concat(function, ": `", argument, "` ", why));
    });
}

floe_status is_null(const char* function, const char* argument) noexcept {
    return refuse(function, argument, "is null; give one");
}

}  // namespace floe::detail::c

const char* floe_status_name(floe_status status) {
    if (status == FLOE_OK) return "ok";
    const bool is_known = static_cast<unsigned>(status) <= FLOE_SHUT_DOWN;
    return is_known ? floe::to_string(static_cast<floe::Errc>(status)) : "unknown";
}

const char* floe_error_message() {
    using namespace floe::detail::c;
    if (this_thread.is_empty_take) return "there is nothing to take yet; wait for it";
    LastFailure& last = last_failure();
    last.message = last.error ? last.error->message() : std::string();
    return last.message.c_str();
}
