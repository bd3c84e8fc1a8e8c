#pragma once

// A description as bytes. A number has seven bits in each byte, lowest first, and the top bit says
// that more follow. A text is a number of bytes and those bytes, and a list a number of items and
// those items.
//
//     description   1 (the version), may_lack_namespaces, a list of shapes
//     shape         kind, size, alignment, name, unit, element, length, a list of fields,
//                   a list of enumerators
//     field         name, offset, shape
//     enumerator    name, value

#include <string>
#include <string_view>

#include "floe/description.hpp"

namespace floe::detail {

/// Why a C++ type has no description.
enum class Undescribed : char { too_deep = 'd', no_memory = 'm', static_member = 's' };

/// What stands in for it then. It needs no heap, and reading it gives the reason.
inline std::string failed_description(Undescribed why) noexcept {
    return std::string(1, static_cast<char>(why));
}

/// It checks nothing.
std::string write_description(const Description& description);

/// Fills an empty `out`. Returns what is wrong with the bytes, or null. They may be anything.
const char* read_description(std::string_view bytes, Description& out);

}  // namespace floe::detail
