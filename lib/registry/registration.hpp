#pragma once

#include <memory>
#include <optional>
#include <string>

#include "platform/domain_locks.hpp"
#include "registry/registry.hpp"

namespace floe::detail {

struct JoinRequest {
    std::string domain;
    std::string name;
    std::optional<Config> config;  ///< Normalised. None: the running one, else the built-in one.
    std::optional<Timeout> wait_for_domain;
    std::chrono::nanoseconds timeout;
};

/// A participant's place in a domain: its slot and life lock. The first to take one creates the
/// domain, and the last to give one up removes it.
class Registration {
public:
    static Result<std::unique_ptr<Registration>> join(const JoinRequest& request);

    /// Removes the domain's files unless it is in use. False if it is.
    static Result<bool> clear(const std::string& domain);

    Registration(const Registration&) = delete;
    Registration& operator=(const Registration&) = delete;
    ~Registration();

    const Registry& registry() const noexcept { return *registry_; }
    DomainLocks& locks() const noexcept { return *locks_; }
    u32 slot() const noexcept { return slot_; }
    u32 generation() const noexcept { return tenancy_.generation(); }
    Id id() const noexcept { return id_; }

    /// The whole error for one from `Config::additions_to`.
    Error mismatch(const Error& difference) const;

    /// Whether newcomers can no longer find this domain.
    bool was_unlinked() const noexcept {
        const SharedObject& registry = registry_->object();
        return registry.was_unlinked() ||
               (!registry.facts().same_file(locks_->facts()) && locks_->was_unlinked());
    }

private:
    Registration(std::string domain, std::unique_ptr<DomainLocks> locks) noexcept
        : domain_(std::move(domain)), locks_(std::move(locks)) {}

    // These fail with `no_such_domain` when the join has to start again.
    Result<void> enter(const JoinRequest& request, const DomainConfig& own);
    Result<void> open_running(const JoinRequest& request);
    Result<void> create(const DomainConfig& own);
    Result<void> take_slot(const std::string& name);

    Result<void> check_found(const FileFacts& facts, const DomainConfig& domain_config) const;
    void remove_pools(std::unique_ptr<Registry> deserted, bool others_too) const;
    void remove_if_deserted();

    std::string domain_;
    std::unique_ptr<DomainLocks> locks_;
    std::unique_ptr<Registry> registry_;
    bool may_remove_ = false;
    u32 slot_ = 0;
    Tenancy tenancy_;
    Id id_ = 0;
};

}  // namespace floe::detail
