#include <fastcdr/Cdr.h>

#include "messages/definition.hpp"
#include "ros/support.hpp"

namespace floe::ros {
namespace {

using eprosima::fastcdr::Cdr;
using ByteVector = std::vector<std::byte>;

// The independent check: each field is named here, and Fast CDR writes it.

void write(Cdr& out, const BasicTypes& m);
void write(Cdr& out, const Defaults& m);
void write(Cdr& out, const Constants& m);
void write(Cdr& out, const Arrays& m);
void write(Cdr& out, const BoundedSequences& m);
void write(Cdr& out, const UnboundedSequences& m);

template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
void write(Cdr& out, Number number) {
    out << number;
}
void write(Cdr& out, const std::string& text) {
    out << text;
}
void write(Cdr& out, const std::u16string& text) {
    out << std::wstring(text.begin(), text.end());
}
template <class Element, std::size_t length>
void write(Cdr& out, const std::array<Element, length>& elements) {
    for (const Element& one : elements) write(out, one);
}
template <class Sequence, class = decltype(&Sequence::capacity)>
void write(Cdr& out, const Sequence& elements, int /*unused*/ = 0) {
    out << static_cast<std::uint32_t>(elements.size());
    for (const auto& one : elements) write(out, one);
}
template <class... Fields>
void write_all(Cdr& out, const Fields&... fields) {
    (write(out, fields), ...);
}

template <class Scalars>
void write_scalars(Cdr& out, const Scalars& m) {
    write_all(out, m.bool_value, m.byte_value, m.char_value, m.float32_value, m.float64_value,
              m.int8_value, m.uint8_value, m.int16_value, m.uint16_value, m.int32_value,
              m.uint32_value, m.int64_value, m.uint64_value);
}
template <class Lists>
void write_lists(Cdr& out, const Lists& m) {
    write_all(out, m.bool_values, m.byte_values, m.char_values, m.float32_values, m.float64_values,
              m.int8_values, m.uint8_values, m.int16_values, m.uint16_values, m.int32_values,
              m.uint32_values, m.int64_values, m.uint64_values, m.string_values,
              m.basic_types_values, m.constants_values, m.defaults_values, m.bool_values_default,
              m.byte_values_default, m.char_values_default, m.float32_values_default,
              m.float64_values_default, m.int8_values_default, m.uint8_values_default,
              m.int16_values_default, m.uint16_values_default, m.int32_values_default,
              m.uint32_values_default, m.int64_values_default, m.uint64_values_default,
              m.string_values_default, m.alignment_check);
}
void write(Cdr& out, const BasicTypes& m) {
    write_scalars(out, m);
}
void write(Cdr& out, const Defaults& m) {
    write_scalars(out, m);
}
void write(Cdr& out, const Constants& m) {
    write(out, m.structure_needs_at_least_one_member);
}
void write(Cdr& out, const Arrays& m) {
    write_lists(out, m);
}
void write(Cdr& out, const BoundedSequences& m) {
    write_lists(out, m);
}
void write(Cdr& out, const UnboundedSequences& m) {
    write_lists(out, m);
}
void write(Cdr& out, const MultiNested& m) {
    write_all(out, m.array_of_arrays, m.array_of_bounded_sequences, m.array_of_unbounded_sequences,
              m.bounded_sequence_of_arrays, m.bounded_sequence_of_bounded_sequences,
              m.bounded_sequence_of_unbounded_sequences, m.unbounded_sequence_of_arrays,
              m.unbounded_sequence_of_bounded_sequences,
              m.unbounded_sequence_of_unbounded_sequences);
}
void write(Cdr& out, const Strings& m) {
    write_all(out, m.string_value, m.string_value_default1, m.string_value_default2,
              m.string_value_default3, m.string_value_default4, m.string_value_default5,
              m.bounded_string_value, m.bounded_string_value_default1,
              m.bounded_string_value_default2, m.bounded_string_value_default3,
              m.bounded_string_value_default4, m.bounded_string_value_default5);
}
void write(Cdr& out, const WStrings& m) {
    write_all(out, m.wstring_value, m.wstring_value_default1, m.wstring_value_default2,
              m.wstring_value_default3, m.array_of_wstrings, m.bounded_sequence_of_wstrings,
              m.unbounded_sequence_of_wstrings);
}

template <class Message>
ByteVector by_fast_cdr(const Message& message, Cdr::Endianness order = Cdr::DEFAULT_ENDIAN) {
    ByteVector bytes(1 << 20);
    eprosima::fastcdr::FastBuffer buffer(reinterpret_cast<char*>(bytes.data()), bytes.size());
    Cdr out(buffer, order, Cdr::DDS_CDR);
    out.serialize_encapsulation();
    write(out, message);
    bytes.resize(out.getSerializedDataLength());
    return bytes;
}

ByteVector serialized(const MessageType& type, const void* message) {
    ByteVector bytes(serialized_size(type, message), std::byte{0xaa});
    serialize(type, message, {bytes.data(), bytes.size()});
    return bytes;
}

template <class Message>
Message deserialized(const ByteVector& bytes, Message message = Message()) {
    deserialize(cpp_type<Message>(), {bytes.data(), bytes.size()}, &message);
    return message;
}

/// Gives every field a random value, and every sequence up to three elements.
void randomise(const CppMembers& members, void* message, std::mt19937& random) {
    for (const CppMember& member : FieldsOf(members)) {
        void* place = static_cast<char*>(message) + member.offset_;
        if (is_sequence(member)) member.resize_function(place, random() % 4);
        for (std::size_t index = 0; index < (member.is_array_ ? member.size_function(place) : 1);
             ++index) {
            const bool flag = random() % 2 != 0;
            if (member.is_array_ && member.type_id_ == field::ROS_TYPE_BOOLEAN) {
                member.assign_function(place, index, &flag);
                continue;
            }
            void* one = member.is_array_ ? member.get_function(place, index) : place;
            const std::size_t length = random() % 10;
            switch (member.type_id_) {
                case field::ROS_TYPE_BOOLEAN: *static_cast<bool*>(one) = flag; break;
                case field::ROS_TYPE_STRING:
                    static_cast<std::string*>(one)->assign(length, 'x');
                    break;
                case field::ROS_TYPE_WSTRING:
                    static_cast<std::u16string*>(one)->assign(length, u'\u4e16');
                    break;
                case field::ROS_TYPE_MESSAGE: randomise(nested(member), one, random); break;
                default:
                    with_number(member.type_id_, [&](auto zero) {
                        *static_cast<decltype(zero)*>(one) =
                            static_cast<decltype(zero)>(random() * 0x100000001ULL);
                    });
            }
        }
    }
}

template <class Message>
Message random_message(std::mt19937& random) {
    Message message;
    randomise(
        *static_cast<const CppMembers*>(field::get_message_type_support_handle<Message>()->data),
        &message, random);
    return message;
}

/// An initialised message of C's.
class InC {
public:
    explicit InC(const MessageType& type)
        : type_(type), storage_(type.size() / sizeof(std::max_align_t) + 1) {
        type.construct(get());
    }
    InC(const InC&) = delete;
    InC& operator=(const InC&) = delete;
    ~InC() {
        type_.visit([&](const auto& members) { members.fini_function(get()); });
    }
    void* get() { return storage_.data(); }

private:
    MessageType type_;
    std::vector<std::max_align_t> storage_;
};

template <class Message>
void check_against_fast_cdr(const MessageType& type_in_c) {
    INFO(type_in_c.name());
    CHECK(type_in_c.name() == cpp_type<Message>().name());
    CHECK(definition_of(type_in_c) == definition_of(cpp_type<Message>()));
    std::mt19937 random(1);
    InC in_c(type_in_c);
    Message used;
    for (int round = 0; round < 30; ++round) {
        const Message message = round == 0 ? Message() : random_message<Message>(random);
        const ByteVector expected = by_fast_cdr(message);
        REQUIRE((serialized(cpp_type<Message>(), &message) == expected));
        used = deserialized<Message>(expected, used);
        REQUIRE((used == message));
        REQUIRE((deserialized<Message>(by_fast_cdr(message, Cdr::BIG_ENDIANNESS)) == message));
        deserialize(type_in_c, {expected.data(), expected.size()}, in_c.get());
        REQUIRE((serialized(type_in_c, in_c.get()) == expected));
    }
}

/// Without the type's name before it.
template <class Action>
std::string complaint_of(Action action) {
    try {
        action();
    } catch (const Failure& error) {
        const std::string text = error.what();
        return text.substr(text.find(": ") == std::string::npos ? 0 : text.find(": ") + 2);
    }
    return {};
}

TEST_CASE("messages in C and C++ have the bytes that Fast CDR gives them") {
    check_against_fast_cdr<BasicTypes>(TYPE_IN_C(BasicTypes));
    check_against_fast_cdr<Strings>(TYPE_IN_C(Strings));
    check_against_fast_cdr<WStrings>(TYPE_IN_C(WStrings));
    check_against_fast_cdr<Arrays>(TYPE_IN_C(Arrays));
    check_against_fast_cdr<MultiNested>(TYPE_IN_C(MultiNested));
}

TEST_CASE("a message that is cut anywhere is refused") {
    std::mt19937 random(2);
    const ByteVector whole = by_fast_cdr(random_message<UnboundedSequences>(random));
    for (auto end = whole.begin(); end != whole.end(); ++end) {
        REQUIRE_THROWS_AS(deserialized<UnboundedSequences>({whole.begin(), end}), Malformed);
    }
}

TEST_CASE("damaged bytes are refused, or give a message that can be sent again") {
    std::mt19937 random(3);
    const ByteVector whole = by_fast_cdr(random_message<MultiNested>(random));
    const MessageType type = TYPE_IN_C(MultiNested);
    InC in_c(type);
    int refused = 0;
    constexpr int rounds = 300;
    for (int round = 0; round < rounds; ++round) {
        ByteVector bytes = whole;
        bytes[random() % bytes.size()] = static_cast<std::byte>(random());
        ByteVector again;
        const std::string complaint =
            complaint_of([&] { again = by_fast_cdr(deserialized<MultiNested>(bytes)); });
        REQUIRE(complaint_of([&] {
                    deserialize(type, {bytes.data(), bytes.size()}, in_c.get());
                }) == complaint);
        if (!complaint.empty()) ++refused;
        REQUIRE(again.size() <= bytes.size() + 8);
    }
    CHECK(refused > 0);
    CHECK(refused < rounds);
}

TEST_CASE("what a type does not allow is refused by the field's name") {
    Strings strings;
    strings.bounded_string_value.assign(23, 'x');
    CHECK(complaint_of([&] { serialized(cpp_type<Strings>(), &strings); }) ==
          "field 'bounded_string_value' has the length 23; its type allows 22");
    CHECK(complaint_of([&] { deserialized<Strings>(by_fast_cdr(strings)); }) ==
          "field 'bounded_string_value' is longer than its type allows");

    UnboundedSequences lists;
    lists.int16_values.resize(4);
    CHECK(complaint_of([&] { deserialized<BoundedSequences>(by_fast_cdr(lists)); }) ==
          "field 'int16_values' is longer than its type allows");

    const auto with_byte = [](ByteVector bytes, std::size_t at, int value) {
        bytes.at(at) = static_cast<std::byte>(value);
        return bytes;
    };
    CHECK(complaint_of([&] {
              deserialized<BasicTypes>(with_byte(by_fast_cdr(BasicTypes()), 4, 2));
          }) == "field 'bool_value' is neither true nor false");
    CHECK(complaint_of([&] {
              deserialized<BasicTypes>(with_byte(by_fast_cdr(BasicTypes()), 1, 7));
          }) == "it is not plain CDR");
    CHECK(complaint_of([&] { deserialized<Strings>(with_byte(by_fast_cdr(Strings()), 8, 'x')); }) ==
          "field 'string_value' has no NUL at its end");
    CHECK(complaint_of([&] {
              deserialized<UnboundedSequences>(with_byte(by_fast_cdr(lists), 7, 0xff));
          }) == "field 'bool_values' runs past the end");
}

TEST_CASE("a definition is what the message's file says") {
    const std::string text = definition_of(cpp_type<BoundedSequences>());
    for (const char* line : {"bool[<=3] bool_values\nbyte[<=3] byte_values\n",
                             "\ntest_msgs/BasicTypes[<=3] basic_types_values\n",
                             "=\nMSG: test_msgs/BasicTypes\nbool bool_value\n"}) {
        CHECK(text.find(line) != std::string::npos);
    }
    CHECK(definition_of(cpp_type<Strings>()).find("\nstring<=22 bounded_string_value\n") !=
          std::string::npos);
}

}  // namespace
}  // namespace floe::ros
