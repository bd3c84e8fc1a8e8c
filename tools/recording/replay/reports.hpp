#pragma once

// What floe-replay prints on its standard output. Scripts depend on the JSON's keys.

#include <string>

#include "replay/player.hpp"

namespace tools::recording {

/// `damage` is what was found wrong with the files.
std::string describe(const Recording& recording, const std::vector<std::string>& damage,
                     bool as_json);
std::string summarise(const std::map<Name, Played>& played, const std::vector<std::string>& damage,
                      bool as_json);

}  // namespace tools::recording
