#include "ros/support.hpp"

namespace floe::ros {
namespace {

using Echo = test_msgs::srv::BasicTypes;

std::int64_t ask(Client& client, int number) {
    Echo::Request request;
    request.int32_value = number;
    return client.send(&request);
}

/// Answers all that is waiting with its number plus `offset`, and returns how many that were.
int serve(Service& service, int offset = 0) {
    int count = 0;
    Echo::Request request;
    for (Echo::Response response; const auto info = service.take(&request); ++count) {
        response.int32_value = request.int32_value + offset;
        service.respond(*info, &response);
    }
    return count;
}

/// Each with its request's sequence number.
using Answers = std::multiset<std::pair<std::int64_t, int>>;

Answers answers_of(Client& client) {
    Answers found;
    Echo::Response response;
    while (const auto info = client.take(&response))
        found.emplace(info->sequence, response.int32_value);
    return found;
}

TEST_CASE("each client gets the answers to its own requests, from whichever server is there") {
    RosDomain domain;
    const Steps steps;
    Child first_server([&] {
        steps.await(1);
        const Node node = domain.node();
        Service service(node, "/s", service_type<Echo>(), keep_last(10));
        while (becomes_ready(node, service.inbox())) serve(service, 100);
    });
    const Node node = domain.node();
    Client one(node, "/s", service_type<Echo>(), keep_last(10));
    Client other(node, "/s", service_type<Echo>(), keep_last(10));
    CHECK_FALSE(one.has_server());
    CHECK(ask(one, 0) == 1);

    steps.reach(1);
    REQUIRE(eventually([&] { return one.has_server(); }));
    ask(one, 1);
    ask(other, 2);
    REQUIRE((becomes_ready(node, one.inbox()) && becomes_ready(node, other.inbox())));
    CHECK(answers_of(one) == Answers{{2, 101}});
    CHECK(answers_of(other) == Answers{{1, 102}});

    first_server.kill();
    REQUIRE(eventually([&] { return !one.has_server(); }));
    Service successor(node, "/s", service_type<Echo>(), keep_last(10));
    ask(one, 3);
    serve(successor);
    CHECK(answers_of(one) == Answers{{3, 3}});
}

TEST_CASE("two servers of one name both answer, and either goes on alone") {
    RosDomain domain;
    const Node node = domain.node();
    auto first = std::make_unique<Service>(node, "/s", service_type<Echo>(), keep_last(10));
    Client client(node, "/s", service_type<Echo>(), keep_last(10));
    Service second(node, "/s", service_type<Echo>(), keep_last(10));
    ask(client, 1);
    serve(*first, 10);
    serve(second, 20);
    CHECK(answers_of(client) == Answers{{1, 11}, {1, 21}});

    first.reset();
    ask(client, 2);
    serve(second, 20);
    CHECK(becomes_ready(node, client.inbox()));
    CHECK(answers_of(client) == Answers{{2, 22}});
    CHECK(node.context()->graph().named("/s").size() == 2);
}

TEST_CASE("a client passes over the servers of another type or QoS") {
    RosDomain domain;
    const Node node = domain.node();
    Qos best_effort = keep_last(10);
    best_effort.reliable = false;
    Service empty(node, "/s", service_type<test_msgs::srv::Empty>(), keep_last(10));
    Service unreliable(node, "/s", service_type<Echo>(), best_effort);
    Client client(node, "/s", service_type<Echo>(), keep_last(10));
    CHECK_FALSE(client.has_server());

    Service right(node, "/s", service_type<Echo>(), keep_last(10));
    ask(client, 1);
    CHECK_FALSE(becomes_ready(node, empty.inbox(), 0s));
    CHECK(serve(unreliable) == 0);
    CHECK(serve(right) == 1);
    CHECK(answers_of(client) == Answers{{1, 1}});
}

TEST_CASE("a response to a client that has gone is dropped") {
    RosDomain domain;
    const Node node = domain.node();
    Service service(node, "/s", service_type<Echo>(), keep_last(10));
    ask(*std::make_unique<Client>(node, "/s", service_type<Echo>(), keep_last(10)), 1);
    CHECK(serve(service) == 1);
}

TEST_CASE("a service keeps its depth of each client's requests, or all") {
    const auto [qos, kept] = GENERATE(std::pair(keep_last(2), 2), std::pair(keep_all(), 3000));
    RosDomain domain;
    const Node node = domain.node();
    Service service(node, "/s", service_type<Echo>(), qos);
    Client client(node, "/s", service_type<Echo>(), qos);
    for (int number = 1; number <= 3000; ++number) ask(client, number);
    CHECK(serve(service) == kept);
    const Answers answers = answers_of(client);
    CHECK(static_cast<int>(answers.size()) == kept);
    CHECK(answers.count({3000, 3000}) == 1);
}

TEST_CASE("a deep service's depth counts for each client too") {
    RosDomain domain;
    const Node node = domain.node();
    Service service(node, "/s", service_type<Echo>(), keep_last(2000));
    Client one(node, "/s", service_type<Echo>(), keep_last(2000));
    Client other(node, "/s", service_type<Echo>(), keep_last(2000));
    for (int number = 0; number < 1500; ++number) {
        ask(one, number);
        ask(other, number);
    }
    CHECK(serve(service) == 3000);
}

}  // namespace
}  // namespace floe::ros
