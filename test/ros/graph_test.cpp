#include <filesystem>
#include <list>

#include "ros/support.hpp"

namespace floe::ros {
namespace {

using EntityKind = Announcement::Kind;

std::set<std::string> node_names(const Node& observer) {
    std::set<std::string> names;
    for (const auto& one : observer.context()->graph().all(EntityKind::node))
        names.insert(one->node.space + ' ' + one->node.name);
    return names;
}

TEST_CASE("a later node sees all at once, and is told when a killed one has gone") {
    RosDomain domain;
    const Steps steps;
    Child earlier([&] {
        const Node node(domain.context(), {"driver", "/front"});
        const Publisher out(node, "/scan", cpp_type<Strings>(), latched(keep_last(5)));
        const Subscription in(node, "/scan", cpp_type<Empty>(), keep_all());
        const Service service(node, "/reset", service_type<test_msgs::srv::Empty>(), {});
        const Client client(node, "/ask", service_type<test_msgs::srv::Arrays>(), {});
        steps.reach(1);
        test::sleep_until_killed();
    });
    steps.await(1);
    const Node node = domain.node("viewer");
    Graph& graph = node.context()->graph();
    CHECK(node_names(node) == std::set<std::string>{"/front driver", "/ viewer"});
    CHECK(names_and_types(graph, {EntityKind::publisher, EntityKind::subscription}, false) ==
          NamesAndTypes{{"/scan", {"test_msgs/msg/Empty", "test_msgs/msg/Strings"}}});
    CHECK(names_and_types(graph, {EntityKind::service, EntityKind::client}, false,
                          NodeName{"driver", "/front"}) ==
          NamesAndTypes{{"/ask", {"test_msgs/srv/Arrays"}}, {"/reset", {"test_msgs/srv/Empty"}}});
    CHECK(names_and_types(graph, {EntityKind::service}, false, node.name()).empty());
    CHECK(endpoints_on(graph, "/scan", EntityKind::subscription).size() == 1);
    const Qos offered = endpoints_on(graph, "/scan", EntityKind::publisher).at(0)->qos;
    CHECK((offered.transient_local && offered.depth == 5));

    REQUIRE(becomes_ready(node, *node.graph_guard()));
    earlier.kill();
    do REQUIRE(becomes_ready(node, *node.graph_guard()));
    while (node_names(node).size() != 1 || graph.size().entities != 1);
}

TEST_CASE("floe's own endpoints and names outside ROS's conventions are kept apart") {
    RosDomain domain;
    const Node node = domain.node();
    Graph& graph = node.context()->graph();
    const auto native = node.context()->participant()->publisher<int>("/native").value();
    Qos raw;
    raw.avoids_conventions = true;
    Publisher out(node, "/t", cpp_type<Empty>(), raw);
    CHECK(Subscription(node, "/t", cpp_type<Empty>(), {}).publisher_count() == 0);
    CHECK(Subscription(node, "/t", cpp_type<Empty>(), raw).publisher_count() == 1);
    CHECK(names_and_types(graph, {EntityKind::publisher}, false).empty());
    CHECK(names_and_types(graph, {EntityKind::publisher}, true).size() == 1);
}

TEST_CASE("the graph's guard does not report again what was there at its last report") {
    RosDomain domain;
    const Node node = domain.node();
    Guard& guard = *node.graph_guard();
    Publisher first(node, "/t", cpp_type<Empty>(), {});
    const Subscription in(node, "/t", cpp_type<Empty>(), {});
    std::optional<Stall> stall;
    REQUIRE(becomes_ready(node, *first.watch().matches.matched));
    stall.emplace(node);  // The monitor has seen those, and does not see the next.
    std::optional<Publisher> second(std::in_place, node, "/second", cpp_type<Empty>(), Qos());
    REQUIRE(becomes_ready(node, guard));
    stall.reset();
    CHECK_FALSE(becomes_ready(node, guard, 50ms));
    second.reset();
    CHECK(becomes_ready(node, guard));
}

TEST_CASE("an announcement that is cut or lengthened is none") {
    const std::string whole =
        Announcement{EntityKind::client, {"a", "/b"}, "c", keep_last(4), 2}.encode();
    CHECK(Announcement::decode(whole).value().encode() == whole);
    CHECK_FALSE(Announcement::decode(whole + '\0'));
    for (std::size_t size = 0; size < whole.size(); ++size)
        CHECK_FALSE(Announcement::decode(whole.substr(0, size)));
}

TEST_CASE("each ROS domain has a floe domain of its own") {
    CHECK(Child([] {
              unsetenv("FLOE_DOMAIN");
              verify(domain_for(0) == "default" && domain_for(7) == "default-7");
              setenv("FLOE_DOMAIN", "car", 1);
              verify(domain_for(0) == "car" && domain_for(232) == "car-232");
          }).succeeds());
}

TEST_CASE("a node opens no socket") {
    const auto count_sockets = [] {
        int count = 0;
        for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
            count += entry.is_socket() ? 1 : 0;
        return count;
    };
    RosDomain domain;
    const int before = count_sockets();
    const Node node = domain.node();
    const Subscription in(node, "/t", cpp_type<Empty>(), keep_all());
    CHECK(count_sockets() == before);
}

TEST_CASE("in a large graph, events and the graph's guard still tell of a killed node") {
    SKIP_UNLESS(!test::slow, "it takes too long under a sanitizer");
    RosDomain domain;
    const Steps steps;
    const auto publish_on = [&](const char* topic, int step) {
        const Node node = domain.node("talker");
        const Publisher out(node, topic, cpp_type<Empty>(), {});
        steps.reach(step);
        test::sleep_until_killed();
    };
    Child first([&] { publish_on("/t", 1); });
    steps.await(1);
    Child second([&] { publish_on("/u", 2); });
    steps.await(2);
    std::list<Node> crowd;
    for (int processes = 0; processes < 40; ++processes) {
        const auto context = domain.context();
        for (int nodes = 0; nodes < 40; ++nodes) crowd.emplace_back(context, NodeName{"n", "/"});
    }
    const Node node = domain.node();
    Subscription in(node, "/t", cpp_type<Empty>(), {});
    Status& matched = *in.watch().matches.matched;
    CHECK(next_status(node, matched).second.total == 1);

    Monitor& monitor = node.context()->monitor();
    REQUIRE(eventually([&] { return monitor.polls(); }));
    {
        Subscription watchdog(node, "/t", cpp_type<Empty>(), {});
        monitor.hurry_for(watchdog.liveliness_changed().shared_from_this());
        CHECK(eventually([&] { return !monitor.polls(); }));
    }
    REQUIRE(eventually([&] { return monitor.polls(); }));
    first.kill();
    CHECK(next_status(node, matched).second.total == 0);

    REQUIRE(becomes_ready(node, *node.graph_guard()));
    second.kill();
    do REQUIRE(becomes_ready(node, *node.graph_guard()));
    while (node_names(node).count("/ talker") != 0);
}

TEST_CASE("300 nodes need no configuration, even in a domain that another program has made") {
    /// What rclcpp gives each node.
    struct Usual {
        Usual(const std::shared_ptr<Context>& context, const std::string& name)
            : node(context, {name, "/"}),
              log(node, "/rosout", cpp_type<Strings>(), latched(keep_last(10))),
              out(node, "/parameter_events", cpp_type<BasicTypes>(), keep_last(10)),
              in(node, "/parameter_events", cpp_type<BasicTypes>(), keep_last(10)) {
            for (const char* service : {"/a", "/b", "/c", "/d", "/e", "/f"})
                services.emplace_back(node, '/' + name + service,
                                      service_type<test_msgs::srv::Empty>(), Qos());
        }

        Node node;
        Publisher log;
        Publisher out;
        Subscription in;
        std::list<Service> services;
    };
    SKIP_UNLESS(!test::slow, "it takes too long under a sanitizer");
    RosDomain domain;
    ParticipantOptions options;
    options.domain = domain.name;
    const auto recorder = Participant::join("recorder", options).value();
    const auto context = domain.context();
    std::list<Usual> nodes;
    for (int number = 0; number < 300; ++number)
        nodes.emplace_back(context, "n" + std::to_string(number));

    publish_numbers(nodes.back().out, 0, 1);
    std::vector<Waitable*> all;
    for (Usual& one : nodes) {
        for (Service& service : one.services) all.push_back(&service.inbox());
        all.push_back(&one.in.inbox());
    }
    REQUIRE(WaitSet(*context->participant()).wait(all, patience));
    CHECK(std::count(all.begin(), all.end(), nullptr) == 1800);
    CHECK(node_names(nodes.front().node).size() == 300);
}

}  // namespace
}  // namespace floe::ros
