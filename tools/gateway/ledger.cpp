#include "ledger.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <random>
#include <stdexcept>

#include <boost/crc.hpp>

namespace gateway {
namespace {

constexpr std::uint64_t ledger_magic = 0x31'77'67'65'6f'6c'66;  // "floegw1"

[[noreturn]] void refuse_file(const std::string& path, const std::string& why) {
    throw std::runtime_error("cannot use the state file " + path + ": " + why);
}

[[noreturn]] void refuse_file(const std::string& path, int error) {
    refuse_file(path, std::strerror(error) + std::string("; name another with --state"));
}

/// Unlike `std::hash`, it is the same in the next run.
std::uint64_t digest(const std::string& topic) {
    boost::crc_optimal<64, 0x42f0e1eba9ea3693, ~0ULL, ~0ULL, true, true> crc;
    crc.process_bytes(topic.data(), topic.size());
    return crc.checksum();
}

}  // namespace

struct Ledger::File {
    std::uint64_t magic;
    std::uint64_t host;
    std::uint64_t claims;
    Entry entries[capacity];
};

std::uint64_t random_identity() {
    std::random_device device;
    return std::uniform_int_distribution<std::uint64_t>(1)(device);
}

Ledger::Ledger(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600)) {
    if (descriptor_ < 0) refuse_file(path, errno);
    try {
        map(path);
    } catch (...) {
        close(descriptor_);
        throw;
    }
}

void Ledger::map(const std::string& path) {
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK) refuse_file(path, errno);
        refuse_file(path, "another floe-gateway has it; stop that one, and give all globs to one");
    }
    struct stat status {};
    if (fstat(descriptor_, &status) != 0) refuse_file(path, errno);
    if (!S_ISREG(status.st_mode) || status.st_uid != geteuid()) {
        refuse_file(path, "it is not a plain file of this user; name another with --state");
    }
    std::uint64_t magic = ledger_magic;
    const bool usable = status.st_size == 0
                            ? pwrite(descriptor_, &magic, sizeof magic, 0) == sizeof magic
                            : pread(descriptor_, &magic, sizeof magic, 0) == sizeof magic;
    if (status.st_size == 0 && !usable) refuse_file(path, errno);
    if (!usable || magic != ledger_magic) {
        refuse_file(path, "it holds something else; delete it, or name another with --state");
    }
    // With its memory reserved, a full file system cannot fault a later store.
    if (const int error = posix_fallocate(descriptor_, 0, sizeof(File))) refuse_file(path, error);
    void* memory = mmap(nullptr, sizeof(File), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
    if (memory == MAP_FAILED) refuse_file(path, errno);
    file_ = static_cast<File*>(memory);
    if (file_->host == 0) file_->host = random_identity();
}

Ledger::~Ledger() {
    munmap(file_, sizeof(File));
    close(descriptor_);
}

std::uint64_t Ledger::host() const {
    return file_->host;
}

Ledger::Claim Ledger::claim(std::uint64_t host, const std::string& topic, floe::Id publisher) {
    const std::uint64_t key = digest(topic);
    const auto is_wanted = [&](const Entry& entry) {
        return entry.host == host && entry.topic == key && entry.publisher == publisher;
    };
    Entry* chosen = nullptr;
    for (std::size_t at = 0; at < capacity; ++at) {
        if (in_use_[at]) continue;
        Entry& entry = file_->entries[at];
        if (chosen == nullptr || is_wanted(entry) || entry.claimed < chosen->claimed)
            chosen = &entry;
        if (is_wanted(entry)) break;
    }
    if (chosen == nullptr) return nullptr;
    if (!is_wanted(*chosen)) {
        chosen->position.store(0, std::memory_order_relaxed);
        chosen->witness = 0;
        // A kill must not leave the old position under the new name.
        std::atomic_signal_fence(std::memory_order_seq_cst);
        chosen->host = host;
        chosen->topic = key;
        chosen->publisher = publisher;
    }
    chosen->claimed = ++file_->claims;
    const auto index = static_cast<std::size_t>(chosen - file_->entries);
    in_use_[index] = true;
    return {chosen, [this, index](Entry* /*entry*/) { in_use_[index] = false; }};
}

floe::Id Ledger::witness(std::uint64_t host, const std::string& topic) const {
    const std::uint64_t key = digest(topic);
    floe::Id youngest = 0;
    for (const Entry& entry : file_->entries) {
        if (entry.host == host && entry.topic == key) youngest = std::max(youngest, entry.witness);
    }
    return youngest;
}

void Ledger::forget_witnesses_after(floe::Id youngest) {
    for (Entry& entry : file_->entries) {
        if (entry.witness > youngest) entry.witness = 0;
    }
}

void Ledger::forget(std::uint64_t host, const std::string& topic) {
    const std::uint64_t key = digest(topic);
    for (Entry& entry : file_->entries) {
        if (entry.host == host && entry.topic == key) entry.host = entry.claimed = 0;
    }
}

}  // namespace gateway
