#include "messages/definition.hpp"
#include "ros/support.hpp"

namespace floe::ros {
namespace {

TEST_CASE("messages go from C++ in one process to C in another") {
    RosDomain domain;
    const Child talker([&] {
        const Node node = domain.node();
        Publisher plain(node, "/plain", cpp_type<BasicTypes>(), keep_last(10));
        Publisher text(node, "/text", cpp_type<Strings>(), keep_last(10));
        verify(eventually(
            [&] { return plain.subscription_count() + text.subscription_count() == 2; }));
        publish_numbers(plain, 41, 43);
        Strings strings;
        strings.string_value.assign(100'000, 's');
        text.publish(&strings);
        test::sleep_until_killed();
    });
    const std::int64_t start = wall_time();
    const Node node = domain.node();
    Subscription plain(node, "/plain", TYPE_IN_C(BasicTypes), keep_last(10));
    Subscription text(node, "/text", TYPE_IN_C(Strings), keep_last(10));
    REQUIRE(becomes_ready(node, text.inbox()));

    test_msgs__msg__BasicTypes basic{};
    for (const std::uint64_t number : {1U, 2U}) {
        const MessageInfo info = plain.take(&basic).value();
        CHECK(basic.int32_value == static_cast<int>(40 + number));
        CHECK(info.published == number);
        CHECK(info.received == number);
        CHECK((start <= info.sent_at && info.sent_at <= info.taken_at));
        CHECK(info.publisher ==
              endpoints_on(node.context()->graph(), "/plain", Entity::Kind::publisher).at(0)->id);
    }
    CHECK_FALSE(plain.take(&basic));
    test_msgs__msg__Strings strings{};
    test_msgs__msg__Strings__init(&strings);
    CHECK(text.take(&strings));
    CHECK(strings.string_value.data == std::string(100'000, 's'));
    test_msgs__msg__Strings__fini(&strings);
}

TEST_CASE("a loaned message reaches each subscription as the very same bytes") {
    RosDomain domain;
    const Node node = domain.node();
    Publisher out(node, "/frames", cpp_type<Frame>(), keep_last(1));
    Subscription first(node, "/frames", cpp_type<Frame>(), keep_last(1));
    Subscription second(node, "/frames", cpp_type<Frame>(), keep_last(1));
    CHECK_FALSE(Publisher(node, "/text", cpp_type<Strings>(), keep_last(1)).can_loan());

    for (int round = 0; round < 20; ++round) {  // So that chunks are used again.
        auto* frame = static_cast<Frame*>(out.borrow());
        CHECK((frame->number == 7 && frame->is_last));
        frame->number = 8;
        frame->is_last = false;
        out.publish_loaned(frame);
        CHECK_THROWS_AS(out.publish_loaned(frame), Failure);
        for (Subscription* in : {&first, &second}) {
            void* seen = nullptr;
            REQUIRE(in->take_loaned(seen));
            CHECK(seen == frame);
            CHECK(static_cast<Frame*>(seen)->number == 8);
            in->give_back(seen);
            CHECK_THROWS_AS(in->give_back(seen), Failure);
        }
    }
    for (int round = 0; round < 1000; ++round) out.give_back(out.borrow());
    for (std::size_t loan = 0; loan < most_loans; ++loan) out.borrow();
    CHECK_THROWS_AS(out.borrow(), Failure);
    CHECK_NOTHROW(out.publish(std::make_unique<Frame>().get()));
}

TEST_CASE("a plain message may be sent and taken as CDR") {
    RosDomain domain;
    const Node node = domain.node();
    const MessageType type = cpp_type<BasicTypes>();
    Publisher out(node, "/t", type, keep_last(10));
    Subscription in(node, "/t", type, keep_last(10));
    publish_numbers(out, 5, 6);
    std::vector<std::byte> cdr;
    REQUIRE(in.take_serialized([&](std::size_t size) { return cdr.resize(size), cdr.data(); }));
    out.publish_serialized({cdr.data(), cdr.size()});
    CHECK(take_numbers(in) == numbers(5, 6));
    CHECK_THROWS_AS(out.publish_serialized({cdr.data(), cdr.size() - 1}), Malformed);
}

TEST_CASE("a bool that C has left uninitialised is sent as true") {
    RosDomain domain;
    const Node node = domain.node();
    Publisher out(node, "/t", TYPE_IN_C(BasicTypes), keep_last(1));
    Subscription in(node, "/t", cpp_type<BasicTypes>(), keep_last(1));
    test_msgs__msg__BasicTypes sent;
    std::memset(&sent, 0x55, sizeof sent);
    out.publish(&sent);
    BasicTypes taken;
    REQUIRE(in.take(&taken));
    CHECK(taken.bool_value);
}

TEST_CASE("what a peer sends wrongly is dropped, counted and named, and the rest arrives") {
    RosDomain domain;
    const Node node = domain.node();
    const MessageType type = cpp_type<BasicTypes>();
    Subscription in(node, "/t", type, keep_last(10));
    const auto send_ones = [&](const SampleType& as, std::size_t size) {
        auto peer = node.context()
                        ->participant()
                        ->untyped_publisher("/t", as, publisher_options({}, type.name(), {}))
                        .value();
        auto loan = peer.loan(size).value();
        std::memset(loan.data(), 0xff, size);
        peer.publish(std::move(loan)).value();
    };
    send_ones(PlainType::of(cpp_type<Empty>())->sample_type(), 1);
    send_ones(PlainType::of(type)->sample_type(), type.size());
    send_ones(serialized_type(type), 3);
    Publisher out(node, "/t", type, keep_last(10));
    publish_numbers(out, 0, 1);

    CHECK(take_numbers(in) == numbers(0, 1));
    CHECK(in.inbox().message_lost->take().count.total == 3);
    CHECK(domain.has_warned(
        "dropped a message on topic '/t': its fields are not those of test_msgs/msg/BasicTypes"));
}

TEST_CASE("two types share a name, and each subscription hears its own") {
    RosDomain domain;
    const Node node = domain.node();
    Publisher plain(node, "/t", cpp_type<BasicTypes>(), keep_last(10));
    Subscription plain_in(node, "/t", cpp_type<BasicTypes>(), keep_last(10));
    Subscription text_in(node, "/t", cpp_type<Strings>(), keep_last(10));
    Publisher text(node, "/t", cpp_type<Strings>(), keep_last(10));
    Strings strings;
    text.publish(&strings);
    publish_numbers(plain, 0, 2);

    CHECK((plain.subscription_count() == 1 && text_in.publisher_count() == 1));
    CHECK(take_numbers(plain_in) == numbers(0, 2));
    CHECK(text_in.take(&strings));
    CHECK_FALSE(text_in.take(&strings));
    CHECK_FALSE(plain_in.inbox().message_lost->poll());
}

TEST_CASE("the depth counts all publishers together, and what it drops is no loss") {
    RosDomain domain;
    const Node node = domain.node();
    Subscription in(node, "/t", cpp_type<BasicTypes>(), keep_last(3));
    Publisher first(node, "/t", cpp_type<BasicTypes>(), keep_last(1));
    Publisher second(node, "/t", cpp_type<BasicTypes>(), keep_last(1));
    publish_numbers(first, 0, 8);
    publish_numbers(second, 8, 10);
    CHECK(take_numbers(in) == numbers(7, 10));
    CHECK_FALSE(in.inbox().message_lost->poll());
}

TEST_CASE("a publisher that overruns a subscription while it takes causes no loss") {
    RosDomain domain;
    const Node node = domain.node();
    Subscription in(node, "/t", cpp_type<BasicTypes>(), keep_last(10));
    Publisher out(node, "/t", cpp_type<BasicTypes>(), {});
    std::atomic<bool> is_done{false};
    std::thread talker([&] {
        publish_numbers(out, 0, test::slow ? 20'000 : 200'000);
        is_done = true;
    });
    for (BasicTypes message; in.take(&message) || !is_done;) {
    }
    talker.join();
    CHECK(in.inbox().message_lost->take().count.total == 0);
}

TEST_CASE("a full pool costs an ordinary queue messages, which it reports, and a deep one none") {
    RosDomain domain;
    ParticipantOptions options;
    options.domain = domain.name;
    options.config = Config();
    options.config->segments.push_back({"", "", "", Commit::eager, {{70'000, 6}}});
    const auto creator = Participant::join("creator", options).value();
    const Node node = domain.node();
    const auto frame = std::make_unique<Frame>();
    const auto send_and_count = [&](const std::string& topic, Subscription& in, int count) {
        Publisher out(node, topic, cpp_type<Frame>(), keep_all());
        for (int sent = 0; sent < count; ++sent) out.publish(frame.get());
        return [&in, &frame] {
            int taken = 0;
            while (in.take(frame.get())) ++taken;
            return taken;
        };
    };
    {
        Subscription in(node, "/t", cpp_type<Frame>(), keep_last(100));
        const int taken = send_and_count("/t", in, 20)();
        CHECK(taken < 20);
        CHECK(in.inbox().message_lost->take().count.total == 20 - taken);
    }
    // Together they would keep more chunks than there are.
    Subscription first(node, "/a", cpp_type<Frame>(), keep_all());
    Subscription second(node, "/b", cpp_type<Frame>(), keep_all());
    const auto count_first = send_and_count("/a", first, 20);
    const auto count_second = send_and_count("/b", second, 20);
    CHECK(count_first() + count_second() == 40);
}

TEST_CASE("a later subscription gets latched messages only if it asks for them") {
    RosDomain domain;
    const Node early = domain.node();
    Publisher out(early, "/t", cpp_type<BasicTypes>(), latched(keep_last(3)));
    publish_numbers(out, 0, 5);
    const Node late = domain.node();
    Subscription all(late, "/t", cpp_type<BasicTypes>(), latched(keep_last(10)));
    Subscription last(late, "/t", cpp_type<BasicTypes>(), latched(keep_last(1)));
    Subscription none(late, "/t", cpp_type<BasicTypes>(), keep_last(10));
    Subscription not_own(early, "/t", cpp_type<BasicTypes>(), latched(keep_last(10)), true);
    CHECK(take_numbers(all) == numbers(2, 5));
    CHECK(take_numbers(last) == numbers(4, 5));
    CHECK(take_numbers(none).empty());
    CHECK(take_numbers(not_own).empty());
}

TEST_CASE("a message is not taken after its lifespan") {
    RosDomain domain;
    const Node node = domain.node();
    Qos brief = keep_last(10);
    brief.lifespan = 1ns;
    Qos lasting = brief;
    lasting.lifespan = 1h;
    Subscription in(node, "/t", cpp_type<BasicTypes>(), keep_last(10));
    Publisher expiring(node, "/t", cpp_type<BasicTypes>(), brief);
    Publisher keeping(node, "/t", cpp_type<BasicTypes>(), lasting);
    publish_numbers(expiring, 0, 2);
    publish_numbers(keeping, 2, 3);
    CHECK(take_numbers(in) == numbers(2, 3));
}

TEST_CASE("deep and keep-all queues get all of a burst that nobody takes meanwhile") {
    const Qos qos = GENERATE(keep_all(), keep_last(6000));
    RosDomain domain;
    const Node node = domain.node();
    Subscription in(node, "/t", cpp_type<BasicTypes>(), qos);
    Publisher out(node, "/t", cpp_type<BasicTypes>(), GENERATE(keep_all(), keep_last(10)));
    CHECK((in.publisher_count() == 1 && out.subscription_count() == 1));
    publish_numbers(out, 0, 6000);
    CHECK((take_numbers(in) == numbers(0, 6000)));
    CHECK_FALSE(in.inbox().message_lost->poll());
}

TEST_CASE(
    "a stopped keep-all subscription holds back only a keep-all publisher, and counts what it "
    "lost") {
    constexpr int count = 20'000;
    RosDomain domain;
    const Steps steps;
    Child listener([&] {
        const Node node = domain.node();
        Subscription strict(node, "/strict", cpp_type<BasicTypes>(), keep_all());
        Subscription other(node, "/other", cpp_type<BasicTypes>(), keep_all());
        steps.reach(1);
        steps.await(2);
        verify(take_numbers(strict) == numbers(0, count));
        const auto taken = static_cast<std::int64_t>(take_numbers(other).size());
        verify(taken < count && eventually([&] {
                   return other.inbox().message_lost->take().count.total == count - taken;
               }));
        verify(eventually([&] { return domain.has_warned("lost messages on topic '/other'"); }));
    });
    const Node node = domain.node();
    Publisher strict(node, "/strict", cpp_type<BasicTypes>(), keep_all());
    Publisher other(node, "/other", cpp_type<BasicTypes>(), keep_last(10));
    steps.await(1);
    listener.stop();
    publish_numbers(other, 0, count);
    std::thread held_back([&] { publish_numbers(strict, 0, count); });
    CHECK(eventually(
        [&] { return domain.has_warned("still waiting: cannot publish on topic '/strict'"); }));
    listener.resume();
    held_back.join();
    steps.reach(2);
    CHECK(listener.succeeds());
}

TEST_CASE(
    "a publisher that is held back goes on when the subscription dies, or gives up at a shutdown") {
    RosDomain domain;
    const Steps steps;
    Child listener([&] {
        const Node node = domain.node();
        const Subscription in(node, "/t", cpp_type<BasicTypes>(), keep_all());
        steps.reach(1);
        test::sleep_until_killed();
    });
    const Node node = domain.node();
    Publisher out(node, "/t", cpp_type<BasicTypes>(), keep_all());
    steps.await(1);
    listener.stop();
    publish_numbers(out, 0, max_depth);
    node.context()->shut_down();
    CHECK_THROWS_AS(publish_numbers(out, 0, 1), TimedOut);
    listener.kill();
    CHECK_NOTHROW(publish_numbers(out, 0, 2 * max_depth));
}

TEST_CASE("a history that is longer than floe keeps is reported as lost") {
    RosDomain domain;
    const Node node = domain.node();
    Publisher out(node, "/t", cpp_type<BasicTypes>(), latched(keep_all()));
    publish_numbers(out, 0, 1500);
    Subscription in(node, "/t", cpp_type<BasicTypes>(), latched(keep_all()));
    CHECK((take_numbers(in) == numbers(1500 - 1024, 1500)));
    CHECK(next_status(node, *in.inbox().message_lost).count.total == 1500 - 1024);
}

}  // namespace
}  // namespace floe::ros
