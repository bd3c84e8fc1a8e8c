#include "core/participant/participant_core.hpp"

#include <cerrno>
#include <mutex>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "config/config.hpp"
#include "inspect/snapshot.hpp"
#include "platform/closing.hpp"
#include "platform/mapping_guard.hpp"
#include "protocol/wakeups.hpp"
#include "registry/allocation.hpp"
#include "registry/backlog.hpp"

namespace floe::detail {
namespace {

/// The configuration that this process asks for, if any.
Result<std::optional<Config>> choose_config(const ParticipantOptions& options,
                                            const std::string& domain) {
    if (options.config && !options.config_path.empty()) {
        return Error(Errc::invalid_argument,
                     std::string("ParticipantOptions has both config and config_path; set one"));
    }
    std::string path = options.config_path;
    if (path.empty() && !options.config) {
        auto found = Config::default_path(domain);
        if (!found) return found.error();
        if (found->empty()) return std::optional<Config>();
        path = std::move(*found);
    }
    auto config = options.config ? normalise(*options.config) : Config::load(path, options.log);
    if (!config) return config.error();
    return std::optional<Config>(std::move(*config));
}

}  // namespace

Result<std::shared_ptr<ParticipantCore>> ParticipantCore::join(std::string_view name,
                                                               const ParticipantOptions& options) {
    const auto domain = choose_domain(options.domain);
    if (!domain) return domain.error();
    const auto config = choose_config(options, *domain);
    if (!config) return config.error();
    auto registration = Registration::join(
        {*domain, std::string(name), *config, options.wait_for_domain, options.registry_timeout});
    if (!registration) return registration.error();

    // A forked child has neither the thread nor the locks, and must leave the parent's entries be.
    std::shared_ptr<ParticipantCore> participant(
        new ParticipantCore(name, std::move(*registration), options), [](ParticipantCore* self) {
            if (self->fork_guard_.inherited()) return;
            close_safely([](void* last) { delete static_cast<ParticipantCore*>(last); }, self);
        });
    // Until its own thread runs, if it ever does, another has to ask whether this one lives.
    ExitBell::wake_any(participant->registry().header().exit_bell);
    if (options.background_thread) FLOE_TRY(participant->start_heartbeat(options.thread));
    FLOE_TRY(participant->set_up_pools(*config));
    participant->has_pools_.store(true, release);
    return participant;
}

ParticipantCore::ParticipantCore(std::string_view name, std::unique_ptr<Registration> registration,
                                 const ParticipantOptions& options)
    : name_(name),
      registration_(std::move(registration)),
      cleaner_(registration_->registry(), registration_->locks()),
      mutex_(*registration_, cleaner_, shut_down_),
      registry_timeout_(options.registry_timeout),
      poll_before_sleep_(options.poll_before_sleep),
      log_(options.log),
      segments_(registration_->registry()),
      keeper_(*registration_, segments_),
      watch_(registration_->registry()),
      death_watch_(*registration_, cleaner_) {}

ParticipantCore::~ParticipantCore() {
    heartbeat_.stop();
    death_watch_.hand_over();
    MappingGuard::await_all();
}

Result<void> ParticipantCore::start_heartbeat(const ThreadOptions& options) {
    const u32 slot = registration_->slot();
    auto bell =
        ExitBell::open(registry().header().exit_bell, registry().heartbeat(slot).thread, slot);
    if (!bell) return bell.error();
    return heartbeat_.start(options, std::move(*bell),
                            {registry().domain_config().config.heartbeat, [this] { beat(); },
                             [this] {
                                 const Deadline next = death_watch_.look();
                                 return std::min(next, keeper_.work());
                             }});
}

Result<void> ParticipantCore::make_endpoint(const std::function<Result<void>()>& work,
                                            Timeout patience, Deadline latest) {
    const auto with_room = [&]() -> Result<void> {
        FLOE_TRY(segments_.update());
        if (is_collection_due(registry())) collect(registry());
        auto outcome = work();
        if (outcome || !is_collection_due(registry())) return outcome;
        // The heap is full, perhaps of what the dead and the closed have left.
        cleaner_.check_all();
        do {
            collect(registry());
            outcome = work();
        } while (!outcome && has_run_out(registry()) && drop_unread(tables()));
        return outcome;
    };
    // The registry comes before idle chunks and unread samples. A subscriber may need many rings.
    constexpr u64 most_room = 1 << 30;
    u64 room = 128 << 10;
    for (const Deadline deadline = std::min(latest, deadline_after(patience));; nap(deadline)) {
        auto outcome = mutex_.with(registry_timeout_, latest, with_room);
        if (!outcome && outcome.error().code() == Errc::out_of_memory) {
            if (room < most_room && make_room(room *= 2)) continue;
        }
        if (outcome || outcome.error().code() != Errc::timed_out || has_passed(deadline)) {
            return outcome;
        }
        if (is_shut_down()) return shut_down_error();
    }
}

void ParticipantCore::shut_down() noexcept {
    if (fork_guard_.inherited()) return;
    const int interrupted = errno;
    shut_down_.store(true, seq_cst);
    // An entry that this misses was opened later, and its sleeper will see the flag.
    fence(Fence::shut_down);
    const auto is_own = [this](Tenancy entry) {
        return entry.owner() == registration_->slot() && !entry.is_closed();
    };
    tables().channels.for_each([&](const Channel& one) {
        if (is_own(one.tenancy)) rouse(one->room);
    });
    tables().subscriptions.for_each([&](const Subscription& one) {
        if (!is_own(one.tenancy)) return;
        wake(tables(), one);  // It may sleep in a group.
        rouse(one->bell);
    });
    errno = interrupted;
}

void ParticipantCore::housekeep() noexcept {
    if (fork_guard_.inherited()) return;
    beat();
    keeper_.work();
}

void ParticipantCore::beat() noexcept {
    const u32 beats = registry().heartbeat(registration_->slot()).beats.fetch_add(1, relaxed);
    registry().header().fingerprint.pulse.fetch_add(1, relaxed);
    {
        const std::lock_guard lock(watch_mutex_);
        if (watch_.look([this](u32 slot) { cleaner_.check(slot); })) {
            // Each participant judges for itself who is silent.
            announce_to(tables(), [this](const Subscription& discovery) {
                return discovery.tenancy.owner() == registration_->slot();
            });
        }
    }
    if (has_pools_.load(acquire) && segments_.update()) {
        // So that no loan or take has to map a pool that another participant has added.
        for (u32 index = 0; index < segments_.size(); ++index) segments_[index].map_committed();
    }
    constexpr u32 beats_between_checks = 10;
    if (beats % beats_between_checks == beats_between_checks - 1) check_names();
}

void ParticipantCore::check_names() noexcept {
    if (is_cut_off()) return;
    bool unlinked = registration_->was_unlinked();
    for (u32 index = 0; index < segments_.size(); ++index) {
        unlinked = unlinked || segments_[index].was_unlinked();
    }
    if (!unlinked || cut_off_.exchange(true, std::memory_order_relaxed)) return;
    static_cast<void>(guarded([this] {
        warn(deleted());
        return Result<void>();
    }));
}

void ParticipantCore::warn(const Error& error) const noexcept {
    const Heartbeat::RunsApplication in_case_this_is_its_thread;
    static_cast<void>(guarded([&] {
        if (log_) log_(error.message());
        return Result<void>();
    }));
}

bool ParticipantCore::is_silent(u32 slot) noexcept {
    const std::lock_guard lock(watch_mutex_);
    return slot < registry().limits().participants && watch_.is_silent(slot);
}

Result<void> ParticipantCore::health() {
    if (fork_guard_.inherited()) return inherited_handle();
    check_names();
    if (is_cut_off()) return deleted();
    return {};
}

Error ParticipantCore::deleted() const {
    return {
        Errc::domain_deleted,
        concat("the files of domain '", registry().domain(), "' (",
               path_of(registry_name(registry().domain())),
               "*) were deleted while it ran, so its participants still talk but newcomers cannot "
               "reach them; restart every participant, and keep clean-up jobs such as systemd's "
               "RemoveIPC away from the files")};
}

Result<Snapshot> ParticipantCore::snapshot() {
    if (fork_guard_.inherited()) return inherited_handle();
    return take_snapshot(registry(), [this](u32 slot) {
        const std::lock_guard lock(watch_mutex_);
        return watch_.judge(slot, registration_->locks());
    });
}

}  // namespace floe::detail
