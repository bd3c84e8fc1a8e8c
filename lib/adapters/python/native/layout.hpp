#pragma once

// A type's description, with what Python needs of each shape worked out once.

#include <memory>
#include <optional>
#include <vector>

#include <floe/type.hpp>

#include "errors.hpp"

namespace floe::python {

struct Facts {
    /// Whether numpy can show it: it has no container, whose length is a part of its value.
    bool is_plain = true;
    bool has_parts = false;
    bool is_optional = false;       ///< A `std::optional`: its `value`, and `has_value`.
    std::vector<py::object> names;  ///< Of a struct's fields,
    py::object indices;             ///< and a dict from each name to its index.

    // Only for a plain shape, and only after `Form::numpy_facts`.
    py::object dtype;
    py::object leaf;                  ///< The dtype of an array's innermost elements, else `dtype`.
    std::vector<Py_ssize_t> lengths;  ///< The dimensions that `leaf` lacks.
};

/// A payload's or a user header's.
class Form {
public:
    Form(const TypeInfo& type, bool is_slice);

    const Description& description() const { return description_; }
    /// The whole, or for a slice one element.
    const Shape& root() const { return description_.root(); }
    const Shape& shape(std::uint32_t index) const { return description_.shapes[index]; }
    bool is_slice() const { return is_slice_; }
    /// Whether it is `std::byte[]`, whose elements are no numbers.
    bool is_raw_bytes() const { return is_raw_bytes_; }

    /// `shape` must be one of the description's.
    const Facts& facts(const Shape& shape) const { return facts_[index_of(shape)]; }
    const Facts& numpy_facts(const Shape& shape) const;

    /// A slice of `count` elements, as an array.
    Shape slice_of(std::uint64_t count) const;
    bool is_text(const Shape& sequence) const {
        return shape(sequence.element).kind == Kind::character;
    }

private:
    std::size_t index_of(const Shape& shape) const {
        return static_cast<std::size_t>(&shape - description_.shapes.data());
    }
    /// For any plain shape but an array, unless that is text.
    py::object make_leaf(const Shape& shape) const;

    Description description_;
    bool is_slice_;
    bool is_raw_bytes_;
    mutable std::vector<Facts> facts_;
};

/// What a topic carries. It holds Python objects, so it is made and dropped with the GIL.
struct Layout {
    explicit Layout(SampleType given);

    SampleType type;
    Form payload;
    std::optional<Form> header;
};

void bind_layouts(py::module_& module);

}  // namespace floe::python
