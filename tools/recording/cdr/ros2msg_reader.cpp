#include "cdr/ros2msg_reader.hpp"

#include <charconv>
#include <map>
#include <sstream>
#include <stdexcept>

#include <floe/parts.hpp>

namespace tools::recording::cdr {
namespace {

using floe::Kind;
using floe::Shape;

/// "pkg/Name" for that, and for "pkg/msg/Name".
std::string short_name(const std::string& name) {
    return name.substr(0, name.find('/') + 1) + name.substr(name.rfind('/') + 1);
}

/// It throws `std::logic_error` at whatever it cannot read.
class DefinitionReader {
public:
    DefinitionReader(const std::string& name, std::string_view text) {
        std::istringstream lines{std::string(text)};
        auto* fields = &messages_[short_name(name)];
        for (std::string line; std::getline(lines, line);) {
            std::istringstream words(line.substr(0, line.find('#')));
            std::string type;
            std::string field;
            std::string value;
            words >> type >> field >> value;
            const bool is_constant =
                field.find('=') != std::string::npos || value.rfind('=', 0) == 0;
            if (type == "MSG:") {
                (fields = &messages_[short_name(field)])->clear();
            } else if (!field.empty() && !is_constant) {
                fields->emplace_back(type, field);
            }
        }
        message(short_name(name), 0);
    }

    floe::Description description;

private:
    std::uint32_t add(const std::string& key, Shape shape) {
        if (shape.size > floe::max_variable_size) throw std::length_error(key);
        const auto [known, is_new] =
            indexes_.emplace(key, static_cast<std::uint32_t>(description.shapes.size()));
        if (is_new) description.shapes.push_back(std::move(shape));
        return known->second;
    }

    std::uint32_t part(Kind kind, std::uint32_t element) {
        return add((kind == Kind::string ? "text of " : "list of ") + std::to_string(element),
                   {kind, sizeof(floe::Part), alignof(floe::Part), {}, {}, element});
    }

    std::uint32_t single(const std::string& type, const std::string& package, std::size_t depth) {
        static const std::map<std::string, std::pair<Kind, std::uint32_t>> scalars{
            {"bool", {Kind::boolean, 1}},
            {"byte", {Kind::unsigned_integer, 1}},
            {"char", {Kind::unsigned_integer, 1}},
            {"int8", {Kind::signed_integer, 1}},
            {"uint8", {Kind::unsigned_integer, 1}},
            {"int16", {Kind::signed_integer, 2}},
            {"uint16", {Kind::unsigned_integer, 2}},
            {"int32", {Kind::signed_integer, 4}},
            {"uint32", {Kind::unsigned_integer, 4}},
            {"int64", {Kind::signed_integer, 8}},
            {"uint64", {Kind::unsigned_integer, 8}},
            {"float32", {Kind::floating, 4}},
            {"float64", {Kind::floating, 8}}};
        if (const auto found = scalars.find(type); found != scalars.end()) {
            const auto [kind, size] = found->second;
            return add(type, {kind, size, size});
        }
        if (type == "string") return part(Kind::string, add("letter", {Kind::character, 1}));
        if (type == "wstring") return part(Kind::vector, single("uint32", package, depth));
        return message(type.find('/') != std::string::npos ? short_name(type) : package + type,
                       depth + 1);
    }

    std::uint32_t shape_of(const std::string& type, const std::string& package, std::size_t depth) {
        const std::uint32_t element =
            single(type.substr(0, type.find_first_of("<[")), package, depth);
        const std::size_t bracket = type.find('[');
        if (bracket == std::string::npos) return element;
        std::uint32_t length = 0;
        std::from_chars(type.data() + bracket + 1, type.data() + type.size(), length);
        if (length == 0) return part(Kind::vector, element);
        const Shape& one = description.shapes[element];
        return add(std::to_string(length) + " of " + std::to_string(element),
                   {Kind::array, length * one.size, one.alignment, {}, {}, element, length});
    }

    std::uint32_t message(const std::string& name, std::size_t depth) {
        if (const auto known = indexes_.find("message " + name); known != indexes_.end())
            return known->second;
        if (depth > floe::Description::max_depth) throw std::length_error(name);
        Shape whole{Kind::structure, 0, 1, name};
        const auto align = [&](std::uint32_t to) {
            return whole.size = (whole.size + to - 1) / to * to;
        };
        for (const auto& [type, field] : messages_.at(name)) {
            const std::uint32_t index = shape_of(type, name.substr(0, name.find('/') + 1), depth);
            const Shape& own = description.shapes[index];
            whole.fields.push_back({field, align(own.alignment), index});
            whole.size += own.size;
            whole.alignment = std::max(whole.alignment, own.alignment);
        }
        whole.size = std::max<std::uint64_t>(align(whole.alignment), 1);
        return add("message " + name, std::move(whole));
    }

    /// For each message, the type and the name of each field.
    std::map<std::string, std::vector<std::pair<std::string, std::string>>> messages_;
    std::map<std::string, std::uint32_t> indexes_;
};

}  // namespace

std::optional<floe::Description> from_ros2msg(std::string_view name, std::string_view text) {
    try {
        DefinitionReader reader(std::string(name), text);
        if (!reader.description.encode()) return std::nullopt;
        return std::move(reader.description);
    } catch (const std::logic_error&) {
        return std::nullopt;
    }
}

}  // namespace tools::recording::cdr
