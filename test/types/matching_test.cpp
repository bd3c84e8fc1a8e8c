#include "support/domain.hpp"
#include "types/specimens.hpp"

namespace floe::test::builds {

// These stand for builds of one program that have drifted apart.

namespace base {
enum class Gear : std::uint8_t { park, drive };
struct Wheel {
    float slip;
};
FLOE_FIELDS(Wheel, slip);
struct Ego {
    std::int64_t time;
    float speed, steer;
    Wheel wheels[2];
    Gear gear;
};
FLOE_FIELDS(Ego, time, speed, steer, wheels, gear);
}  // namespace base

struct Swapped {
    std::int64_t time;
    float steer, speed;
    base::Wheel wheels[2];
    base::Gear gear;
};
FLOE_FIELDS(Swapped, time, steer, speed, wheels, gear);

/// With no names, and with any of its types changed.
template <class Speed = float, class Wheels = base::Wheel[2], class Gear = base::Gear>
struct Unnamed {
    std::int64_t time;
    Speed speed;
    float steer;
    Wheels wheels;
    Gear gear;
};

struct Extended {
    std::int64_t time;
    float speed, steer;
    base::Wheel wheels[2];
    base::Gear gear;
    float brake;  // In what was padding.
};
FLOE_FIELDS(Extended, time, speed, steer, wheels, gear, brake);

struct IntegerWheel {
    std::int32_t slip;
};
enum class ReorderedGear : std::uint8_t { park, reverse, drive };
enum class LongerGear : std::uint8_t { park, drive, sport };
enum class RenamedGear : std::uint8_t { park, reverse };
enum class Mode : std::uint8_t { manual = 8, automatic };

/// As if `T` had the name that the others have.
template <class T>
SampleType as_ego() {
    SampleType type = sample_type<T>();
    type.payload.name = "Ego";
    return type;
}

template <class A, class B>
std::string difference() {
    std::string text = first_difference(as_ego<A>(), "there", as_ego<B>(), "here");
    CHECK((as_ego<A>() == as_ego<B>()) == text.empty());
    CHECK((as_ego<B>() == as_ego<A>()) == text.empty());
    return text;
}

TEST_CASE("the first difference is named") {
    using base::Ego;
    CHECK(difference<Ego, Swapped>() == "the field at byte 8 is speed there and steer here");
    CHECK(difference<Ego, Unnamed<int>>() == "speed is float32 there and int32 here");
    CHECK(difference<Unnamed<>, Unnamed<int>>() == "f1 is float32 there and int32 here");
    CHECK(difference<Ego, Unnamed<float, IntegerWheel[2]>>() ==
          "wheels[].slip is float32 there and int32 here");
    CHECK(difference<Ego, Extended>() == "brake is missing there and float32 here");
    CHECK(difference<float[2][3], float[3][2]>() ==
          "the payload is float32[2][3] there and float32[3][2] here");
    CHECK(difference<FixedString<5>, FixedString<6>>() ==
          "the payload is FixedString<5> there and FixedString<6> here");
    CHECK(difference<std::chrono::seconds, std::chrono::milliseconds>() ==
          "the unit of the payload is 1 s there and 1/1000 s here");
    CHECK(difference<Vector<specimens::Point>, Vector<std::array<float, 4>>>() ==
          "[] is specimens::Point there and float32[4] here");
}

TEST_CASE("an enum may gain values, but not renumber them or become another") {
    using base::Ego;
    using Wheels = base::Wheel[2];
    CHECK(difference<Ego, Unnamed<float, Wheels, LongerGear>>().empty());
    CHECK(difference<Ego, Unnamed<float, Wheels, ReorderedGear>>() ==
          "the enumerator drive of gear is 1 there and 2 here");
    CHECK(difference<Ego, Unnamed<float, Wheels, Mode>>() ==
          "the first enumerator of gear is park there and manual here");
    CHECK(difference<Ego, Unnamed<float, Wheels, RenamedGear>>() ==
          "the value 1 of gear is drive there and reverse here");
    CHECK_FALSE(difference<Ego, Unnamed<float, Wheels, std::uint8_t>>().empty());
}

struct Pedals {
    unsigned brake : 1, throttle : 1;
};
FLOE_FIELDS(Pedals, brake, throttle);
struct SwappedPedals {
    unsigned throttle : 1, brake : 1;
};
FLOE_FIELDS(SwappedPedals, brake, throttle);
struct ShiftedPedals {
    unsigned brake : 1, : 2, throttle : 1;
};

TEST_CASE("bit-fields that have moved are noticed") {
    CHECK(difference<Pedals, SwappedPedals>() ==
          "the field at byte 0 is brake_throttle there and throttle_brake here");
    CHECK(difference<Pedals, ShiftedPedals>() ==
          "the unit of brake_throttle is bits 0,1 there and bits 0,3 here");
}

TEST_CASE("so are another clock, and another type in an optional") {
    CHECK_FALSE(
        difference<std::chrono::steady_clock::time_point, std::chrono::system_clock::time_point>()
            .empty());
    CHECK(difference<std::optional<int>, std::optional<float>>() ==
          "value is int32 there and float32 here");
}

struct Numbered {
    float f0, f1;
};
FLOE_FIELDS(Numbered, f0, f1);
struct SwappedNumbered {
    float f1, f0;
};
FLOE_FIELDS(SwappedNumbered, f1, f0);
struct Position {
    float x, y;
};
FLOE_FIELDS(Position, x, y);

TEST_CASE("the names f0 and f1 stand for any others, but not for each other") {
    CHECK(difference<Numbered, Position>().empty());
    CHECK(difference<Numbered, SwappedNumbered>() == "the field at byte 0 is f0 there and f1 here");
}

TEST_CASE("what only one side knows does not count") {
    CHECK(difference<base::Ego, Unnamed<>>().empty());
    CHECK(difference<Swapped, Unnamed<>>().empty());
    CHECK(difference<base::Ego, Unnamed<float, std::array<base::Wheel, 2>>>().empty());
    CHECK(difference<base::Ego, Unnamed<float, specimens::Private[2]>>().empty());
    CHECK_FALSE(difference<base::Ego, Unnamed<specimens::Private>>().empty());
    SampleType bare = as_ego<base::Ego>();
    bare.payload.description.clear();
    CHECK(bare == as_ego<Swapped>());
}

TEST_CASE("only a name that Clang has spelled may lack namespaces") {
    const auto spelled = [](const char* name, bool by_clang) {
        SampleType type = sample_type<specimens::Pose>();
        Description description = Description::decode(type.payload.description).value();
        description.may_lack_namespaces = by_clang;
        type.payload.name = name;
        type.payload.description = description.encode().value();
        return type;
    };
    CHECK(spelled("a::v2::Pose", false) == spelled("a::Pose", true));
    CHECK(spelled("a::Box<b::Pose>", true) == spelled("a::v1::Box<b::v2::Pose>", false));
    CHECK(spelled("a::v2::Pose", false) != spelled("a::Pose", false));
    CHECK(spelled("a::v2::Pose", true) != spelled("a::Pose", true));
    CHECK(spelled("a::v2::Pose", false) != spelled("b::Pose", true));
    CHECK(spelled("a::Poses", false) != spelled("a::Pose", true));
}

TEST_CASE("another process's build is refused in either order, and its samples never come") {
    const TestDomain domain;
    const Participant self = domain.join();
    auto early = must(self.untyped_subscriber("ego", as_ego<Swapped>(), keep_latest(1)));
    auto unnamed = must(self.untyped_subscriber("ego", as_ego<Unnamed<>>(), keep_latest(1)));
    const Steps steps;
    Child other([&] {
        auto out = domain.join("other").untyped_publisher("ego", as_ego<base::Ego>()).value();
        out.publish(out.loan(sizeof(base::Ego)).value()).value();
        steps.reach(1);
        steps.await(2);
    });
    steps.await(1);
    const std::string words = "the field at byte 8 is speed at the publisher and steer here";
    expect_error(early.take(), Errc::type_mismatch, {words});
    expect_error(self.untyped_subscriber("ego", as_ego<Swapped>(), keep_latest(1)),
                 Errc::type_mismatch, {words});
    expect_error(self.untyped_latest("ego", as_ego<Swapped>()), Errc::type_mismatch, {words});
    CHECK(unnamed.take());

    // A publisher that matches both does not let the two meet.
    const auto neutral = must(self.untyped_publisher("ego", as_ego<Unnamed<>>()));
    expect_error(self.untyped_publisher("ego", as_ego<Swapped>()), Errc::type_mismatch, {words});
    CHECK(early.publisher_count() == 1);
    steps.reach(2);
    CHECK(other.succeeds());
}

TEST_CASE("a user header's fields are checked too") {
    const TestDomain domain;
    const Participant self = domain.join();
    const auto with_header = [](const SampleType& header) {
        return SampleType{sample_type<int>().payload, false, header.payload};
    };
    const auto out = must(self.untyped_publisher("t", with_header(as_ego<base::Ego>())));
    expect_error(self.untyped_subscriber("t", with_header(as_ego<Unnamed<int>>()), lossless(1)),
                 Errc::type_mismatch,
                 {"speed in the user header is float32 at the publisher and int32 here"});
}

TEST_CASE("so are a service's request and response") {
    const TestDomain domain;
    const Participant self = domain.join();
    const SampleType right = as_ego<base::Ego>();
    const SampleType wrong = as_ego<Unnamed<int>>();
    auto early = must(self.untyped_client("s", right, wrong));
    const auto server = must(self.untyped_server("s", right, right));
    expect_error(early.wait_for_server(patience), Errc::type_mismatch,
                 {"in the response, speed is float32 at the server and int32 here"});
    expect_error(self.untyped_client("s", wrong, right), Errc::type_mismatch,
                 {"in the request, speed"});
    CHECK(must(self.untyped_client("s", as_ego<Unnamed<>>(), right)).wait_for_server(patience));
}

}  // namespace floe::test::builds
