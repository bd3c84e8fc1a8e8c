#include "core/participant/participant_core.hpp"

#include <cerrno>
#include <cstdlib>
#include <mutex>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "config/config.hpp"
#include "inspect/snapshot.hpp"
#include "platform/closing.hpp"
#include "platform/mapping_guard.hpp"
#include "protocol/wakeups.hpp"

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
    if (const char* variable = std::getenv("FLOE_CONFIG"); path.empty() && variable != nullptr) {
        path = variable;
    }
    if (path.empty() && !options.config) {
        path = concat("/etc/floe/", domain, ".toml");
        if (!facts_at(path) && (errno == ENOENT || errno == ENOTDIR))
            return std::optional<Config>();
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
    auto config = choose_config(options, *domain);
    if (!config) return config.error();
    auto registration = Registration::join({*domain, std::string(name), std::move(*config),
                                            options.wait_for_domain, options.registry_timeout});
    if (!registration) return registration.error();

    // A forked child has neither the thread nor the locks, and must leave the parent's entries be.
    std::shared_ptr<ParticipantCore> participant(
        new ParticipantCore(name, std::move(*registration), options), [](ParticipantCore* self) {
            if (self->fork_guard_.inherited()) return;
            close_safely([](void* last) { delete static_cast<ParticipantCore*>(last); }, self);
        });
    if (options.background_thread) {
        FLOE_TRY(participant->heartbeat_.start(
            options.thread, participant->registry().domain_config().config.heartbeat,
            [self = participant.get()] { self->housekeep(); }));
    }
    for (const auto& segment : participant->segments_) FLOE_TRY(segment->prepare());
    return participant;
}

ParticipantCore::ParticipantCore(std::string_view name, std::unique_ptr<Registration> registration,
                                 const ParticipantOptions& options)
    : name_(name),
      registration_(std::move(registration)),
      cleaner_(registration_->registry(), registration_->locks()),
      mutex_(*registration_, cleaner_, shut_down_),
      registry_timeout_(options.registry_timeout),
      log_(options.log),
      watch_(registration_->registry()) {
    for (std::size_t index = 0; index < registry().domain_config().config.segments.size();
         ++index) {
        segments_.push_back(registry().make_segment(index));
    }
}

ParticipantCore::~ParticipantCore() {
    heartbeat_.stop();
    MappingGuard::await_all();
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
        if (is_own(one.tenancy)) one->room.rouse();
    });
    tables().subscribers.for_each([&](const Subscription& one) {
        if (is_own(one.tenancy)) one->bell.rouse();
    });
    errno = interrupted;
}

void ParticipantCore::housekeep() noexcept {
    if (fork_guard_.inherited()) return;
    const u64 beats = registry().heartbeat(registration_->slot()).beats.fetch_add(1, relaxed);
    registry().header().fingerprint.pulse.fetch_add(1, relaxed);
    {
        const std::lock_guard lock(watch_mutex_);
        if (watch_.look([this](u32 slot) { cleaner_.check(slot); })) announce(tables());
    }
    constexpr u64 beats_between_checks = 10;
    if (beats % beats_between_checks == beats_between_checks - 1) check_names();
}

void ParticipantCore::check_names() noexcept {
    if (is_cut_off()) return;
    const bool unlinked = registration_->was_unlinked() ||
                          std::any_of(segments_.begin(), segments_.end(),
                                      [](const auto& segment) { return segment->was_unlinked(); });
    if (!unlinked || cut_off_.exchange(true, std::memory_order_relaxed)) return;
    static_cast<void>(guarded([this] {
        warn(deleted());
        return Result<void>();
    }));
}

void ParticipantCore::warn(const Error& error) const noexcept {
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
    return {Errc::domain_deleted,
            concat("the files of domain '", registry().domain(), "' (",
                   path_of(registry_name(registry().domain())),
                   "*) were deleted while it ran, so its members still talk but newcomers cannot "
                   "reach them; restart every member, and keep clean-up jobs such as systemd's "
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
