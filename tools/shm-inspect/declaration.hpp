#pragma once

#include <string>
#include <vector>

#include "commands.hpp"
#include "reports.hpp"

namespace tools::shm_inspect {

/// A header file that declares types with the same bytes. In C++ they match the originals. Throws
/// if the language cannot express one.
std::string declare(const std::vector<TypeRole>& types, Language language);

}  // namespace tools::shm_inspect
