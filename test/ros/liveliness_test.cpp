#include <future>

#include "ros/support.hpp"

namespace floe::ros {
namespace {

Qos manual_lease(Duration length) {
    Qos qos;
    qos.manual_liveliness = true;
    qos.lease = length;
    return qos;
}

/// The publishers that are alive, those that are not, and the change in each.
using Counts = std::array<std::int64_t, 4>;

Counts counts_of(const Status::Values& values) {
    return {values.count.total, values.second.total, values.count.change, values.second.change};
}

Counts next_counts(const Node& node, Subscription& subscription) {
    return counts_of(next_status(node, subscription.liveliness_changed()));
}

/// Renews a lease all the time, while it exists.
class Renewer {
public:
    explicit Renewer(Publisher& publisher) {
        publisher.watch().lease.renew();
        thread_ = std::thread([&publisher, ended = end_.get_future()] {
            while (ended.wait_for(1ms) == std::future_status::timeout)
                publisher.watch().lease.renew();
        });
    }
    Renewer(const Renewer&) = delete;
    Renewer& operator=(const Renewer&) = delete;
    ~Renewer() {
        end_.set_value();
        thread_.join();
    }

private:
    std::promise<void> end_;
    std::thread thread_;
};

/// Long enough that a busy machine does not keep a `Renewer` from renewing it.
constexpr Duration lease = 1s;

TEST_CASE("a manual lease runs out, which a later subscription sees too, until it is renewed") {
    RosDomain domain;
    const Node node = domain.node();
    const Qos qos = manual_lease(300ms);
    auto out = std::make_unique<Publisher>(node, "/t", cpp_type<BasicTypes>(), qos);
    CHECK(next_status(node, *out->watch().lease.lost).count.total == 1);
    Subscription in(node, "/t", cpp_type<BasicTypes>(), qos);
    await_liveliness(node, in, 0, 1);
    CHECK(eventually([&] {
        publish_numbers(*out, 0, 1);
        return in.liveliness_changed().take().count.total == 1;
    }));
    await_liveliness(node, in, 0, 1);
    out.reset();
    await_liveliness(node, in, 0, 0);
}

TEST_CASE("a stopped process loses an automatic lease, and a killed one is gone") {
    RosDomain domain;
    Child talker([&] {
        const Node node = domain.node();
        Qos automatic;
        automatic.lease = 500ms;
        const Publisher leased(node, "/t", cpp_type<BasicTypes>(), automatic);
        const Publisher lasting(node, "/t", cpp_type<BasicTypes>(), {});
        test::sleep_until_killed();
    });
    const Node node = domain.node();
    Subscription in(node, "/t", cpp_type<BasicTypes>(), {});
    await_liveliness(node, in, 2, 0);
    talker.stop();
    await_liveliness(node, in, 1, 1);
    talker.resume();
    await_liveliness(node, in, 2, 0);
    talker.kill();
    await_liveliness(node, in, 0, 0);
}

TEST_CASE("a lapse that has ended before a subscription looks is reported, and then its end") {
    RosDomain domain;
    const Node talker = domain.node();
    const Node listener = domain.node();
    Subscription in(listener, "/t", cpp_type<Empty>(), {});
    Publisher out(talker, "/t", cpp_type<Empty>(), manual_lease(lease));
    std::optional<Renewer> renewer(out);
    REQUIRE(next_counts(listener, in) == Counts{1, 0, 1, 0});
    for (int lapses = 1; lapses <= 2; ++lapses) {
        {
            const Stall stall(listener);
            renewer.reset();
            CHECK(next_status(talker, *out.watch().lease.lost).count.total == lapses);
            renewer.emplace(out);
        }
        CHECK(next_counts(listener, in) == Counts{0, 1, -1, 1});
        CHECK(next_counts(listener, in) == Counts{1, 0, 1, -1});
    }

    INFO("a later subscription hears nothing of them");
    Subscription later(listener, "/t", cpp_type<Empty>(), {});
    CHECK(next_counts(listener, later) == Counts{1, 0, 1, 0});
    const Stall after_its_check(listener);
    CHECK_FALSE(later.liveliness_changed().poll());
}

TEST_CASE("a lapse that has ended before the publisher's own monitor looks is reported") {
    RosDomain domain;
    const Node talker = domain.node();
    const Node listener = domain.node();
    Subscription in(listener, "/t", cpp_type<Empty>(), {});
    Publisher out(talker, "/t", cpp_type<Empty>(), manual_lease(lease));
    std::optional<Renewer> renewer(out);
    REQUIRE(next_counts(listener, in) == Counts{1, 0, 1, 0});
    {
        const Stall stall(talker);
        renewer.reset();
        const Time expired = Clock::now() + lease;
        REQUIRE(eventually([&] { return Clock::now() > expired; }));
        renewer.emplace(out);
    }
    CHECK(next_status(talker, *out.watch().lease.lost).count.total == 1);
    CHECK(next_counts(listener, in) == Counts{0, 1, -1, 1});
    CHECK(next_counts(listener, in) == Counts{1, 0, 1, -1});
}

TEST_CASE("a lapse that has ended before the event is taken is still seen") {
    RosDomain domain;
    const Node node = domain.node();
    Subscription in(node, "/t", cpp_type<Empty>(), {});
    Subscription witness(node, "/t", cpp_type<Empty>(), {});
    Publisher out(node, "/t", cpp_type<Empty>(), manual_lease(lease));
    std::optional<Renewer> renewer(out);
    REQUIRE(next_counts(node, in) == Counts{1, 0, 1, 0});
    renewer.reset();
    await_liveliness(node, witness, 0, 1);
    renewer.emplace(out);
    await_liveliness(node, witness, 1, 0);
    CHECK(next_counts(node, in) == Counts{0, 1, -1, 1});
    CHECK(next_counts(node, in) == Counts{1, 0, 1, -1});
}

TEST_CASE("a lapse is news to a subscription that exists by then, though it has not looked yet") {
    RosDomain domain;
    const Node talker = domain.node();
    const Node listener = domain.node();
    Publisher out(talker, "/t", cpp_type<Empty>(), manual_lease(lease));
    std::optional<Stall> stall(listener);
    Subscription in(listener, "/t", cpp_type<Empty>(), {});
    in.liveliness_changed();
    next_status(talker, *out.watch().lease.lost);
    const Renewer renewer(out);
    stall.reset();
    CHECK(next_counts(listener, in) == Counts{0, 1, 0, 1});
    CHECK(next_counts(listener, in) == Counts{1, 0, 1, -1});
}

TEST_CASE("a manual lease runs out in a stopped process without waiting for its heartbeat") {
    RosDomain domain;
    const Steps steps;
    Child talker([&] {
        ParticipantOptions options;
        options.domain = domain.name;
        options.config = Config::builtin();
        options.config->heartbeat = 10s;  // No stop is noticed within the test's patience.
        const Participant creator = Participant::join("creator", options).value();
        const Node node = domain.node();
        Publisher out(node, "/t", cpp_type<Empty>(), manual_lease(lease));
        const Renewer renewer(out);
        steps.reach(1);
        test::sleep_until_killed();
    });
    steps.await(1);
    const Node node = domain.node();
    Subscription in(node, "/t", cpp_type<Empty>(), {});
    REQUIRE(next_counts(node, in) == Counts{1, 0, 1, 0});
    talker.stop();
    CHECK(next_counts(node, in) == Counts{0, 1, -1, 1});
    talker.resume();
    CHECK(next_counts(node, in) == Counts{1, 0, 1, -1});
    talker.stop();
    CHECK(next_counts(node, in) == Counts{0, 1, -1, 1});
    talker.kill();
    CHECK(next_counts(node, in) == Counts{0, 0, 0, -1});
}

TEST_CASE("a process that is stopped inside the registry delays no lapse") {
    RosDomain domain;
    const Steps steps;
    Child bystander([&] {
        const auto context = domain.context();
        steps.reach(1);
        steps.await(2);
        for (;;) static_cast<void>(context->participant()->wait_set());
    });
    steps.await(1);
    ParticipantOptions impatient;
    impatient.domain = domain.name;
    impatient.registry_timeout = 20ms;
    const Participant probe = Participant::join("probe", impatient).value();
    const Node talker = domain.node();
    const Node listener = domain.node();
    Subscription in(listener, "/t", cpp_type<Empty>(), {});
    CHECK_FALSE(becomes_ready(listener, in.liveliness_changed(), 0s));  // It makes the wait set.

    std::optional<Stall> stall(listener);
    const Publisher out(talker, "/t", cpp_type<Empty>(), manual_lease(1ms));
    steps.reach(2);
    REQUIRE(eventually([&] {
        bystander.resume();
        std::this_thread::yield();
        bystander.stop();
        return !probe.wait_set();
    }));
    stall.reset();
    await_liveliness(listener, in, 0, 1);
    bystander.kill();
}

TEST_CASE("each publisher of a topic has its own lease, however often another renews") {
    RosDomain domain;
    const Node node = domain.node();
    Subscription in(node, "/t", cpp_type<Empty>(), {});
    Publisher busy(node, "/t", cpp_type<Empty>(), manual_lease(lease));
    const Renewer busy_renewer(busy);
    Publisher quiet(node, "/t", cpp_type<Empty>(), manual_lease(lease));
    await_liveliness(node, in, 1, 1);
    const Renewer renewer(quiet);
    CHECK(next_counts(node, in) == Counts{2, 0, 1, -1});
}

TEST_CASE("a liveliness event with no room to read leases is refused, and is made when there is") {
    RosDomain domain;
    ParticipantOptions options;
    options.domain = domain.name;
    options.config = Config::builtin();
    options.config->limits.subscribers_per_topic = 1;
    const Participant creator = Participant::join("creator", options).value();
    const Node node = domain.node();
    const Publisher out(node, "/t", cpp_type<Empty>(), manual_lease(1ms));
    std::optional rival(creator.latest<Renewal>(lease_topic("/t")).value());
    Subscription in(node, "/t", cpp_type<Empty>(), {});
    CHECK_THROWS_AS(in.liveliness_changed(), Failure);
    rival.reset();
    await_liveliness(node, in, 0, 1);
}

TEST_CASE("lapses and their ends are taken in turn, and the oldest merge if they pile up") {
    const auto status = std::make_shared<Status>();
    const auto take_all = [&] {
        std::vector<Counts> all;
        while (status->poll()) all.push_back(counts_of(status->take()));
        return all;
    };
    const auto lapse = [&] { status->add_apart(-1, 1); };
    const auto revive = [&] { status->add_apart(1, -1); };
    status->add_apart(0, 2);
    status->take();
    revive();
    revive();
    lapse();
    revive();
    CHECK(take_all() == std::vector<Counts>{{2, 0, 2, -2}, {1, 1, -1, 1}, {2, 0, 1, -1}});

    for (int round = 0; round < 1000; ++round) {
        lapse();
        revive();
    }
    lapse();
    const std::vector<Counts> all = take_all();
    REQUIRE(all.size() == 17);
    std::int64_t alive = 2;
    for (const Counts& one : all) CHECK((alive += one[2]) == one[0]);
    CHECK(all.back() == Counts{1, 1, -1, 1});
}

TEST_CASE("a publisher that replaces another between two looks raises an event") {
    RosDomain domain;
    const Node node = domain.node();
    Subscription in(node, "/t", cpp_type<Empty>(), {});
    std::optional<Publisher> out(std::in_place, node, "/t", cpp_type<Empty>(), Qos());
    await_liveliness(node, in, 1, 0);
    {
        const Stall stall(node);
        out.emplace(node, "/t", cpp_type<Empty>(), Qos());
    }
    await_liveliness(node, in, 1, 0);
}

}  // namespace
}  // namespace floe::ros
