#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tools::shm_inspect {

/// The candidate that `name` is most likely a slip for: it differs only in case, in what parts its
/// words, or by one letter that is added, left out, replaced or swapped with the next.
std::optional<std::string> find_near_miss(const std::string& name,
                                          const std::vector<std::string>& candidates);

}  // namespace tools::shm_inspect
