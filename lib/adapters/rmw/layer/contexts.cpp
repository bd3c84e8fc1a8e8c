// Init options, contexts and nodes.

#include <random>
#include <tuple>

#include <rcutils/logging_macros.h>
#include <rcutils/process.h>
#include <rcutils/strdup.h>
#include <rmw/features.h>

#include "layer/boundary.hpp"
#include "layer/release.hpp"

namespace floe::ros {
namespace {

const rmw_init_options_t& initialised(const rmw_init_options_t* options) {
    if (given(options, "options").implementation_identifier == nullptr)
        refuse_argument("options", "are not initialised");
    return ours(options, "options");
}

void require_unused(const rmw_init_options_t* options) {
    if (given(options, "options").implementation_identifier != nullptr)
        refuse_argument("options", "are initialised already");
}

std::string program_name() {
    const rcutils_allocator_t allocator = rcutils_get_default_allocator();
    const auto release = [&](char* text) { allocator.deallocate(text, allocator.state); };
    const std::unique_ptr<char, decltype(release)> name(rcutils_get_executable_name(allocator),
                                                        release);
    return name && *name != '\0' ? name.get() : "ros2";
}

void warn(std::string_view text) {
    RCUTILS_LOG_WARN_NAMED(identifier, "%.*s", static_cast<int>(text.size()), text.data());
}

struct NodeHandle : Owner<rmw_node_t, Node> {
    using Owner::Owner;

    rmw_guard_condition_t graph_guard{};
};

}  // namespace
}  // namespace floe::ros

using namespace floe::ros;

const char* rmw_get_implementation_identifier() {
    return identifier;
}

bool rmw_feature_supported(rmw_feature_t feature) {
    return feature == RMW_FEATURE_MESSAGE_INFO_PUBLICATION_SEQUENCE_NUMBER ||
           feature == RMW_FEATURE_MESSAGE_INFO_RECEPTION_SEQUENCE_NUMBER;
}

rmw_ret_t rmw_set_log_severity(rmw_log_severity_t severity) {
    return answer([&] {
        if (rcutils_logging_set_logger_level(identifier, severity) != RCUTILS_RET_OK)
            succeed(RMW_RET_ERROR);
    });
}

rmw_ret_t rmw_init_options_init(rmw_init_options_t* options, rcutils_allocator_t allocator) {
    return answer([&] {
        require_unused(options);
        require_allocator(&allocator);
        rmw_init_options_t made = rmw_get_zero_initialized_init_options();
        made.implementation_identifier = identifier;
        made.allocator = allocator;
        made.domain_id = RMW_DEFAULT_DOMAIN_ID;
        made.security_options = rmw_get_default_security_options();
        succeed(init_discovery_options(made));
        *options = made;
    });
}

rmw_ret_t rmw_init_options_copy(const rmw_init_options_t* from, rmw_init_options_t* to) {
    return answer([&] {
        require(to, "options");
        rmw_init_options_t copy = rmw_get_zero_initialized_init_options();
        const rcutils_allocator_t& allocator = copy.allocator = initialised(from).allocator;
        require_unused(to);
        require_allocator(&allocator);
        copy.implementation_identifier = identifier;
        copy.instance_id = from->instance_id;
        copy.domain_id = from->domain_id;
        copy.localhost_only = from->localhost_only;
        try {
            copy.enclave = rcutils_strdup(from->enclave, allocator);
            if (from->enclave != nullptr && copy.enclave == nullptr) throw std::bad_alloc();
            succeed(rmw_security_options_copy(&from->security_options, &allocator,
                                              &copy.security_options));
            succeed(copy_discovery_options(*from, copy));
        } catch (...) {
            std::ignore = rmw_init_options_fini(&copy);
            throw;
        }
        *to = copy;
    });
}

rmw_ret_t rmw_init_options_fini(rmw_init_options_t* options) {
    return answer([&] {
        const rcutils_allocator_t allocator = initialised(options).allocator;
        require_allocator(&allocator);
        allocator.deallocate(options->enclave, allocator.state);
        rmw_ret_t code = rmw_security_options_fini(&options->security_options, &allocator);
        if (code == RMW_RET_OK) code = fini_discovery_options(*options);
        *options = rmw_get_zero_initialized_init_options();
        return code;
    });
}

rmw_ret_t rmw_init(const rmw_init_options_t* options, rmw_context_t* context) {
    return answer([&] {
        require(context, "context");
        require(initialised(options).enclave, "enclave");
        if (context->implementation_identifier != nullptr)
            refuse_argument("context", "is initialised already");
        const rmw_security_options_t& security = options->security_options;
        if (security.security_root_path != nullptr) {
            const std::string lack =
                "rmw_floe_cpp has no DDS security; limit access with floe's groups, and unset "
                "ROS_SECURITY_ENABLE";
            if (security.enforce_security == RMW_SECURITY_ENFORCEMENT_ENFORCE)
                throw Refusal(RMW_RET_UNSUPPORTED, lack);
            warn(lack);
        }
        rmw_context_t made = rmw_get_zero_initialized_context();
        made.instance_id = options->instance_id;
        made.implementation_identifier = identifier;
        made.actual_domain_id =
            options->domain_id != RMW_DEFAULT_DOMAIN_ID ? options->domain_id : 0;
        const std::string domain = discovers_others(*options)
                                       ? domain_for(made.actual_domain_id)
                                       : "ros2-alone-" + std::to_string(std::random_device()());
        auto inside = std::make_unique<rmw_context_impl_t>();
        inside->running = std::make_shared<Context>(
            Context::Options{domain, program_name(), options->enclave, warn});
        succeed(rmw_init_options_copy(options, &made.options));
        made.impl = inside.release();
        *context = made;
    });
}

rmw_ret_t rmw_shutdown(rmw_context_t* context) {
    return answer([&] {
        rmw_context_impl_t& inside = inside_of(context);
        std::unique_lock lock(inside.mutex);
        const std::shared_ptr<Context> ended = std::move(inside.running);
        lock.unlock();
        if (ended) ended->shut_down();
    });
}

rmw_ret_t rmw_context_fini(rmw_context_t* context) {
    return answer([&] {
        if (inside_of(context).running) refuse_argument("context", "is not shut down");
        const rmw_ret_t code = rmw_init_options_fini(&context->options);
        delete context->impl;
        *context = rmw_get_zero_initialized_context();
        return code;
    });
}

rmw_node_t* rmw_create_node(rmw_context_t* context, const char* name, const char* space) {
    return answer_with([&]() -> rmw_node_t* {
        auto* node = new NodeHandle({}, context_of(context), node_name(name, space));
        node->name = node->object.name().name.c_str();
        node->namespace_ = node->object.name().space.c_str();
        node->context = context;
        node->graph_guard = {
            identifier, const_cast<std::shared_ptr<Guard>*>(&node->object.graph_guard()), context};
        return node;
    });
}

rmw_ret_t rmw_destroy_node(rmw_node_t* node) {
    return answer([&] { delete static_cast<NodeHandle*>(&ours(node, "node")); });
}

const rmw_guard_condition_t* rmw_node_get_graph_guard_condition(const rmw_node_t* node) {
    return answer_with(
        [&] { return &static_cast<const NodeHandle&>(ours(node, "node")).graph_guard; });
}
