#pragma once

// The names of types, fields and enumerators, out of what compilers write for them.

#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.hpp"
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

/// A hash of each item's name, so that a search among them costs little whatever they are.
template <class Named>
std::vector<u64> hash_names(const std::vector<Named>& items) {
    std::vector<u64> hashes(items.size());
    for (std::size_t at = 0; at < items.size(); ++at) hashes[at] = stable_hash(items[at].name);
    return hashes;
}

/// Whether `shorter` is `longer` with some or none of its namespaces left out.
bool lacks_only_namespaces(std::string_view shorter, std::string_view longer);

}  // namespace floe::detail
