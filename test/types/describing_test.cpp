#include "support/domain.hpp"
#include "types/outline.hpp"
#include "types/specimens.hpp"

namespace floe::test {

using specimens::outline;

TEST_CASE("an aggregate's kinds, offsets and lengths are found with no help") {
    CHECK(
        outline<specimens::Plain>() ==
        "{@0:int64 @8:enum specimens::Gear of uint8 park=0 reverse=1 drive=5 "
        "@12:enum specimens::Loose of uint32 @16:enum specimens::Letter of uint8 open=40 comma=44 "
        "@20:specimens::Wheel[4] @56:float64[3][2] @104:char[5] @112:FixedString<7> "
        "@124:FixedVector<specimens::Wheel,2> @144:uint8}");
    CHECK(outline<specimens::Huge>() ==
          "{@0:int32 @4:uint8[1080][1920][3] @6220804:{@0:float32 @4:bool}}");
    CHECK(outline<specimens::Scene>() ==
          "{@0:String @12:Vector<specimens::Lane> @24:Vector<String>}");
    CHECK(outline<specimens::Inherited>() == "{@0:int64}");
    CHECK(outline<specimens::Tagged>() == "{@0:int32 @8:float32}");
    CHECK(outline<specimens::Empty>() == "{}");
}

TEST_CASE("offsets are the real ones, however a struct is packed or aligned") {
    CHECK(outline<specimens::Packed>() ==
          "{@0:char @1:int32 @5:float64[2] @21:uint16[2] @25:float32}");
    CHECK(outline<specimens::PragmaPacked>() == "{@0:char @2:int64}");
    CHECK(outline<specimens::Aligned>() == "{@0:char @32:float32[2]}");
}

TEST_CASE("64 fields are found, and more can be listed") {
    const auto fields = [](const SampleType& type) {
        return Description::decode(type.payload.description).value().root().fields;
    };
    CHECK(fields(sample_type<specimens::Wide>()).at(63).offset == 126);
    CHECK(outline<specimens::TooWide>() == "opaque<130>");
    CHECK(fields(sample_type<specimens::ListedWide>()).at(64).name == "more");
}

TEST_CASE("what cannot be seen into is opaque, and the fields around it are described") {
    CHECK(outline<specimens::Bits>() ==
          "{@0:uint8 @1:opaque<2>(bits 0-2,3-9,10) @4:uint16 @8:float64}");
    CHECK(outline<specimens::WithUnion>() == "{@0:int32 @4:opaque<4>}");
    CHECK(outline<specimens::AroundAnonymousUnion>() == "{@0:opaque<8> @8:int16}");
    CHECK(outline<specimens::Extended>() == "opaque<16>");
    CHECK(outline<specimens::Private>() == "opaque<4>");
    CHECK(outline<specimens::Handle>() == "{@0:opaque<8> @8:int32}");
    CHECK(outline<specimens::Standard>() ==
          "{@0:int64(1/1000 s) @8:int64(1/1000000000 s of steady_clock) @16:{value@0:int32 "
          "has_value@4:bool} @24:opaque<8> @32:opaque<8> "
          "@40:opaque<4> @48:opaque<16> @64:uint32 @68:int32 @72:opaque<1> @76:int32}");
}

TEST_CASE("FLOE_FIELDS names fields in any order, inherited and private ones too") {
    CHECK(outline<specimens::ListedExtended>() == "{time@0:int64 speed@8:float32}");
    CHECK(outline<specimens::Befriending<double>>() == "{first_@0:float64 second_@8:uint8}");
}

TEST_CASE("a member that FLOE_FIELDS leaves out of a class is not taken for padding") {
    CHECK(outline<specimens::NoDefault>() ==
          "{@0:int16[3] @8:{number@0:int32 @4:opaque<12>(unlisted) real@16:float32} @28:int32}");
}

TEST_CASE("a template's name has all its arguments, with numbers for constants") {
    CHECK(sample_type<specimens::Vec<float>>().payload.name == "specimens::Vec<float,3>");
    CHECK(sample_type<specimens::Lanes<4>>().payload.name == "specimens::Lanes<4,5,true>");
    CHECK(sample_type<specimens::Measure<>>().payload.name ==
          "specimens::Measure<specimens::Empty>");
}

TEST_CASE("discovery shows each description as its endpoint gave it") {
    const TestDomain domain;
    const Participant self = domain.join();
    specimens::for_each([&](const SampleType& type) {
        const auto out = must(self.untyped_publisher("t", type));
        CHECK(must(self.find("t")).at(0).type.value().payload.description ==
              type.payload.description);
    });
}

TEST_CASE("an optional's bytes are as described") {
    std::optional<std::int32_t> maybe = 7;
    const auto* bytes = reinterpret_cast<const std::byte*>(&maybe);
    CHECK((static_cast<const void*>(&*maybe) == bytes && bytes[4] == std::byte{1}));
    maybe.reset();
    CHECK(bytes[4] == std::byte{0});
}

TEST_CASE("a member of a base's type is no base") {
    CHECK(outline<specimens::BaseAgain>() == "{time@0:int64 before@8:{@0:int64}}");
    CHECK(outline<specimens::EmptyAgain>() == "{@4:int32}");
}

struct WithStatic {
    int first, second;
    static inline int shared = 0;
};
FLOE_FIELDS(WithStatic, first, shared);

TEST_CASE("a static member cannot stand in for a field") {
    const TestDomain domain;
    expect_error(domain.join().publisher<WithStatic>("t"), Errc::invalid_argument,
                 {"lists a static member"});
}

struct Tree {
    Vector<Tree> children;
};

TEST_CASE("a type that holds itself is refused with the fix") {
    const TestDomain domain;
    expect_error(domain.join().publisher<Tree>("t"), Errc::invalid_argument,
                 {"Vector of itself", "indices"});
}

}  // namespace floe::test
