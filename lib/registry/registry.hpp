#pragma once

#include <memory>
#include <string>

#include "format/registry.hpp"
#include "protocol/tables.hpp"
#include "registry/domain_config.hpp"

namespace floe::detail {

/// `domain`, else `FLOE_DOMAIN`, else "default". Fails with `bad_name`.
Result<std::string> choose_domain(const std::string& domain);

/// The name of the domain's registry. Its other objects add a dot and more.
std::string registry_name(const std::string& domain);

/// The start of the names of the pools of one life of a domain.
std::string generation_prefix(const std::string& domain, u64 generation);

/// A mapped registry, and checked access to its parts.
class Registry {
public:
    /// Writes a new registry over whatever the object holds.
    static Result<std::unique_ptr<Registry>> create(const std::string& domain,
                                                    std::unique_ptr<SharedObject> object,
                                                    DomainConfig domain_config);

    /// Fails with `no_such_domain` if it is incomplete, `version_mismatch` or `corrupted`.
    static Result<std::unique_ptr<Registry>> open(const std::string& domain,
                                                  std::unique_ptr<SharedObject> object);

    /// Whether the object is a registry of the other back end in which some heart beats.
    static bool is_alive_elsewhere(SharedObject& object);

    const std::string& domain() const noexcept { return domain_; }
    /// The creator's. `Segments` has the pools that were added since.
    const DomainConfig& domain_config() const noexcept { return domain_config_; }
    const Limits& limits() const noexcept { return domain_config_.config.limits; }
    const SharedObject& object() const noexcept { return *object_; }
    RegistryHeader& header() const noexcept { return *at<RegistryHeader>(0); }
    const Tables& tables() const noexcept { return tables_; }

    /// The participant slots at and above this were never used.
    u32 participant_count() const noexcept {
        return std::min(header().participants_used.load(acquire), limits().participants);
    }
    /// `slot` must be below the limit.
    HeartbeatEntry& heartbeat(u32 slot) const noexcept {
        return at<HeartbeatEntry>(plan_.heartbeats)[slot];
    }
    ParticipantEntry& participant(u32 slot) const noexcept {
        return at<ParticipantEntry>(plan_.participants)[slot];
    }
    /// Any slot's participant for a message, such as "'planner' (pid 12)".
    std::string describe(u32 slot) const;

    Id new_id() const noexcept { return header().next_id.fetch_add(1, relaxed); }

    /// The domain's present config. `version` is a value of `grown_config`, and ends as the one
    /// that was read.
    Result<DomainConfig> read_config(Block& version) const;
    /// `index` is that of one of a config's `pools`.
    PoolRecord& pool_record(u32 index) const noexcept { return at<PoolRecord>(plan_.pools)[index]; }
    /// With the mutex held: makes blank records for pools that no config has yet.
    Result<void> add_pool_records(u32 from, u32 to) const;

    ServiceChannel& service_of(const Channel& channel) const noexcept {
        return at<ServiceChannel>(plan_.service_channels)[channel.index];
    }
    ServiceSubscription& service_of(const Subscription& subscription) const noexcept {
        return at<ServiceSubscription>(plan_.service_subscriptions)[subscription.index];
    }

    /// With the mutex held: gives memory to one more entry of a table that is not full.
    Result<Channel> add_channel() const;
    Result<Subscription> add_subscription() const;

    /// How long the heap may grow, and how much of that has memory.
    u64 heap_capacity() const noexcept { return plan_.length - plan_.heap; }
    u64 heap_bytes() const noexcept {
        return std::min(header().heap_bytes.load(relaxed) / granule * granule, heap_capacity());
    }
    /// Gives memory to that part of the heap.
    Result<void> commit_heap(u64 from, u64 to) const;

    /// The error for a value that floe cannot have written, in the part `where`.
    Error corruption(const char* where) const;

private:
    Registry(std::string domain, std::unique_ptr<SharedObject> object, DomainConfig domain_config,
             const RegistryPlan& plan);

    template <class T>
    T* at(u64 offset) const noexcept {
        return reinterpret_cast<T*>(object_->data() + offset);
    }
    /// Gives memory to `T` number `index` of the array at `start`.
    template <class T>
    Result<void> commit_element(u64 start, u32 index) const;
    template <class Entry>
    Result<Occupant<Entry>> add(const Table<Entry>& table, u64 start, Doorbell Entry::*bell) const;

    std::string domain_;
    std::unique_ptr<SharedObject> object_;
    DomainConfig domain_config_;
    RegistryPlan plan_;
    Tables tables_;
};

}  // namespace floe::detail
