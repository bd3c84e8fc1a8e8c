#include "cdr/ros2msg.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "identifiers.hpp"
#include "text.hpp"

namespace tools::recording::cdr {
namespace {

bool is_letter_or_digit(char byte) {
    return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') ||
           (byte >= 'A' && byte <= 'Z');
}

/// As ROS 2 wants a field or a package named: "wheel_speed" for "wheelSpeed_", and "imu_data" for
/// "IMUData". It may start with a digit, or be empty.
std::string snake_case(std::string_view name) {
    const auto is_upper = [&](std::size_t at) { return name[at] >= 'A' && name[at] <= 'Z'; };
    const auto is_lower = [&](std::size_t at) {
        return at < name.size() && name[at] >= 'a' && name[at] <= 'z';
    };
    std::string words;
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (!is_letter_or_digit(name[at])) continue;
        if (!words.empty() && (!is_letter_or_digit(name[at - 1]) ||
                               (is_upper(at) && (!is_upper(at - 1) || is_lower(at + 1)))))
            words += '_';
        words += is_upper(at) ? static_cast<char>(name[at] - 'A' + 'a') : name[at];
    }
    return words;
}

/// "car_sensors" for "car::Sensors::Scan<int>", and "floe" if there is no namespace.
std::string package_of(std::string_view type_name) {
    type_name = type_name.substr(0, type_name.find_first_of("<["));
    const std::size_t end = type_name.rfind("::");
    const std::string package =
        snake_case(type_name.substr(0, end == std::string_view::npos ? 0 : end));
    return package.empty() || package[0] <= '9' ? "floe" : package;
}

/// "pkg/msg/Name" for "pkg::msg::Name", as ROS 2 has its messages in C++. Empty for any other name.
std::string ros_name(const std::string& type_name) {
    const std::size_t first = type_name.find("::");
    const std::size_t last = type_name.rfind("::");
    if (first == last || last < first + 2) return {};
    const std::string package = type_name.substr(0, first);
    const std::string folder = type_name.substr(first + 2, last - first - 2);
    const std::string name = type_name.substr(last + 2);
    const auto is_plain = [](char byte) { return is_letter_or_digit(byte) || byte == '_'; };
    const bool is_ros = (folder == "msg" || folder == "srv" || folder == "action") &&
                        package == package_of(package + "::") && name[0] >= 'A' && name[0] <= 'Z' &&
                        std::all_of(name.begin(), name.end(), is_plain);
    return is_ros ? concat(package, '/', folder, '/', name) : "";
}

/// A unit may be any text, and must not end its comment or start anything else.
std::string harmless(std::string text) {
    const auto is_risky = [](char byte) {
        return !is_letter_or_digit(byte) &&
               std::string_view(" /*^.,:_-").find(byte) == std::string_view::npos;
    };
    std::replace_if(text.begin(), text.end(), is_risky, '?');
    return text;
}

class DefinitionWriter {
public:
    DefinitionWriter(const Layout& layout, const std::string& type_name)
        : layout_(layout), type_name_(type_name), package_(package_of(type_name)) {}

    Definition write() {
        const floe::Shape& root = layout_.root();
        const bool is_message = root.kind == floe::Kind::structure && !layout_.is_slice();
        const bool has_own_name = root.kind == floe::Kind::structure ||
                                  root.kind == floe::Kind::opaque ||
                                  root.kind == floe::Kind::enumeration;
        const std::string base =
            unqualified(has_own_name ? type_name_ : layout_.description().spell(root), "Value");
        const std::string name =
            new_name(layout_.is_slice() || root.is_sequence() ? base + "Array" : base);
        const std::string text = is_message           ? fields_of(root)
                                 : layout_.is_slice() ? line(list_of(root, "[]"), "data", root)
                                                      : line(type_of(root), "data", root);
        const std::string own = is_message ? ros_name(type_name_) : "";
        return {own.empty() ? package_ + "/msg/" + name : own, text + inner_};
    }

private:
    /// A field's type, which can have only one pair of brackets.
    struct Type {
        std::string base;
        std::uint64_t length = 0;  ///< Of an array.
        std::string bounds{};      ///< Of a list: "[]" or "[<=4]".

        std::string text() const {
            return base + (length != 0 ? concat('[', length, ']') : bounds);
        }
    };

    std::string new_name(std::string wanted) {
        wanted.erase(std::remove(wanted.begin(), wanted.end(), '_'), wanted.end());
        std::string name = wanted;
        for (int number = 2; !names_.insert(name).second; ++number) name = concat(wanted, number);
        return name;
    }

    /// The message for a struct, or one that wraps a list which is to be an element.
    std::string message_for(const floe::Shape& shape) {
        if (const auto known = messages_.find(&shape); known != messages_.end())
            return known->second;
        const bool is_struct = shape.kind == floe::Kind::structure;
        std::string name = is_struct ? ros_name(shape.name) : "";
        if (!name.empty()) name.erase(name.find('/'), name.rfind('/') - name.find('/'));
        if (name.empty() || name.rfind(package_ + '/', 0) == 0 || !names_.insert(name).second)
            name = package_ + '/' + new_name(is_struct ? unqualified(shape.name, "Struct") : "Row");
        const std::string text = is_struct ? fields_of(shape) : line(type_of(shape), "data", shape);
        inner_ += concat(std::string(80, '='), "\nMSG: ", name, '\n', text);
        return messages_[&shape] = name;
    }

    Type list_of(const floe::Shape& element, std::string bounds) {
        const Type type = type_of(element);
        return {type.text() == type.base ? type.base : message_for(element), 0, std::move(bounds)};
    }

    Type type_of(const floe::Shape& shape) {
        using floe::Kind;
        switch (shape.kind) {
            case Kind::opaque: return {"uint8", shape.size > 1 ? shape.size : 0};
            case Kind::boolean: return {"bool"};
            case Kind::character: return {"char"};
            case Kind::signed_integer: return {concat("int", 8 * shape.size)};
            case Kind::unsigned_integer:
                return {shape.size == 1 && shape.name == "byte" ? "byte"
                                                                : concat("uint", 8 * shape.size)};
            case Kind::floating: return {concat("float", 8 * shape.size)};
            case Kind::enumeration: return type_of(layout_.element_of(shape));
            case Kind::structure: return {message_for(shape)};
            case Kind::fixed_string: return {concat("string<=", shape.length)};
            case Kind::string: return {"string"};
            case Kind::fixed_vector:
                return list_of(layout_.element_of(shape), concat("[<=", shape.length, ']'));
            case Kind::vector: return list_of(layout_.element_of(shape), "[]");
            case Kind::array: break;
        }
        // An array of arrays has the same bytes as one long array.
        const floe::Shape& element = layout_.element_of(shape);
        const Type type = type_of(element);
        if (!type.bounds.empty()) return {message_for(element), shape.length};
        return {type.base, shape.length * std::max<std::uint64_t>(type.length, 1)};
    }

    /// With a comment for what the type cannot say.
    std::string line(const Type& type, const std::string& name, const floe::Shape& shape) const {
        std::vector<std::string> notes;
        if (!shape.unit.empty()) notes.push_back(harmless(shape.unit));
        for (const floe::Enumerator& one : shape.enumerators)
            notes.push_back(concat(one.value, ": ", one.name));
        std::string dimensions;
        for (const auto* one = &shape; one->kind == floe::Kind::array;
             one = &layout_.element_of(*one))
            dimensions += concat(dimensions.empty() ? "" : " x ", one->length);
        if (dimensions.find('x') != std::string::npos) notes.push_back(dimensions);
        return concat(type.text(), ' ', name, notes.empty() ? "" : "  # ", listed(notes, 16), '\n');
    }

    std::string fields_of(const floe::Shape& shape) {
        if (shape.fields.empty()) return "uint8 structure_needs_at_least_one_member\n";
        std::string text;
        std::set<std::string> names;
        for (std::size_t index = 0; index < shape.fields.size(); ++index) {
            const floe::Shape& own = layout_.shape(shape.fields[index].shape);
            std::string wanted = snake_case(floe::field_name(shape, index));
            if (wanted.empty() || wanted[0] <= '9') wanted.insert(0, "f");
            std::string name = wanted;
            for (int number = 2; !names.insert(name).second; ++number)
                name = concat(wanted, '_', number);
            text += line(type_of(own), name, own);
        }
        return text;
    }

    const Layout& layout_;
    const std::string& type_name_;
    std::string package_;
    std::set<std::string> names_;
    std::map<const floe::Shape*, std::string> messages_;
    std::string inner_;  ///< The definitions of those.
};

}  // namespace

Definition to_ros2msg(const Layout& layout, const std::string& type_name) {
    return DefinitionWriter(layout, type_name).write();
}

}  // namespace tools::recording::cdr
