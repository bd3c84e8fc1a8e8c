#pragma once

#include "cdr/plan.hpp"
#include "recording.hpp"
#include "replay/options.hpp"

namespace tools::recording {

/// Where one recorded topic goes, and the values that the user gives for it.
struct Route {
    Name to;
    cdr::Settings payload;
    cdr::Settings header;
};

/// By recorded name: the topics that the options choose. Throws `std::invalid_argument` if an
/// option names what the recording does not have.
std::map<Name, Route> choose_routes(const Recording& recording, const ReplayOptions& options);

}  // namespace tools::recording
