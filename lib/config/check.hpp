#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "floe/config.hpp"

namespace floe::detail {

/// A broken rule, and where in the `Config` it is, so that a file's reader can name the line.
struct Fault {
    std::string text;  ///< The segment and pool, the cause and the fix.
    std::string key;   ///< The setting at fault, or empty for a whole segment or pool.
    std::optional<std::size_t> segment = std::nullopt;
    std::optional<std::size_t> pool = std::nullopt;
};

/// The first rule that `config` breaks. It need not be normalised.
std::optional<Fault> first_fault(const Config& config);

}  // namespace floe::detail
