// The locks are open-file-description locks on byte ranges of the registry. The ranges are the
// same in every layout version, so that any version can tell whether a domain has participants.

#include "platform/domain_locks.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "platform/process.hpp"
#include "platform/shared_object.hpp"

#ifndef F_OFD_GETLK  // Linux has had them since 3.15, and glibc's headers since 2.20.
#define F_OFD_GETLK 36
#define F_OFD_SETLK 37
#endif

namespace floe::detail {
namespace {

constexpr off_t life_bytes = 1 << 16;  // One for each slot, from byte 0.
constexpr off_t turnstile_byte = 1 << 17;
constexpr off_t join_lock_byte = 1 << 18;  // The length of its lock tells the holder's process id.
constexpr off_t claim_bytes = 1 << 24;     // One for each slot, past the longest join lock.

struct flock range(int type, off_t start, off_t length) noexcept {
    struct flock lock {};
    lock.l_type = static_cast<short>(type);
    lock.l_whence = SEEK_SET;
    lock.l_start = start;
    lock.l_len = length;
    return lock;
}

bool set_lock(int descriptor, int type, off_t start, off_t length = 1) noexcept {
    struct flock lock = range(type, start, length);
    return fcntl(descriptor, F_OFD_SETLK, &lock) == 0;
}

/// The length of another's lock in the range, 0 if there is none, and nothing on an error.
std::optional<off_t> held_length(int descriptor, off_t start, off_t length) noexcept {
    struct flock lock = range(F_WRLCK, start, length);
    if (fcntl(descriptor, F_OFD_GETLK, &lock) != 0) return std::nullopt;
    return lock.l_type == F_UNLCK ? 0 : std::max<off_t>(lock.l_len, 1);
}

/// Makes the registry appear with its rights already set, so that a creator who dies half-way
/// cannot lock other users out.
Result<void> create_registry(const std::string& name, const Grant& grant) {
    const std::string draft = concat(name, ".new", unique_number());
    FLOE_TRY(SharedObject::create(draft, grant));
    const int reason = link(path_of(draft).c_str(), path_of(name).c_str()) == 0 ? 0 : errno;
    remove_object(draft);
    // Another creator may have been first, or may have swept the draft away.
    if (reason == 0 || reason == EEXIST || reason == ENOENT) return {};
    return object_error("create", name, reason);
}

class FileLocks final : public DomainLocks {
public:
    explicit FileLocks(const std::string& name) : file_(name) {}
    ~FileLocks() override { FileLocks::end_life(); }

    static Result<std::unique_ptr<DomainLocks>> open(const std::string& name, int access) {
        auto locks = std::make_unique<FileLocks>(name);
        if (const int reason = locks->file_.open(access | O_NONBLOCK)) {
            return object_error("open", name, reason);
        }
        return std::unique_ptr<DomainLocks>(std::move(locks));
    }

    const FileFacts& facts() const noexcept override { return file_.facts(); }
    bool is_in_reach() const noexcept override { return file_.is_in_reach(); }
    bool was_unlinked() const noexcept override { return file_.was_unlinked(); }
    bool remove() override { return remove_object(file_.name()); }

    bool try_take_join_lock() noexcept override {
        return set_lock(file_.descriptor(), F_WRLCK, join_lock_byte, getpid());
    }
    // A file lock lends no priority, so joiners of a running domain must not wait for each other.
    Admission take_join_lock(Deadline deadline) override {
        bool shares = false;
        const bool entered = poll_until(deadline, [&] {
            shares = anyone_alive();
            return set_lock(file_.descriptor(), shares ? F_RDLCK : F_WRLCK, join_lock_byte,
                            getpid());
        });
        if (!entered) return Admission::none;
        return shares ? Admission::shared : Admission::alone;
    }
    void release_join_lock() noexcept override {
        set_lock(file_.descriptor(), F_UNLCK, join_lock_byte, 0);
    }
    std::int64_t join_lock_holder() const noexcept override {
        return held_length(file_.descriptor(), join_lock_byte, 1).value_or(0);
    }

    bool claim(u32 slot) noexcept override {
        return set_lock(file_.descriptor(), F_WRLCK, claim_bytes + static_cast<off_t>(slot));
    }

    // The lock belongs to a description that only one mapped page refers to. So it ends exactly
    // with the address space: no stray `close` ends it, and no child or zombie prolongs it.
    Result<bool> begin_life(u32 slot) override {
        const std::string& name = file_.name();
        ObjectFile own(name);
        if (const int reason = own.open(O_RDWR | O_NONBLOCK)) {
            return object_error("open", name, reason);
        }
        if (!own.facts().same_file(facts())) return object_error("open", name, ENOENT);
        const int descriptor = own.descriptor();
        if (!set_lock(descriptor, F_WRLCK, slot)) {
            if (errno == EAGAIN) return false;
            return object_error("lock", name, errno);
        }
        if (const int reason = map_anchor(descriptor)) return object_error("map", name, reason);
        return true;
    }

    void end_life() noexcept override {
        if (anchor_ != MAP_FAILED) munmap(anchor_, 1);
        anchor_ = MAP_FAILED;
    }

    bool is_alive(u32 slot) noexcept override { return !is_free(slot, 1); }
    bool anyone_alive() noexcept override { return !is_free(0, life_bytes); }

    // The gate is a `flock`, which the kernel lists apart from the hundreds of life locks. File
    // locks are not fair, so whoever needs it alone first closes the turnstile.
    Result<bool> enter_gate(Crossing crossing, Deadline deadline) override {
        const int file = gate_ = file_.descriptor();
        if (file < 0) return object_error("lock", file_.name(), errno);
        if (crossing != Crossing::alone) {
            return poll_until(deadline, [&] {
                return (crossing == Crossing::shared ||
                        held_length(file, turnstile_byte, 1) == 0) &&
                       flock(file, LOCK_SH | LOCK_NB) == 0;
            });
        }
        const bool entered = poll_until(deadline, [&] {
            return set_lock(file, F_WRLCK, turnstile_byte) && flock(file, LOCK_EX | LOCK_NB) == 0;
        });
        set_lock(file, F_UNLCK, turnstile_byte);
        return entered;
    }
    void leave_gate() noexcept override { flock(gate_, LOCK_UN); }

private:
    /// Returns an `errno` value.
    int map_anchor(int descriptor) noexcept {
        const ForksHeld forks_held;
        anchor_ = mmap(nullptr, 1, PROT_NONE, MAP_SHARED, descriptor, 0);
        return anchor_ != MAP_FAILED && madvise(anchor_, 1, MADV_DONTFORK) == 0 ? 0 : errno;
    }

    // Asked twice, since the application may give the descriptor's number to another file between
    // its check and its use.
    bool is_free(off_t start, off_t length) const noexcept {
        for (int answers = 0; answers < 2; ++answers) {
            if (held_length(file_.descriptor(), start, length) != 0) return false;
        }
        return true;
    }

    ObjectFile file_;
    int gate_ = -1;  ///< The descriptor by which it was last entered.
    void* anchor_ = MAP_FAILED;
};

}  // namespace

Result<std::unique_ptr<DomainLocks>> DomainLocks::open(const std::string& name, const Grant* grant,
                                                       Opener opener) {
    if (auto facts = facts_at(path_of(name))) {
        if (opener == Opener::janitor && geteuid() == 0) facts->owner = 0;
        FLOE_TRY(check_plausible(*facts, name));
    } else if (grant != nullptr) {
        FLOE_TRY(create_registry(name, *grant));
    }
    return FileLocks::open(name, O_RDWR);
}

Result<std::unique_ptr<DomainLocks>> DomainLocks::inspect(const std::string& name) {
    return FileLocks::open(name, O_RDONLY);
}

}  // namespace floe::detail
