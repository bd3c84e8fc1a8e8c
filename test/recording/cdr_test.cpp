#include <random>

#include "cdr/decoder.hpp"
#include "cdr/encoder.hpp"
#include "cdr/ros2msg.hpp"
#include "cdr/ros2msg_reader.hpp"
#include "support/catch.hpp"
#include "types/specimens.hpp"

namespace tools::recording::cdr {
namespace {

std::string encoded(const Layout& layout, std::string_view bytes) {
    Buffer out;
    encode(layout, bytes, out);
    return std::string(out.view());
}

/// Into bytes that were not zero. None if the CDR is malformed.
std::optional<std::string> decoded(const Plan& plan, std::string_view cdr) {
    const auto size = measure(plan, cdr);
    std::string bytes(static_cast<std::size_t>(size.value_or(0)), '\xee');
    if (!size || !decode(plan, cdr, reinterpret_cast<std::byte*>(bytes.data())))
        return std::nullopt;
    return bytes;
}

template <class To, class From>
To converted(const From& value, const Settings& settings = {}) {
    const Layout from = Layout::of_payload(floe::sample_type<From>());
    const Plan plan(from, Layout::of_payload(floe::sample_type<To>()), settings);
    const std::string bytes =
        decoded(plan, encoded(from, {reinterpret_cast<const char*>(&value), sizeof value})).value();
    To result;
    std::memcpy(static_cast<void*>(&result), bytes.data(), sizeof result);
    return result;
}

/// The field's path and the cause.
template <class To, class From>
std::string refusal(const From& value) {
    try {
        converted<To>(value);
    } catch (const Unconvertible& error) {
        return error.path + ' ' + error.what();
    }
    return "converted";
}

template <class T>
struct Box {
    T content;
    friend FLOE_FIELDS(Box, content);
};

struct Before {
    std::int16_t a;
    float b;
    std::uint8_t gone[3];
};
FLOE_FIELDS(Before, a, b, gone);

struct After {
    float b;
    std::int64_t a;
    floe::FixedString<7> label;
};
FLOE_FIELDS(After, b, a, label);

struct Nameless {
    float first, second, third;
};
struct Shorter {
    float first, second;
};

// NOLINTBEGIN(readability-identifier-naming)
struct Camel {
    bool wheelSpeed_, IMUData, WheelSpeed, _2d;
    floe::FixedVector<std::array<char, 3>, 2> Rows;
};
FLOE_FIELDS(Camel, wheelSpeed_, IMUData, WheelSpeed, _2d, Rows);
// NOLINTEND(readability-identifier-naming)

enum class Old : std::uint8_t { on, off, broken };
enum class New : std::int16_t { off, on };

TEST_CASE("a bag's definition is read with its comments, constants and short names") {
    const auto found = cdr::from_ros2msg(
        "pkg/msg/Whole",
        "# A comment\r\nuint8 LOW=1\nstring NAME = a # b\nPart[2] parts  # Two\r\n"
        "other/msg/Part[<=3] more\nstring<=5 label \"a=b\"\n====\nMSG: pkg/Part\n"
        "bool is_on\nfloat64 level 1.5\n====\nMSG: other/Part\n");
    REQUIRE(found);
    std::string spelled;
    for (const floe::Field& field : found->root().fields)
        spelled += field.name + '@' + std::to_string(field.offset) + ' ' +
                   found->spell(found->shapes[field.shape]) + ';';
    CHECK(spelled == "parts@0 pkg/Part[2];more@32 Vector<other/Part>;label@44 String;");
}

TEST_CASE("a definition that is endless, huge or not whole is none") {
    for (const char* text : {"Whole[] again", "Missing one", "uint8 a\nuint8 a", "uint8 not-a-name",
                             "uint64[4000000000] all"})
        CHECK_FALSE(cdr::from_ros2msg("pkg/msg/Whole", text));
}

}  // namespace

TEST_CASE("any bytes of any type give CDR that decodes to the same content") {
    std::mt19937 random(17);
    specimens::for_each([&](const floe::SampleType& type) {
        if (type.payload.size > 100'000) return;
        INFO(type.payload.name);
        const Layout layout = Layout::of_payload(type);
        const Plan plan(layout, layout, {});
        for (int round = 0; round < 50; ++round) {
            const auto size = static_cast<std::size_t>(type.payload.size);
            std::string bytes(type.slice      ? size * (random() % 4)
                              : type.variable ? size + 200
                                              : size,
                              '\0');
            // Mostly small words, so that lengths and offsets are often valid.
            for (std::size_t at = 0; at < bytes.size(); at += round % 2 == 0 ? 1 : 4)
                bytes[at] = static_cast<char>(random() % 3 == 0 ? random() % 4 : random() % 32 * 8);
            const std::string cdr = encoded(layout, bytes);
            const auto sample = decoded(plan, cdr);
            REQUIRE(sample);
            REQUIRE(encoded(layout, *sample) == cdr);
            REQUIRE_FALSE(decoded(plan, cdr.substr(0, cdr.size() - 1)));
            REQUIRE_FALSE(decoded(plan, cdr + "more"));
        }
    });
}

TEST_CASE("a schema has the names and the nesting that ROS 2 allows") {
    const Definition definition =
        to_ros2msg(Layout::of_payload(floe::sample_type<Camel>()), "Car::v2::my_Camel<int>");
    CHECK(definition.name == "car_v2/msg/MyCamel");
    CHECK(definition.text ==
          "bool wheel_speed\nbool imu_data\nbool wheel_speed_2\nbool f2d\ncar_v2/Row[<=2] rows\n" +
              std::string(80, '=') + "\nMSG: car_v2/Row\nchar[3] data\n");
}

TEST_CASE("fields are matched by name, and a missing one needs a value") {
    const Before before{-7, 1.5F, {1, 2, 3}};
    CHECK(refusal<Box<After>>(Box<Before>{before}) == "content.label is not in the recording");
    const After after = converted<After>(before, {{"label", "new"}});
    CHECK((after.a == -7 && after.b == 1.5F && after.label == "new"));
    CHECK(converted<After>(before, {{"label", ""}, {"a", 3}}).a == 3);
    CHECK(converted<double>(before, {{"", 2.5}}) == 2.5);
}

TEST_CASE("a changed struct with no names is refused rather than guessed at") {
    CHECK(converted<Nameless>(Nameless{1, 2, 3}).third == 3);
    CHECK(refusal<Shorter>(Nameless{1, 2, 3}).find("FLOE_FIELDS") != std::string::npos);
}

TEST_CASE("a number is converted where its value survives") {
    CHECK(converted<std::int8_t>(std::int64_t{-128}) == -128);
    CHECK(converted<std::uint64_t>(std::int8_t{127}) == 127);
    CHECK(converted<float>(-16'777'216) == -16'777'216.F);
    CHECK(converted<double>(0.25F) == 0.25);
    CHECK(converted<float>(0.1) == 0.1F);
    CHECK(refusal<Box<std::int8_t>>(Box<int>{-129}) ==
          "content is -129 in a sample, which does not fit int8");
    CHECK(refusal<std::uint32_t>(-1) == " is -1 in a sample, which does not fit uint32");
    CHECK(refusal<std::int64_t>(~std::uint64_t{0}).find("18446744073709551615") !=
          std::string::npos);
    CHECK(refusal<float>(16'777'217) == " is 16777217 in a sample, which does not fit float32");
    CHECK(refusal<float>(1e300) == " is 1e+300 in a sample, which does not fit float32");
    CHECK(refusal<int>(1.F) == " was recorded as float32, which cannot be converted to int32");
    CHECK(refusal<bool>(1).find("cannot be converted") != std::string::npos);
    CHECK(refusal<std::chrono::seconds>(std::chrono::nanoseconds(1)).find("was recorded in") !=
          std::string::npos);
}

TEST_CASE("enumerators are matched by name") {
    const auto names =
        floe::Description::decode(floe::sample_type<Old>().payload.description).value();
    SKIP_UNLESS(!names.root().enumerators.empty(), "this compiler gives no enumerators");
    CHECK(converted<New>(Old::on) == New::on);
    CHECK(converted<New>(Old::off) == New::off);
    CHECK(converted<int>(Old::broken) == 2);
    CHECK(refusal<New>(Old::broken) == " is broken in a sample, which its enum no longer has");
}

TEST_CASE("lists and texts change their kind and capacity as long as the content fits") {
    const std::array<short, 3> three{1, 2, 3};
    const auto list = converted<floe::FixedVector<double, 5>>(three);
    CHECK((list.size() == 3 && list[2] == 3));
    CHECK(refusal<std::array<short, 4>>(three).find("cannot be converted") != std::string::npos);
    const auto pair = floe::FixedVector<short, 9>{4, 5};
    CHECK(converted<std::array<int, 2>>(pair) == std::array<int, 2>{4, 5});
    CHECK(refusal<std::array<int, 3>>(pair).find("has 2 elements") != std::string::npos);
    CHECK(refusal<floe::FixedVector<short, 1>>(pair).find("has 2 elements") != std::string::npos);

    const std::array<char, 8> text{'a', 'b', '\0', 'x'};
    CHECK(converted<floe::FixedString<2>>(text) == "ab");
    CHECK(converted<std::array<char, 3>>(floe::FixedString<9>("ab")) ==
          std::array<char, 3>{'a', 'b', '\0'});
    CHECK(refusal<floe::FixedString<1>>(text).find("has 2 elements") != std::string::npos);
}

}  // namespace tools::recording::cdr
