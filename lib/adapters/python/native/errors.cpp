#include "errors.hpp"

#include "inputs.hpp"
#include "text.hpp"
#include "threads.hpp"

namespace floe::python {
namespace {

/// The thread that runs the interpreter's exit, once that has begun.
std::optional<unsigned long> exiting_thread;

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
                tools::concat(what, " is ", brief(text), "; give a str that UTF-8 can hold"));
}

py::object sibling(const char* name) {
    const std::string whole = tools::concat("floe.", name);
    return checked(or_hang([&] { return PyImport_ImportModule(whole.c_str()); }));
}

void bind_errors(py::module_& module) {
    module.def("begin_exit", [] { exiting_thread = PyThread_get_thread_ident(); });

    static const py::handle error_type = py::object(sibling("_errors").attr("Error")).release();
    static const py::handle field_error_type =
        py::object(sibling("_errors").attr("FieldError")).release();
    py::register_local_exception_translator([](std::exception_ptr thrown) {
        try {
            std::rethrow_exception(std::move(thrown));
        } catch (const Error& error) {
            // That ends a daemon thread with no traceback.
            if (error.code() == Errc::shut_down && exiting_thread &&
                exiting_thread != PyThread_get_thread_ident())
                return PyErr_SetNone(PyExc_SystemExit);
            PyErr_SetObject(
                error_type.ptr(),
                py::make_tuple(to_string(error.code()), to_text(error.message())).ptr());
        } catch (const FieldError& error) {
            PyErr_SetObject(field_error_type.ptr(),
                            py::make_tuple(to_string(error.code), to_text(printable(error.message)),
                                           to_text(error.field))
                                .ptr());
        }
    });
}

}  // namespace floe::python
