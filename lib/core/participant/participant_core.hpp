#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "base/common_errors.hpp"
#include "core/participant/heartbeat.hpp"
#include "floe/options.hpp"
#include "floe/snapshot.hpp"
#include "platform/mutex.hpp"
#include "platform/process.hpp"
#include "registry/entries.hpp"
#include "registry/heartbeat_watch.hpp"
#include "registry/registry_mutex.hpp"

namespace floe::detail {

/// What a `Participant` and its endpoints share: the membership, the segments and the heartbeat.
class ParticipantCore {
public:
    static Result<std::shared_ptr<ParticipantCore>> join(std::string_view name,
                                                         const ParticipantOptions& options);

    ParticipantCore(const ParticipantCore&) = delete;
    ParticipantCore& operator=(const ParticipantCore&) = delete;

    const std::string& name() const noexcept { return name_; }
    const Registration& registration() const noexcept { return *registration_; }
    const Registry& registry() const noexcept { return registration_->registry(); }
    const Cleaner& cleaner() const noexcept { return cleaner_; }
    const std::vector<std::unique_ptr<Segment>>& segments() const noexcept { return segments_; }
    ForkGuard fork_guard() const noexcept { return fork_guard_; }

    const Tables& tables() const noexcept { return registry().tables(); }
    EndpointContext context() const noexcept { return {*registration_, cleaner_, segments_}; }

    /// Runs `work(maker)`, which returns a `Result`, with the registry mutex held. It waits for
    /// that up to `registry_timeout`, and not past `latest`.
    template <class Work>
    auto with_registry(Work work, Deadline latest = never) {
        return mutex_.with(std::min(latest, deadline_after(registry_timeout_)),
                           [&] { return work(context()); });
    }

    /// Rings every doorbell at which this member may sleep. Safe in a signal handler.
    void shut_down() noexcept;
    /// A sleeper asks this between reading its doorbell and waiting there.
    bool is_shut_down() const noexcept { return shut_down_.load(seq_cst); }

    /// Hands a warning to the user's log.
    void warn(const Error& error) const noexcept;

    /// Whether the participant in `slot` has missed several beats, as the heartbeat last saw it.
    bool is_silent(u32 slot) noexcept;

    /// Fails in a forked child, and once the domain's files have been deleted.
    Result<void> health();
    /// What the last `health` or heartbeat found of the second.
    bool is_cut_off() const noexcept { return cut_off_.load(std::memory_order_relaxed); }

    void housekeep() noexcept;
    Result<Snapshot> snapshot();

private:
    ParticipantCore(std::string_view name, std::unique_ptr<Registration> registration,
                    const ParticipantOptions& options);
    ~ParticipantCore();

    void check_names() noexcept;
    Error deleted() const;

    ForkGuard fork_guard_;
    std::string name_;
    std::unique_ptr<Registration> registration_;
    Cleaner cleaner_;
    std::atomic<bool> shut_down_{false};
    RegistryMutex mutex_;
    std::chrono::nanoseconds registry_timeout_;
    Log log_;
    std::vector<std::unique_ptr<Segment>> segments_;

    Mutex watch_mutex_;
    HeartbeatWatch watch_;
    std::atomic<bool> cut_off_{false};
    Heartbeat heartbeat_;
};

}  // namespace floe::detail
