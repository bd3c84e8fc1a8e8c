#pragma once

// What every rmw function does first and last: it checks its arguments, and turns exceptions into
// rmw's codes.

#include <new>
#include <string>

#include <rmw/error_handling.h>
#include <rmw/event.h>
#include <rmw/rmw.h>

#include "runtime/context.hpp"
#include "runtime/status.hpp"

/// It lets go of the participant at the shutdown, since rclcpp never finalises its default context.
/// So the process leaves the domain with its last node.
struct rmw_context_impl_s {
    std::mutex mutex;
    std::shared_ptr<floe::ros::Context> running;
};

namespace floe::ros {

inline constexpr const char* identifier = "rmw_floe_cpp";

/// A failure with a code of its own.
struct Refusal : Failure {
    Refusal(rmw_ret_t with_code, const std::string& why) : Failure(why), code(with_code) {}

    rmw_ret_t code;
};

/// Sets rmw's error from the exception that is being handled, and returns its code.
rmw_ret_t report_exception() noexcept;

/// Runs `body`, which may return a code.
template <class Body>
rmw_ret_t answer(Body body) noexcept {
    try {
        if constexpr (std::is_void_v<decltype(body())>) {
            body();
            return RMW_RET_OK;
        } else {
            return body();
        }
    } catch (...) {
        return report_exception();
    }
}

/// The same for a body that returns a pointer. Null if it throws.
template <class Body>
auto answer_with(Body body) noexcept {
    decltype(body()) made = nullptr;
    answer([&] { made = body(); });
    return made;
}

[[noreturn]] void refuse_argument(const char* what, const char* fault);
rmw_ret_t unsupported(const char* what) noexcept;

/// For a call into rmw or rcutils, which has set the error.
void succeed(rmw_ret_t code);

template <class T>
T& given(T* pointer, const char* what) {
    if (pointer == nullptr) refuse_argument(what, "is null");
    return *pointer;
}
inline void require(const void* pointer, const char* what) {
    if (pointer == nullptr) refuse_argument(what, "is null");
}
void require_allocator(const rcutils_allocator_t* allocator);

void require_identifier(const char* found, const char* what);

/// A handle that this implementation made.
template <class Handle>
Handle& ours(Handle* handle, const char* what) {
    require_identifier(given(handle, what).implementation_identifier, what);
    return *handle;
}

/// Each returns the name, if ROS allows it.
std::string topic_name(const char* name, bool avoids_conventions = false);
NodeName node_name(const char* name, const char* space);

rmw_context_impl_t& inside_of(const rmw_context_t* context);
/// Throws if it is shut down.
std::shared_ptr<Context> context_of(const rmw_context_t* context);
Node& node_of(const rmw_node_t* node);

/// One of rmw's handles, with what it stands for and the name that it points to.
template <class Handle, class Object>
struct Owner : Handle {
    template <class... Arguments>
    explicit Owner(std::string own_name, Arguments&&... arguments)
        : Handle{}, text(std::move(own_name)), object(std::forward<Arguments>(arguments)...) {
        this->implementation_identifier = identifier;
        this->data = &object;
    }

    std::string text;
    Object object;
};

/// Through `data`, since callers may copy a handle.
template <class Object, class Handle>
Object& object_of(const Handle* handle, const char* what) {
    return given(static_cast<Object*>(ours(handle, what).data), what);
}

/// For a handle that was made as an `Owner`.
template <class Object, class Handle>
rmw_ret_t destroy(const rmw_node_t* node, Handle* handle, const char* what) noexcept {
    return answer([&] {
        require(handle, what);
        ours(node, "node");
        delete static_cast<Owner<Handle, Object>*>(&ours(handle, what));
    });
}

/// Null if its endpoint has gone.
inline std::shared_ptr<Status> status_of(const rmw_event_t& event) {
    return Status::find(reinterpret_cast<Status::Key>(event.data));
}

inline Callback callback_for(rmw_event_callback_t callback, const void* user_data) {
    if (callback == nullptr) return {};
    return [=](std::size_t count) { callback(user_data, count); };
}

rmw_gid_t gid_of(Id id);

/// Throws at a policy that is unknown.
Qos from_rmw(const rmw_qos_profile_t& profile);
rmw_qos_profile_t to_rmw(const Qos& qos);

}  // namespace floe::ros
