#include "registry/registration.hpp"

#include <unistd.h>

#include <cerrno>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "config/config.hpp"
#include "platform/accounts.hpp"
#include "protocol/wakeups.hpp"
#include "registry/cleanup.hpp"

namespace floe::detail {
namespace {

/// Holds the join lock, if it could be had.
class JoinLock {
public:
    /// Enters alone, or not at all.
    explicit JoinLock(DomainLocks& locks)
        : locks_(locks),
          admission_(locks.try_take_join_lock() ? Admission::alone : Admission::none) {}

    /// Enters to join. The timeout is for one holder, so that a crowd of joiners is not mistaken
    /// for a stopped one.
    JoinLock(DomainLocks& locks, std::chrono::nanoseconds timeout) : locks_(locks) {
        constexpr int most_timeouts = 16;
        for (int round = 0; round < most_timeouts; ++round) {
            const std::int64_t holder = locks.join_lock_holder();
            admission_ = locks.take_join_lock(deadline_after(timeout));
            if (admission_ != Admission::none || holder == locks.join_lock_holder()) break;
        }
    }
    JoinLock(const JoinLock&) = delete;
    JoinLock& operator=(const JoinLock&) = delete;
    ~JoinLock() {
        if (*this) locks_.release_join_lock();
    }

    explicit operator bool() const noexcept { return admission_ != Admission::none; }
    bool is_shared() const noexcept { return admission_ == Admission::shared; }

private:
    DomainLocks& locks_;
    Admission admission_ = Admission::none;
};

Error start_again() {
    return {Errc::no_such_domain, "the domain is being replaced", nullptr};
}

Error not_admitted(const std::string& domain, const DomainConfig& domain_config) {
    return {Errc::permission_denied,
            concat(describe_user(geteuid()), " may not join domain '", domain, "' (",
                   path_of(registry_name(domain)), ", made by ",
                   describe_user(domain_config.creator), "); run this process ",
                   domain_config.registry.writers.empty()
                       ? "as that user, or name a group in the configuration"
                       : "in one of the groups " + groups_that_may_join(domain_config))};
}

/// The registry that dead participants left, if it can be read.
std::unique_ptr<Registry> read_leftover(const std::string& domain) {
    auto object = SharedObject::open(registry_name(domain), SharedObject::Mode::inspect);
    return object ? Registry::open(domain, std::move(*object)).value_or(nullptr) : nullptr;
}

std::string list_members(const Registry& registry, std::optional<u32> but) {
    constexpr u32 most_named = 8;
    std::string names;
    u32 count = 0;
    for (u32 slot = 0; slot < registry.participant_count(); ++slot) {
        if (slot == but || !registry.heartbeat(slot).tenancy.load().is_open() ||
            ++count > most_named)
            continue;
        names += concat(count > 1 ? ", " : "", registry.describe(slot));
    }
    return count > most_named ? concat(names, " and ", count - most_named, " more") : names;
}

}  // namespace

Result<std::unique_ptr<Registration>> Registration::join(const JoinRequest& request) {
    const auto own = draw_up(request.config ? *request.config : Config::builtin());
    if (!own) return own.error();
    const std::string name = registry_name(request.domain);
    if (!admits_this_process(*own) && !facts_at(path_of(name))) {
        return not_admitted(request.domain, *own);
    }

    Result<std::unique_ptr<Registration>> outcome = start_again();
    const auto attempt = [&]() -> Result<std::unique_ptr<Registration>> {
        auto locks = DomainLocks::open(name, request.wait_for_domain ? nullptr : &own->registry);
        if (!locks) return locks.error();
        std::unique_ptr<Registration> registration(
            new Registration(request.domain, std::move(*locks)));
        FLOE_TRY(registration->enter(request, *own));
        return registration;
    };
    const auto settled = [&] {
        outcome = attempt();
        return outcome || outcome.error().code() != Errc::no_such_domain;
    };
    // Clearing away a leftover takes a second attempt, however short the timeout.
    const auto patience = request.wait_for_domain.value_or(
        std::max<std::chrono::nanoseconds>(request.timeout, std::chrono::seconds(2)));
    if (settled() || poll_until(deadline_after(patience), settled)) return outcome;
    return Error(Errc::timed_out,
                 concat("domain '", request.domain, "' did not appear within ",
                        in_milliseconds(patience), " ms; ",
                        request.wait_for_domain
                            ? "start the process that creates it, or raise wait_for_domain"
                            : "something keeps deleting or damaging " + path_of(name) + "*"));
}

Result<bool> Registration::clear(const std::string& domain) {
    const std::string name = registry_name(domain);
    // Pools may be left without a registry, and only its join lock keeps new ones from appearing.
    const Grant only_this_user;
    auto locks = DomainLocks::open(name, &only_this_user, Opener::janitor);
    if (!locks) return locks.error();
    Registration janitor(domain, std::move(*locks));
    const JoinLock join_lock(*janitor.locks_);
    if (!join_lock || janitor.locks_->was_unlinked()) return false;
    // As for a joiner, the last participant may leave meanwhile.
    janitor.may_remove_ = janitor.locks_->anyone_alive();
    if (janitor.may_remove_) return false;
    if (auto object = SharedObject::open(name, SharedObject::Mode::inspect);
        object && Registry::is_alive_elsewhere(**object)) {
        return false;
    }
    janitor.remove_pools(read_leftover(domain), true);
    const auto left = list_objects(name + ".");
    const auto other = std::find_if(left.begin(), left.end(), [&](const std::string& one) {
        const auto facts = facts_at(path_of(one));
        return facts && !facts->same_file(janitor.locks_->facts());
    });
    if (!janitor.locks_->remove()) return object_error("remove", name, EPERM);
    if (other != left.end()) return object_error("remove", *other, EPERM);
    return true;
}

Result<void> Registration::enter(const JoinRequest& request, const DomainConfig& own) {
    if (request.wait_for_domain && !locks_->anyone_alive()) return start_again();
    const JoinLock join_lock(*locks_, request.timeout);
    if (!join_lock) {
        return Error(Errc::timed_out,
                     concat("cannot join domain '", domain_, "': the process with pid ",
                            locks_->join_lock_holder(),
                            " has stopped while joining or leaving it; resume or end that "
                            "process"));
    }
    // Whoever held the join lock before may have removed these locks.
    if (locks_->was_unlinked()) return start_again();
    const bool running = locks_->anyone_alive();
    // The last participant may leave while this holds the join lock, and then counts on this to
    // clear up.
    const bool just_made = locks_->facts().owner == geteuid() && locks_->facts().size == 0;
    const bool may_create = !request.wait_for_domain && !join_lock.is_shared();
    may_remove_ = running || !may_create || just_made;
    if (running) {
        FLOE_TRY(open_running(request));
    } else if (may_create) {
        FLOE_TRY(create(own));
    } else {
        return start_again();
    }
    return take_slot(request.name);
}

Result<void> Registration::check_found(const FileFacts& facts,
                                       const DomainConfig& domain_config) const {
    if (!admits_this_process(domain_config)) return not_admitted(domain_, domain_config);
    return check_maker(facts, domain_config.registry, registry_name(domain_));
}

Result<void> Registration::open_running(const JoinRequest& request) {
    auto object = SharedObject::open(registry_name(domain_), SharedObject::Mode::write);
    // Deleted under its participants, who keep their locks to themselves and are told so.
    if (!object && object.error().code() == Errc::no_such_domain && !locks_->was_unlinked()) {
        locks_->remove();
    }
    if (!object) return object.error();
    if (locks_->was_unlinked()) return start_again();
    auto registry = Registry::open(domain_, std::move(*object));
    if (!registry) return registry.error();
    const DomainConfig& running = (*registry)->domain_config();
    FLOE_TRY(check_found((*registry)->object().facts(), running));
    registry_ = std::move(*registry);

    if (!request.config) return {};
    Block version = registry_->header().grown_config.load();
    const auto present = registry_->read_config(version);
    if (!present) return present.error();
    const auto additions = request.config->additions_to(present->config);
    if (!additions) return mismatch(additions.error());
    return {};
}

Error Registration::mismatch(const Error& difference) const {
    if (difference.code() != Errc::config_mismatch) return difference;
    Cleaner(*registry_, *locks_).check_all();
    return {
        Errc::config_mismatch,
        concat("domain '", domain_, "' runs with another configuration: ", difference.message(),
               "; use the same one, or first stop its participants ",
               list_members(*registry_, tenancy_.is_open() ? std::optional(slot_) : std::nullopt))};
}

Result<void> Registration::create(const DomainConfig& own) {
    const std::string name = registry_name(domain_);
    auto object = SharedObject::open(name, SharedObject::Mode::write);
    if (!object && object.error().code() == Errc::no_such_domain && !locks_->was_unlinked()) {
        object = SharedObject::create(name, own.registry);
    }
    if (!object) return object.error();
    if (locks_->was_unlinked()) return start_again();
    const FileFacts& facts = (*object)->facts();
    FLOE_TRY(check_found(facts, own));
    if (Registry::is_alive_elsewhere(**object)) {
        may_remove_ = false;
        const auto foreign = Registry::open(domain_, std::move(*object));
        return foreign ? start_again() : foreign.error();
    }

    may_remove_ = true;
    remove_pools(read_leftover(domain_), true);
    // A fresh file is best, since an inspector may still read the old one. Another user's has to
    // be reused in place.
    const bool ours = facts.owner == geteuid() || geteuid() == 0;
    if (ours && facts.size != 0) {
        locks_->remove();
        return start_again();
    }
    // It may have been made by another joiner, for another configuration.
    if (ours) FLOE_TRY((*object)->apply(own.registry));
    auto registry = Registry::create(domain_, std::move(*object), own);
    if (!registry) return registry.error();
    registry_ = std::move(*registry);
    return {};
}

Result<void> Registration::take_slot(const std::string& name) {
    const u32 capacity = registry_->limits().participants;
    for (const bool last_pass : {false, true}) {
        if (last_pass) Cleaner(*registry_, *locks_).check_all();
        for (slot_ = 0; slot_ < capacity; ++slot_) {
            HeartbeatEntry& heartbeat = registry_->heartbeat(slot_);
            if (!heartbeat.tenancy.load().is_closed() || !locks_->claim(slot_)) continue;
            // Another joiner may have come before the claim, and even died. Its life lock must then
            // stay free, or it would pass for alive.
            const Tenancy last = heartbeat.tenancy.load();
            if (!last.is_closed()) continue;
            const auto begun = locks_->begin_life(slot_);
            if (!begun) return begun.error();
            if (!*begun) continue;

            id_ = registry_->new_id();
            ParticipantEntry& entry = registry_->participant(slot_);
            entry.id.store(id_, release);
            entry.pid.store(static_cast<u32>(getpid()), release);
            entry.lock_stage.store(static_cast<u32>(LockStage::outside), relaxed);
            entry.name.store(name);
            Atomic<u32>& used = registry_->header().participants_used;
            for (u32 seen = used.load(relaxed);
                 seen <= slot_ && !used.compare_exchange_weak(seen, slot_ + 1, acq_rel);) {
            }
            tenancy_ = last.successor(slot_);
            heartbeat.thread.store(0, relaxed);
            heartbeat.tenancy.store(tenancy_);
            announce(registry_->tables());
            return {};
        }
    }
    return Error(Errc::limit_reached,
                 concat("domain '", domain_, "' has its ", capacity,
                        " participants; end one, or raise [limits] participants"));
}

Registration::~Registration() {
    if (tenancy_.is_open()) {
        registry_->heartbeat(slot_).tenancy.move(tenancy_, Phase::closed);
        announce(registry_->tables());
    }
    locks_->end_life();
    // After `chroot` the names of its objects may be another domain's.
    if (!may_remove_ || !locks_->is_in_reach()) return;
    static_cast<void>(guarded([this] {
        remove_if_deserted();
        return Result<void>();
    }));
}

// Another generation may still have participants, whose registry was deleted under them.
void Registration::remove_pools(std::unique_ptr<Registry> deserted, bool others_too) const {
    const std::string own = deserted != nullptr
                                ? generation_prefix(domain_, deserted->domain_config().generation)
                                : "/";
    deserted.reset();  // So that there is a descriptor for the listing.
    for (const std::string& name : list_objects(registry_name(domain_) + ".")) {
        const auto facts = facts_at(path_of(name));
        if (!facts || facts->same_file(locks_->facts())) continue;
        if (name.compare(0, own.size(), own) == 0) {
            remove_object(name);
        } else if (others_too) {
            unlink_object(name);
        }
    }
}

// It never waits. Whoever holds the join lock either becomes a participant, or comes here after
// letting go.
void Registration::remove_if_deserted() {
    while (!locks_->anyone_alive()) {
        const JoinLock join_lock(*locks_);
        if (!join_lock) return;
        if (locks_->anyone_alive()) continue;
        // The registry goes last, since its join lock keeps a successor's pools from appearing.
        remove_pools(std::move(registry_), !locks_->was_unlinked());
        if (!locks_->was_unlinked()) locks_->remove();
        return;
    }
}

}  // namespace floe::detail
