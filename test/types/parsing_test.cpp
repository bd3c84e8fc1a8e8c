#include <random>

#include "format/encoding.hpp"
#include "protocol/description.hpp"
#include "support/insides.hpp"
#include "types/specimens.hpp"

namespace floe::test {
namespace {

Shape array_of(std::uint32_t element, std::uint64_t size, std::uint64_t length) {
    Shape shape{Kind::array, size};
    shape.element = element;
    shape.length = length;
    return shape;
}

Shape struct_of(std::uint64_t size, std::vector<Field> fields) {
    Shape shape{Kind::structure, size};
    shape.fields = std::move(fields);
    return shape;
}

const Shape one_byte{Kind::unsigned_integer, 1};

/// The end of the furthest byte that a walk of one value touches.
std::uint64_t reach_of(const Description& description, const Shape& shape) {
    std::uint64_t end = shape.is_part() ? sizeof(Part) : 1;
    if (shape.is_sequence() && !shape.is_part()) {
        const Shape& element = description.shapes.at(shape.element);
        end = description.elements_offset(shape) + (shape.length - 1) * element.size +
              reach_of(description, element);
    }
    for (const Field& field : shape.fields) {
        end =
            std::max(end, field.offset + reach_of(description, description.shapes.at(field.shape)));
    }
    return end;
}

}  // namespace

TEST_CASE("a description is refused unless all its parts lie inside their owners") {
    const auto refused = [](std::vector<Shape> shapes, const char* words) {
        expect_error(Description{std::move(shapes)}.encode(), Errc::invalid_argument, {words});
    };
    refused({}, "needs a shape");
    refused({{Kind::floating, 2}}, "do not suit its kind");
    refused({{static_cast<Kind>(99), 1}}, "before it");
    refused({{Kind::opaque, 1, 3}}, "power of two");
    refused({array_of(0, 1, 1)}, "before it");
    refused({one_byte, array_of(0, 4, 5)}, "do not suit its kind");
    refused({{Kind::opaque, 1 << 20}, array_of(0, 1 << 20, (std::uint64_t{1} << 44) + 1)},
            "do not suit its kind");
    refused({one_byte, struct_of(2, {{"a", 2, 0}})}, "inside it");
    refused({one_byte, struct_of(2, {{"a", ~std::uint64_t{0}, 0}})}, "inside it");
    refused({one_byte, struct_of(2, {{"a", 0, 0}, {"b", 0, 0}})}, "apart");
    refused({one_byte, struct_of(2, {{"a", 0, 1}})}, "before it");
    refused({one_byte, struct_of(2, {{"a", 0, 0}, {"a", 1, 0}})}, "once");
    for (const char* name : {"a b", "1a", "a;", "\x1b", "a\xe2\x80\xae", "\xff"}) {
        refused({one_byte, struct_of(1, {{name, 0, 0}})}, "identifier");
    }
    CHECK(Description{{one_byte, struct_of(1, {{"größe", 0, 0}})}}.encode());
}

TEST_CASE("each limit admits what is at it, and refuses one more") {
    Description deep{{one_byte}};
    while (deep.shapes.size() < Description::max_depth) {
        deep.shapes.push_back(array_of(static_cast<std::uint32_t>(deep.shapes.size() - 1), 1, 1));
    }
    CHECK(deep.encode());
    deep.shapes.push_back(array_of(Description::max_depth - 1, 1, 1));
    expect_error(deep.encode(), Errc::invalid_argument, {"64 deep"});

    Description wide{{one_byte, struct_of(2000, {})}};
    auto& fields = wide.shapes[1].fields;
    while (fields.size() < Description::max_struct_fields) fields.push_back({"", fields.size(), 0});
    CHECK(wide.encode());
    fields.push_back({"", fields.size(), 0});
    expect_error(wide.encode(), Errc::invalid_argument, {"1,024 fields"});

    Description wordy{{one_byte, struct_of(1000, {})}};
    auto& named = wordy.shapes[1].fields;
    const auto left = [&] { return Description::max_encoded_size - must(wordy.encode()).size(); };
    while (left() > 140)
        named.push_back({std::string(99, 'a') + std::to_string(named.size()), named.size(), 0});
    std::string& name = named[0].name;
    name.insert(0, 28, 'b');  // From here on its length takes two bytes.
    while (left() != 0) name += 'a';
    CHECK(wordy.encode());
    name += 'a';
    expect_error(wordy.encode(), Errc::invalid_argument, {"64 KiB"});
}

TEST_CASE("enumerators count towards the limits, at each use") {
    Description many{{one_byte, {Kind::enumeration, 1}, struct_of(1000, {})}};
    auto& enumerators = many.shapes[1].enumerators;
    while (enumerators.size() < Description::max_enumerators)
        enumerators.push_back({"e" + std::to_string(enumerators.size()), 0});
    auto& fields = many.shapes[2].fields;
    while (fields.size() < 389) fields.push_back({"", fields.size(), 1});
    CHECK(many.encode());
    fields.push_back({"", fields.size(), 1});
    expect_error(many.encode(), Errc::invalid_argument, {"100,000 fields and enumerators"});
    enumerators.push_back({"more", 0});
    expect_error(many.encode(), Errc::invalid_argument, {"256 enumerators"});
    enumerators = {{"twice", 0}, {"twice", 1}};
    expect_error(many.encode(), Errc::invalid_argument, {"once"});
    enumerators = {{std::string(256, 'a'), 0}};
    expect_error(many.encode(), Errc::invalid_argument, {"255 bytes"});
}

TEST_CASE("a short description of a trillion fields is refused") {
    Description doubling{{one_byte}};
    for (std::uint32_t level = 0; level < 40; ++level) {
        const std::uint64_t half = doubling.root().size;
        doubling.shapes.push_back(struct_of(2 * half, {{"a", 0, level}, {"b", half, level}}));
    }
    expect_error(doubling.encode(), Errc::invalid_argument, {"100,000 fields"});
}

TEST_CASE("an endpoint's description must be that of its type") {
    const TestDomain domain;
    const Participant self = domain.join();
    const auto refused = [&](SampleType type, const auto& spoil, const char* words) {
        spoil(type);
        expect_error(self.untyped_publisher("t", type), Errc::invalid_argument, {words});
        expect_error(self.untyped_subscriber("t", type, lossless(1)), Errc::invalid_argument,
                     {words});
    };
    const SampleType scene = sample_type<specimens::Scene>();
    refused(
        scene, [](auto& type) { type.payload.description.pop_back(); }, "malformed");
    refused(
        scene, [](auto& type) { type.payload.description[0] = 2; }, "unknown version");
    refused(
        scene, [](auto& type) { ++type.payload.size; }, "its size");
    refused(
        scene, [](auto& type) { type.payload.alignment = 4; }, "cover the elements");
    refused(
        scene, [](auto& type) { type.variable = false; }, "variable");
    refused(
        scene, [](auto& type) { type.slice = true; }, "no slice");
    refused(
        scene, [](auto& type) { type.header = type.payload; }, "only a payload");
}

TEST_CASE("a faulty description in shared memory matches nothing") {
    const QuietDomain domain(pools({{128, 4}}));
    const Participant self = domain.join();
    const auto out = must(self.publisher<specimens::Wheel>("t"));
    SampleType forged = sample_type<specimens::Wheel>();
    forged.payload.description.back() = '\xff';
    const Insides insides(domain);
    detail::store_bytes(insides.tables().heap, insides.channel(0)->endpoint.types.load(),
                        detail::encode_types({forged}));
    expect_error(self.subscriber<specimens::Wheel>("t", keep_latest(1)), Errc::type_mismatch,
                 {"faulty at the publisher"});
}

TEST_CASE("mutated descriptions are refused, or are safe to walk and compare") {
    std::vector<SampleType> seeds;
    specimens::for_each([&](const SampleType& type) { seeds.push_back(type); });
    std::mt19937 random(16);
    int accepted = 0;
    for (int round = 0; round < (slow ? 4'000 : 20'000); ++round) {
        const SampleType& seed = seeds[random() % seeds.size()];
        SampleType type = seed;
        std::string& bytes = type.payload.description;
        for (auto changes = 1 + random() % 3; changes != 0; --changes) {
            const std::size_t at = random() % bytes.size();
            switch (random() % 5) {
                case 0: bytes.insert(at, random() % 10, '\xff'); break;
                case 1: bytes.erase(at + 1, random() % 4); break;
                case 2: bytes[at] = static_cast<char>(random()); break;
                default: bytes[at] = static_cast<char>(random() % 16); break;
            }
        }
        INFO(round);
        const auto description = Description::decode(bytes);
        const bool matches = type == seed;
        if (matches != (seed == type) || (matches && !description)) FAIL("a wrong match");
        if (!description) continue;
        ++accepted;
        if (reach_of(*description, description->root()) > description->root().size)
            FAIL("a field is outside");
        SampleType again = type;
        again.payload.description = must(description->encode());
        if (again != type) FAIL("encoding has changed it");
    }
    CHECK(accepted > 100);
}

}  // namespace floe::test
