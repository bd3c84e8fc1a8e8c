// Finds processes and their mappings in /proc.

#include <dirent.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <sstream>
#include <string_view>

#include "processes.hpp"
#include "text.hpp"

namespace tools::shm_inspect {
namespace {

/// Reads "7f10-7f20 rw-s 0000 00:1a 42   /dev/shm/floe.lab (deleted)".
std::optional<Mapping> parse_mapping(const std::string& line) {
    const std::size_t slash = line.find('/');
    if (slash == std::string::npos) return std::nullopt;
    Mapping mapping;
    mapping.path = line.substr(slash);
    constexpr std::string_view mark = " (deleted)";
    if (const std::size_t at = mapping.path.rfind(mark); at != std::string::npos) {
        mapping.deleted = true;
        mapping.path.erase(at);
    }
    if (domain_of(mapping.path).empty()) return std::nullopt;

    std::istringstream fields(line);
    std::uint64_t end = 0;
    std::string rights;
    unsigned device_major = 0;
    unsigned device_minor = 0;
    char separator = 0;
    fields >> std::hex >> mapping.address >> separator >> end >> rights >> mapping.offset >>
        device_major >> separator >> device_minor >> std::dec >> mapping.file.inode;
    if (!fields || rights.size() != 4) return std::nullopt;
    mapping.file.device = makedev(device_major, device_minor);
    mapping.length = end - mapping.address;
    mapping.writable = rights[1] == 'w';
    mapping.shared = rights[3] == 's';
    return mapping;
}

void read_status(Process& process) {
    std::ifstream status(concat("/proc/", process.pid, "/status"));
    for (std::string line; std::getline(status, line);) {
        const std::string key = line.substr(0, line.find(':'));
        const std::string last = line.substr(line.rfind('\t') + 1);
        if (key == "Name") process.name = last;
        // One pid for each nested namespace, the innermost last.
        if (key == "NSpid") process.own_pid = std::strtoll(last.c_str(), nullptr, 10);
    }
}

Process read_process(std::int64_t pid, std::uint64_t device) {
    Process process{pid, pid, {}, {}};
    std::ifstream maps(concat("/proc/", pid, "/maps"));
    for (std::string line; std::getline(maps, line);) {
        // A container may have a file system of its own under the same path.
        auto mapping = parse_mapping(line);
        if (mapping && mapping->file.device == device) process.mappings.push_back(*mapping);
    }
    if (!process.mappings.empty()) read_status(process);
    return process;
}

}  // namespace

std::vector<Process> floe_processes() {
    std::vector<Process> processes;
    const auto file_system = file_id(shm_directory);
    const std::unique_ptr<DIR, int (*)(DIR*)> proc(::opendir("/proc"), ::closedir);
    if (!file_system || !proc) return processes;
    while (const dirent* entry = ::readdir(proc.get())) {
        const std::int64_t pid = std::strtoll(entry->d_name, nullptr, 10);
        if (pid <= 0 || pid == ::getpid()) continue;
        Process process = read_process(pid, file_system->device);
        if (!process.mappings.empty()) processes.push_back(std::move(process));
    }
    return processes;
}

bool is_closed_to_us(std::int64_t pid) {
    const std::ifstream maps(concat("/proc/", pid, "/maps"));
    return !maps && (errno == EACCES || errno == EPERM);
}

}  // namespace tools::shm_inspect
