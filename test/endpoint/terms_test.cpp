#include "support/domain.hpp"

namespace floe::test {
namespace {

PublisherOptions offering(Terms terms) {
    PublisherOptions options = blocking_for(0s);
    options.terms = std::move(terms);
    return options;
}

SubscriberOptions requesting(Terms terms) {
    SubscriberOptions options;
    options.terms = std::move(terms);
    return options;
}

TEST_CASE("a subscriber with terms meets only the publishers that offer them") {
    struct Pairing {
        Terms offered;
        Terms requested;
        bool meet;
    };
    const std::vector<Pairing> pairings{
        {{"a", {1, 5}}, {"a", {1, 5}}, true},
        {{"a", {2, 6}}, {"a", {1, 5}}, true},
        {{"a", {9, 4}}, {"a", {1, 5}}, false},
        {{"a", {1}}, {"a", {1, 0}}, true},
        {{"a", {1}}, {"a", {1, 1}}, false},
        {{"ab", {1}}, {"a", {1}}, false},
        {{}, {"a"}, false},
        {{"a", {1}}, {}, true},
    };
    const bool publisher_is_first = GENERATE(false, true);
    const TestDomain domain;
    const Participant self = domain.join();
    for (const auto& [offered, requested, meet] : pairings) {
        std::optional<Publisher<int>> out;
        if (publisher_is_first) out = must(self.publisher<int>("t", offering(offered)));
        auto in = must(self.subscriber<int>("t", lossless(1), requesting(requested)));
        if (!out) out = must(self.publisher<int>("t", offering(offered)));

        CHECK(out->subscriber_count() == (meet ? 1 : 0));
        CHECK(out->publish(1));
        CHECK(out->publish(2).has_value() == !meet);
        CHECK(take_all(in) == range(1, meet ? 2 : 1));
    }
}

TEST_CASE("publishers with terms may have different types, and one without may not") {
    const TestDomain domain;
    const Participant self = domain.join();
    auto any = must(self.untyped_subscriber("t", keep_latest(8)));
    auto whole = must(self.publisher<int>("t", offering({"int"})));
    auto real = must(self.publisher<double>("t", offering({"double"})));
    auto in = must(self.subscriber<double>("t", keep_latest(8), requesting({"double"})));
    expect_error(self.publisher<int>("t"), Errc::type_mismatch);

    whole.publish(1).value();
    real.publish(2.5).value();
    CHECK(take_all(in) == std::vector<double>{2.5});
    CHECK(any.unread() == 2);
}

TEST_CASE("terms outlast the registry's collections") {
    const TestDomain domain;
    const Participant self = domain.join();
    auto out = must(self.publisher<int>("t", offering({"kept", {3}})));
    for (int round = 0; round < 500; ++round) {
        must(self.publisher<int>("other", offering({"passing", {1}})));
    }
    CHECK(
        must(self.subscriber<int>("t", lossless(1), requesting({"kept", {3}}))).publisher_count() ==
        1);
}

TEST_CASE("terms past their limits are refused") {
    const TestDomain domain;
    const Participant self = domain.join();
    for (const Terms& terms : {Terms{"", {1}}, Terms{std::string(1025, 'g')},
                               Terms{"g", std::vector<std::uint64_t>(17)}}) {
        expect_error(self.publisher<int>("t", offering(terms)), Errc::invalid_argument, {"terms"});
        expect_error(self.subscriber<int>("t", lossless(1), requesting(terms)),
                     Errc::invalid_argument, {"terms"});
    }
}

TEST_CASE("a sample's sender has its attributes, even once it has closed") {
    const TestDomain domain;
    const Participant self = domain.join();
    auto in = must(self.untyped_subscriber("t", keep_latest(8)));
    PublisherOptions options;
    options.attributes = "front";
    must(self.publisher<int>("t", options)).publish(1).value();
    const auto sample = must(in.take());
    CHECK(in.last_sender().attributes == "front");

    const auto events = must(self.event_subscriber("door", "left"));
    CHECK(must(self.find("door")).at(0).attributes == "left");
}

}  // namespace
}  // namespace floe::test
