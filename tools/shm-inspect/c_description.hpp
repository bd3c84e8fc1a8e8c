#pragma once

// The `floe_type` of a shape, as C source.

#include <string>
#include <vector>

#include <floe/description.hpp>

namespace tools::shm_inspect {

/// The macro that points to the shape's type, such as "FLOE_ARRAY(FLOE_FLOAT, 3)". Empty if none
/// says all of it. `inner` has such a pointer for each shape before this one.
std::string c_type_macro(const floe::Description& description, const floe::Shape& shape,
                         const std::vector<std::string>& inner);

/// What goes between the braces of its `floe_type`. `declared` is the C struct or union, if the
/// shape is one, and `name` is what it is to be called.
std::string c_type_members(const floe::Shape& shape, const std::vector<std::string>& inner,
                           const std::string& declared, const std::string& name);

}  // namespace tools::shm_inspect
