#pragma once

// Where the fields of a struct lie.

#include <cstddef>
#include <vector>

#include "floe/detail/reflect.hpp"

namespace floe::detail {

struct FieldPlace {
    // Given.
    std::size_t size = 0;     ///< Of the field's type. 0 to leave it out.
    bool is_integer = false;  ///< Only such a field can be a bit-field.

    // Found.
    std::size_t start = 0;
    std::size_t end = 0;     ///< 0 if it is not in the object, as a static member is not.
    std::size_t bits = 0;    ///< For a bit-field that is narrower than its type, else 0.
    unsigned first_bit = 0;  ///< In the byte at `start`.
};

/// Completes `places`, which has one entry for each field of `type`.
void locate_fields(const Reflection& type, std::vector<FieldPlace>& places);

}  // namespace floe::detail
