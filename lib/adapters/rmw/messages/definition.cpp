#include "messages/definition.hpp"

#include <set>

namespace floe::ros {
namespace {

const char* keyword_for(std::uint8_t type) {
    switch (type) {
        case field::ROS_TYPE_FLOAT: return "float32";
        case field::ROS_TYPE_DOUBLE: return "float64";
        case field::ROS_TYPE_CHAR: return "char";
        case field::ROS_TYPE_BOOLEAN: return "bool";
        case field::ROS_TYPE_OCTET: return "byte";
        case field::ROS_TYPE_UINT8: return "uint8";
        case field::ROS_TYPE_INT8: return "int8";
        case field::ROS_TYPE_UINT16: return "uint16";
        case field::ROS_TYPE_INT16: return "int16";
        case field::ROS_TYPE_WCHAR:  // A .msg file has none, and this has its bytes.
        case field::ROS_TYPE_UINT32: return "uint32";
        case field::ROS_TYPE_INT32: return "int32";
        case field::ROS_TYPE_UINT64: return "uint64";
        case field::ROS_TYPE_INT64: return "int64";
        case field::ROS_TYPE_STRING: return "string";
        case field::ROS_TYPE_WSTRING: return "wstring";
        default: return "long_double";
    }
}

class DefinitionWriter {
public:
    template <class Members>
    std::string write(const Members& members) {
        const std::string own = fields(members);
        return own + inner_;
    }

private:
    template <class Members>
    std::string fields(const Members& members) {
        std::string text;
        for (const auto& member : FieldsOf(members)) {
            text += member.type_id_ == field::ROS_TYPE_MESSAGE ? refer_to(nested(member))
                                                               : keyword_for(member.type_id_);
            if (member.string_upper_bound_ != 0)
                text += "<=" + std::to_string(member.string_upper_bound_);
            if (member.is_array_) {
                text += member.is_upper_bound_ ? "[<=" : "[";
                if (member.array_size_ != 0) text += std::to_string(member.array_size_);
                text += ']';
            }
            text.append(" ").append(member.name_).append("\n");
        }
        return text;
    }

    /// "pkg/Name", which it defines the first time.
    template <class Members>
    std::string refer_to(const Members& members) {
        const std::string whole = name_of(members);
        std::string name = whole.substr(0, whole.find('/') + 1) + members.message_name_;
        if (defined_.insert(name).second) {
            const std::string text = fields(members);
            inner_ += std::string(80, '=') + "\nMSG: " + name + '\n' + text;
        }
        return name;
    }

    std::set<std::string> defined_;
    std::string inner_;
};

}  // namespace

std::string definition_of(const MessageType& type) {
    return type.visit([](const auto& members) { return DefinitionWriter().write(members); });
}

SampleType serialized_type(const MessageType& type) {
    SampleType bytes = sample_type<std::byte[]>();
    bytes.encoding = {"cdr", type.name(), "ros2msg", definition_of(type)};
    if (bytes.encoding.schema.size() > Encoding::max_schema_size) bytes.encoding.schema.clear();
    return bytes;
}

}  // namespace floe::ros
