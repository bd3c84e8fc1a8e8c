#pragma once

// From a message's bytes to Python's values.

#include "layout.hpp"
#include "memory.hpp"
#include "value.hpp"

namespace floe::python {

/// One walk over a payload or a user header. Arrays become views, and all else is copied.
class Reader {
public:
    Reader(const Form& form, const std::shared_ptr<Memory>& memory, Bytes bytes);

    py::object read_all() { return read(root_); }
    py::object read(const tools::Value& value);

    const tools::Value& root() const { return root_; }

private:
    py::object read_fields(const tools::Value& value);
    py::object read_elements(const tools::Value& value);
    py::object view(py::handle dtype, std::uint64_t offset, std::uint64_t count);

    const Form& form_;
    const std::shared_ptr<Memory>& memory_;
    Bytes bytes_;
    tools::Message message_;
    tools::Value root_;
    py::object window_;  ///< Made for the first view.
};

}  // namespace floe::python
