#include <unistd.h>

#include <iostream>

#include "commands.hpp"
#include "declaration.hpp"
#include "field_path.hpp"
#include "json.hpp"
#include "lookup.hpp"
#include "program.hpp"
#include "table.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::shm_inspect {
namespace {

void add_roles(std::vector<TypeRole>& roles, const char* role, const floe::SampleType& type) {
    roles.push_back({role, type.payload, type.slice, type.encoding});
    if (type.header.size != 0) roles.push_back({"header", type.header, false, {}});
}

/// Those of the topic, or else of the service, with this name.
std::vector<TypeRole> roles_at(const floe::Snapshot& snapshot, const std::string& name,
                               bool only_service) {
    std::vector<TypeRole> roles;
    const floe::TopicInfo* topic = only_service ? nullptr : find_topic(snapshot, name);
    if (const auto type = topic != nullptr ? best_type(*topic) : std::nullopt) {
        add_roles(roles, "payload", *type);
    } else if (const auto types = best_types(snapshot, name)) {
        add_roles(roles, "request", types->request);
        add_roles(roles, "response", types->response);
    }
    return roles;
}

std::string remarks_on(const floe::Shape& shape) {
    std::vector<std::string> remarks;
    if (!shape.unit.empty()) remarks.push_back(shape.unit);
    for (const floe::Enumerator& one : shape.enumerators)
        remarks.push_back(concat(one.name, " = ", one.value));
    return remarks.empty() ? "" : concat(" (", listed(remarks, 64), ')');
}

/// A row for each field within the shape. Offsets count from the innermost element, if there is
/// one.
void add_rows(Table& table, const floe::Description& description, const floe::Shape& shape,
              const std::string& path, std::uint64_t offset) {
    if (shape.is_sequence())
        return add_rows(table, description, description.shapes[shape.element], path + "[]", 0);
    for (std::size_t index = 0; index < shape.fields.size(); ++index) {
        const floe::Shape& inner = description.shapes[shape.fields[index].shape];
        const std::string name = path_to(path, floe::field_name(shape, index));
        const std::uint64_t start = offset + shape.fields[index].offset;
        table.add_row({name, concat(path.find('[') != std::string::npos ? "+" : "", start),
                       concat(inner.size), description.spell(inner) + remarks_on(inner)});
        add_rows(table, description, inner, name, start);
    }
}

void show_fields(const TypeRole& role) {
    const floe::Description description = describe(role.type);
    const floe::Shape& root = description.root();
    const floe::SampleType whole{
        role.type, role.is_slice, {}, description.has_parts(), role.encoding};
    std::cout << floe::printable(concat("The ", role.role, " is ", floe::to_string(whole), '.'))
              << '\n';
    if (const floe::Encoding& encoding = role.encoding; !encoding.schema.empty()) {
        std::cout << floe::printable(concat("Its schema has ",
                                            counted(encoding.schema.size(), "byte"),
                                            encoding.schema_encoding.empty() ? "" : " of ",
                                            encoding.schema_encoding, '.'))
                  << '\n';
    }
    Table table({{"FIELD"}, {"OFFSET", Align::right}, {"SIZE", Align::right}, {"TYPE"}});
    if (root.kind != floe::Kind::structure)
        table.add_row({"-", "0", concat(root.size), description.spell(root) + remarks_on(root)});
    add_rows(table, description, root, "", 0);
    if (!table.empty()) std::cout << table;
}

std::string printable_lines(const std::string& text) {
    std::string safe;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) safe += floe::printable(line) + '\n';
    return safe;
}

}  // namespace

Status show_type(const Options& options, const std::string& name, const TypeOptions& type) {
    const auto snapshot = floe::Monitor(options.domain).snapshot();
    if (!snapshot) return fail(snapshot.error());
    const std::vector<TypeRole> roles = roles_at(*snapshot, name, type.service);
    if (roles.empty()) {
        complain(concat("nothing in domain ", snapshot->domain, " gives ", quote(name),
                        " a type; start one of its endpoints, or see shm-inspect topics"));
        return Status::problem;
    }
    if (type.as == "schema") {
        const std::string& schema = roles[0].encoding.schema;
        if (schema.empty()) {
            complain(concat(quote(name), " has no schema; try --as cpp"));
            return Status::problem;
        }
        std::cout << (isatty(STDOUT_FILENO) != 0 ? printable_lines(schema) : schema);
    } else if (!type.as.empty()) {
        const std::string text = declare(roles, type.as == "c" ? Language::c : Language::cpp);
        std::cout << (options.json ? to_json(name, roles, text) : text);
    } else if (options.json) {
        std::cout << to_json(name, roles, "");
    } else {
        for (const TypeRole& role : roles) {
            std::cout << (&role == roles.data() ? "" : "\n");
            show_fields(role);
        }
    }
    return Status::fine;
}

}  // namespace tools::shm_inspect
