#pragma once

// Reading C's arguments and options, in which 0 and null stand for the default.

#include <cstring>
#include <string>

#include "floe/floe.h"
#include "floe/options.hpp"
#include "floe/result.hpp"

namespace floe::detail::c {

/// In C an enum may hold any number, which in C++ it must not be read as.
template <class Enum>
unsigned number_of(const Enum& value) noexcept {
    unsigned number = 0;
    static_assert(sizeof value == sizeof number);
    std::memcpy(&number, &value, sizeof number);
    return number;
}

inline Timeout to_timeout(floe_duration nanoseconds) noexcept {
    return std::chrono::nanoseconds(nanoseconds);
}

inline std::string text_of(const char* text) {
    return text != nullptr ? text : "";
}

template <class Options>
Options given_or_zeros(const Options* options) noexcept {
    return options != nullptr ? *options : Options{};
}

inline void set_if_given(std::uint32_t& option, std::uint32_t given) noexcept {
    if (given != 0) option = given;
}

inline void set_if_given(Timeout& option, floe_duration given) noexcept {
    if (given != 0) option = to_timeout(given);
}

inline Result<void> set_bytes(std::string& option, const floe_bytes& given) {
    if (given.size == 0) return {};
    if (given.data == nullptr) {
        return Error(Errc::invalid_argument,
                     "an option has {0} bytes at a null pointer; give its data, or a size of 0",
                     nullptr, {given.size});
    }
    option.assign(static_cast<const char*>(given.data), given.size);
    return {};
}

inline Result<void> set_encoding(Encoding& option, const floe_encoding& given) {
    option = {text_of(given.name), text_of(given.schema_name), text_of(given.schema_encoding)};
    return set_bytes(option.schema, given.schema);
}

}  // namespace floe::detail::c
