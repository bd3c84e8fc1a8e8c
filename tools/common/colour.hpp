#pragma once

#include <cstdint>
#include <string>

namespace tools {

enum class Tone : std::uint8_t { plain, strong, good, doubtful, bad };

/// Whether stdout is a terminal that obeys escape sequences.
bool on_terminal();

/// `text` in the tone's colour, if stdout is a terminal and `NO_COLOR` is not set.
std::string painted(const std::string& text, Tone tone);

}  // namespace tools
