#pragma once

// A type's fields, for tools and bindings. `TypeInfo::description` holds one in encoded form.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "floe/result.hpp"

namespace floe {

/// What a value is. Numbers are in the machine's byte order.
enum class Kind : std::uint8_t {
    opaque,            ///< Bytes that floe cannot see into.
    boolean,           ///< One byte.
    character,         ///< One byte of text.
    signed_integer,    ///< Of 1, 2, 4 or 8 bytes.
    unsigned_integer,  ///< The same.
    floating,          ///< Of 4 or 8 bytes.
    enumeration,       ///< An integer of the shape `element`.
    structure,         ///< Its `fields`. The bytes between them are padding.
    array,             ///< `length` elements.
    fixed_vector,      ///< A 32-bit count, and at `elements_offset` room for `length` elements.
    fixed_string,      ///< The same of characters, with room for a NUL after those.
    vector,            ///< A `Part`, which says where in the payload the elements lie.
    string,            ///< The same of characters.
};

struct Field {
    std::string name;  ///< An identifier, or empty if it is not known.
    std::uint64_t offset = 0;
    std::uint32_t shape = 0;
};

struct Enumerator {
    std::string name;  ///< An identifier.
    std::int64_t value = 0;
};

/// One type in a description. It refers to others by their index, which is below its own.
struct Shape {
    Kind kind = Kind::opaque;
    std::uint64_t size = 0;
    std::uint32_t alignment = 1;
    std::string name{};  ///< Of a class or an enum, if known. It plays no part in matching.
    std::string unit{};  ///< Such as a duration's. It must agree where both sides have one.
    std::uint32_t element = 0;
    std::uint64_t length = 0;
    std::vector<Field> fields{};            ///< By offset, and none overlaps another.
    std::vector<Enumerator> enumerators{};  ///< Those that are known.

    /// Whether it has an `element` several times.
    bool is_sequence() const noexcept { return kind >= Kind::array; }
    /// Whether its elements lie elsewhere in the payload.
    bool is_part() const noexcept { return kind >= Kind::vector; }
};

/// The types that a payload or user header is made of.
struct FLOE_API Description {
    static constexpr std::size_t max_encoded_size = 65'536;  ///< In bytes.
    static constexpr std::size_t max_depth = 64;             ///< Of shapes within shapes.
    static constexpr std::size_t max_struct_fields = 1024;
    static constexpr std::size_t max_enumerators = 256;        ///< Of one enum.
    static constexpr std::size_t max_identifier_length = 255;  ///< In bytes.
    /// With the enumerators, and counting each use of a shape.
    static constexpr std::size_t max_fields = 100'000;

    std::vector<Shape> shapes;  ///< The last is the whole.
    /// Whether the type's name was spelled by Clang, which leaves out inline namespaces.
    bool may_lack_namespaces = false;

    /// Fails with `invalid_argument` unless the bytes are a description within the limits, in which
    /// every field and element lies inside its owner.
    static Result<Description> decode(std::string_view bytes) noexcept;
    /// Fails likewise.
    Result<std::string> encode() const noexcept;

    const Shape& root() const noexcept { return shapes.back(); }
    /// Whether any shape is a `Vector` or a `String`.
    bool has_parts() const noexcept;
    /// Where the elements of an array or a fixed container start.
    std::uint64_t elements_offset(const Shape& sequence) const noexcept;
    /// The shape in a few words, such as "float32[3]" or "Vector<Box>".
    std::string spell(const Shape& shape) const noexcept;
};

/// The field's name, or if it has none "f" and its index.
FLOE_API std::string field_name(const Shape& structure, std::size_t index) noexcept;

}  // namespace floe
