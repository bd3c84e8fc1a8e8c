#include <tuple>

#include <rcutils/strdup.h>
#include <rmw/get_node_info_and_types.h>
#include <rmw/get_service_names_and_types.h>
#include <rmw/get_topic_endpoint_info.h>
#include <rmw/get_topic_names_and_types.h>
#include <rmw/sanity_checks.h>

#include "layer/boundary.hpp"
#include "layer/release.hpp"

using namespace floe::ros;

namespace {

using Kind = Announcement::Kind;

Graph& graph_of(const rmw_node_t* node) {
    return node_of(node).context()->graph();
}

/// Runs `fill`, and if that throws, `undo` first.
template <class Fill, class Undo>
void all_or_nothing(Fill fill, Undo undo) {
    try {
        fill();
    } catch (...) {
        undo();
        throw;
    }
}

char* duplicate(const std::string& text, const rcutils_allocator_t& allocator) {
    char* copy = rcutils_strdup(text.c_str(), allocator);
    if (copy == nullptr) throw std::bad_alloc();
    return copy;
}

template <class Texts>
void fill_strings(rcutils_string_array_t& array, const Texts& texts,
                  const rcutils_allocator_t& allocator) {
    if (rcutils_string_array_init(&array, texts.size(), &allocator) != RCUTILS_RET_OK)
        throw std::bad_alloc();
    char** place = array.data;
    for (const std::string& text : texts) *place++ = duplicate(text, allocator);
}

void list_nodes(const rmw_node_t* node, const std::vector<rcutils_string_array_t*>& columns) {
    Graph& graph = graph_of(node);
    for (rcutils_string_array_t* column : columns) {
        if (rmw_check_zero_rmw_string_array(column) != RMW_RET_OK)
            refuse_argument("string array", "is null or in use");
    }
    std::vector<std::string> texts[3];
    for (const auto& one : graph.all(Kind::node)) {
        texts[0].push_back(one->node.name);
        texts[1].push_back(one->node.space);
        texts[2].push_back(one->type);
    }
    all_or_nothing(
        [&] {
            for (std::size_t at = 0; at < columns.size(); ++at)
                fill_strings(*columns[at], texts[at], rcutils_get_default_allocator());
        },
        [&] {
            for (rcutils_string_array_t* column : columns)
                std::ignore = rcutils_string_array_fini(column);
        });
}

/// `find_owner` gives the node to keep to, if any. It is asked once the other arguments have
/// passed.
template <class FindOwner>
rmw_ret_t list_names(const rmw_node_t* node, rcutils_allocator_t* allocator,
                     std::initializer_list<Kind> kinds, bool with_raw_names,
                     rmw_names_and_types_t* out, FindOwner find_owner) {
    return answer([&] {
        Graph& graph = graph_of(node);
        require_allocator(allocator);
        succeed(rmw_names_and_types_check_zero(out));
        const NamesAndTypes found =
            names_and_types(graph, kinds, with_raw_names, find_owner(graph));
        if (found.empty()) return;
        succeed(rmw_names_and_types_init(out, found.size(), allocator));
        all_or_nothing(
            [&] {
                std::size_t at = 0;
                for (const auto& [name, types] : found) {
                    out->names.data[at] = duplicate(name, *allocator);
                    fill_strings(out->types[at++], types, *allocator);
                }
            },
            [&] { std::ignore = rmw_names_and_types_fini(out); });
    });
}

std::optional<NodeName> any_node(Graph& /*graph*/) {
    return std::nullopt;
}

auto only_node(const char* name, const char* space) {
    return [=](Graph& graph) {
        const NodeName wanted = node_name(name, space);
        for (const auto& one : graph.all(Kind::node)) {
            if (one->node == wanted) return std::optional(wanted);
        }
        throw Refusal(RMW_RET_NODE_NAME_NON_EXISTENT,
                      "there is no node '" + wanted.name + "' in '" + wanted.space + "'");
    };
}

void describe(rmw_topic_endpoint_info_t& info, const Entity& entity,
              rcutils_allocator_t* allocator) {
    const rmw_qos_profile_t profile = to_rmw(entity.qos);
    succeed(rmw_topic_endpoint_info_set_node_name(&info, entity.node.name.c_str(), allocator));
    succeed(
        rmw_topic_endpoint_info_set_node_namespace(&info, entity.node.space.c_str(), allocator));
    succeed(rmw_topic_endpoint_info_set_topic_type(&info, entity.type.c_str(), allocator));
    succeed(rmw_topic_endpoint_info_set_endpoint_type(&info, entity.kind == Kind::publisher
                                                                 ? RMW_ENDPOINT_PUBLISHER
                                                                 : RMW_ENDPOINT_SUBSCRIPTION));
    succeed(rmw_topic_endpoint_info_set_gid(&info, gid_of(entity.id).data, RMW_GID_STORAGE_SIZE));
    set_type_hash(info, entity.type_hash);
    succeed(rmw_topic_endpoint_info_set_qos_profile(&info, &profile));
}

rmw_ret_t list_endpoints(const rmw_node_t* node, rcutils_allocator_t* allocator, Kind kind,
                         const char* topic, bool is_raw_name,
                         rmw_topic_endpoint_info_array_t* out) {
    return answer([&] {
        Graph& graph = graph_of(node);
        require_allocator(allocator);
        if (rmw_topic_endpoint_info_array_check_zero(out) != RMW_RET_OK)
            refuse_argument("info array", "is null or in use");
        const Entities found = endpoints_on(graph, &given(topic, "topic"), kind, is_raw_name);
        if (found.empty()) return;
        succeed(rmw_topic_endpoint_info_array_init_with_size(out, found.size(), allocator));
        std::fill_n(out->info_array, found.size(), rmw_get_zero_initialized_topic_endpoint_info());
        all_or_nothing(
            [&] {
                for (std::size_t at = 0; at < found.size(); ++at)
                    describe(out->info_array[at], *found[at], allocator);
            },
            [&] { std::ignore = rmw_topic_endpoint_info_array_fini(out, allocator); });
    });
}

rmw_ret_t count_endpoints(const rmw_node_t* node, Kind kind, const char* topic,
                          std::size_t* count) {
    return answer([&] {
        given(count, "count") = endpoints_on(graph_of(node), topic_name(topic), kind, false).size();
    });
}

}  // namespace

rmw_ret_t rmw_get_node_names(const rmw_node_t* node, rcutils_string_array_t* names,
                             rcutils_string_array_t* spaces) {
    return answer([&] { list_nodes(node, {names, spaces}); });
}

rmw_ret_t rmw_get_node_names_with_enclaves(const rmw_node_t* node, rcutils_string_array_t* names,
                                           rcutils_string_array_t* spaces,
                                           rcutils_string_array_t* enclaves) {
    return answer([&] { list_nodes(node, {names, spaces, enclaves}); });
}

rmw_ret_t rmw_get_topic_names_and_types(const rmw_node_t* node, rcutils_allocator_t* allocator,
                                        bool no_demangle, rmw_names_and_types_t* out) {
    return list_names(node, allocator, {Kind::publisher, Kind::subscription}, no_demangle, out,
                      any_node);
}

rmw_ret_t rmw_get_service_names_and_types(const rmw_node_t* node, rcutils_allocator_t* allocator,
                                          rmw_names_and_types_t* out) {
    return list_names(node, allocator, {Kind::service, Kind::client}, false, out, any_node);
}

rmw_ret_t rmw_get_publisher_names_and_types_by_node(const rmw_node_t* node,
                                                    rcutils_allocator_t* allocator,
                                                    const char* name, const char* space,
                                                    bool no_demangle, rmw_names_and_types_t* out) {
    return list_names(node, allocator, {Kind::publisher}, no_demangle, out, only_node(name, space));
}

rmw_ret_t rmw_get_subscriber_names_and_types_by_node(const rmw_node_t* node,
                                                     rcutils_allocator_t* allocator,
                                                     const char* name, const char* space,
                                                     bool no_demangle, rmw_names_and_types_t* out) {
    return list_names(node, allocator, {Kind::subscription}, no_demangle, out,
                      only_node(name, space));
}

rmw_ret_t rmw_get_service_names_and_types_by_node(const rmw_node_t* node,
                                                  rcutils_allocator_t* allocator, const char* name,
                                                  const char* space, rmw_names_and_types_t* out) {
    return list_names(node, allocator, {Kind::service}, false, out, only_node(name, space));
}

rmw_ret_t rmw_get_client_names_and_types_by_node(const rmw_node_t* node,
                                                 rcutils_allocator_t* allocator, const char* name,
                                                 const char* space, rmw_names_and_types_t* out) {
    return list_names(node, allocator, {Kind::client}, false, out, only_node(name, space));
}

rmw_ret_t rmw_get_publishers_info_by_topic(const rmw_node_t* node, rcutils_allocator_t* allocator,
                                           const char* topic, bool no_mangle,
                                           rmw_topic_endpoint_info_array_t* out) {
    return list_endpoints(node, allocator, Kind::publisher, topic, no_mangle, out);
}

rmw_ret_t rmw_get_subscriptions_info_by_topic(const rmw_node_t* node,
                                              rcutils_allocator_t* allocator, const char* topic,
                                              bool no_mangle,
                                              rmw_topic_endpoint_info_array_t* out) {
    return list_endpoints(node, allocator, Kind::subscription, topic, no_mangle, out);
}

rmw_ret_t rmw_count_publishers(const rmw_node_t* node, const char* topic, std::size_t* count) {
    return count_endpoints(node, Kind::publisher, topic, count);
}

rmw_ret_t rmw_count_subscribers(const rmw_node_t* node, const char* topic, std::size_t* count) {
    return count_endpoints(node, Kind::subscription, topic, count);
}
