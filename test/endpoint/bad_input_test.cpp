#include "support/domain.hpp"

namespace floe::test {
namespace {

struct Speed {
    float value;
};

struct Angle {
    float value;
};

template <class T>
void check_still_works(Publisher<T>& out, Subscriber<T>& in) {
    must(out.publish(T{5}));
    CHECK(*must(in.take()) == 5);
}

Config limited(std::uint32_t Limits::*limit) {
    Config config;
    config.limits.*limit = 2;
    return config;
}

}  // namespace

TEST_CASE("an oversized loan names the topic, both sizes and the fix") {
    const TestDomain domain(pools({{128, 4}, {1000, 4}}));
    const auto participant = domain.join();
    auto out = must(participant.publisher<int[], double>("scan"));
    auto in = must(participant.subscriber<int[], double>("scan", lossless(1)));
    expect_error(out.loan(251), Errc::too_large, {"scan", "default", "1004", "1000", "mempool"});
    expect_error(out.loan(SIZE_MAX), Errc::too_large);
    expect_error(out.loan(SIZE_MAX / 4 + 2), Errc::too_large);
    must(out.publish(must(out.loan(250))));
    CHECK(must(in.take()).size() == 250);
    // A user header of more than 32 bytes takes room from the payload.
    auto labelled = must(participant.publisher<int[], std::array<char, 36>>("labelled"));
    must(labelled.loan(241));
    expect_error(labelled.loan(242), Errc::too_large, {"1004"});
    expect_error(participant.publisher<std::array<char, 1001>>("fixed"), Errc::too_large,
                 {"fixed", "1001"});
}

TEST_CASE("an empty pool names the topic, the pool and the fix") {
    const TestDomain domain(pools({{128, 3}}));
    const auto participant = domain.join();
    auto out = must(participant.publisher<Large>("scan"));
    auto in = must(participant.subscriber<Large>("scan", lossless(8)));
    publish_range(out, 0, 3);
    expect_error(out.loan(), Errc::pool_exhausted, {"scan", "3 chunks of 128 bytes", "count"});
    CHECK(take_all(in) == range(0, 3));
    CHECK(out.loan().has_value());
}

TEST_CASE("too many loans are refused until one is published or dropped") {
    const TestDomain domain;
    PublisherOptions options;
    options.max_loans = GENERATE(1U, 8U, 256U);
    auto out = must(domain.join().publisher<int>("scan", options));
    std::vector<Loan<int>> loans;
    while (loans.size() < options.max_loans) loans.push_back(must(out.loan()));
    expect_error(out.loan(), Errc::limit_reached,
                 {"scan", std::to_string(options.max_loans), "max_loans"});
    must(out.publish(std::move(loans.back())));
    loans.back() = must(out.loan());
    loans.pop_back();
    CHECK(out.loan().has_value());
}

TEST_CASE("too many held samples are refused at once, and nothing is consumed") {
    const TestDomain domain;
    const auto participant = domain.join();
    const int max_held = GENERATE(1, 8, 256);
    auto out = must(participant.publisher<int>("scan"));
    auto in = must(participant.subscriber<int>("scan", lossless(1024), {0, unsigned(max_held)}));
    publish_range(out, 0, max_held + 1);
    std::vector<Sample<int>> held;
    while (held.size() < unsigned(max_held)) held.push_back(must(in.take()));
    expect_error(in.take(), Errc::limit_reached, {"scan", std::to_string(max_held), "max_held"});
    expect_error(in.take(forever), Errc::limit_reached);
    held[held.size() / 2].reset();
    CHECK(*must(in.take()) == max_held);
}

TEST_CASE("a full table names its limit and its key, and has room again after a close") {
    SECTION("participants") {
        const TestDomain domain(limited(&Limits::participants));
        const auto first = domain.join();
        std::optional second = domain.join();
        expect_error(Participant::join("third", domain.options), Errc::limit_reached,
                     {domain.name(), "2", "[limits] participants"});
        const Id gone = second->id();
        second.reset();
        CHECK(domain.join().id() > gone);
    }
    SECTION("publishers") {
        const bool per_topic = GENERATE(false, true);
        const TestDomain domain(
            limited(per_topic ? &Limits::publishers_per_topic : &Limits::publishers));
        const auto participant = domain.join();
        auto in = must(participant.subscriber<int>("scan", lossless(1)));
        auto first = must(participant.publisher<int>("scan"));
        std::optional second = must(participant.publisher<int>("scan"));
        expect_error(participant.publisher<int>("scan"), Errc::limit_reached,
                     {"scan", "2", per_topic ? "publishers_per_topic" : "[limits] publishers"});
        second.reset();
        auto third = must(participant.publisher<int>("scan"));
        check_still_works(first, in);
        check_still_works(third, in);
    }
    SECTION("subscribers") {
        const bool per_topic = GENERATE(false, true);
        const TestDomain domain(
            limited(per_topic ? &Limits::subscribers_per_topic : &Limits::subscribers));
        const auto participant = domain.join();
        auto out = must(participant.publisher<int>("scan"));
        auto first = must(participant.subscriber<int>("scan", lossless(1)));
        std::optional second = must(participant.subscriber<int>("scan", lossless(1)));
        expect_error(participant.subscriber<int>("scan", lossless(1)), Errc::limit_reached,
                     {"scan", "2", per_topic ? "subscribers_per_topic" : "[limits] subscribers"});
        second.reset();
        auto third = must(participant.subscriber<int>("scan", lossless(1)));
        check_still_works(out, third);
    }
}

TEST_CASE("an endpoint that differs from a live publisher is refused, with both types named") {
    const TestDomain domain;
    const auto participant = domain.join("odometer");
    std::optional out = must(participant.publisher<Speed>("v"));
    const auto one = keep_latest(1);
    expect_error(participant.subscriber<Angle>("v", one), Errc::type_mismatch,
                 {"'v'", "odometer", "Speed", "Angle"});
    expect_error(participant.publisher<Angle>("v"), Errc::type_mismatch, {"Speed", "Angle"});
    expect_error(participant.subscriber<Speed[]>("v", one), Errc::type_mismatch, {"Speed[]"});
    expect_error(participant.subscriber<Speed, int>("v", one), Errc::type_mismatch, {"header int"});
    expect_error(participant.subscriber<std::byte[]>("v", one), Errc::type_mismatch);

    SampleType other = sample_type<Speed>();
    SECTION("size") {
        other.payload = {other.payload.name, 8, other.payload.alignment, 0};
    }
    SECTION("alignment") {
        other.payload.alignment = 2;
    }
    SECTION("version") {
        other.payload.version = 1;
    }
    expect_error(participant.untyped_publisher("v", other), Errc::type_mismatch);
    out.reset();
    CHECK(participant.publisher<Angle>("v").has_value());
}

TEST_CASE("a subscriber that came first with the wrong type learns it from take") {
    const TestDomain domain;
    const auto participant = domain.join();
    auto in = must(participant.subscriber<int>("v", lossless(1)));
    {
        auto wrong = must(participant.publisher<Speed>("v", blocking_for(0ms)));
        for (int i = 0; i < 3; ++i) must(wrong.publish({1}));
        CHECK(wrong.subscriber_count() == 0);
        expect_error(in.take(), Errc::type_mismatch, {"'v'", "Speed", "int"});
        expect_error(in.take(forever), Errc::type_mismatch);
    }
    expect_error(in.take(), Errc::empty);
    auto out = must(participant.publisher<int>("v"));
    check_still_works(out, in);
}

TEST_CASE("a bad name is refused, never cut") {
    TestDomain domain;
    const auto participant = domain.join();
    const std::string longest(Topic::max_length, 'x');
    expect_error(participant.publisher<int>(""), Errc::bad_name, {"topic", "0 bytes"});
    expect_error(participant.publisher<int>(longest + "x"), Errc::bad_name, {"513", "512"});
    expect_error(participant.subscriber<int>(std::string("a\0b", 3), lossless(1)), Errc::bad_name,
                 {"a\\x00b", "NUL"});
    expect_error(Participant::join("", domain.options), Errc::bad_name, {"participant"});
    expect_error(Participant::join(longest, domain.options), Errc::bad_name, {"128"});
    for (const std::string& name : {std::string("a/b"), std::string("a.b"), longest}) {
        ParticipantOptions options;
        options.domain = name;
        expect_error(Participant::join("p", options), Errc::bad_name, {"domain", "letters"});
    }

    auto out = must(participant.publisher<int>(longest));
    auto in = must(participant.subscriber<int>(longest, lossless(1)));
    auto other = must(participant.subscriber<int>(longest.substr(1) + "y", lossless(1)));
    check_still_works(out, in);
    expect_error(other.take(), Errc::empty);
}

TEST_CASE("an option out of range is refused with its range") {
    const TestDomain domain;
    const auto participant = domain.join();
    constexpr Errc code = Errc::invalid_argument;
    expect_error(participant.subscriber<int>("t", keep_latest(0)), code,
                 {"keep_latest", "1 to 1024"});
    expect_error(participant.subscriber<int>("t", lossless(1025)), code, {"lossless", "1025"});
    expect_error(participant.subscriber<int>("t", lossless(1), {0, 257}), code,
                 {"max_held", "256"});
    expect_error(participant.publisher<int>("t", with_history(1025)), code, {"history", "'t'"});
    PublisherOptions options;
    options.max_loans = 0;
    expect_error(participant.publisher<int>("t", options), code, {"max_loans"});
    expect_error(participant.untyped_publisher("t", {{"T", 4, 3, 0}, false, {}}), code,
                 {"alignment"});
}

TEST_CASE("a loan is published once, by its own publisher") {
    const TestDomain domain;
    const auto participant = domain.join();
    auto out = must(participant.publisher<int>("mine"));
    auto other = must(participant.publisher<int>("other"));
    auto loan = must(out.loan());
    const auto publish_on = [&](Publisher<int>& where) { return where.publish(std::move(loan)); };
    expect_error(publish_on(other), Errc::invalid_argument, {"other"});
    must(publish_on(out));
    expect_error(publish_on(out), Errc::invalid_argument, {"mine"});
}

TEST_CASE("a bad file is refused and creates nothing") {
    TestDomain domain;
    domain.options.config_path = "/nonexistent/floe.toml";
    expect_error(Participant::join("p", domain.options), Errc::bad_config,
                 {"/nonexistent/floe.toml"});
    domain.options.config = pools({{0, 1}});
    expect_error(Participant::join("p", domain.options), Errc::invalid_argument, {"config_path"});
    domain.options.config_path.clear();
    expect_error(Participant::join("p", domain.options), Errc::bad_config, {"size"});
    CHECK(domain.files().empty());
}

}  // namespace floe::test
