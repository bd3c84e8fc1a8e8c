#include "platform/private_descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace floe::detail {
namespace {

/// Every one that has had a descriptor. Guarded by `ForksHeld`.
PrivateDescriptor* private_descriptors = nullptr;

#ifdef O_PATH  // It needs no right to the directory.
constexpr int placeholder_flags = O_PATH | O_CLOEXEC;
#else
constexpr int placeholder_flags = O_RDONLY | O_CLOEXEC;
#endif

}  // namespace

// Moving a descriptor up afterwards would leave a moment in which another thread's `printf` lands
// in shared memory. A write to a placeholder fails, as it does on a closed stream.
Opening::Opening() noexcept {
    for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
        if (fcntl(stream, F_GETFD) < 0) placeholders_[stream] = open("/", placeholder_flags);
    }
}

Opening::~Opening() {
    const int reason = errno;
    for (const int placeholder : placeholders_) {
        if (placeholder >= 0) close(placeholder);
    }
    errno = reason;
}

PrivateDescriptor::~PrivateDescriptor() {
    if (!is_listed_) return;
    const ForksHeld forks_held;
    PrivateDescriptor** link = &private_descriptors;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
    close();
}

bool PrivateDescriptor::adopt(const Opening& /*opening*/, int descriptor) noexcept {
    // Another thread had that number for a file of its own just when `Opening` looked.
    if (const int low = descriptor; low >= 0 && low <= STDERR_FILENO) {
        descriptor = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        ::close(low);
    }
    const auto facts = descriptor >= 0 ? facts_of(descriptor) : std::nullopt;
    if (!facts) return false;
    // The number was free. Another that still has it could not tell, if both are of one file.
    for (auto* each = private_descriptors; each != nullptr; each = each->next_) {
        int lost = descriptor;
        each->descriptor_.compare_exchange_strong(lost, -1, std::memory_order_relaxed);
    }
    if (!is_listed_) {
        facts_ = *facts;
        is_listed_ = true;
        next_ = private_descriptors;
        private_descriptors = this;
    } else if (!facts->same_file(facts_)) {
        ::close(descriptor);
        errno = ENOENT;
        return false;
    }
    descriptor_.store(descriptor, std::memory_order_relaxed);
    return true;
}

std::optional<FileFacts> PrivateDescriptor::facts_now() const noexcept {
    const auto facts = facts_of(descriptor_.load(std::memory_order_relaxed));
    return facts && facts->same_file(facts_) ? facts : std::nullopt;
}

void PrivateDescriptor::close() noexcept {
    if (const int descriptor = get(); descriptor >= 0) ::close(descriptor);
    descriptor_.store(-1, std::memory_order_relaxed);
}

void PrivateDescriptor::close_all() noexcept {
    for (auto* each = private_descriptors; each != nullptr; each = each->next_) each->close();
}

}  // namespace floe::detail
