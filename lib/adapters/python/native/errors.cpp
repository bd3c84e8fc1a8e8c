#include "errors.hpp"

#include "text.hpp"

namespace floe::python {
namespace {

void set_error(const py::object& error) {
    PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(error.ptr())), error.ptr());
}

}  // namespace

py::object to_text(std::string_view bytes) {
    return checked(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()),
                                        "surrogateescape"));
}

std::string from_text(py::handle text, const char* what) {
    PyObject* bytes = PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape");
    if (bytes != nullptr) return py::reinterpret_steal<py::bytes>(bytes);
    PyErr_Clear();
    throw Error(Errc::invalid_argument,
                tools::concat(what, " is ", std::string(py::repr(text)).substr(0, 80),
                              "; give a str that UTF-8 can hold"));
}

py::module_ sibling(const char* name) {
    return py::module_::import(tools::concat("floe.", name).c_str());
}

void translate_errors() {
    static const py::handle errors = sibling("_errors").release();
    // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature.
    py::register_local_exception_translator([](std::exception_ptr thrown) {
        try {
            std::rethrow_exception(thrown);
        } catch (const Error& error) {
            set_error(
                errors.attr("from_native")(to_string(error.code()), to_text(error.message())));
        } catch (const FieldError& error) {
            set_error(errors.attr("FieldError")(
                to_string(error.code), to_text(printable(error.message)), to_text(error.field)));
        }
    });
}

}  // namespace floe::python
