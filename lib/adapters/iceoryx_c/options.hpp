#pragma once

// What the four kinds of options share.

#include <algorithm>
#include <string>

#include "api.hpp"
#include "log.hpp"

namespace floe::iox {

/// The `initCheck` of options that an `iox_*_options_init` has filled.
inline constexpr std::uint64_t options_seal = 0x666c'6f65'2d69'6f78;

template <class Options>
bool is_sealed(const Options* options) noexcept {
    return options != nullptr && options->initCheck == options_seal;
}

template <class Options>
void seal(Options* options, const Options& defaults) noexcept {
    if (options == nullptr) return log_warning("an iox_*_options_init got NULL; pass the options");
    *options = defaults;
    options->initCheck = options_seal;
}

/// `*given`, or for NULL the defaults that `init` sets.
template <class Options>
Options options_or_defaults(const Options* given, void (*init)(Options*)) noexcept {
    if (given != nullptr && !is_sealed(given)) {
        die("the options were never initialised; call their iox_*_options_init first");
    }
    if (given != nullptr) return *given;
    Options defaults;
    init(&defaults);
    return defaults;
}

/// iceoryx moves an option that is out of range to the nearest value, with a warning.
inline std::uint32_t clamp_option(const char* name, std::uint64_t value, std::uint32_t least,
                                  std::uint32_t most) {
    const auto used = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(value, least, most));
    if (used != value) {
        log_warning(std::string(name) + " is " + std::to_string(value) + ", so " +
                    std::to_string(used) + " is used; choose from " + std::to_string(least) +
                    " to " + std::to_string(most));
    }
    return used;
}

}  // namespace floe::iox
