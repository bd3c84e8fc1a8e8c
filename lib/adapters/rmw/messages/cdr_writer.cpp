#include <cstring>
#include <vector>

#include <rosidl_runtime_c/string.h>
#include <rosidl_runtime_c/u16string.h>

#include "messages/cdr.hpp"
#include "messages/failure.hpp"

namespace floe::ros {
namespace {

/// One pass over one message. Unless it `Writes`, it only measures.
template <bool Writes>
class CdrWriter {
public:
    /// Of what follows the header.
    explicit CdrWriter(Span<std::byte> out = {}) : out_(out) {}

    std::size_t size() const { return size_; }

    template <class Members>
    void message(const Members& members, const void* message) {
        for (const auto& member : FieldsOf(members)) {
            const void* place = static_cast<const char*>(message) + member.offset_;
            if (is_sequence(member)) {
                sequence(member, place);
            } else {
                elements(member, place, length_of(member));
            }
        }
    }

private:
    void put(const void* bytes, std::size_t count, std::size_t alignment) {
        const std::size_t padding = (0 - size_) & (alignment - 1);
        if constexpr (Writes) {
            if (padding + count > out_.size() - size_)
                throw Failure("the message grew while it was being sent; leave it alone meanwhile");
            for (std::size_t at = 0; at < padding; ++at) out_[size_ + at] = {};
            if (count != 0) std::memcpy(out_.data() + size_ + padding, bytes, count);
        }
        size_ += padding + count;
    }

    template <class Number>
    void put(Number number) {
        put(&number, sizeof number, sizeof number);
    }

    /// A `bound` of 0 is none.
    static std::uint32_t within(std::size_t length, std::size_t bound, const char* name) {
        const std::size_t most = bound != 0 ? bound : 0xfffffffe;
        if (length <= most) return static_cast<std::uint32_t>(length);
        throw Failure("field '" + std::string(name) + "' has the length " + std::to_string(length) +
                      "; its type allows " + std::to_string(most));
    }

    template <class Member>
    void sequence(const Member& member, const void* place) {
        const std::size_t count = member.size_function(place);
        put(within(count, member.array_size_, member.name_));
        if (is_packed(member)) {
            for (const bool flag : flags_at(place)) put(std::uint8_t{flag});
        } else if (count != 0) {
            elements(member, member.get_const_function(place, 0), count);
        }
    }

    /// Whether a sequence is a `std::vector<bool>`, which has no array inside.
    static bool is_packed(const CMember& /*member*/) { return false; }
    static bool is_packed(const CppMember& member) {
        return member.type_id_ == field::ROS_TYPE_BOOLEAN;
    }
    static const std::vector<bool>& flags_at(const void* place) {
        return *static_cast<const std::vector<bool>*>(place);
    }

    template <class Element, class Use>
    static void for_each(const void* first, std::size_t count, Use use) {
        for (const Element& one : Span(static_cast<const Element*>(first), count)) use(one);
    }

    template <class Member>
    void elements(const Member& member, const void* first, std::size_t count) {
        if (const std::size_t size = number_size(member.type_id_))
            return put(first, count * size, size);
        constexpr bool in_c = std::is_same_v<Member, CMember>;
        switch (member.type_id_) {
            case field::ROS_TYPE_BOOLEAN:
                return for_each<std::uint8_t>(
                    first, count, [&](std::uint8_t one) { put(std::uint8_t{one != 0}); });
            case field::ROS_TYPE_WCHAR: return wide_characters(first, count);
            case field::ROS_TYPE_LONG_DOUBLE:
                return for_each<long double>(first, count, [&](const long double& one) {
                    char bytes[cdr_long_double_size] = {};
                    std::memcpy(bytes, &one, sizeof one);
                    put(bytes, sizeof bytes, sizeof(double));
                });
            case field::ROS_TYPE_STRING:
                return for_each<std::conditional_t<in_c, rosidl_runtime_c__String, std::string>>(
                    first, count, [&](const auto& one) {
                        const auto [data, size] = content_of(one);
                        put(within(size, member.string_upper_bound_, member.name_) + 1);
                        put(data, size, 1);
                        put('\0');
                    });
            case field::ROS_TYPE_WSTRING:
                return for_each<
                    std::conditional_t<in_c, rosidl_runtime_c__U16String, std::u16string>>(
                    first, count, [&](const auto& one) {
                        const auto [data, size] = content_of(one);
                        put(within(size, member.string_upper_bound_, member.name_));
                        wide_characters(data, size);
                    });
            default:
                for (std::size_t index = 0; index < count; ++index) {
                    message(nested(member),
                            static_cast<const char*>(first) + index * nested(member).size_of_);
                }
        }
    }

    void wide_characters(const void* first, std::size_t count) {
        for_each<char16_t>(first, count, [&](char16_t one) { put(std::uint32_t{one}); });
    }

    using Content = std::pair<const void*, std::size_t>;
    template <class Character>
    static Content content_of(const std::basic_string<Character>& text) {
        return {text.data(), text.size()};
    }
    template <class InC>
    static Content content_of(const InC& text) {
        return {text.data, text.data != nullptr ? text.size : 0};
    }

    Span<std::byte> out_;
    std::size_t size_ = 0;
};

}  // namespace

std::size_t serialized_size(const MessageType& type, const void* message) {
    CdrWriter<false> counter;
    type.visit([&](const auto& members) { counter.message(members, message); });
    return cdr_header_size + counter.size();
}

void serialize(const MessageType& type, const void* message, Span<std::byte> out) {
    out[0] = out[2] = out[3] = {};
    out[1] = cdr_byte_order;
    CdrWriter<true> writer({out.data() + cdr_header_size, out.size() - cdr_header_size});
    type.visit([&](const auto& members) { writer.message(members, message); });
}

}  // namespace floe::ros
