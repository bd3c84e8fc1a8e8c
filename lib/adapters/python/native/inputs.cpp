#include "inputs.hpp"

#include <cmath>

#include "layout.hpp"
#include "threads.hpp"

namespace floe::python {

void forgive_conversion() {
    for (PyObject* kind : {PyExc_TypeError, PyExc_ValueError, PyExc_OverflowError}) {
        if (PyErr_ExceptionMatches(kind) != 0) return PyErr_Clear();
    }
    throw py::error_already_set();
}

py::object as_encoded(py::handle value) {
    if (PyBytes_Check(value.ptr())) return py::reinterpret_borrow<py::object>(value);
    if (!PyUnicode_Check(value.ptr())) return {};
    PyObject* encoded = PyUnicode_AsEncodedString(value.ptr(), "utf-8", "surrogateescape");
    if (encoded == nullptr) forgive_conversion();
    return py::reinterpret_steal<py::object>(encoded);
}

py::object as_fields(py::handle value) {
    if (PyDict_Check(value.ptr())) return py::reinterpret_borrow<py::object>(value);
    py::object fields = call_python(numpy->as_fields, value);
    return fields.is_none() ? py::object() : fields;
}

std::optional<std::uint64_t> length_of(py::handle value) {
    if (PyUnicode_Check(value.ptr()) || PySequence_Check(value.ptr()) == 0) return std::nullopt;
    const Py_ssize_t length = PySequence_Size(value.ptr());
    if (length >= 0) return static_cast<std::uint64_t>(length);
    forgive_conversion();
    return std::nullopt;
}

py::object as_integer(py::handle value) {
    if (PyObject* integer = PyNumber_Index(value.ptr()))
        return py::reinterpret_steal<py::object>(integer);
    forgive_conversion();
    const double number = PyFloat_AsDouble(value.ptr());
    if (PyErr_Occurred() != nullptr) return forgive_conversion(), py::object();
    constexpr double exact = 9'007'199'254'740'992;  // Above this a float may have been rounded.
    if (std::abs(number) > exact || number != std::trunc(number)) return {};
    return checked(PyLong_FromDouble(number));
}

std::string brief(py::handle value) {
    return from_text(call_python(sibling("_values").attr("brief"), value), "a value");
}

}  // namespace floe::python
