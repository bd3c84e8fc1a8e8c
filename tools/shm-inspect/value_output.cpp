#include "value_output.hpp"

#include <algorithm>
#include <cmath>

#include <floe/log.hpp>

#include "field_path.hpp"
#include "text.hpp"

namespace tools::shm_inspect {
namespace {

using floe::Kind;
using JsonTree = nlohmann::ordered_json;

constexpr std::uint64_t no_limit = ~std::uint64_t{0};
constexpr std::uint64_t bytes_per_item = 32;  // Of text and opaque bytes.

std::uint64_t limit_for(std::uint64_t items, std::uint64_t scale = 1) {
    return items == 0 || items == no_limit ? no_limit : items * scale;
}

std::string_view first_bytes(std::string_view bytes, std::uint64_t most) {
    return bytes.substr(0, static_cast<std::size_t>(std::min<std::uint64_t>(bytes.size(), most)));
}

bool is_utf8(std::string_view text) {
    const JsonTree json = std::string(text);
    return json.dump(-1, ' ', false, JsonTree::error_handler_t::ignore) ==
           json.dump(-1, ' ', false, JsonTree::error_handler_t::replace);
}

/// A JSON string cannot hold what is not UTF-8, so that is a list of its bytes.
JsonTree text_json(std::string_view text, bool is_cut) {
    for (std::size_t dropped = 0; dropped <= (is_cut ? 3 : 0); ++dropped) {
        const std::string_view start = text.substr(0, text.size() - dropped);
        if (is_utf8(start)) return std::string(start);
    }
    return std::vector<unsigned char>(text.begin(), text.end());
}

/// For all but opaque bytes, structs and sequences. JSON has no number for what is not finite.
JsonTree scalar_json(const Value& value) {
    switch (value.shape().kind) {
        case Kind::boolean: return value.as_unsigned() != 0;
        case Kind::character:
            if (value.as_unsigned() >= 0x80) return value.as_unsigned();
            return value.as_unsigned() != 0 ? std::string(value.bytes()) : "";
        case Kind::signed_integer: return value.as_signed();
        case Kind::unsigned_integer: return value.as_unsigned();
        case Kind::enumeration: return scalar_json(value.underlying());
        default: break;
    }
    const double number = value.as_floating();
    if (std::isfinite(number)) return number;
    return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
}

class JsonMaker {
public:
    JsonMaker(JsonTree& cut, std::string path) : cut_(cut), path_(std::move(path)) {}

    JsonTree make(const Value& value, std::optional<std::uint64_t> items) {
        const floe::Shape& shape = value.shape();
        if (shape.kind == Kind::opaque) return to_hex(shortened(value.bytes(), items));
        if (shape.kind == Kind::structure) return object(value, items);
        if (!shape.is_sequence()) return scalar_json(value);
        const auto elements = value.elements();
        if (!elements) return nullptr;
        if (value.is_text()) {
            const std::string_view text = elements->text();
            const std::string_view shown = shortened(text, items);
            return text_json(shown, shown.size() < text.size());
        }
        if (!items && elements->count * value.element_shape().size > most_whole_bytes) items = 16;
        const std::uint64_t shown = std::min(elements->count, limit_for(items.value_or(0)));
        if (shown < elements->count) note_cut(elements->count);
        JsonTree list = JsonTree::array();
        const std::size_t length = path_.size();
        const bool may_cut = value.element_shape().kind >= Kind::structure ||
                             value.element_shape().kind == Kind::opaque;
        for (std::uint64_t index = 0; index < shown; ++index, path_.resize(length)) {
            if (may_cut) path_ += '[' + std::to_string(index) + ']';
            list.push_back(make((*elements)[index], items));
        }
        return list;
    }

private:
    static constexpr std::uint64_t most_whole_bytes = 16 << 10;

    JsonTree object(const Value& value, std::optional<std::uint64_t> items) {
        JsonTree fields = JsonTree::object();
        const std::string owner = path_;
        for (std::size_t index = 0; index < value.shape().fields.size(); ++index) {
            const std::string name = floe::field_name(value.shape(), index);
            path_ = path_to(owner, name);
            fields[name] = make(value.field(index), items);
        }
        path_ = owner;
        return fields;
    }

    std::string_view shortened(std::string_view bytes, std::optional<std::uint64_t> items) {
        const std::string_view shown =
            first_bytes(bytes, items ? limit_for(*items, bytes_per_item) : most_whole_bytes);
        if (shown.size() < bytes.size()) note_cut(bytes.size());
        return shown;
    }

    // Each path comes once, and this spares the search for it.
    void note_cut(std::uint64_t length) {
        cut_.get_ref<JsonTree::object_t&>().emplace_back(path_, length);
    }

    JsonTree& cut_;
    std::string path_;
};

/// A value in words: a leaf, or a struct or list of others.
struct Outline {
    std::string label;  ///< A field's name, or an element's index in brackets.
    std::string line;   ///< All of it on one line.
    std::vector<Outline> inner{};
    std::string rest{};  ///< What stands for the elements that are left out.
};

std::string and_more(std::uint64_t count, const char* noun) {
    return count == 0 ? "" : concat("... ", count, " more", noun);
}

std::string leaf_text(const Value& value, std::uint64_t items) {
    if (value.shape().kind == Kind::opaque) {
        const std::string_view shown =
            first_bytes(value.bytes(), limit_for(items, bytes_per_item / 8));
        return concat('<', to_hex(shown), and_more(value.bytes().size() - shown.size(), " bytes"),
                      '>');
    }
    if (value.shape().kind == Kind::enumeration) {
        if (std::string name = value.enumerator(); !name.empty()) return name;
    }
    const JsonTree scalar = scalar_json(value);
    if (!scalar.is_string()) return scalar.dump();
    const auto& text = scalar.get_ref<const std::string&>();
    return value.shape().kind == Kind::character ? floe::printable(string_literal(text)) : text;
}

Outline outline_of(const Value& value, std::uint64_t items) {
    const floe::Shape& shape = value.shape();
    Outline outline;
    const auto add = [&](std::string label, const Value& inner, const std::string& lead) {
        Outline& added = outline.inner.emplace_back(outline_of(inner, items));
        added.label = std::move(label);
        outline.line += (outline.inner.size() == 1 ? "" : ", ") + lead + added.line;
    };
    if (shape.kind == Kind::structure) {
        for (std::size_t index = 0; index < shape.fields.size(); ++index) {
            const std::string name = floe::field_name(shape, index) + ':';
            add(name, value.field(index), name + ' ');
        }
        outline.line = '{' + outline.line + '}';
        return outline;
    }
    if (!shape.is_sequence()) return {"", leaf_text(value, items)};
    const auto elements = value.elements();
    if (!elements) return {"", "<not within the payload>"};
    if (value.is_text()) {
        const std::string_view text = elements->text();
        const std::string_view shown = first_bytes(text, limit_for(items, bytes_per_item));
        return {"", floe::printable(string_literal(shown)) +
                        and_more(text.size() - shown.size(), " bytes")};
    }
    const std::uint64_t shown = std::min(elements->count, limit_for(items));
    const bool is_flat = value.element_shape().kind < Kind::structure;
    for (std::uint64_t index = 0; index < shown; ++index) {
        if (is_flat) {
            outline.line += (index == 0 ? "" : ", ") + leaf_text((*elements)[index], items);
        } else {
            add('[' + std::to_string(index) + ']', (*elements)[index], "");
        }
    }
    outline.rest = and_more(elements->count - shown, "");
    outline.line = '[' + outline.line + (outline.rest.empty() ? "" : ", ") + outline.rest + ']';
    return outline;
}

void write_inner(const Outline& outline, const std::string& indent, std::string& out) {
    constexpr std::size_t width = 100;
    for (const Outline& one : outline.inner) {
        out += indent + one.label;
        if (one.inner.empty() || indent.size() + one.label.size() + one.line.size() < width) {
            out += ' ' + one.line + '\n';
        } else {
            out += '\n';
            write_inner(one, indent + "  ", out);
        }
    }
    if (!outline.rest.empty()) out += indent + outline.rest + '\n';
}

constexpr std::uint64_t usual_items = 8;

}  // namespace

JsonValue to_json_value(const Value& value, std::optional<std::uint64_t> items,
                        const std::string& path) {
    JsonValue made;
    made.value = JsonMaker(made.cut, path).make(value, items);
    return made;
}

std::string to_line(const Value& value, std::optional<std::uint64_t> items) {
    return outline_of(value, items.value_or(usual_items)).line;
}

std::string to_lines(const Value& value, std::optional<std::uint64_t> items) {
    const Outline outline = outline_of(value, items.value_or(usual_items));
    if (outline.inner.empty()) return "  " + outline.line + '\n';
    std::string text;
    write_inner(outline, "  ", text);
    return text;
}

}  // namespace tools::shm_inspect
