#include "colour.hpp"

#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string_view>

namespace tools {
namespace {

std::string_view environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

}  // namespace

bool on_terminal() {
    return ::isatty(STDOUT_FILENO) != 0 && environment("TERM") != "dumb";
}

std::string painted(const std::string& text, Tone tone) {
    static const bool wanted = on_terminal() && environment("NO_COLOR").empty();
    if (!wanted || tone == Tone::plain || text.empty()) return text;
    constexpr std::array<const char*, 5> codes{"", "\x1b[1m", "\x1b[32m", "\x1b[33m", "\x1b[31m"};
    return codes.at(static_cast<std::size_t>(tone)) + text + "\x1b[0m";
}

}  // namespace tools
