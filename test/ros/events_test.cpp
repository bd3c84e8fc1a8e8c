#include "ros/support.hpp"

namespace floe::ros {
namespace {

Qos changed(void change(Qos&)) {
    Qos qos;
    change(qos);
    return qos;
}

TEST_CASE("an offer that falls short of a request connects nothing, and both sides are told why") {
    struct Pairing {
        Qos weak;
        Qos strong;
        Policy policy;
    };
    const std::vector<Pairing> pairings{
        {changed([](Qos& qos) { qos.reliable = false; }), {}, Policy::reliability},
        {{}, latched({}), Policy::durability},
        {changed([](Qos& qos) { qos.deadline = 2h; }), changed([](Qos& qos) { qos.deadline = 1h; }),
         Policy::deadline},
        {{}, changed([](Qos& qos) { qos.manual_liveliness = true; }), Policy::liveliness},
        {{}, changed([](Qos& qos) { qos.lease = 1h; }), Policy::liveliness},
    };
    RosDomain domain;
    const Node node = domain.node();
    for (const auto& [weak, strong, policy] : pairings) {
        Publisher weak_out(node, "/t", cpp_type<BasicTypes>(), weak);
        Subscription strong_in(node, "/t", cpp_type<BasicTypes>(), strong);
        Subscription weak_in(node, "/u", cpp_type<BasicTypes>(), weak);
        Publisher strong_out(node, "/u", cpp_type<BasicTypes>(), strong);
        publish_numbers(weak_out, 0, 1);
        publish_numbers(strong_out, 0, 1);
        CHECK(take_numbers(strong_in).empty());
        CHECK(take_numbers(weak_in) == numbers(0, 1));
        for (Matches* matches : {&weak_out.watch().matches, &strong_in.watch().matches}) {
            const Status::Values values = next_status(node, *matches->incompatible_qos);
            CHECK((values.count.total == 1 && values.count.change == 1));
            CHECK(values.last_policy == policy);
        }
        await_liveliness(node, weak_in, 1, 0);
        CHECK_FALSE(weak_in.watch().matches.incompatible_qos->poll());
    }
}

TEST_CASE("matches are counted as they come and go, and another type is told apart") {
    RosDomain domain;
    const Node node = domain.node();
    Publisher out(node, "/t", cpp_type<BasicTypes>(), {});
    const Matches& matches = out.watch().matches;
    auto in = std::make_unique<Subscription>(node, "/t", cpp_type<BasicTypes>(), Qos());
    Status::Values values = next_status(node, *matches.matched);
    CHECK((values.count.total == 1 && values.second.total == 1));
    const Subscription other(node, "/t", cpp_type<Empty>(), latched({}));
    CHECK(next_status(node, *matches.incompatible_type).count.total == 1);
    in.reset();
    values = next_status(node, *matches.matched);
    CHECK((values.count.change == 0 && values.second.total == 0 && values.second.change == -1));
    CHECK_FALSE(matches.incompatible_qos->poll());
}

TEST_CASE("the best available policies meet every peer, and are as strong as that allows") {
    Qos timely = latched({});
    timely.deadline = 1s;
    timely.manual_liveliness = true;
    Qos loose = latched({});
    loose.deadline = 2s;
    loose.reliable = false;
    const Qos request = best_request({timely, loose});
    const Qos offer = best_offer({timely, loose});
    for (const Qos& peer : {timely, loose}) {
        CHECK(first_conflict(peer, request) == Policy::none);
        CHECK(first_conflict(offer, peer) == Policy::none);
    }
    CHECK((request.transient_local && request.deadline == 2s && offer.deadline == 1s));
}

TEST_CASE("a deadline counts each whole period with no message, from the first on") {
    Deadline deadline(10ms);
    const Time start = Clock::now();
    CHECK(deadline.take_missed(start + 1h) == 0);
    deadline.note_message(start);
    deadline.note_message(start + 9ms);
    CHECK(deadline.take_missed(start + 18ms) == 0);
    CHECK(deadline.next_check(start + 18ms) == start + 19ms);
    CHECK(deadline.take_missed(start + 45ms) == 3);
    deadline.note_message(start + 50ms);
    CHECK(deadline.take_missed(start + 59ms) == 1);
}

TEST_CASE(
    "a deadline takes messages in any order, and no gap for a miss that skipped ones may have "
    "filled") {
    const Time start = Clock::now();
    struct Arrival {
        int sent;
        std::uint64_t skipped = 0;
        int after = 0;
    };
    const auto missed = [&](std::initializer_list<Arrival> arrivals, int now) {
        Deadline deadline(10ms);
        for (const Arrival& one : arrivals)
            deadline.note_message(start + 1ms * one.sent, {one.skipped, start + 1ms * one.after});
        return deadline.take_missed(start + 1ms * now);
    };
    CHECK(missed({{0}, {35}, {9}, {27}, {18}}, 40) == 0);
    CHECK(missed({{0}, {35}, {9}}, 40) == 2);
    CHECK(missed({{0}, {35, 3}}, 40) == 0);
    CHECK(missed({{0}, {35, 1}}, 40) == 2);
    CHECK(missed({{0}, {35}, {70, 6}}, 75) == 0);  // Those of one publisher fill another's gap.

    INFO("what was skipped before or after a gap does not fill it");
    CHECK(missed({{0}, {35, 100}}, 70) == 3);
    CHECK(missed({{0}, {5, 100}, {40}}, 45) == 3);
    CHECK(missed({{0}, {35}, {40, 100, 35}}, 45) == 3);
    CHECK(missed({{0}, {15, 100}, {50}}, 55) == 3);
}

TEST_CASE("a deadline asks for all that has arrived before it judges a gap") {
    Deadline deadline(10ms);
    const Time start = Clock::now();
    deadline.note_message(start);
    CHECK_FALSE(deadline.needs_news(start + 5ms));
    deadline.note_message(start + 35ms);
    CHECK(deadline.needs_news(start + 5ms));
}

TEST_CASE("what a depth has pushed out earlier hides no later silence") {
    RosDomain domain;
    const Node node = domain.node();
    const Qos qos = changed([](Qos& one) { one.deadline = 5ms; });
    Publisher out(node, "/t", cpp_type<BasicTypes>(), qos);
    Subscription in(node, "/t", cpp_type<BasicTypes>(), qos);
    const Stall stall(node);
    publish_numbers(out, 0, 1000);
    REQUIRE(take_numbers(in) == numbers(999, 1000));
    const Time end = Clock::now() + 4 * qos.deadline;
    REQUIRE(eventually([&] { return Clock::now() > end; }));
    publish_numbers(out, 0, 1);
    in.inbox().check_deadline(end);
    CHECK(in.inbox().deadline_missed->take().count.total >= 4);
}

TEST_CASE("a subscription that is behind misses no deadline for what its depth has pushed out") {
    RosDomain domain;
    const Node talker = domain.node();
    const Node listener = domain.node();
    const Qos qos = changed([](Qos& one) {
        one.depth = 1;
        one.deadline = 50ms;
    });
    Publisher out(talker, "/t", cpp_type<BasicTypes>(), qos);
    Subscription in(listener, "/t", cpp_type<BasicTypes>(), qos);
    const Stall stall(listener);
    publish_numbers(out, 0, 1);
    REQUIRE(take_numbers(in) == numbers(0, 1));
    const Time end = Clock::now() + 4 * qos.deadline;
    while (Clock::now() < end) publish_numbers(out, 0, 100);
    publish_numbers(out, 0, 1);
    in.inbox().check_deadline(end);
    CHECK(in.inbox().deadline_missed->take().count.total == 0);
}

TEST_CASE("a latched message starts a later subscription's deadline when it arrives") {
    RosDomain domain;
    const Node node = domain.node();
    const Qos qos = latched(changed([](Qos& one) { one.deadline = 1ms; }));
    Publisher out(node, "/t", cpp_type<BasicTypes>(), qos);
    publish_numbers(out, 0, 1);
    while (next_status(node, *out.watch().deadline_missed).count.total < 10) {
    }
    const Stall stall(node);
    const Time start = Clock::now();
    Subscription in(node, "/t", cpp_type<BasicTypes>(), qos);
    in.inbox().check_deadline(start);
    CHECK(in.inbox().deadline_missed->take().count.total == 0);
    in.inbox().check_deadline(Clock::now() + 2ms);
    CHECK(in.inbox().deadline_missed->take().count.total >= 1);
}

TEST_CASE("both sides miss their deadline when a topic falls silent, though nothing was taken") {
    RosDomain domain;
    const Node node = domain.node();
    const Qos qos = changed([](Qos& one) { one.deadline = 5ms; });
    Publisher out(node, "/t", cpp_type<BasicTypes>(), qos);
    Subscription in(node, "/t", cpp_type<BasicTypes>(), qos);
    publish_numbers(out, 0, 1);
    CHECK(next_status(node, *out.watch().deadline_missed).count.total >= 1);
    CHECK(next_status(node, *in.inbox().deadline_missed).count.total >= 1);
    CHECK(becomes_ready(node, in.inbox(), 0s));
    CHECK(take_numbers(in) == numbers(0, 1));
}

TEST_CASE("an event's callback is told of the changes before it, and of each after") {
    const auto status = std::make_shared<Status>();
    std::vector<std::size_t> calls;
    status->add(1);
    status->add(5);
    status->set_callback([&](std::size_t count) { calls.push_back(count); });
    status->add(1);
    status->set_callback({});
    status->add(1);
    CHECK(calls == std::vector<std::size_t>{2, 1});
    CHECK(status->take().count.change == 8);
    CHECK(status->take().count.change == 0);
}

TEST_CASE("an event's key finds nothing once its endpoint has gone, whatever is made later") {
    RosDomain domain;
    const Node node = domain.node();
    std::set<Status::Key> keys;
    for (int round = 0; round < 20; ++round) {
        std::optional<Publisher> out(std::in_place, node, "/t", cpp_type<Empty>(), Qos());
        const Status::Key key = out->watch().deadline_missed->key();
        CHECK(keys.insert(key).second);
        CHECK(Status::find(key) == out->watch().deadline_missed);
        out.reset();
        CHECK(eventually([&] { return Status::find(key) == nullptr; }));
    }
    CHECK(Status::find(0) == nullptr);
}

TEST_CASE("the keys of living events last while many others come and go") {
    const auto lasting = std::make_shared<Status>();
    const Status::Key key = lasting->key();
    for (int round = 0; round < 1000; ++round) {
        CHECK(std::make_shared<Status>()->key() != key);
        CHECK(lasting->key() == key);
    }
    CHECK(Status::find(key) == lasting);
}

}  // namespace
}  // namespace floe::ros
