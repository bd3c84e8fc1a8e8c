#pragma once

// What the kernel says that other processes map. It comes from Linux's /proc, and any other system
// shows no process at all.

#include <cstdint>
#include <string>
#include <vector>

#include "shm_files.hpp"

namespace tools::shm_inspect {

/// A range of one of floe's objects in some address space.
struct Mapping {
    std::string path;
    FileId file;
    std::uint64_t address = 0;
    std::uint64_t offset = 0;
    std::uint64_t length = 0;
    bool writable = false;
    bool shared = false;
    bool deleted = false;
};

struct Process {
    std::int64_t pid = 0;
    std::int64_t own_pid = 0;  ///< In its own PID namespace, as the registry has it.
    std::string name;
    std::vector<Mapping> mappings;

    /// "planner (pid 1234)".
    std::string describe() const;
    bool maps(const std::string& domain) const;
    /// How many participants of the domain it has. Each maps the registry for writing, once.
    std::size_t memberships(const std::string& domain) const;
    /// Whether it is a participant whose registry has been deleted.
    bool is_cut_off(const std::string& domain) const;
};

/// The other processes that map some object in this shared-memory file system. It misses those
/// outside this PID namespace and, without root, those of other users.
std::vector<Process> floe_processes();

/// Whether a process has that pid here, and this user may not read its mappings.
bool is_closed_to_us(std::int64_t pid);

}  // namespace tools::shm_inspect
