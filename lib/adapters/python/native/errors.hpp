#pragma once

// Failures on their way to Python, and text that need not be UTF-8.

#include <string>
#include <string_view>

#include <pybind11/pybind11.h>

#include <floe/log.hpp>
#include <floe/result.hpp>

namespace floe::python {

namespace py = pybind11;

/// Thrown for Python to see as `floe.FieldError`. A `floe::Error` is thrown for `floe.Error`.
struct FieldError {
    Errc code;
    std::string field;  ///< Such as "wheels[2].slip". Empty for the whole value.
    std::string message;
};

template <class T>
T must(Result<T>&& result) {
    if (!result) throw Error(result.error());
    return std::move(result).value();
}

/// Owns what a call of Python's C interface has returned, or throws what that has raised.
inline py::object checked(PyObject* made) {
    if (made == nullptr) throw py::error_already_set();
    return py::reinterpret_steal<py::object>(made);
}

/// Bytes that are not UTF-8 become lone surrogates, as in Python's file names, and come back whole.
py::object to_text(std::string_view bytes);
/// The bytes of a `str`. Throws `floe::Error` for any other object, in which `what` names it.
std::string from_text(py::handle text, const char* what);

/// A module of this package, such as "_errors".
py::object sibling(const char* name);

void bind_errors(py::module_& module);

}  // namespace floe::python
