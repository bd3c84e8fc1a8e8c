#pragma once

// rosidl describes a message twice, for C and for C++, in structs whose members have the same
// names. So what walks a message is a template, and what differs between the two is here.

#include <cstdint>
#include <string>
#include <type_traits>
#include <variant>

#include <rosidl_typesupport_introspection_c/message_introspection.h>
#include <rosidl_typesupport_introspection_cpp/field_types.hpp>
#include <rosidl_typesupport_introspection_cpp/message_introspection.hpp>

namespace floe::ros {

namespace field = ::rosidl_typesupport_introspection_cpp;

using CMembers = rosidl_typesupport_introspection_c__MessageMembers;
using CMember = rosidl_typesupport_introspection_c__MessageMember;
using CppMembers = rosidl_typesupport_introspection_cpp::MessageMembers;
using CppMember = rosidl_typesupport_introspection_cpp::MessageMember;

using AnyMembers = std::variant<const CMembers*, const CppMembers*>;

/// For a range-based loop over a message's fields.
template <class Members>
struct FieldsOf {
    explicit FieldsOf(const Members& members) : owner(members) {}
    auto begin() const { return owner.members_; }
    auto end() const { return owner.members_ + owner.member_count_; }

    const Members& owner;
};

inline const CMembers& nested(const CMember& member) {
    return *static_cast<const CMembers*>(member.members_->data);
}
inline const CppMembers& nested(const CppMember& member) {
    return *static_cast<const CppMembers*>(member.members_->data);
}

/// Whether each message chooses the field's length.
template <class Member>
bool is_sequence(const Member& member) {
    return member.is_array_ && (member.array_size_ == 0 || member.is_upper_bound_);
}

/// How many elements a field that is no sequence has.
template <class Member>
std::size_t length_of(const Member& member) {
    return member.is_array_ ? member.array_size_ : 1;
}

/// Calls `use` with a zero of the field's C++ type, if that is a number which has the same bytes in
/// memory and in CDR. Returns whether it is.
template <class Use>
bool with_number(std::uint8_t type, Use use) {
    switch (type) {
        case field::ROS_TYPE_FLOAT: return use(float{}), true;
        case field::ROS_TYPE_DOUBLE: return use(double{}), true;
        case field::ROS_TYPE_CHAR:
        case field::ROS_TYPE_OCTET:
        case field::ROS_TYPE_UINT8: return use(std::uint8_t{}), true;
        case field::ROS_TYPE_INT8: return use(std::int8_t{}), true;
        case field::ROS_TYPE_UINT16: return use(std::uint16_t{}), true;
        case field::ROS_TYPE_INT16: return use(std::int16_t{}), true;
        case field::ROS_TYPE_UINT32: return use(std::uint32_t{}), true;
        case field::ROS_TYPE_INT32: return use(std::int32_t{}), true;
        case field::ROS_TYPE_UINT64: return use(std::uint64_t{}), true;
        case field::ROS_TYPE_INT64: return use(std::int64_t{}), true;
        default: return false;
    }
}

/// Of such a number. 0 for any other type.
inline std::size_t number_size(std::uint8_t type) {
    std::size_t size = 0;
    with_number(type, [&](auto zero) { size = sizeof zero; });
    return size;
}

/// "pkg/msg/Name" for the name space "pkg::msg" or "pkg__msg", if `separator` is "/".
inline std::string qualified(std::string space, const char* name, const std::string& separator) {
    for (const char* old : {"::", "__"}) {
        for (auto at = space.find(old); at != std::string::npos;
             at = space.find(old, at + separator.size())) {
            space.replace(at, 2, separator);
        }
    }
    return space + separator + name;
}

template <class Members>
std::string name_of(const Members& members, const std::string& separator = "/") {
    return qualified(members.message_namespace_, members.message_name_, separator);
}

}  // namespace floe::ros
