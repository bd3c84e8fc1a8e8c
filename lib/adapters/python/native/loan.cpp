#include "loan.hpp"

#include "field_path.hpp"
#include "inputs.hpp"
#include "reader.hpp"
#include "text.hpp"
#include "threads.hpp"
#include "writer.hpp"

namespace floe::python {
namespace {

/// A place in a loan. It has no share in the memory, and so does not count as a view. It is kept as
/// the way there, since a vector's elements may move.
struct Place {
    const Form& form() const { return is_header ? *draft->layout->header : draft->layout->payload; }

    /// Calls `work(reader, value)` with what is there now.
    template <class Work>
    auto visit(Work work) const {
        const std::shared_ptr<Memory> memory = draft->open_memory();
        Reader reader(form(), memory,
                      is_header ? memory->header : Bytes(memory->payload.data(), draft->used));
        tools::Value value = reader.root();
        for (const std::size_t step : steps) {
            if (!value.shape().is_sequence()) {
                value = value.field(step);
            } else if (const auto elements = value.elements(); elements && step < elements->count) {
                value = (*elements)[step];
            } else {
                throw FieldError{
                    Errc::invalid_argument, path,
                    path + " is in an element that has been removed; look it up again"};
            }
        }
        return work(reader, value);
    }

    /// Calls `work(writer, shape, offset)`.
    template <class Work>
    void change(Work work) const {
        visit([&](Reader& /*reader*/, const tools::Value& value) {
            Writer writer(form(), is_header ? draft->memory->header : draft->memory->payload,
                          draft->used, path);
            work(writer, value.shape(), value.offset());
        });
    }

    Place inner(std::size_t step, std::string its_path) const {
        Place place{draft, is_header, nullptr, steps, std::move(its_path)};
        place.steps.push_back(step);
        return place;
    }

    Place field(py::handle name) const {
        PyObject* index = PyDict_GetItem(form().facts(*structure).indices.ptr(), name.ptr());
        if (index == nullptr) throw unknown_field(path, *structure, name);
        return inner(PyLong_AsSize_t(index), tools::path_to(path, from_text(name, "a key")));
    }

    std::shared_ptr<Draft> draft;
    bool is_header;
    const Shape* structure;          ///< Once Python has it, as `Fields`.
    std::vector<std::size_t> steps;  ///< Each is the index of a field or an element.
    std::string path;
};

/// Like `Reader::read`, but nothing in it can be changed without changing the loan.
py::object show(const Place& place, Reader& reader, const tools::Value& value) {
    const Shape& shape = value.shape();
    if (shape.kind == Kind::structure)
        return py::cast(Place{place.draft, place.is_header, &shape, place.steps, place.path});
    if (shape.is_sequence() && !place.form().facts(value.element_shape()).is_plain) {
        py::list items;
        const auto elements = value.elements();
        for (std::size_t index = 0; elements && index < elements->count; ++index)
            items.append(show(place.inner(index, tools::concat(place.path, '[', index, ']')),
                              reader, (*elements)[index]));
        return py::tuple(items);
    }
    py::object shown = reader.read(value);
    if (py::isinstance(shown, helpers->ndarray)) {
        std::vector<py::weakref>& arrays = place.draft->arrays;
        if (arrays.size() == arrays.capacity()) {
            const auto is_gone = [](const py::weakref& one) { return one().is_none(); };
            arrays.erase(std::remove_if(arrays.begin(), arrays.end(), is_gone), arrays.end());
        }
        arrays.emplace_back(py::handle(shown));
    }
    return shown;
}

py::object show(const Place& place) {
    return place.visit(
        [&](Reader& reader, const tools::Value& value) { return show(place, reader, value); });
}

void set_field(const Place& owner, py::handle name, py::handle given) {
    // A lone array is copied in one go, for which it may overlap its field.
    const bool is_safe = PyLong_Check(given.ptr()) || PyFloat_Check(given.ptr()) ||
                         PyUnicode_Check(given.ptr()) || py::isinstance(given, helpers->ndarray);
    const py::object value = is_safe ? py::reinterpret_borrow<py::object>(given) : detached(given);
    owner.field(name).change([&](Writer& writer, const Shape& shape, std::uint64_t at) {
        writer.replace(value, shape, at);
    });
}

py::object resize_field(const Place& owner, py::handle name, py::handle given) {
    const Place field = owner.field(name);
    const std::uint64_t count = to_count(given, "count");
    field.change([&](Writer& writer, const Shape& shape, std::uint64_t at) {
        writer.resize(shape, at, count);
    });
    return show(field);
}

py::object show_whole(const std::shared_ptr<Draft>& draft, bool is_header) {
    if (is_header && !draft->layout->header) return py::none();
    return show({draft, is_header, nullptr, {}, is_header ? "header" : ""});
}

void shrink(Draft& draft, py::handle given) {
    const std::shared_ptr<Memory> memory = draft.open_memory();
    const std::uint64_t element = draft.layout->type.payload.size;
    const std::uint64_t count = to_count(given, "count");
    if (!draft.layout->type.slice || count > draft.used / element)
        throw Error(Errc::invalid_argument,
                    "only a slice can shrink, and only to fewer elements; ask loan() for enough");
    draft.used = static_cast<std::size_t>(count * element);
}

void bind_fields(py::module_& module) {
    py::class_<Place> type(
        module, "Fields",
        "A struct in a loan, by the names of its fields. Arrays are writable numpy views.");
    const auto names = [](const Place& self) {
        return py::list(self.form().facts(*self.structure).indices);
    };
    type.def("__getitem__",
             [](const Place& self, py::handle name) { return show(self.field(name)); })
        .def("__setitem__", &set_field)
        .def("resize", &resize_field, py::arg("name"), py::arg("count"),
             "Gives a vector that many elements, and returns them to be filled.")
        .def("keys", names, "The names of the fields.")
        .def("__iter__", [names](const Place& self) { return py::iter(names(self)); })
        .def("__len__", [](const Place& self) { return self.structure->fields.size(); });
}

}  // namespace

void Draft::start() {
    Writer(layout->payload, memory->payload, used, "").start();
}

void Draft::write_payload(py::handle value) {
    const std::shared_ptr<Memory> held = open_memory();
    const Bytes bytes(held->payload.data(), layout->type.slice ? used : held->payload.size());
    Writer(layout->payload, bytes, used, "").write_all(value);
}

void Draft::write_header(py::handle value) {
    if (!layout->header)
        throw FieldError{Errc::invalid_argument, "header",
                         "this type has no user header; give one to floe.Type, or leave it out"};
    const std::shared_ptr<Memory> held = open_memory();
    std::size_t size = 0;
    Writer(*layout->header, held->header, size, "header").write_all(value);
}

std::shared_ptr<Memory> Draft::open_memory() const {
    if (!memory)
        throw Error(Errc::invalid_argument,
                    "this loan has been published or discarded; ask for another");
    return memory;
}

void Draft::end() {
    if (memory) std::exchange(memory, nullptr)->is_writable = false;
    for (const py::weakref& one : std::exchange(arrays, {})) {
        if (const py::object array = one(); !array.is_none()) array.attr("setflags")(false);
    }
}

std::size_t loan_size(const Layout& layout, py::handle amount) {
    const SampleType& type = layout.type;
    if (amount.is_none() != type.has_fixed_size()) {
        throw Error(Errc::invalid_argument,
                    type.slice ? "a slice needs its number of elements; call loan(count)"
                    : type.variable
                        ? "a message with parts needs the bytes for those; call loan(room)"
                        : "this type has a fixed size; call loan() with no number");
    }
    const std::uint64_t number = amount.is_none() ? 0 : to_count(amount, "the size of a loan");
    std::size_t size = 0;
    if (type.slice ? __builtin_mul_overflow(number, type.payload.size, &size)
                   : __builtin_add_overflow(number, type.payload.size, &size))
        throw Error(Errc::too_large, "no loan can have that size; ask for less");
    return size;
}

void bind_loans(py::module_& module) {
    bind_fields(module);
    py::class_<Draft, std::shared_ptr<Draft>> type(
        module, "Loan",
        "A chunk of shared memory to fill in place. Dropping it unpublished gives it back.");
    type.def_property(
            "value", [](const std::shared_ptr<Draft>& self) { return show_whole(self, false); },
            [](Draft& self, py::handle value) { self.write_payload(detached(value)); },
            "The payload: Fields for a struct, and a writable numpy view for an array or slice.")
        .def_property(
            "header", [](const std::shared_ptr<Draft>& self) { return show_whole(self, true); },
            [](Draft& self, py::handle value) { self.write_header(detached(value)); },
            "The user header in the same form, or None.")
        .def("shrink", &shrink, py::arg("count"), "Shortens a slice to that many elements.")
        .def("discard", &Draft::end, "Gives it back unpublished, once its views are gone.");
}

}  // namespace floe::python
