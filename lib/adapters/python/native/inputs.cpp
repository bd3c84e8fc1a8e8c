#include "inputs.hpp"

#include "text.hpp"
#include "threads.hpp"

namespace floe::python {
namespace {

/// Nothing if the helper gives None.
template <class... Arguments>
py::object ask(py::handle helper, const Arguments&... arguments) {
    py::object answer = call_python(helper, arguments...);
    return answer.is_none() ? py::object() : answer;
}

}  // namespace

void forgive_conversion() {
    for (PyObject* kind : {PyExc_TypeError, PyExc_ValueError, PyExc_OverflowError}) {
        if (PyErr_ExceptionMatches(kind) != 0) return PyErr_Clear();
    }
    throw py::error_already_set();
}

py::object as_bytes(py::handle value) {
    return PyBytes_Check(value.ptr()) ? py::reinterpret_borrow<py::object>(value)
                                      : ask(helpers->as_bytes, value);
}

py::object as_encoded(py::handle value) {
    if (!PyUnicode_Check(value.ptr())) return as_bytes(value);
    PyObject* encoded = PyUnicode_AsEncodedString(value.ptr(), "utf-8", "surrogateescape");
    if (encoded == nullptr) forgive_conversion();
    return py::reinterpret_steal<py::object>(encoded);
}

py::object as_fields(py::handle value, py::handle names) {
    return PyDict_Check(value.ptr()) ? py::reinterpret_borrow<py::object>(value)
                                     : ask(helpers->as_fields, value, names);
}

std::optional<std::uint64_t> length_of(py::handle value) {
    if (PyUnicode_Check(value.ptr()) || PySequence_Check(value.ptr()) == 0) return std::nullopt;
    const Py_ssize_t length = or_hang([&] { return PySequence_Size(value.ptr()); });
    if (length >= 0) return static_cast<std::uint64_t>(length);
    forgive_conversion();
    return std::nullopt;
}

py::object as_integer(py::handle value) {
    return PyLong_Check(value.ptr()) ? py::reinterpret_borrow<py::object>(value)
                                     : ask(helpers->as_integer, value);
}

std::optional<double> as_float(py::handle value) {
    if (PyFloat_Check(value.ptr())) return PyFloat_AS_DOUBLE(value.ptr());
    const py::object number = ask(helpers->as_float, value);
    return number ? std::optional(PyFloat_AS_DOUBLE(number.ptr())) : std::nullopt;
}

py::object detached(py::handle value) {
    return call_python(helpers->detached, value);
}

std::uint64_t to_count(py::handle given, const char* what, std::uint64_t most) {
    if (const py::object whole = as_integer(given)) {
        const std::uint64_t count = PyLong_AsUnsignedLongLong(whole.ptr());
        if (PyErr_Occurred() != nullptr) {
            forgive_conversion();
        } else if (count <= most) {
            return count;
        }
    }
    throw Error(Errc::invalid_argument, tools::concat(what, " is ", brief(given),
                                                      "; give a whole number from 0 to ", most));
}

std::string brief(py::handle value) {
    return call_python(helpers->brief, value).cast<std::string>();
}

}  // namespace floe::python
