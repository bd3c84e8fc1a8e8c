#pragma once

#include <string>

namespace demo {

/// One of floe's programs, in the build directory.
struct Tool {
    const char* name;
    const char* path;

    /// What it prints. The arguments go to a shell. Throws if it fails.
    std::string run(const std::string& arguments) const;
    /// Prints the command and its output, as a user would see them.
    void show(const std::string& arguments) const;
};

inline constexpr Tool shm_inspect{"shm-inspect", SHM_INSPECT_PATH};
inline constexpr Tool floe_record{"floe-record", FLOE_RECORD_PATH};
inline constexpr Tool floe_replay{"floe-replay", FLOE_REPLAY_PATH};

}  // namespace demo
