#pragma once

// The names of types, fields and enumerators, out of what compilers write for them.

#include <string>
#include <string_view>
#include <vector>

#include "floe/detail/reflect.hpp"

namespace floe::detail {

/// Whether it can name a field in a program, and is safe to print.
bool is_identifier(std::string_view name);

/// The type's name out of a `signature<T>()`.
std::string canonical_name(std::string_view signature);
/// The name that `name<T>` has put there, or empty.
std::string name_in(const Reflection& type);

/// The name in a `field_signature`, or empty.
std::string field_in_signature(std::string_view signature);
/// Those in a `values_signature` of the values from 0 on.
std::vector<Enumerator> enumerators_in_signature(std::string_view signature);

/// Whether `shorter` is `longer` with some or none of its namespaces left out.
bool lacks_only_namespaces(std::string_view shorter, std::string_view longer);

}  // namespace floe::detail
