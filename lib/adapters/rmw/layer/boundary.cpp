#include "layer/boundary.hpp"

#include <cstring>

#include <rmw/validate_full_topic_name.h>
#include <rmw/validate_namespace.h>
#include <rmw/validate_node_name.h>

namespace floe::ros {
namespace {

rmw_ret_t fail_with(rmw_ret_t code, const char* why) noexcept {
    rmw_reset_error();
    RMW_SET_ERROR_MSG(why);
    return code;
}

template <class Validate, class Explain>
std::string validated(const char* name, const char* what, Validate validate, Explain explain) {
    require(name, what);
    int verdict = 0;
    succeed(validate(name, &verdict, nullptr));
    if (verdict == 0) return name;
    throw Refusal(RMW_RET_INVALID_ARGUMENT,
                  std::string(what) + " '" + printable(name) + "' is invalid: " + explain(verdict));
}

}  // namespace

rmw_ret_t report_exception() noexcept {
    try {
        throw;
    } catch (const Refusal& error) {
        return fail_with(error.code, error.what());
    } catch (const TimedOut& error) {
        return fail_with(RMW_RET_TIMEOUT, error.what());
    } catch (const std::bad_alloc&) {
        return fail_with(RMW_RET_BAD_ALLOC, "the heap is exhausted");
    } catch (const std::exception& error) {
        return fail_with(RMW_RET_ERROR, error.what());
    } catch (...) {
        return fail_with(RMW_RET_ERROR, "a callback threw");
    }
}

void refuse_argument(const char* what, const char* fault) {
    throw Refusal(RMW_RET_INVALID_ARGUMENT, std::string(what) + ' ' + fault);
}

rmw_ret_t unsupported(const char* what) noexcept {
    return answer([&] {
        throw Refusal(RMW_RET_UNSUPPORTED, std::string(identifier) + " does not support " + what);
    });
}

void succeed(rmw_ret_t code) {
    if (code != RMW_RET_OK) throw Refusal(code, rmw_get_error_string().str);
}

void require_allocator(const rcutils_allocator_t* allocator) {
    if (!rcutils_allocator_is_valid(allocator)) refuse_argument("allocator", "is invalid");
}

void require_identifier(const char* found, const char* what) {
    if (found == identifier || (found != nullptr && std::strcmp(found, identifier) == 0)) return;
    throw Refusal(RMW_RET_INCORRECT_RMW_IMPLEMENTATION,
                  std::string(what) + " was not made by " + identifier);
}

std::string topic_name(const char* name, bool avoids_conventions) {
    if (avoids_conventions) return &given(name, "name");
    return validated(name, "name", rmw_validate_full_topic_name,
                     rmw_full_topic_name_validation_result_string);
}

NodeName node_name(const char* name, const char* space) {
    return {validated(name, "node name", rmw_validate_node_name,
                      rmw_node_name_validation_result_string),
            validated(space, "namespace", rmw_validate_namespace,
                      rmw_namespace_validation_result_string)};
}

rmw_context_impl_t& inside_of(const rmw_context_t* context) {
    if (given(context, "context").impl == nullptr) refuse_argument("context", "is not initialised");
    return *ours(context, "context").impl;
}

std::shared_ptr<Context> context_of(const rmw_context_t* context) {
    rmw_context_impl_t& inside = inside_of(context);
    const std::lock_guard lock(inside.mutex);
    if (!inside.running) refuse_argument("context", "is shut down");
    return inside.running;
}

Node& node_of(const rmw_node_t* node) {
    return object_of<Node>(node, "node");
}

rmw_gid_t gid_of(Id id) {
    rmw_gid_t gid{identifier, {}};
    std::memcpy(gid.data, &id, sizeof id);
    return gid;
}

}  // namespace floe::ros
