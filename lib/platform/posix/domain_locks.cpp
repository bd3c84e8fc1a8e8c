// Without file locks, the locks are robust mutexes in an object of their own beside the registry.

#include "platform/domain_locks.hpp"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <future>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "format/lock_page.hpp"
#include "platform/backend.hpp"
#include "platform/process.hpp"
#include "platform/robust_mutex.hpp"
#include "platform/shared_object.hpp"
#include "platform/thread.hpp"

namespace floe::detail {
namespace {

/// Such as "glibc 64".
u64 own_abi() {
    u64 word = 0;
    concat(std::string_view(backend::libc).substr(0, 5), " ", 8 * sizeof(void*))
        .copy(reinterpret_cast<char*>(&word), sizeof word);
    return word;
}

std::string describe_abi(u64 word) {
    const char* text = reinterpret_cast<const char*>(&word);
    return concat(std::string_view(text, strnlen(text, sizeof word)), "-bit");
}

bool process_is_gone(pid_t pid) noexcept {
    return kill(pid, 0) != 0 && errno == ESRCH;
}

std::string lock_name(const std::string& registry) {
    return registry + ".locks";
}

class MutexLocks final : public DomainLocks {
public:
    MutexLocks(std::string registry, std::unique_ptr<SharedObject> object)
        : registry_(std::move(registry)),
          object_(std::move(object)),
          page_(*reinterpret_cast<LockPage*>(object_->data())) {}
    ~MutexLocks() override { MutexLocks::end_life(); }

    /// Finds or makes the join lock. False if the object holds something else.
    bool prepare() {
        u64 abi = 0;
        if (!page_.abi.compare_exchange_strong(abi, own_abi(), relaxed) && abi != own_abi()) {
            return false;
        }
        u32 join_lock = page_.join_lock.load(acquire);  // Pairs with the exchange below.
        if (join_lock == 0) {
            const u32 own = page_.candidates_taken.fetch_add(1, relaxed);
            if (own >= LockPage::candidates || RobustMutex(page_.join_locks[own]).create() != 0)
                return false;
            if (page_.join_lock.compare_exchange_strong(join_lock, own + 1, acq_rel))
                join_lock = own + 1;
        }
        if (join_lock > LockPage::candidates) return false;
        join_lock_ = &page_.join_locks[join_lock - 1];
        return true;
    }

    /// For an object whose mutexes cannot be asked: why it must stay, if it seems to have
    /// participants.
    std::optional<Error> find_foreign_members() const {
        for (u32 slot = 0, count = lives(); slot < count; ++slot) {
            const auto pid = static_cast<pid_t>(page_.lives[slot].holder.load(relaxed));
            if (pid <= 0 || process_is_gone(pid)) continue;
            return Error(Errc::version_mismatch,
                         concat(path_of(object_->name()), " is in use by pid ", pid, " with ",
                                describe_abi(page_.abi.load(relaxed)), ", and this program has ",
                                describe_abi(own_abi()),
                                "; build all its participants alike, or choose another domain"));
        }
        return std::nullopt;
    }

    /// Whether thread and process ids in the object mean the same here. The first to ask decides.
    bool shares_pid_namespace() noexcept {
        const u64 own = pid_namespace();
        u64 first = 0;
        return own == 0 || page_.pid_namespace.compare_exchange_strong(first, own, relaxed) ||
               first == own;
    }

    const FileFacts& facts() const noexcept override { return object_->facts(); }
    bool is_in_reach() const noexcept override { return object_->is_in_reach(); }
    bool was_unlinked() const noexcept override { return object_->was_unlinked(); }

    bool remove() override {
        const bool removed = remove_object(registry_);
        // Never emptied, since others may be waiting for its join lock.
        return unlink_object(object_->name()) && removed;
    }

    bool try_take_join_lock() noexcept override {
        return take_join_lock_by([this] { return RobustMutex(*join_lock_).try_lock(); });
    }
    Admission take_join_lock(Deadline deadline) override {
        return take_join_lock_by([&] { return RobustMutex(*join_lock_).lock(deadline); })
                   ? Admission::alone
                   : Admission::none;
    }
    void release_join_lock() noexcept override {
        Atomic<std::int32_t>* place = knock();
        page_.join_lock_holder.store(0, release);
        RobustMutex(*join_lock_).unlock();
        if (place != nullptr) place->store(0, release);
    }
    std::int64_t join_lock_holder() const noexcept override {
        const auto living = [](const Atomic<std::int32_t>& word) {
            const pid_t pid = word.load(acquire);
            return pid > 0 && !process_is_gone(pid) ? pid : 0;
        };
        pid_t found = living(page_.join_lock_holder);
        for (const auto& word : page_.knocking) found = found != 0 ? found : living(word);
        return found;
    }

    bool claim(u32 /*slot*/) noexcept override { return true; }  // The lock is never shared.

    // A mutex belongs to a thread, so a thread is kept for nothing but holding it.
    Result<bool> begin_life(u32 slot) override {
        if (slot >= LockPage::slots) return false;
        for (u32 next = page_.lives_created.load(relaxed); next <= slot; ++next) {
            if (const int reason = RobustMutex(page_.lives[next].mutex).create()) {
                return object_error("make a robust mutex in", object_->name(), reason);
            }
            page_.lives_created.store(next + 1, release);  // Pairs with `lives`.
        }
        std::promise<bool> taken;
        std::future<bool> answer = taken.get_future();
        leave_ = {};
        auto holder = start_thread("floe-life", {}, [this, slot, &taken] {
            LifeLock& life = page_.lives[slot];
            const std::future<void> leave = leave_.get_future();
            const bool mine = holds(RobustMutex(life.mutex).try_lock());
            if (mine)
                life.holder.store(unique_number() << 32 | static_cast<u32>(getpid()), relaxed);
            std::promise<bool>(std::move(taken)).set_value(mine);
            if (!mine) return;
            leave.wait();
            life.holder.store(0, relaxed);
            RobustMutex(life.mutex).unlock();
        });
        if (!holder) return holder.error();
        holder_ = std::move(*holder);
        if (answer.get()) return true;
        holder_.join();
        return false;
    }

    void end_life() noexcept override {
        if (!holder_.joinable()) return;
        leave_.set_value();
        holder_.join();
    }

    bool is_alive(u32 slot) noexcept override {
        if (slot >= lives()) return false;
        LifeLock& life = page_.lives[slot];
        u64 holder = life.holder.load(relaxed);
        const auto pid = static_cast<pid_t>(holder);
        if (pid <= 0) return false;
        // A busy mutex may also be held by another who asks, and who may have been stopped.
        if (!holds(RobustMutex(life.mutex).try_lock())) return !process_is_gone(pid);
        RobustMutex(life.mutex).unlock();
        // The holder may have died a moment before the other threads of its process stopped. A
        // zombie is never gone, so this wait is bounded.
        poll_until(deadline_after(std::chrono::milliseconds(20)),
                   [&] { return life.holder.load(relaxed) != holder || process_is_gone(pid); });
        life.holder.compare_exchange_strong(holder, 0, relaxed);
        return false;
    }

    bool anyone_alive() noexcept override {
        // Of two who leave at once, at least one must see the other gone.
        std::atomic_thread_fence(seq_cst);
        for (u32 slot = 0, count = lives(); slot < count; ++slot) {
            if (is_alive(slot)) return true;
        }
        return false;
    }

    Result<bool> enter_gate(Crossing /*crossing*/, Deadline /*deadline*/) override { return true; }
    void leave_gate() noexcept override {}

private:
    template <class Lock>
    bool take_join_lock_by(Lock lock) noexcept {
        Atomic<std::int32_t>* place = knock();
        const bool entered = holds(lock());
        if (entered) page_.join_lock_holder.store(getpid(), release);
        if (place != nullptr) place->store(0, release);
        return entered;
    }

    /// Takes a place among those who knock. Null if there is none, which only costs a message.
    Atomic<std::int32_t>* knock() const noexcept {
        for (Atomic<std::int32_t>& place : page_.knocking) {
            std::int32_t last = place.load(relaxed);
            if ((last <= 0 || process_is_gone(last)) &&
                place.compare_exchange_strong(last, getpid(), acq_rel)) {
                return &place;
            }
        }
        return nullptr;
    }

    u32 lives() const noexcept {
        return std::min(page_.lives_created.load(acquire), LockPage::slots);
    }

    std::string registry_;
    std::unique_ptr<SharedObject> object_;
    LockPage& page_;
    SharedMutex* join_lock_ = nullptr;
    std::promise<void> leave_;
    std::thread holder_;
};

Result<std::unique_ptr<MutexLocks>> open_page(const std::string& registry, const Grant* grant,
                                              Opener opener) {
    const std::string name = lock_name(registry);
    // Another user's is private for a moment after its creation, and empty until it no longer is.
    poll_until(deadline_after(std::chrono::milliseconds(100)), [&] {
        const auto facts = facts_at(path_of(name));
        return !facts || facts->size != 0 || check_plausible(*facts, name);
    });
    auto object =
        SharedObject::open(name, opener == Opener::participant ? SharedObject::Mode::write
                                                               : SharedObject::Mode::maintain);
    if (!object && object.error().code() == Errc::no_such_domain && grant != nullptr) {
        object = SharedObject::create(name, *grant);
        if (!object && object.error().code() == Errc::name_taken) {
            return object_error("open", name, ENOENT);  // Another was first: the caller retries.
        }
    }
    if (!object) return object.error();
    FLOE_TRY((*object)->map(sizeof(LockPage)));
    if (const int reason = (*object)->commit(0, sizeof(LockPage))) {
        return object_error("size", name, reason);
    }
    auto locks = std::make_unique<MutexLocks>(registry, std::move(*object));
    if (!locks->prepare()) {
        if (const auto refusal = locks->find_foreign_members()) return *refusal;
        // It goes, and the caller starts again.
        if (grant != nullptr && !locks->was_unlinked()) remove_object(name);
        return object_error("open", name, ENOENT);
    }
    if (!locks->shares_pid_namespace()) {
        return Error(Errc::version_mismatch,
                     concat(path_of(name),
                            " was made in another PID namespace, which the posix back end cannot "
                            "span; share the namespace, build with -Dplatform=linux, or remove the "
                            "file if its participants are gone"));
    }
    return locks;
}

}  // namespace

Result<std::unique_ptr<DomainLocks>> DomainLocks::open(const std::string& name, const Grant* grant,
                                                       Opener opener) {
    auto locks = open_page(name, grant, opener);
    if (!locks) return locks.error();
    return std::unique_ptr<DomainLocks>(std::move(*locks));
}

// Asking a mutex means trying it, so even an inspector opens these for writing.
Result<std::unique_ptr<DomainLocks>> DomainLocks::inspect(const std::string& name) {
    return open(name, nullptr, Opener::janitor);
}

}  // namespace floe::detail
