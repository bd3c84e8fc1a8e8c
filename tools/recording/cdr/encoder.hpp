#pragma once

#include "bytes.hpp"
#include "cdr/layout.hpp"

namespace tools::recording::cdr {

/// Appends the content of a payload or user header, and none of its padding or unused room. The
/// bytes may be anything, and may change meanwhile, but must be enough for the struct. A part that
/// does not lie within them counts as empty.
void encode(const Layout& layout, std::string_view bytes, Buffer& out);

}  // namespace tools::recording::cdr
