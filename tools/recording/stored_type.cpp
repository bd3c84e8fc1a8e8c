#include "stored_type.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <floe/config.hpp>
#include <floe/log.hpp>
#include <nlohmann/json.hpp>

#include "program.hpp"
#include "text.hpp"
#include "value.hpp"

namespace tools::recording {
namespace {

using Json = nlohmann::json;

constexpr std::array<std::pair<floe::Kind, std::string_view>, 13> stored_kinds{{
    {floe::Kind::opaque, "opaque"},
    {floe::Kind::boolean, "bool"},
    {floe::Kind::character, "char"},
    {floe::Kind::signed_integer, "int"},
    {floe::Kind::unsigned_integer, "uint"},
    {floe::Kind::floating, "float"},
    {floe::Kind::enumeration, "enum"},
    {floe::Kind::structure, "struct"},
    {floe::Kind::array, "array"},
    {floe::Kind::fixed_vector, "fixed_vector"},
    {floe::Kind::fixed_string, "fixed_string"},
    {floe::Kind::vector, "vector"},
    {floe::Kind::string, "string"},
}};

Json store_shape(const floe::Shape& shape) {
    const auto kind = std::find_if(stored_kinds.begin(), stored_kinds.end(),
                                   [&](const auto& one) { return one.first == shape.kind; });
    Json json = {{"kind", kind->second}, {"size", shape.size}, {"alignment", shape.alignment}};
    if (!shape.name.empty()) json["name"] = escaped(shape.name);
    if (!shape.unit.empty()) json["unit"] = escaped(shape.unit);
    if (shape.is_sequence() || shape.kind == floe::Kind::enumeration)
        json["element"] = shape.element;
    if (shape.length != 0) json["length"] = shape.length;
    for (const floe::Field& field : shape.fields)
        json["fields"].push_back(Json::array({escaped(field.name), field.offset, field.shape}));
    for (const floe::Enumerator& one : shape.enumerators)
        json["enumerators"].push_back(Json::array({escaped(one.name), one.value}));
    return json;
}

Json store_part(const floe::TypeInfo& type) {
    Json json = {{"name", escaped(type.name)},
                 {"size", type.size},
                 {"alignment", type.alignment},
                 {"version", type.version}};
    if (type.description.empty()) return json;
    const floe::Description description = describe(type);
    json["may_lack_namespaces"] = description.may_lack_namespaces;
    for (const floe::Shape& shape : description.shapes)
        json["shapes"].push_back(store_shape(shape));
    return json;
}

/// The JSON library would turn any number into any other.
template <class Number>
Number whole(const Json& json) {
    if (!json.is_number_unsigned() ||
        json.get<std::uint64_t>() > std::numeric_limits<Number>::max())
        throw std::runtime_error("a number is out of range");
    return json.get<Number>();
}

/// Empty if the object lacks that key.
const Json& list_in(const Json& object, const char* key) {
    static const Json none = Json::array();
    return object.contains(key) ? object.at(key) : none;
}

floe::Shape load_shape(const Json& json) {
    const auto name = json.at("kind").get<std::string>();
    const auto kind = std::find_if(stored_kinds.begin(), stored_kinds.end(),
                                   [&](const auto& one) { return one.second == name; });
    if (kind == stored_kinds.end()) throw std::runtime_error("a shape is of no known kind");
    floe::Shape shape{kind->first, whole<std::uint64_t>(json.at("size")),
                      whole<std::uint32_t>(json.at("alignment")), unescaped(json.value("name", "")),
                      unescaped(json.value("unit", ""))};
    if (json.contains("element")) shape.element = whole<std::uint32_t>(json.at("element"));
    if (json.contains("length")) shape.length = whole<std::uint64_t>(json.at("length"));
    for (const Json& field : list_in(json, "fields")) {
        shape.fields.push_back({unescaped(field.at(0).get<std::string>()),
                                whole<std::uint64_t>(field.at(1)),
                                whole<std::uint32_t>(field.at(2))});
    }
    for (const Json& one : list_in(json, "enumerators")) {
        if (!one.at(1).is_number_integer()) throw std::runtime_error("an enumerator is no integer");
        shape.enumerators.push_back(
            {unescaped(one.at(0).get<std::string>()), one.at(1).get<std::int64_t>()});
    }
    return shape;
}

floe::TypeInfo load_part(const Json& json, bool is_variable) {
    floe::TypeInfo type{
        unescaped(json.at("name").get<std::string>()), whole<std::uint64_t>(json.at("size")),
        whole<std::uint32_t>(json.at("alignment")), whole<std::uint32_t>(json.at("version"))};
    if (type.size == 0 || type.size > floe::PoolConfig::max_size || type.alignment == 0)
        throw std::runtime_error("its size is out of range");
    if (!json.contains("shapes")) return type;
    floe::Description description;
    description.may_lack_namespaces = json.at("may_lack_namespaces").get<bool>();
    for (const Json& shape : json.at("shapes")) description.shapes.push_back(load_shape(shape));
    type.description = must(description.encode());
    if (description.root().size != type.size || description.has_parts() != is_variable)
        throw std::runtime_error("its shapes do not suit it");
    return type;
}

}  // namespace

std::string escaped(std::string_view bytes) {
    if (bytes.find('%') == std::string_view::npos && floe::printable(bytes) == bytes)
        return std::string(bytes);
    std::string text;
    for (const char byte : bytes)
        text += byte >= ' ' && byte <= '~' && byte != '%' ? std::string(1, byte)
                                                          : '%' + to_hex({&byte, 1});
    return text;
}

std::string unescaped(std::string_view text) {
    std::string bytes;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto byte =
            text[at] == '%' ? from_hex(std::string(text.substr(at + 1, 2))) : std::nullopt;
        const bool is_escape = byte && byte->size() == 1;
        bytes += is_escape ? byte->front() : text[at];
        if (is_escape) at += 2;
    }
    return bytes;
}

std::string store_type(const floe::SampleType& type) {
    Json json = {
        {"payload", store_part(type.payload)}, {"slice", type.slice}, {"variable", type.variable}};
    if (type.header.size != 0) json["header"] = store_part(type.header);
    return json.dump();
}

floe::SampleType load_type(std::string_view json) {
    constexpr std::size_t longest = 4 << 20;
    if (json.size() > longest) throw std::runtime_error("it is too long");
    try {
        const Json parsed = Json::parse(json);
        floe::SampleType type;
        type.slice = parsed.at("slice").get<bool>();
        type.variable = parsed.at("variable").get<bool>();
        if (type.slice && type.variable) throw std::runtime_error("a slice has parts");
        type.payload = load_part(parsed.at("payload"), type.variable);
        if (parsed.contains("header")) type.header = load_part(parsed.at("header"), false);
        return type;
    } catch (const Json::exception& /*its text may be as long as the input*/) {
        throw std::runtime_error("it is not the JSON that floe writes");
    }
}

}  // namespace tools::recording
