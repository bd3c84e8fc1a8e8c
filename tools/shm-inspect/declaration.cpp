#include "declaration.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "c_description.hpp"
#include "identifiers.hpp"
#include "text.hpp"
#include "value.hpp"

namespace tools::shm_inspect {
namespace {

/// How a shape is written.
struct Spelled {
    std::string type;
    std::uint64_t alignment;  ///< That a compiler gives it.
    std::string lengths{};    ///< What follows a variable's name, for an array.
    std::string argument{};   ///< The same as a template's argument, if that differs from `type`.
    bool is_ours = false;     ///< Whether `type` is declared here, and so can have traits.

    std::string as_argument() const { return argument.empty() ? type : argument; }
};

std::uint64_t round_up(std::uint64_t value, std::uint64_t alignment) {
    return (value + alignment - 1) / alignment * alignment;
}

class Declarer {
public:
    explicit Declarer(Language language) : is_cpp_(language == Language::cpp) {}

    /// In C++ a field may not have the name of a type that its struct uses.
    void avoid_field_names(const floe::Description& description) {
        std::set<std::string> names;
        for (const floe::Shape& shape : description.shapes) {
            for (const floe::Field& field : shape.fields) names.insert(field.name);
        }
        for (const std::string& name : names) globals_.take(name);
    }

    void add(const TypeRole& role, const floe::Description& description) {
        shapes_ = &description.shapes;
        spelled_.clear();
        std::vector<std::string> c_types;
        for (const floe::Shape& shape : description.shapes) {
            Spelled one = spell(shape);
            if (!is_cpp_)
                c_types.push_back(define_c_type(role, description, shape, one.type, c_types));
            if (one.alignment < shape.alignment)
                one = wrap(one, shape, name_for(shape.name, "Aligned"));
            if (one.is_ours && !shape.unit.empty())
                traits_[one.type]["unit"] =
                    "static constexpr const char* unit = " + c_literal(shape.unit);
            spelled_.push_back(std::move(one));
        }
        Spelled root = spelled_.back();
        const bool is_built_in =
            !root.is_ours && role.type.version == 0 &&
            built_in_names.find(',' + role.type.name + ',') != std::string_view::npos;
        if (is_cpp_ && is_built_in) {
            root.type = role.type.name;
        } else if (!root.is_ours && (is_cpp_ || !root.lengths.empty())) {
            root = wrap(root, description.root(), name_for(role.type.name, "Value"));
        }
        if (root.is_ours) {
            traits_[root.type]["name"] =
                concat("static constexpr const char* name = ", c_literal(role.type.name));
            if (role.type.version != 0)
                traits_[root.type]["version"] =
                    concat("static constexpr std::uint32_t version = ", role.type.version);
        }
        std::string words = concat("The ", role.role, ": ", root.type, role.is_slice ? "[]" : "");
        if (!is_cpp_)
            words += ", described by " +
                     (role.is_slice ? concat("FLOE_SLICE(", c_types.back(), ')') : c_types.back());
        summary_ += comment(words) + '\n';
    }

    std::string text() const {
        std::string out = summary_ + "\n#pragma once\n\n";
        out += is_cpp_ ? "#include <array>\n#include <cstdint>\n\n#include <floe/floe.hpp>\n"
                       : "#include <floe/floe.h>\n";
        out += definitions_;
        for (const auto& [type, members] : is_cpp_ ? traits_ : decltype(traits_)()) {
            out += concat("\ntemplate <>\nstruct floe::TypeTraits<::", type, "> {\n");
            for (const auto& member : members) out += concat("    ", member.second, ";\n");
            out += "};\n";
        }
        return out;
    }

private:
    static constexpr std::string_view built_in_names =
        ",bool,char,signed char,unsigned char,short,unsigned short,int,unsigned int,long,"
        "unsigned long,long long,unsigned long long,float,double,std::byte,";
    /// In a definition, until it has a name.
    static constexpr char placeholder = '\v';

    std::string comment(const std::string& words) const {
        return is_cpp_ ? "// " + words : "/* " + words + " */";
    }

    std::string aligned(std::uint64_t alignment) const {
        return is_cpp_ ? concat("alignas(", alignment, ") ")
                       : concat("__attribute__((aligned(", alignment, "))) ");
    }

    /// In C, a name that other types could get too ends in a mark of its definition.
    std::string name_for(const std::string& type_name, const char* otherwise) const {
        const bool is_common = unqualified(type_name, "").empty() ||
                               type_name.find_first_of("<[") != std::string::npos;
        return unqualified(type_name, otherwise) +
               (is_common && !is_cpp_ ? std::string{'_', placeholder} : "");
    }

    /// Adds the definition unless it is there, and returns its name. In C it is guarded, so that
    /// the headers of two topics can share it.
    std::string define(const std::string& wanted, const std::string& definition) {
        std::string& name = known_[wanted + definition];
        if (!name.empty()) return name;
        const auto hash = static_cast<std::uint32_t>(std::hash<std::string>()(definition));
        const std::string mark = to_hex({reinterpret_cast<const char*>(&hash), sizeof hash});
        name = globals_.take(filled_in(wanted, mark.substr(0, 4)));
        const std::string guard = concat("FLOE_HAS_", name, '_', mark);
        const std::string text = filled_in(definition, name);
        definitions_ +=
            is_cpp_ ? '\n' + text
                    : concat("\n#ifndef ", guard, "\n#define ", guard, '\n', text, "#endif\n");
        return name;
    }

    static std::string filled_in(const std::string& text, const std::string& word) {
        std::string filled;
        for (const char byte : text) filled += byte == placeholder ? word : std::string(1, byte);
        return filled;
    }

    /// A pointer to the shape's `floe_type`, which it defines unless a macro will do.
    std::string define_c_type(const TypeRole& role, const floe::Description& description,
                              const floe::Shape& shape, const std::string& declared,
                              const std::vector<std::string>& inner) {
        const bool is_root = &shape == &description.root();
        std::string macro = is_root ? "" : c_type_macro(description, shape, inner);
        if (!macro.empty()) return macro;
        const std::string& name = is_root ? role.type.name : shape.name;
        std::string members = c_type_members(shape, inner, declared, name);
        if (is_root && role.type.version != 0)
            members += concat(",\n    .version = ", role.type.version);
        return '&' +
               define(name_for(name, "Value") + "_type",
                      concat("static const floe_type ", placeholder, " = {", members, "};\n"));
    }

    /// A struct or union. `alignment` is 0 if its members give it the right one.
    std::string record(const char* keyword, std::uint64_t alignment,
                       const std::string& members) const {
        const std::string attribute = alignment != 0 ? aligned(alignment) : "";
        if (is_cpp_) return concat(keyword, ' ', attribute, placeholder, " {\n", members, "};\n");
        return concat("typedef ", keyword, ' ', attribute, placeholder, " {\n", members, "} ",
                      placeholder, ";\n");
    }

    static void check_stride(const floe::Shape& shape) {
        if (shape.size % shape.alignment == 0) return;
        throw std::runtime_error(concat("no struct can have ", shape.size,
                                        " bytes and be aligned to ", shape.alignment));
    }

    /// A struct around it, which can have an alignment and traits of its own.
    Spelled wrap(const Spelled& inner, const floe::Shape& shape, const std::string& wanted) {
        check_stride(shape);
        const std::string member = concat("    ", inner.type, " value", inner.lengths, ";\n");
        const std::string name = define(
            wanted,
            record("struct", shape.alignment > inner.alignment ? shape.alignment : 0, member));
        traits_[name]["twin"] = concat("using DescribedAs = ", inner.type, inner.lengths);
        return {name, std::max<std::uint64_t>(shape.alignment, inner.alignment), "", "", true};
    }

    Spelled spell(const floe::Shape& shape) {
        const std::uint64_t natural = std::min<std::uint64_t>(shape.size, alignof(std::uint64_t));
        const char* scope = is_cpp_ ? "std::" : "";
        switch (shape.kind) {
            case floe::Kind::boolean: return {"bool", 1};
            case floe::Kind::character: return {"char", 1};
            case floe::Kind::signed_integer:
                return {concat(scope, "int", 8 * shape.size, "_t"), natural};
            case floe::Kind::unsigned_integer:
                return {concat(scope, "uint", 8 * shape.size, "_t"), natural};
            case floe::Kind::floating: return {shape.size == 4 ? "float" : "double", natural};
            case floe::Kind::enumeration: return spell_enum(shape);
            case floe::Kind::opaque: return spell_opaque(shape);
            case floe::Kind::structure:
                return shape.fields.empty() ? spell_opaque(shape) : spell_struct(shape);
            default: return spell_sequence(shape);
        }
    }

    Spelled spell_opaque(const floe::Shape& shape) {
        check_stride(shape);
        std::string members =
            concat("    unsigned char bytes[", shape.size, "];", note_on(shape), '\n');
        // In a packed struct, GCC warns of an attribute and not of a member.
        const bool has_word = shape.alignment > 1 && shape.alignment <= alignof(std::uint64_t);
        if (has_word)
            members += concat(is_cpp_ ? "    std::uint" : "    uint", 8 * shape.alignment,
                              "_t alignment;\n");
        const std::string name = define(
            name_for(shape.name, "Opaque"),
            record("union", shape.alignment > 1 && !has_word ? shape.alignment : 0, members));
        return {name, shape.alignment, "", "", true};
    }

    std::string note_on(const floe::Shape& shape) const {
        return shape.unit.empty() ? "" : "  " + comment(c_literal(shape.unit));
    }

    Spelled spell_enum(const floe::Shape& shape) {
        const Spelled& number = spelled_[shape.element];
        Identifiers names;
        std::string list;
        for (const floe::Enumerator& one : shape.enumerators) {
            const std::string name =
                is_cpp_ ? names.take(one.name) : names.take(concat(placeholder, '_', one.name));
            list += concat("    ", name, " = ", one.value, ",\n");
        }
        const std::string definition =
            is_cpp_ ? concat("enum class ", placeholder, " : ", number.type, " {",
                             list.empty() ? "" : "\n", list, "};\n")
                    : concat("typedef ", number.type, ' ', placeholder, ";\n",
                             list.empty() ? "" : "enum {\n" + list + "};\n");
        return {define(name_for(shape.name, "Enum"), definition), number.alignment, "", "", true};
    }

    Spelled spell_sequence(const floe::Shape& shape) {
        const Spelled& element = spelled_[shape.element];
        const std::string argument = element.as_argument();
        const std::uint64_t alignment =
            shape.is_part() ? alignof(floe::Part) : std::max<std::uint64_t>(4, element.alignment);
        if (shape.kind == floe::Kind::array) {
            return {element.type, element.alignment,
                    concat('[', shape.length, ']', element.lengths),
                    concat("std::array<", argument, ", ", shape.length, '>')};
        }
        if (is_cpp_) {
            switch (shape.kind) {
                case floe::Kind::fixed_vector:
                    return {concat("floe::FixedVector<", argument, ", ", shape.length, '>'),
                            alignment};
                case floe::Kind::fixed_string:
                    return {concat("floe::FixedString<", shape.length, '>'), alignment};
                case floe::Kind::vector: return {concat("floe::Vector<", argument, '>'), alignment};
                default: return {"floe::String", alignment};
            }
        }
        const bool is_text =
            shape.kind == floe::Kind::fixed_string || shape.kind == floe::Kind::string;
        const std::string wanted =
            concat(is_text ? "" : unqualified(element.type, ""), is_text ? "String" : "Vector",
                   shape.is_part() ? "" : std::to_string(shape.length));
        const std::string definition =
            shape.is_part()
                ? concat("typedef floe_part ", placeholder, ";  ",
                         comment("Of " + element.type + element.lengths + '.'), '\n')
                : record("struct", 0,
                         concat("    uint32_t size;\n    ", element.type, " elements[",
                                shape.length + (is_text ? 1 : 0), ']', element.lengths, ";\n"));
        return {define(wanted, definition), alignment, "", "", true};
    }

    /// The alignment for each field that puts it at its offset. None if the struct must be packed.
    std::vector<std::uint64_t> align_fields(const floe::Shape& shape) const {
        std::vector<std::uint64_t> alignments;
        std::uint64_t end = 0;
        for (const floe::Field& field : shape.fields) {
            std::uint64_t alignment = spelled_[field.shape].alignment;
            while (alignment < shape.alignment && round_up(end, alignment) < field.offset)
                alignment *= 2;
            if (alignment > shape.alignment || round_up(end, alignment) != field.offset) return {};
            end = field.offset + shapes_->at(field.shape).size;
            alignments.push_back(alignment);
        }
        if (round_up(end, shape.alignment) != shape.size) return {};
        return alignments;
    }

    /// Padding in a packed struct. Bit-fields with no name are no members.
    static std::string filler(std::uint64_t bytes) {
        if (bytes > floe::max_alignment)
            throw std::runtime_error(concat("no declaration has a gap of ", bytes, " bytes"));
        std::string lines;
        for (; bytes != 0; --bytes) lines += "    unsigned : 8;\n";
        return lines;
    }

    Spelled spell_struct(const floe::Shape& shape) {
        check_stride(shape);
        const std::vector<std::uint64_t> alignments = align_fields(shape);
        const bool is_packed = alignments.empty();
        Identifiers names;
        std::string members;
        std::string listing;
        std::uint64_t end = 0;
        for (std::size_t index = 0; index < shape.fields.size(); ++index) {
            const floe::Field& field = shape.fields[index];
            const Spelled& type = spelled_[field.shape];
            const std::string name = names.take(floe::field_name(shape, index));
            const bool is_raised = !is_packed && alignments[index] > type.alignment;
            members += concat(is_packed ? filler(field.offset - end) : "", "    ",
                              is_raised ? aligned(alignments[index]) : "", type.type, ' ', name,
                              type.lengths, ';',
                              type.is_ours ? "" : note_on(shapes_->at(field.shape)), '\n');
            listing += ", " + name;
            end = field.offset + shapes_->at(field.shape).size;
        }
        if (is_packed) members += filler(shape.size - end);
        const std::uint64_t implied =
            is_packed ? 1 : *std::max_element(alignments.begin(), alignments.end());
        std::string definition =
            record("struct", shape.alignment > implied ? shape.alignment : 0, members);
        if (is_packed) definition = "#pragma pack(push, 1)\n" + definition + "#pragma pack(pop)\n";
        constexpr std::size_t most_listed = 256;
        if (is_cpp_ && shape.fields.size() <= most_listed)
            definition += concat("FLOE_FIELDS(", placeholder, listing, ");\n");
        return {define(name_for(shape.name, "Struct"), definition), shape.alignment, "", "", true};
    }

    bool is_cpp_;
    Identifiers globals_;
    std::map<std::string, std::string> known_;  ///< The name that each definition has.
    std::map<std::string, std::map<std::string, std::string>> traits_;  ///< By type, and by member.
    std::string summary_;
    std::string definitions_;
    const std::vector<floe::Shape>* shapes_ = nullptr;  ///< Of the description that is being added,
    std::vector<Spelled> spelled_;                      ///< and how each is written.
};

}  // namespace

std::string declare(const std::vector<TypeRole>& types, Language language) {
    Declarer declarer(language);
    for (const TypeRole& one : types) declarer.avoid_field_names(describe(one.type));
    for (const TypeRole& one : types) declarer.add(one, describe(one.type));
    return declarer.text();
}

}  // namespace tools::shm_inspect
