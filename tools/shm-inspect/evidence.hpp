#pragma once

#include <floe/snapshot.hpp>

#include "reports.hpp"

namespace tools::shm_inspect {

/// Evidence of zero copy: the registry says where a sample lies, and the kernel who maps that.
Verification verify_topic(const floe::Snapshot& snapshot, const floe::TopicInfo& topic);

}  // namespace tools::shm_inspect
