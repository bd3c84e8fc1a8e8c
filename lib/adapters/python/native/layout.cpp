#include "layout.hpp"

#include "inputs.hpp"
#include "text.hpp"
#include "threads.hpp"
#include "value.hpp"

namespace floe::python {
namespace {

Description description_of(const TypeInfo& type) try {
    return tools::describe(type);
} catch (const std::runtime_error& error) {
    throw Error(Errc::corrupted, error.what());
}

/// From the `Shape`s of floe._shapes.
TypeInfo make_type(const py::list& shapes, const py::str& name, std::uint32_t version,
                   bool& has_parts) {
    Description description;
    std::uint32_t alignment_of_parts = 1;
    for (const py::handle given : shapes) {
        Shape shape{static_cast<Kind>(given.attr("kind").cast<std::uint8_t>()),
                    given.attr("size").cast<std::uint64_t>(),
                    given.attr("alignment").cast<std::uint32_t>(),
                    from_text(given.attr("name"), "a type's name")};
        shape.element = given.attr("element").cast<std::uint32_t>();
        shape.length = given.attr("length").cast<std::uint64_t>();
        for (const py::handle field : given.attr("fields")) {
            shape.fields.push_back({from_text(field.attr("name"), "a field's name"),
                                    field.attr("offset").cast<std::uint64_t>(),
                                    field.attr("shape").cast<std::uint32_t>()});
        }
        if (shape.is_part())
            alignment_of_parts =
                std::max(alignment_of_parts, description.shapes.at(shape.element).alignment);
        description.shapes.push_back(std::move(shape));
    }
    std::string encoded = must(description.encode());
    has_parts = description.has_parts();
    return {from_text(name, "a type's name"), description.root().size,
            std::max(description.root().alignment, alignment_of_parts), version,
            std::move(encoded)};
}

py::tuple to_state(const Layout& layout) {
    const auto of = [](const TypeInfo& type) {
        return py::make_tuple(py::bytes(type.name), type.size, type.alignment, type.version,
                              py::bytes(type.description));
    };
    const SampleType& type = layout.type;
    const Encoding& encoding = type.encoding;
    return py::make_tuple(of(type.payload), type.slice, of(type.header), type.variable,
                          py::bytes(encoding.name), py::bytes(encoding.schema_name),
                          py::bytes(encoding.schema_encoding), py::bytes(encoding.schema));
}

std::shared_ptr<Layout> from_state(const py::tuple& state) {
    const auto of = [](const py::tuple& type) {
        return TypeInfo{py::bytes(type[0]), type[1].cast<std::uint64_t>(),
                        type[2].cast<std::uint32_t>(), type[3].cast<std::uint32_t>(),
                        py::bytes(type[4])};
    };
    return std::make_shared<Layout>(SampleType{
        of(state[0]),
        state[1].cast<bool>(),
        of(state[2]),
        state[3].cast<bool>(),
        {py::bytes(state[4]), py::bytes(state[5]), py::bytes(state[6]), py::bytes(state[7])}});
}

py::object dtype_of(const Form& form) {
    return form.facts(form.root()).is_plain ? form.numpy_facts(form.root()).dtype : py::none();
}

}  // namespace

Form::Form(const TypeInfo& type, bool is_slice)
    : description_(description_of(type)),
      is_slice_(is_slice),
      is_raw_bytes_(is_slice && type.name == "std::byte") {
    for (const Shape& one : description_.shapes) {
        Facts facts;
        facts.is_plain = one.kind <= Kind::array;
        facts.has_parts = one.is_part();
        const auto include = [&](std::uint32_t inner) {
            facts.is_plain = facts.is_plain && facts_[inner].is_plain;
            facts.has_parts = facts.has_parts || facts_[inner].has_parts;
        };
        if (one.is_sequence()) include(one.element);
        if (one.kind == Kind::structure) facts.indices = py::dict();
        for (std::size_t index = 0; index < one.fields.size(); ++index) {
            include(one.fields[index].shape);
            std::string name = field_name(one, index);
            // A field with no name may be given that of another.
            while (facts.indices.contains(name)) name += '_';
            facts.indices[facts.names.emplace_back(py::str(name))] = index;
        }
        facts.is_optional = one.fields.size() == 2 && one.fields[0].name == "value" &&
                            one.fields[1].name == "has_value" &&
                            shape(one.fields[1].shape).kind == Kind::boolean;
        facts_.push_back(std::move(facts));
    }
}

py::object Form::make_leaf(const Shape& one) const {
    const auto coded = [&](char letter) {
        return call_python(helpers->dtype, py::str(tools::concat(letter, one.size)));
    };
    switch (one.kind) {
        case Kind::boolean: return coded('b');
        case Kind::character: return coded('S');
        case Kind::signed_integer: return coded('i');
        case Kind::unsigned_integer: return coded('u');
        case Kind::floating: return coded('f');
        case Kind::enumeration: return numpy_facts(shape(one.element)).dtype;
        case Kind::array: return coded('S');
        case Kind::structure: break;
        default: return coded('V');
    }
    py::list formats;
    py::list offsets;
    for (const Field& field : one.fields) {
        formats.append(numpy_facts(shape(field.shape)).dtype);
        offsets.append(field.offset);
    }
    return call_python(
        helpers->dtype,
        py::dict(py::arg("names") = py::list(facts(one).indices), py::arg("formats") = formats,
                 py::arg("offsets") = offsets, py::arg("itemsize") = one.size));
}

const Facts& Form::numpy_facts(const Shape& one) const {
    Facts& known = facts_[index_of(one)];
    if (known.dtype) return known;
    py::object leaf;
    std::vector<Py_ssize_t> lengths;
    if (one.kind == Kind::array && !is_text(one)) {
        const Facts& element = numpy_facts(shape(one.element));
        lengths = element.lengths;
        lengths.insert(lengths.begin(), static_cast<Py_ssize_t>(one.length));
        leaf = element.leaf;
    } else {
        leaf = make_leaf(one);
    }
    py::list dimensions;
    for (const Py_ssize_t length : lengths) dimensions.append(length);
    py::object whole = call_python(helpers->dtype, py::make_tuple(leaf, py::tuple(dimensions)));
    // Another thread may have got here first.
    if (known.dtype) return known;
    known.leaf = std::move(leaf);
    known.lengths = std::move(lengths);
    known.dtype = std::move(whole);
    return known;
}

Shape Form::slice_of(std::uint64_t count) const {
    Shape slice{Kind::array, count * root().size};
    slice.element = static_cast<std::uint32_t>(index_of(root()));
    slice.length = count;
    return slice;
}

Layout::Layout(SampleType given) : type(std::move(given)), payload(type.payload, type.slice) {
    if (type.header.size != 0) header.emplace(type.header, false);
}

void bind_layouts(py::module_& module) {
    py::class_<Layout, std::shared_ptr<Layout>>(module, "Layout")
        .def(py::init(
            [](const py::list& shapes, const py::str& name, std::uint32_t version, bool is_slice) {
                SampleType type;
                type.payload = make_type(shapes, name, version, type.variable);
                type.slice = is_slice;
                return std::make_shared<Layout>(std::move(type));
            }))
        .def(py::pickle(&to_state, &from_state))
        .def("with_header",
             [](const Layout& self, const Layout& header) {
                 if (!header.type.has_fixed_size())
                     throw Error(
                         Errc::invalid_argument,
                         "a user header cannot be a slice or have parts; move that to the payload");
                 SampleType type = self.type;
                 type.header = header.type.payload;
                 return std::make_shared<Layout>(std::move(type));
             })
        .def("with_encoding",
             [](const Layout& self, const py::tuple& given) {
                 SampleType type = self.type;
                 type.encoding = {from_text(given[0], "an encoding"),
                                  from_text(given[1], "schema_name"),
                                  from_text(given[2], "schema_encoding"), py::bytes(given[3])};
                 return std::make_shared<Layout>(std::move(type));
             })
        .def("header",
             [](const Layout& self) {
                 return self.header
                            ? std::make_shared<Layout>(SampleType{self.type.header, false, {}})
                            : nullptr;
             })
        .def("encoding",
             [](const Layout& self) {
                 const Encoding& encoding = self.type.encoding;
                 return py::make_tuple(to_text(encoding.name), to_text(encoding.schema_name),
                                       to_text(encoding.schema_encoding),
                                       py::bytes(encoding.schema));
             })
        .def("summary",
             [](const Layout& self) {
                 const SampleType& type = self.type;
                 return py::make_tuple(
                     to_text(type.payload.name), type.payload.size, type.slice, type.variable,
                     type.payload.description.size() + type.header.description.size());
             })
        .def("dtype", [](const Layout& self) { return dtype_of(self.payload); })
        .def("spell", [](const Layout& self) { return to_text(printable(to_string(self.type))); })
        .def("matches",
             [](const Layout& self, const Layout& other) { return self.type == other.type; });
}

}  // namespace floe::python
