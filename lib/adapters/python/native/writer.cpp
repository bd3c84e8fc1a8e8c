#include "writer.hpp"

#include <cmath>

#include "field_path.hpp"
#include "inputs.hpp"
#include "text.hpp"
#include "threads.hpp"
#include "units.hpp"

namespace floe::python {
namespace {

using tools::concat;

/// Above this many bytes, zeroing would make a loan's cost depend on its size.
constexpr std::uint64_t large_array = 4096;

py::object element_of(py::handle sequence, std::uint64_t index) {
    return checked(or_hang(
        [&] { return PySequence_GetItem(sequence.ptr(), static_cast<Py_ssize_t>(index)); }));
}

std::uint64_t count_in(const Form& form, const Shape& sequence, py::handle value) {
    if (!form.is_text(sequence)) return length_of(value).value_or(0);
    const py::object text = as_encoded(value);
    return text ? py::len(text) : 0;
}

/// The room that the parts in a value take. What does not fit is left for the writer to name.
std::uint64_t room_in(const Form& form, const Shape& shape, py::handle value) {
    if (!form.facts(shape).has_parts) return 0;
    std::uint64_t room = 0;
    if (shape.kind == Kind::structure) {
        const py::object fields = as_fields(value, form.facts(shape).indices);
        for (std::size_t index = 0; fields && index < shape.fields.size(); ++index) {
            const auto given = py::reinterpret_borrow<py::object>(
                PyDict_GetItem(fields.ptr(), form.facts(shape).names[index].ptr()));
            if (given) room += room_in(form, form.shape(shape.fields[index].shape), given);
        }
        return room;
    }
    const Shape& element = form.shape(shape.element);
    const std::uint64_t count = count_in(form, shape, value);
    if (count > max_variable_size / element.size) return max_variable_size;
    if (shape.is_part() && count != 0) room = count * element.size + element.alignment - 1;
    for (std::uint64_t index = 0; form.facts(element).has_parts && index < count; ++index)
        room += room_in(form, element, element_of(value, index));
    return room;
}

}  // namespace

std::size_t size_for(const Form& form, py::handle value) {
    const std::uint64_t count = form.is_slice() ? count_in(form, form.slice_of(0), value) : 1;
    std::size_t size = 0;
    if (__builtin_mul_overflow(count, form.root().size, &size) ||
        __builtin_add_overflow(size, room_in(form, form.root(), value), &size) ||
        (form.facts(form.root()).has_parts && size > max_variable_size)) {
        throw FieldError{Errc::too_large, "", "the value takes 4 GiB or more; send less"};
    }
    return size;
}

FieldError unknown_field(const std::string& owner, const Shape& structure, py::handle key) {
    const std::string name = PyUnicode_Check(key.ptr()) ? from_text(key, "a key") : brief(key);
    return {Errc::invalid_argument, tools::path_to(owner, name),
            tools::no_such_field(owner, structure, name)};
}

std::string Writer::spell_path(const Step* step) const {
    if (step == nullptr) return path_;
    const std::string outer = spell_path(step->outer);
    if (step->field == nullptr) return concat(outer, '[', step->index, ']');
    return tools::path_to(outer, from_text(step->field, "a field's name"));
}

void Writer::refuse(const Shape& shape, const std::string& given, const std::string& wanted,
                    Errc code) const {
    const std::string path = spell_path(step_);
    const bool is_slice = form_.is_slice() && path.empty();
    throw FieldError{code, path,
                     concat(tools::subject_of(path), " is ",
                            is_slice ? "a slice of " + form_.description().spell(form_.root())
                                     : form_.description().spell(shape),
                            ", and cannot take ", given, "; give ", wanted)};
}

void Writer::write_all(py::handle value) {
    if (form_.is_slice())
        return replace(value, form_.slice_of(bytes_.size() / form_.root().size), 0);
    start();
    replace(value, form_.root(), 0);
}

void Writer::replace(py::handle value, const Shape& shape, std::uint64_t at) {
    try {
        write(value, shape, at);
    } catch (const FieldError&) {
        // It may be half written, and hold bytes of the chunk's last message.
        if (shape.kind == Kind::structure || (shape.is_sequence() && !form_.is_text(shape)))
            clear(shape, at, Clearing::all);
        throw;
    }
}

void Writer::start() {
    const std::uint64_t count = form_.is_slice() ? bytes_.size() / form_.root().size : 1;
    used_ = static_cast<std::size_t>(count * form_.root().size);
    if (form_.is_slice()) return clear_elements(form_.root(), 0, count, Clearing::but_large_arrays);
    clear(form_.root(), 0, Clearing::but_large_arrays);
}

void Writer::clear(const Shape& shape, std::uint64_t at, Clearing what) {
    if (shape.size <= large_array) return zero(at, at + shape.size);
    if (shape.kind == Kind::structure) {
        std::uint64_t end = 0;
        for (const Field& field : shape.fields) {
            zero(at + end, at + field.offset);
            clear(form_.shape(field.shape), at + field.offset, what);
            end = field.offset + form_.shape(field.shape).size;
        }
        zero(at + end, at + shape.size);
    } else if (shape.kind == Kind::array) {
        clear_elements(form_.shape(shape.element), at, shape.length, what);
    } else if (shape.is_sequence()) {
        zero(at, at + form_.description().elements_offset(shape) + 1);  // The count, and a NUL.
    } else if (what == Clearing::all) {
        zero(at, at + shape.size);
    }
}

void Writer::clear_elements(const Shape& element, std::uint64_t at, std::uint64_t count,
                            Clearing what) {
    if (!form_.facts(element).is_plain) {
        for (std::uint64_t index = 0; index < count; ++index)
            clear(element, at + index * element.size, what);
    } else if (what == Clearing::all || count * element.size <= large_array) {
        zero(at, at + count * element.size);
    } else if (element.kind == Kind::character) {
        zero(at, at + 1);
    }
}

void Writer::write(py::handle value, const Shape& shape, std::uint64_t at) {
    switch (shape.kind) {
        case Kind::opaque: return write_opaque(value, shape, at);
        case Kind::boolean:
        case Kind::signed_integer:
        case Kind::unsigned_integer: return write_integer(value, shape, shape, at);
        case Kind::floating: return write_floating(value, shape, at);
        case Kind::enumeration: return write_enum(value, shape, at);
        case Kind::structure: return write_fields(value, shape, at);
        case Kind::character: break;
        default:
            return form_.is_text(shape) ? write_text(value, shape, at)
                                        : write_elements(value, shape, at);
    }
    const py::object text = as_encoded(value);
    if (!text || py::len(text) > 1) refuse(shape, brief(value), "a string of one byte");
    store(at, *PyBytes_AS_STRING(text.ptr()));
}

void Writer::write_integer(py::handle value, const Shape& shown, const Shape& number,
                           std::uint64_t at) {
    const bool is_signed = number.kind == Kind::signed_integer;
    const bool is_bool = number.kind == Kind::boolean;
    const std::uint64_t most =
        is_bool ? 1 : ~std::uint64_t{0} >> (64 - 8 * number.size + (is_signed ? 1 : 0));
    const std::int64_t least = is_signed ? static_cast<std::int64_t>(~most) : 0;

    const py::object whole = as_integer(value);
    std::uint64_t bits = 0;
    if (whole) {
        bits = is_signed ? static_cast<std::uint64_t>(PyLong_AsLongLong(whole.ptr()))
                         : PyLong_AsUnsignedLongLong(whole.ptr());
    }
    const bool has_overflowed = PyErr_Occurred() != nullptr;
    if (has_overflowed) forgive_conversion();
    const auto lowest = static_cast<std::uint64_t>(least);
    if (!whole || has_overflowed || bits - lowest > most - lowest)
        refuse(shown, brief(value),
               is_bool ? "True or False" : concat("a whole number from ", least, " to ", most));
    switch (number.size) {
        case 1: return store(at, static_cast<std::uint8_t>(bits));
        case 2: return store(at, static_cast<std::uint16_t>(bits));
        case 4: return store(at, static_cast<std::uint32_t>(bits));
        default: return store(at, bits);
    }
}

void Writer::write_floating(py::handle value, const Shape& shape, std::uint64_t at) {
    const auto given = as_float(value);
    if (!given) refuse(shape, brief(value), "a real number that it can hold");
    const double number = *given;
    if (shape.size == sizeof(double)) return store(at, number);
    constexpr double rounds_to_infinity = 0x1.ffffffp127;
    if (std::isfinite(number) && std::abs(number) >= rounds_to_infinity)
        refuse(shape, brief(value), "a number from -3.4e38 to 3.4e38");
    store(at, static_cast<float>(number));
}

void Writer::write_enum(py::handle value, const Shape& shape, std::uint64_t at) {
    const Shape& number = form_.shape(shape.element);
    if (!PyUnicode_Check(value.ptr())) return write_integer(value, shape, number, at);
    std::vector<std::string> names;
    for (const Enumerator& one : shape.enumerators) {
        if (value.equal(py::str(one.name)))
            return write_integer(py::int_(one.value), shape, number, at);
        names.push_back(tools::quote(one.name));
    }
    refuse(shape, brief(value),
           concat("a number", names.empty() ? "" : ", or one of ", tools::listed(names, 32)));
}

void Writer::write_opaque(py::handle value, const Shape& shape, std::uint64_t at) {
    const py::object bytes = as_bytes(value);
    if (!bytes || py::len(bytes) != shape.size)
        refuse(shape, brief(value),
               tools::counted(shape.size, "byte") + ", such as from tobytes()");
    std::memcpy(bytes_.data() + at, PyBytes_AS_STRING(bytes.ptr()), py::len(bytes));
}

void Writer::write_fields(py::handle value, const Shape& shape, std::uint64_t at) {
    const Facts& facts = form_.facts(shape);
    if (facts.is_optional && value.is_none()) return clear(shape, at, Clearing::all);
    const py::object fields = as_fields(value, facts.indices);
    if (!fields) refuse(shape, brief(value), "a dict of its fields, or a tuple of them all");
    std::size_t found = 0;
    std::uint64_t end = 0;
    Step step{step_, nullptr, 0};
    step_ = &step;
    for (std::size_t index = 0; index < shape.fields.size(); ++index) {
        const Field& field = shape.fields[index];
        const Shape& inner = form_.shape(field.shape);
        zero(at + end, at + field.offset);
        end = field.offset + inner.size;
        step.field = facts.names[index].ptr();
        if (const auto given =
                py::reinterpret_borrow<py::object>(PyDict_GetItem(fields.ptr(), step.field))) {
            write(given, inner, at + field.offset);
            ++found;
        } else {
            clear(inner, at + field.offset, Clearing::all);
        }
    }
    step_ = step.outer;
    zero(at + end, at + shape.size);
    if (facts.is_optional && found == 1 && fields.contains(facts.names[0]))
        store(at + shape.fields[1].offset, true);
    if (found == py::len(fields)) return;
    for (const py::handle key : fields) {
        if (!facts.indices.contains(key)) throw unknown_field(spell_path(step_), shape, key);
    }
}

std::uint64_t Writer::set_length(const Shape& sequence, std::uint64_t at, std::uint64_t count) {
    const Shape& element = form_.shape(sequence.element);
    const bool is_text = form_.is_text(sequence);
    const auto given = [&] { return tools::counted(count, is_text ? "byte" : "element"); };
    if (sequence.kind == Kind::array && !is_text) {
        if (count != sequence.length)
            refuse(sequence, given(), concat("exactly ", sequence.length));
        return at;
    }
    if (!sequence.is_part()) {
        if (count > sequence.length)
            refuse(sequence, given(), concat("at most ", sequence.length), Errc::too_large);
        if (sequence.kind != Kind::array) store(at, static_cast<std::uint32_t>(count));
        return at + form_.description().elements_offset(sequence);
    }

    Part part;
    std::memcpy(&part, bytes_.data() + at, sizeof part);
    if (part.size > part.capacity ||
        !Part{part.offset, part.capacity}.lies_within(0, used_, element.size, 1))
        part = {};
    if (count > part.capacity) {
        const bool is_last =
            part.capacity != 0 && part.offset + part.capacity * element.size == used_;
        const std::uint64_t start =
            is_last ? part.offset
                    : (used_ + element.alignment - 1) / element.alignment * element.alignment;
        const std::uint64_t most =
            start < bytes_.size() ? (bytes_.size() - start) / element.size : 0;
        if (count > most)
            refuse(sequence, given(), concat("at most ", most, ", or ask loan() for more room"),
                   Errc::too_large);
        if (!is_last) {
            zero(used_, start);
            std::copy_n(bytes_.data() + part.offset, part.size * element.size,
                        bytes_.data() + start);
        }
        part.offset = static_cast<std::uint32_t>(start);
        part.capacity = static_cast<std::uint32_t>(count);
        used_ = static_cast<std::size_t>(start + count * element.size);
    }
    part.size = static_cast<std::uint32_t>(count);
    store(at, part);
    return part.offset;
}

std::uint64_t Writer::grow(const Shape& sequence, std::uint64_t at, std::uint64_t count) {
    std::uint32_t before = 0;
    std::memcpy(&before, bytes_.data() + at + (sequence.is_part() ? offsetof(Part, size) : 0),
                sizeof before);
    const std::uint64_t start = set_length(sequence, at, count);
    const Shape& element = form_.shape(sequence.element);
    if (count > before)
        clear_elements(element, start + before * element.size, count - before,
                       Clearing::but_large_arrays);
    return start;
}

void Writer::resize(const Shape& vector, std::uint64_t at, std::uint64_t count) {
    if ((vector.kind != Kind::vector && vector.kind != Kind::fixed_vector) || form_.is_text(vector))
        refuse(vector, "another length", "resize() the name of a vector");
    grow(vector, at, count);
}

void Writer::write_text(py::handle value, const Shape& shape, std::uint64_t at) {
    const py::object encoded = as_encoded(value);
    if (!encoded) refuse(shape, brief(value), "a str or bytes");
    const std::string_view text(PyBytes_AS_STRING(encoded.ptr()), py::len(encoded));
    const bool is_array = shape.kind == Kind::array && !(form_.is_slice() && step_ == nullptr);
    const bool is_meant_as_text = PyUnicode_Check(value.ptr()) || PyBytes_Check(value.ptr());
    if (is_array && is_meant_as_text &&
        text.find_first_not_of('\0', text.find('\0')) != std::string_view::npos)
        refuse(shape, brief(value),
               "text with no NUL in it, at which readers stop, or a bytearray to set every byte");
    const std::uint64_t start = set_length(shape, at, text.size());
    text.copy(reinterpret_cast<char*>(bytes_.data() + start), text.size());
    if (shape.kind == Kind::array) zero(start + text.size(), at + shape.size);
    if (shape.kind == Kind::fixed_string) store(start + text.size(), '\0');
}

/// False, with nothing done, unless it is an array with just the layout of those elements.
bool Writer::copy_array(py::handle array, const Shape& element, std::uint64_t at,
                        std::uint64_t count) {
    const Facts& facts = form_.numpy_facts(element);
    const bool is_array =
        py::type::handle_of(array).is(helpers->ndarray) && facts.leaf.equal(array.attr("dtype"));
    const bool is_bytes =
        PyBytes_Check(array.ptr()) && element.kind == Kind::unsigned_integer && element.size == 1;
    if (!is_array && !is_bytes) return false;
    const Buffer buffer(array);
    if (!buffer || buffer.bytes().size() != count * element.size ||
        static_cast<std::size_t>(buffer->ndim) != 1 + facts.lengths.size() ||
        !std::equal(facts.lengths.begin(), facts.lengths.end(), buffer->shape + 1)) {
        return false;
    }
    std::memmove(bytes_.data() + at, buffer.bytes().data(), buffer.bytes().size());
    return true;
}

void Writer::write_elements(py::handle value, const Shape& shape, std::uint64_t at) {
    const auto count = length_of(value);
    if (!count) refuse(shape, brief(value), "a list or an array");
    const Shape& element = form_.shape(shape.element);
    const Facts& facts = form_.facts(element);
    // Bytes are no list of wider numbers, nor the reverse.
    const bool is_bytes = PyBytes_Check(value.ptr()) || PyByteArray_Check(value.ptr());
    if (is_bytes && element.size != 1)
        refuse(shape, "bytes", "an array, such as from numpy.frombuffer");
    if (!is_bytes && form_.is_raw_bytes() && PyObject_CheckBuffer(value.ptr()) != 0 &&
        py::memoryview(py::reinterpret_borrow<py::object>(value))
                .attr("itemsize")
                .cast<std::size_t>() != 1)
        refuse(shape, brief(value), "its bytes, as from tobytes()");
    // The parts of a new element must be empty before it is written.
    const std::uint64_t start = facts.has_parts && shape.kind != Kind::array
                                    ? grow(shape, at, *count)
                                    : set_length(shape, at, *count);
    if (facts.is_plain && !PyList_Check(value.ptr()) && !PyTuple_Check(value.ptr())) {
        if (copy_array(value, element, start, *count)) return;
        const py::object converted =
            call_python(helpers->as_array, value, form_.numpy_facts(element).leaf);
        if (copy_array(converted, element, start, *count)) return;
    }
    Step step{step_, nullptr, 0};
    step_ = &step;
    for (; step.index < *count; ++step.index)
        write(element_of(value, step.index), element, start + step.index * element.size);
    step_ = step.outer;
}

}  // namespace floe::python
