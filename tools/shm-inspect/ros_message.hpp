#pragma once

#include <optional>
#include <string>

#include "cdr/plan.hpp"

namespace tools::shm_inspect {

/// Reads the fields of samples that are CDR with a ROS 2 definition.
class RosMessageReader {
public:
    /// The sample as a struct of `description()`. None if it has another encoding, or is not what
    /// its definition says.
    std::optional<std::string> read(const floe::Encoding& encoding, std::string_view payload);
    const floe::Description& description() const { return plan_->target().description(); }

private:
    floe::Encoding encoding_;  ///< What the plan is for.
    std::optional<recording::cdr::Plan> plan_;
};

}  // namespace tools::shm_inspect
