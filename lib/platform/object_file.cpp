#include "platform/object_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <cerrno>

#include "platform/backend.hpp"

namespace floe::detail {

ObjectFile::ObjectFile(const std::string& name) : name_(name), path_(path_of(name)) {}

int ObjectFile::open(int flags) noexcept {
    flags_ = flags & ~(O_CREAT | O_EXCL);
    directory_ = facts_at(backend::directory).value_or(FileFacts{});
    return open_by_name(Opening(), flags) ? 0 : errno;
}

bool ObjectFile::open_by_name(const Opening& opening, int flags) const noexcept {
    const char* slash_and_name = path_.c_str() + (path_.size() - name_.size() - 1);
    return descriptor_.adopt(opening, shm_open(slash_and_name, flags, 0600));
}

int ObjectFile::descriptor() const noexcept {
    if (const int kept = descriptor_.get(); kept >= 0) return kept;
    if (facts_by_name()) {
        const Opening opening;
        // Another thread may have been first.
        if (descriptor_.get() < 0) open_by_name(opening, flags_);
        const int reason = errno;
        if (const int reopened = descriptor_.get(); reopened >= 0) return reopened;
        errno = reason;
    }
    if (errno != EMFILE && errno != ENFILE) errno = EBADF;
    return -1;
}

std::optional<FileFacts> ObjectFile::facts_by_name() const noexcept {
    const auto found = facts_at(path_.c_str());
    return found && found->same_file(facts()) ? found : std::nullopt;
}

std::optional<FileFacts> ObjectFile::facts_now() const noexcept {
    const auto found = descriptor_.facts_now();
    return found ? found : facts_by_name();
}

bool ObjectFile::is_in_reach() const noexcept {
    const auto directory = facts_at(backend::directory);
    return directory && directory->same_file(directory_);
}

bool ObjectFile::was_unlinked() const noexcept {
    const auto named = facts_at(path_.c_str());
    if (named && named->same_file(facts())) return false;
    const bool name_is_lost = named || errno == ENOENT;
    if (is_in_reach()) return name_is_lost;
    const auto found = descriptor_.facts_now();
    return found && found->links == 0;
}

}  // namespace floe::detail
