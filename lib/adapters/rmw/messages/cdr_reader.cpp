#include <algorithm>
#include <cstring>
#include <new>
#include <vector>

#include <rosidl_runtime_c/string_functions.h>
#include <rosidl_runtime_c/u16string_functions.h>

#include "messages/cdr.hpp"
#include "messages/failure.hpp"

namespace floe::ros {
namespace {

/// The fewest bytes that one element of the field takes.
template <class Member>
std::size_t least_size_of_element(const Member& member) {
    if (member.type_id_ == field::ROS_TYPE_BOOLEAN) return 1;
    if (const std::size_t size = number_size(member.type_id_)) return size;
    if (member.type_id_ != field::ROS_TYPE_MESSAGE) return sizeof(std::uint32_t);
    std::size_t sum = 0;
    for (const auto& inner : FieldsOf(nested(member))) {
        sum += is_sequence(inner) ? sizeof(std::uint32_t)
                                  : length_of(inner) * least_size_of_element(inner);
    }
    return std::max<std::size_t>(sum, 1);
}

/// One pass over one message. It reads each byte once, so a peer that changes them gains nothing.
class CdrReader {
public:
    explicit CdrReader(Bytes in) : in_(in) {
        const std::byte* header = take(cdr_header_size, 1);
        const std::byte order = header[1];
        if (header[0] != std::byte{} || order > std::byte{1})
            throw Malformed("it is not plain CDR");
        swaps_ = order != cdr_byte_order;
        in_ = {in.data() + cdr_header_size, in.size() - cdr_header_size};
        at_ = 0;
    }

    template <class Members>
    void message(const Members& members, void* message) {
        for (const auto& member : FieldsOf(members)) {
            field_ = member.name_;
            void* place = static_cast<char*>(message) + member.offset_;
            if (is_sequence(member)) {
                sequence(member, place, length(member.array_size_, least_size_of_element(member)));
            } else {
                elements(member, place, length_of(member));
            }
        }
    }

private:
    [[noreturn]] void refuse(const char* why) const {
        throw Malformed(field_ != nullptr ? "field '" + std::string(field_) + "' " + why
                                          : "it has no header");
    }

    const std::byte* take(std::size_t count, std::size_t alignment) {
        const std::size_t start = at_ + ((0 - at_) & (alignment - 1));
        if (start > in_.size() || count > in_.size() - start) refuse("runs past the end");
        at_ = start + count;
        return in_.data() + start;
    }

    void numbers(void* first, std::size_t count, std::size_t size) {
        std::memcpy(first, take(count * size, std::min(size, sizeof(double))), count * size);
        auto* bytes = static_cast<char*>(first);
        for (std::size_t index = 0; swaps_ && index < count; ++index)
            std::reverse(bytes + index * size, bytes + (index + 1) * size);
    }

    template <class Number>
    Number number() {
        Number value;
        numbers(&value, 1, sizeof value);
        return value;
    }

    bool flag() {
        const auto byte = number<std::uint8_t>();
        if (byte > 1) refuse("is neither true nor false");
        return byte != 0;
    }

    /// What it allocates is so kept in proportion to the message. A `bound` of 0 is none.
    std::size_t length(std::size_t bound, std::size_t least_element_size) {
        const std::size_t count = number<std::uint32_t>();
        if (count > (in_.size() - at_) / least_element_size) refuse("runs past the end");
        if (bound != 0 && count > bound) refuse("is longer than its type allows");
        return count;
    }

    void sequence(const CMember& member, void* place, std::size_t count) {
        if (member.size_function(place) != count && !member.resize_function(place, count))
            throw std::bad_alloc();
        if (count != 0) elements(member, member.get_function(place, 0), count);
    }

    void sequence(const CppMember& member, void* place, std::size_t count) {
        if (member.type_id_ == field::ROS_TYPE_BOOLEAN) {
            auto& flags = *static_cast<std::vector<bool>*>(place);
            flags.resize(count);
            std::generate(flags.begin(), flags.end(), [this] { return flag(); });
            return;
        }
        bool is_done = false;
        with_number(member.type_id_, [&](auto zero) {
            is_done = assign(*static_cast<std::vector<decltype(zero)>*>(place), count);
        });
        if (is_done) return;
        member.resize_function(place, count);
        if (count != 0) elements(member, member.get_function(place, 0), count);
    }

    /// Spares the zeroing that a resize does, where the numbers can be read in place.
    template <class Number>
    bool assign(std::vector<Number>& numbers, std::size_t count) {
        if (swaps_ || count == 0 ||
            reinterpret_cast<std::uintptr_t>(in_.data()) % alignof(Number) != 0)
            return false;
        const auto* first =
            reinterpret_cast<const Number*>(take(count * sizeof(Number), sizeof(Number)));
        numbers.assign(first, first + count);
        return true;
    }

    template <class Element, class Use>
    static void for_each(void* first, std::size_t count, Use use) {
        for (Element& one : Span(static_cast<Element*>(first), count)) use(one);
    }

    template <class Member>
    void elements(const Member& member, void* first, std::size_t count) {
        if (const std::size_t size = number_size(member.type_id_))
            return numbers(first, count, size);
        constexpr bool in_c = std::is_same_v<Member, CMember>;
        const std::size_t bound = member.string_upper_bound_;
        switch (member.type_id_) {
            case field::ROS_TYPE_BOOLEAN:
                return for_each<bool>(first, count, [&](bool& one) { one = flag(); });
            case field::ROS_TYPE_WCHAR: return wide_characters(first, count);
            case field::ROS_TYPE_LONG_DOUBLE:
                return for_each<long double>(first, count, [&](long double& one) {
                    char bytes[cdr_long_double_size];
                    numbers(bytes, 1, sizeof bytes);
                    std::memcpy(&one, bytes, sizeof one);
                });
            case field::ROS_TYPE_STRING:
                return for_each<std::conditional_t<in_c, rosidl_runtime_c__String, std::string>>(
                    first, count, [&](auto& one) { set(one, text(bound)); });
            case field::ROS_TYPE_WSTRING:
                return for_each<
                    std::conditional_t<in_c, rosidl_runtime_c__U16String, std::u16string>>(
                    first, count, [&](auto& one) {
                        const std::size_t size = length(bound, sizeof(std::uint32_t));
                        wide_characters(resized(one, size), size);
                    });
            default:
                for (std::size_t index = 0; index < count; ++index)
                    message(nested(member),
                            static_cast<char*>(first) + index * nested(member).size_of_);
        }
    }

    std::string_view text(std::size_t bound) {
        // Some writers give an empty string no NUL.
        const std::size_t size = length(bound != 0 ? bound + 1 : 0, 1);
        if (size == 0) return "";
        const auto* first = reinterpret_cast<const char*>(take(size, 1));
        if (first[size - 1] != '\0') refuse("has no NUL at its end");
        return {first, size - 1};
    }

    void wide_characters(void* first, std::size_t count) {
        for_each<char16_t>(first, count, [&](char16_t& one) {
            const auto unit = number<std::uint32_t>();
            if (unit > 0xffff) refuse("has a character that is not UTF-16");
            one = static_cast<char16_t>(unit);
        });
    }

    static void set(std::string& target, std::string_view text) { target = text; }
    static void set(rosidl_runtime_c__String& target, std::string_view text) {
        if (!rosidl_runtime_c__String__assignn(&target, text.data(), text.size()))
            throw std::bad_alloc();
    }

    static void* resized(std::u16string& target, std::size_t size) {
        target.resize(size);
        return target.data();
    }
    static void* resized(rosidl_runtime_c__U16String& target, std::size_t size) {
        if (!rosidl_runtime_c__U16String__resize(&target, size)) throw std::bad_alloc();
        return target.data;
    }

    Bytes in_;
    std::size_t at_ = 0;
    bool swaps_ = false;
    const char* field_ = nullptr;  ///< The name of the one that is being read.
};

}  // namespace

void deserialize(const MessageType& type, Bytes in, void* message) {
    try {
        CdrReader reader(in);
        type.visit([&](const auto& members) { reader.message(members, message); });
    } catch (const Malformed& error) {
        throw Malformed("the bytes are no " + type.name() + ": " + error.what());
    }
}

}  // namespace floe::ros
