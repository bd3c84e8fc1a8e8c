#pragma once

// A type as a recording stores it. This is a format of its own, and not the one that shared memory
// has, since it may never change.

#include <string>

#include <floe/type.hpp>

namespace tools::recording {

/// Any bytes as UTF-8 text: unless they are printable and hold no `%`, each that is not plain ASCII
/// becomes `%` and two hex digits.
std::string escaped(std::string_view bytes);
std::string unescaped(std::string_view text);

/// As JSON, without its encoding. Throws if its description is faulty.
std::string store_type(const floe::SampleType& type);
/// Throws `std::runtime_error` unless it is a type that floe can have.
floe::SampleType load_type(std::string_view json);

}  // namespace tools::recording
