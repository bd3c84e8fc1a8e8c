#pragma once

// What a Python value can stand for. Each gives nothing if it is not of that sort.

#include <optional>
#include <string_view>

#include "errors.hpp"

namespace floe::python {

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

/// A `bytes` for a `str` or a `bytes`.
py::object as_encoded(py::handle value);
/// A dict for a dict, or for anything else that has named fields.
py::object as_fields(py::handle value);
/// The number of elements of a list, an array or the like, but not of a `str`.
std::optional<std::uint64_t> length_of(py::handle value);
/// An `int` for an integer of any type, or for a float that is whole.
py::object as_integer(py::handle value);

/// For a message, so that it stays short.
std::string brief(py::handle value);
/// Clears the exception of a conversion that has failed. Any other, such as Ctrl-C's, is thrown.
void forgive_conversion();

}  // namespace floe::python
