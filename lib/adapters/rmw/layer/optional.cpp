// The parts of rmw that an implementation may leave out, and that this one does.

#include <rmw/get_network_flow_endpoints.h>

#include "layer/boundary.hpp"

using namespace floe::ros;

rmw_ret_t rmw_init_publisher_allocation(const rosidl_message_type_support_t*,
                                        const rosidl_runtime_c__Sequence__bound*,
                                        rmw_publisher_allocation_t*) {
    return unsupported("allocations");
}

rmw_ret_t rmw_fini_publisher_allocation(rmw_publisher_allocation_t*) {
    return unsupported("allocations");
}

rmw_ret_t rmw_init_subscription_allocation(const rosidl_message_type_support_t*,
                                           const rosidl_runtime_c__Sequence__bound*,
                                           rmw_subscription_allocation_t*) {
    return unsupported("allocations");
}

rmw_ret_t rmw_fini_subscription_allocation(rmw_subscription_allocation_t*) {
    return unsupported("allocations");
}

rmw_ret_t rmw_get_serialized_message_size(const rosidl_message_type_support_t*,
                                          const rosidl_runtime_c__Sequence__bound*, std::size_t*) {
    return unsupported("sizes from bounds");
}

rmw_ret_t rmw_subscription_set_content_filter(rmw_subscription_t*,
                                              const rmw_subscription_content_filter_options_t*) {
    return unsupported("content filters");
}

rmw_ret_t rmw_subscription_get_content_filter(const rmw_subscription_t*, rcutils_allocator_t*,
                                              rmw_subscription_content_filter_options_t*) {
    return unsupported("content filters");
}

rmw_ret_t rmw_publisher_get_network_flow_endpoints(const rmw_publisher_t*, rcutils_allocator_t*,
                                                   rmw_network_flow_endpoint_array_t*) {
    return unsupported("network flows");
}

rmw_ret_t rmw_subscription_get_network_flow_endpoints(const rmw_subscription_t*,
                                                      rcutils_allocator_t*,
                                                      rmw_network_flow_endpoint_array_t*) {
    return unsupported("network flows");
}
