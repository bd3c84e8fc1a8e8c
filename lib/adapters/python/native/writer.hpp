#pragma once

// From Python's values to a message's bytes. What does not fit throws a `FieldError`.

#include <cstring>

#include "layout.hpp"
#include "memory.hpp"

namespace floe::python {

/// The bytes of a payload with this value, or for one with parts a few more.
std::size_t size_for(const Form& form, py::handle value);

/// For a key that names no field of the struct, whose own path is `owner`.
FieldError unknown_field(const std::string& owner, const Shape& structure, py::handle key);

class Writer {
public:
    /// `used` is where the message ends, and grows as parts are added. `path` names what is going
    /// to be written, for errors.
    Writer(const Form& form, Bytes bytes, std::size_t& used, std::string path)
        : form_(form), bytes_(bytes), used_(used), path_(std::move(path)) {}

    /// The whole message. Its padding, and the fields that the value leaves out, become zero.
    void write_all(py::handle value);
    /// One field of a loan. A struct or a list that is refused is left empty.
    void replace(py::handle value, const Shape& shape, std::uint64_t at);

    /// Makes a new message zero and empty, but for large arrays, which keep whatever they hold.
    void start();
    /// Gives a vector `count` elements. New ones are as `start` makes them.
    void resize(const Shape& vector, std::uint64_t at, std::uint64_t count);

private:
    enum class Clearing : bool { all, but_large_arrays };

    /// A step of the path, which is spelled out only for an error.
    struct Step {
        const Step* outer;
        PyObject* field;  ///< Or null, for an element.
        std::uint64_t index;
    };

    std::string spell_path(const Step* step) const;
    [[noreturn]] void refuse(const Shape& shape, const std::string& given,
                             const std::string& wanted, Errc code = Errc::invalid_argument) const;

    template <class T>
    void store(std::uint64_t at, T value) {
        std::memcpy(bytes_.data() + at, &value, sizeof value);
    }
    void zero(std::uint64_t from, std::uint64_t to) {
        std::fill(bytes_.data() + from, bytes_.data() + to, std::byte{0});
    }
    void clear(const Shape& shape, std::uint64_t at, Clearing what);
    void clear_elements(const Shape& element, std::uint64_t at, std::uint64_t count, Clearing what);

    void write(py::handle value, const Shape& shape, std::uint64_t at);
    void write_integer(py::handle value, const Shape& shown, const Shape& number, std::uint64_t at);
    void write_floating(py::handle value, const Shape& shape, std::uint64_t at);
    void write_enum(py::handle value, const Shape& shape, std::uint64_t at);
    void write_opaque(py::handle value, const Shape& shape, std::uint64_t at);
    void write_fields(py::handle value, const Shape& shape, std::uint64_t at);
    void write_text(py::handle value, const Shape& shape, std::uint64_t at);
    void write_elements(py::handle value, const Shape& shape, std::uint64_t at);
    bool copy_array(py::handle array, const Shape& element, std::uint64_t at, std::uint64_t count);
    /// Sets a sequence's length, and returns where its elements are. Those that it had stay.
    std::uint64_t set_length(const Shape& sequence, std::uint64_t at, std::uint64_t count);
    /// The same for a vector, whose new elements it starts.
    std::uint64_t grow(const Shape& sequence, std::uint64_t at, std::uint64_t count);

    const Form& form_;
    Bytes bytes_;
    std::size_t& used_;
    std::string path_;
    const Step* step_ = nullptr;
};

}  // namespace floe::python
