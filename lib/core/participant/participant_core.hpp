#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/common_errors.hpp"
#include "core/participant/heartbeat.hpp"
#include "floe/options.hpp"
#include "floe/snapshot.hpp"
#include "memory/keeper.hpp"
#include "platform/mutex.hpp"
#include "platform/process.hpp"
#include "protocol/sleep.hpp"
#include "registry/death_watch.hpp"
#include "registry/entries.hpp"
#include "registry/heartbeat_watch.hpp"
#include "registry/registry_mutex.hpp"

namespace floe::detail {

/// What a `Participant` and its endpoints share: the registration, the segments and the heartbeat.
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
    Segments& segments() noexcept { return segments_; }
    ForkGuard fork_guard() const noexcept { return fork_guard_; }

    const Tables& tables() const noexcept { return registry().tables(); }
    EndpointContext context() const noexcept { return {*registration_, cleaner_, segments_}; }

    /// Runs `work(context)`, which makes an endpoint, with the registry mutex held. It waits for
    /// that until it has not changed hands for `registry_timeout`. While the outcome is `timed_out`
    /// it tries again, for as long as its `patience` lasts. Neither goes past `latest`.
    template <class Work>
    auto with_registry(Work work, Timeout patience = Timeout::zero(), Deadline latest = never) {
        std::optional<decltype(work(context()))> outcome;
        const auto done = make_endpoint(
            [&]() -> Result<void> {
                if (!outcome.emplace(work(context()))) return outcome->error();
                return {};
            },
            patience, latest);
        return done ? std::move(*outcome) : done.error();
    }

    /// The same for `work()` that only a tool would like done. If that fails for want of room,
    /// nothing is taken from anybody to make some.
    template <class Work>
    Result<void> with_spare_room(Work work, Deadline latest = never) {
        Result<void> outcome;
        const auto done = make_endpoint(
            [&]() -> Result<void> {
                outcome = work();
                return {};
            },
            Timeout::zero(), latest);
        return done ? outcome : done;
    }

    /// The segment that a publisher's options name, or else the one that it can only mean.
    Result<u32> choose_segment(const std::string& topic, const std::string& wanted);
    /// Takes memory from the pools if /dev/shm lacks `bytes`. True if that has changed anything.
    bool make_room(u64 bytes) noexcept;
    /// Where that chunk's extent is mapped. It makes room in the address space if it must.
    Result<std::byte*> map_extent(const MappedPool& pool, u32 index) noexcept;

    /// How long a wait that ends at `deadline` is to poll before it sleeps.
    Timeout polling_until(Deadline deadline) const noexcept {
        if (poll_before_sleep_ == Timeout::zero()) return poll_before_sleep_;
        return std::min(poll_before_sleep_, Timeout(deadline - Clock::now()));
    }

    /// Polls for that long, and then sleeps until `found()` holds. False at the deadline. All that
    /// `found` depends on must wake `bell`.
    template <class Found>
    bool wait_until(Doorbell& bell, Deadline deadline, Found found) const {
        const auto is_always_armed = [] {};
        if (poll_for(polling_until(deadline), found)) return true;
        return has_passed(deadline) ? found() : sleep_until(bell, deadline, is_always_armed, found);
    }

    /// Wakes every thread that sleeps for this participant. Safe in a signal handler.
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

    /// What the heartbeat thread does, for a participant that has none.
    void housekeep() noexcept;
    Result<Snapshot> snapshot();

private:
    ParticipantCore(std::string_view name, std::unique_ptr<Registration> registration,
                    const ParticipantOptions& options);
    ~ParticipantCore();

    Result<void> start_heartbeat(const ThreadOptions& options);
    Result<void> make_endpoint(const std::function<Result<void>()>& work, Timeout patience,
                               Deadline latest);
    Result<void> set_up_pools(const std::optional<Config>& wanted);
    Result<void> add_to_domain(const Config& wanted);
    void beat() noexcept;
    void check_names() noexcept;
    Error deleted() const;

    ForkGuard fork_guard_;
    std::string name_;
    std::unique_ptr<Registration> registration_;
    Cleaner cleaner_;
    std::atomic<bool> shut_down_{false};
    RegistryMutex mutex_;
    std::chrono::nanoseconds registry_timeout_;
    Timeout poll_before_sleep_;
    Log log_;
    Segments segments_;
    std::vector<u32> own_segments_;       ///< Those of its configuration, else of the creator's.
    std::atomic<bool> has_pools_{false};  ///< Whether `set_up_pools` is done.
    Keeper keeper_;

    Mutex watch_mutex_;
    HeartbeatWatch watch_;
    DeathWatch death_watch_;  ///< Only the heartbeat thread uses it.
    std::atomic<bool> cut_off_{false};
    Heartbeat heartbeat_;
};

}  // namespace floe::detail
