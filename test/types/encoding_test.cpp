#include "support/domain.hpp"

namespace floe::test {
namespace {

template <class Options>
Options encoded_as(const Encoding& encoding) {
    Options options;
    options.encoding = encoding;
    return options;
}

}  // namespace

TEST_CASE("a topic of bytes passes its encoding and schema on") {
    const TestDomain domain;
    const Participant self = domain.join();
    std::string schema(Encoding::max_schema_size, '\0');
    schema.back() = '\xff';
    auto tap = must(self.untyped_subscriber("t", keep_latest(1)));
    auto plain = must(self.subscriber<std::byte[]>("t", keep_latest(1)));
    auto out = must(self.publisher<std::byte[]>(
        "t", encoded_as<PublisherOptions>({"protobuf", "car.Plan", "protobuf", schema})));
    must(out.publish(must(out.loan(3))));
    CHECK(plain.take());
    REQUIRE(tap.take());
    CHECK(tap.last_type().encoding.schema_name == "car.Plan");
    CHECK(tap.last_type().encoding.schema == schema);
    CHECK(must(self.snapshot()).topics.at(0).type.value().encoding.name == "protobuf");
}

TEST_CASE("encodings and the names of schemas must agree, and the schemas need not") {
    const TestDomain domain;
    const Participant self = domain.join();
    const auto out = must(self.publisher<std::byte[]>(
        "t", encoded_as<PublisherOptions>({"cdr", "a/Plan", "ros2msg", "int32 a"})));
    const auto subscribe = [&](const Encoding& encoding) {
        return self.subscriber<std::byte[]>("t", keep_latest(1),
                                            encoded_as<SubscriberOptions>(encoding));
    };
    CHECK(subscribe({"cdr"}));
    CHECK(subscribe({"cdr", "a/Plan", "ros2msg", "int32 a # newer"}));
    expect_error(subscribe({"protobuf"}), Errc::type_mismatch,
                 {"the encoding is cdr at the publisher and protobuf here"});
    expect_error(subscribe({"cdr", "a/Path"}), Errc::type_mismatch, {"the schema is a/Plan"});
}

TEST_CASE("an encoding that makes no sense is refused") {
    const TestDomain domain;
    const Participant self = domain.join();
    const auto publish = [&](const Encoding& encoding) {
        return self.publisher<char[]>("t", encoded_as<PublisherOptions>(encoding));
    };
    expect_error(publish({"", "Plan"}), Errc::invalid_argument, {"name of its encoding"});
    expect_error(publish({std::string(513, 'x')}), Errc::invalid_argument, {"512 bytes"});
    expect_error(publish({"cdr", "", "", std::string(Encoding::max_schema_size + 1, 'x')}),
                 Errc::invalid_argument, {"128 KiB"});
    expect_error(self.publisher<int>("t", encoded_as<PublisherOptions>({"cdr"})),
                 Errc::invalid_argument, {"std::byte[]"});
    expect_error(
        self.untyped_subscriber("t", keep_latest(1), encoded_as<SubscriberOptions>({"cdr"})),
        Errc::invalid_argument, {"give it a type"});
}

}  // namespace floe::test
