#pragma once

#include <cstdlib>
#include <string>

#include <CLI/CLI.hpp>

#include "text.hpp"
#include "units.hpp"

namespace tools {

/// Unlike `CLI::Range`, it refuses NaN, and a negative number before that wraps round.
inline CLI::Validator between(double least, double most) {
    const auto check = [=](const std::string& text) {
        char* end = nullptr;
        const double value = std::strtod(text.c_str(), &end);
        if (!text.empty() && *end == '\0' && value >= least && value <= most) return std::string();
        return concat(quote(text), " is not a number from ", least, " to ", most);
    };
    return {check, ""};
}

/// An unset shell variable must not turn `clean --domain "$NAME"` into cleaning everything.
inline CLI::Validator not_empty() {
    return {[](const std::string& text) { return std::string(text.empty() ? "it is empty" : ""); },
            ""};
}

/// Turns "500MB" or "2GiB" into bytes.
inline CLI::Validator size_from(std::uint64_t least) {
    const auto convert = [=](std::string& text) {
        const std::string given = text;
        const CLI::AsSizeValue size(true);
        if (given.find('-') != std::string::npos) return quote(given) + " is no size";
        size(text);
        return std::stoull(text) >= least ? std::string()
                                          : concat(quote(given), " is below ", exact_size(least));
    };
    return {convert, ""};
}

}  // namespace tools
