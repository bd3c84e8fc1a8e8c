#pragma once

// What a Python value can stand for. Each gives nothing if it is not of that sort.

#include <optional>
#include <string_view>

#include "errors.hpp"

namespace floe::python {

/// The Python functions that this module calls. It uses numpy only through those, so one build
/// suits numpy 1 and 2.
struct Helpers {
    py::object ndarray = py::module_::import("numpy").attr("ndarray");
    py::object dtype = py::module_::import("numpy").attr("dtype");
    py::object as_array = sibling("_values").attr("as_array");
    py::object as_bytes = sibling("_values").attr("as_bytes");
    py::object as_fields = sibling("_values").attr("as_fields");
    py::object as_float = sibling("_values").attr("as_float");
    py::object as_integer = sibling("_values").attr("as_integer");
    py::object brief = sibling("_values").attr("brief");
    py::object detached = sibling("_values").attr("detached");
};

/// Set when the package is imported, and never destroyed.
inline const Helpers* helpers = nullptr;

/// The bytes of an object with a buffer, if they lie in C's order with no gaps.
class Buffer {
public:
    explicit Buffer(py::handle object)
        : is_held_(PyObject_GetBuffer(object.ptr(), &view_, PyBUF_C_CONTIGUOUS) == 0) {
        if (!is_held_) PyErr_Clear();
    }
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() {
        if (is_held_) PyBuffer_Release(&view_);
    }

    explicit operator bool() const { return is_held_; }
    const Py_buffer* operator->() const { return &view_; }
    std::string_view bytes() const {
        return {static_cast<const char*>(view_.buf), static_cast<std::size_t>(view_.len)};
    }

private:
    Py_buffer view_{};
    bool is_held_;
};

/// A `bytes` for anything that holds plain bytes, and not wider numbers.
py::object as_bytes(py::handle value);
/// The same, and for a `str` too.
py::object as_encoded(py::handle value);
/// A dict for a dict, or for anything else that gives the fields in `names`.
py::object as_fields(py::handle value, py::handle names);
/// The number of elements of a list, an array or the like, but not of a `str`.
std::optional<std::uint64_t> length_of(py::handle value);
/// An `int` for an integer of any type, or for a float that is whole.
py::object as_integer(py::handle value);
std::optional<double> as_float(py::handle value);

/// The value with copies in place of whatever is in a loan, which writing it could change.
py::object detached(py::handle value);
/// A whole number from 0 to `most`. Throws `floe::Error` for anything else, in which `what` names
/// it.
std::uint64_t to_count(py::handle given, const char* what, std::uint64_t most = UINT64_MAX);

/// For a message, so that it stays short.
std::string brief(py::handle value);
/// Clears the exception of a conversion that has failed. Any other, such as Ctrl-C's, is thrown.
void forgive_conversion();

}  // namespace floe::python
