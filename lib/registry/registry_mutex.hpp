#pragma once

#include "floe/options.hpp"
#include "platform/mutex.hpp"
#include "registry/cleanup.hpp"
#include "registry/registration.hpp"

namespace floe::detail {

/// One participant's way to the registry mutex, which only the making of endpoints needs.
class RegistryMutex {
public:
    /// `shut_down` ends every wait for it.
    RegistryMutex(const Registration& registration, const Cleaner& cleaner,
                  const std::atomic<bool>& shut_down) noexcept;

    /// Runs `work`, which returns a `Result`, with the mutex held. Fails with `timed_out`, naming
    /// the holder, once the mutex has not changed hands for `patience`, or at `latest`.
    template <class Work>
    auto with(Timeout patience, Deadline latest, Work work) -> decltype(work()) {
        if (const auto locked = lock(patience, latest); !locked) return locked.error();
        const std::unique_ptr<RegistryMutex, Unlock> held(this);
        return work();
    }

private:
    struct Unlock {
        void operator()(RegistryMutex* mutex) const noexcept { mutex->unlock(); }
    };

    Result<void> lock(Timeout patience, Deadline latest);
    /// False if it cannot be had by `deadline`.
    Result<bool> try_lock(Deadline deadline) noexcept;
    Result<bool> lock_shared_mutex(Deadline deadline);
    void unlock() noexcept;
    void record(LockStage stage) const noexcept;
    Error blocked() const;

    const Registration& registration_;
    const Cleaner& cleaner_;
    const std::atomic<bool>& shut_down_;
    bool shares_gate_;
    Mutex one_thread_;  ///< The gate and the recorded stage are the whole participant's.
};

}  // namespace floe::detail
