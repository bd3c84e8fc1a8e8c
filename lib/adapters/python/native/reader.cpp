#include "reader.hpp"

#include "inputs.hpp"
#include "threads.hpp"

namespace floe::python {

Reader::Reader(const Form& form, const std::shared_ptr<Memory>& memory, Bytes bytes)
    : form_(form),
      memory_(memory),
      bytes_(bytes),
      message_(form.description(), as_text(bytes), form.is_slice()),
      root_(message_.root()) {}

py::object Reader::read(const tools::Value& value) {
    const Shape& shape = value.shape();
    switch (shape.kind) {
        case Kind::boolean: return py::bool_(value.as_unsigned() != 0);
        case Kind::character: return to_text(value.as_unsigned() != 0 ? value.bytes() : "");
        case Kind::signed_integer: return py::int_(value.as_signed());
        case Kind::unsigned_integer: return py::int_(value.as_unsigned());
        case Kind::floating: return py::float_(value.as_exact_floating());
        case Kind::enumeration: return read(value.underlying());
        case Kind::structure: return read_fields(value);
        case Kind::opaque: return view(py::str("u1"), value.offset(), shape.size);
        default: return read_elements(value);
    }
}

py::object Reader::read_fields(const tools::Value& value) {
    const std::vector<py::object>& names = form_.facts(value.shape()).names;
    py::dict fields;
    for (std::size_t index = 0; index < names.size(); ++index)
        fields[names[index]] = read(value.field(index));
    return std::move(fields);
}

py::object Reader::read_elements(const tools::Value& value) {
    // A part that a stray write has put outside the payload reads as empty, as in C++.
    const auto elements =
        value.elements().value_or(tools::Value::Elements{&message_, &value.shape(), 0, 0});
    if (value.is_text()) return to_text(elements.text());
    if (const Shape& element = value.element_shape(); form_.facts(element).is_plain)
        return view(form_.numpy_facts(element).dtype, elements.start, elements.count);
    py::list list;
    for (std::uint64_t index = 0; index < elements.count; ++index)
        list.append(read(elements[index]));
    return std::move(list);
}

py::object Reader::view(py::handle dtype, std::uint64_t offset, std::uint64_t count) {
    if (!window_) window_ = py::cast(Window{memory_, bytes_});
    return call_python(helpers->ndarray, py::int_(count), dtype, window_, py::int_(offset));
}

}  // namespace floe::python
