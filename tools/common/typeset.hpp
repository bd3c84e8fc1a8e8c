#pragma once

// Fits text into a terminal's cells.

#include <cstddef>
#include <string>
#include <string_view>

namespace tools {

/// How many terminal cells printable `text` takes: an accent none, an ideograph two.
std::size_t width_of(const std::string& text);

/// Printable `text` in at most `width` cells. What is left out of its middle becomes "~".
std::string shortened(const std::string& text, std::size_t width);

/// `label`, then `text` made printable, in lines of 80 cells that hang under its start. It never
/// breaks a line within a word or a `quote`.
std::string paragraph(const std::string& label, std::string_view text);

}  // namespace tools
