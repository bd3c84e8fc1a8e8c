#include "registry/registry.hpp"

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "platform/backend.hpp"
#include "platform/doorbell.hpp"
#include "platform/robust_mutex.hpp"
#include "protocol/description.hpp"

namespace floe::detail {
namespace {

constexpr u32 word_bits = 8 * sizeof(void*);
constexpr u32 max_config_bytes = 1 << 17;

/// By atomic stores: once a stray write has lowered a table's size, its next entry has readers.
template <class Entry>
void blank(Entry& entry) noexcept {
    static_assert(sizeof entry % sizeof(u64) == 0);
    auto* words = reinterpret_cast<Atomic<u64>*>(&entry);
    for (std::size_t at = 0; at < sizeof entry / sizeof(u64); ++at) words[at].store(0, relaxed);
}

std::string describe_build(u32 version, const std::string& libc, u32 bits,
                           const std::string& platform) {
    return concat("layout version ", version, ", ", libc, ", ", bits, "-bit, ", platform,
                  " back end");
}

Result<void> check_fingerprint(const Fingerprint& found, const std::string& domain) {
    const std::string theirs = describe_build(found.version.load(relaxed), found.libc.load(),
                                              found.word_bits.load(relaxed), found.backend.load());
    const std::string ours =
        describe_build(layout_version, backend::libc, word_bits, backend::name);
    if (theirs == ours) return {};
    return Error(Errc::version_mismatch,
                 concat("domain '", domain, "' runs with ", theirs, ", and this program has ", ours,
                        "; build all its participants alike, or choose another domain"));
}

Error corruption_in(const std::string& domain, const char* where) {
    return {Errc::corrupted, concat("something has overwritten ", where, " of domain '", domain,
                                    "' (", path_of(registry_name(domain)),
                                    "); restart every participant, and look for a stray write")};
}

Error no_room(const std::string& name, u64 bytes, int reason) {
    if (reason != ENOSPC) return object_error("grow", name, reason);
    return {Errc::out_of_memory,
            concat("the registry ", path_of(name), " needs ", bytes, " more bytes, and ",
                   backend::directory, " is full; enlarge it, or delete what is not needed")};
}

}  // namespace

Result<std::string> choose_domain(const std::string& domain) {
    const char* variable = std::getenv("FLOE_DOMAIN");
    std::string name = !domain.empty()                            ? domain
                       : variable != nullptr && *variable != '\0' ? variable
                                                                  : "default";
    constexpr std::size_t max_length = 64;
    constexpr const char* allowed =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    if (name.size() <= max_length && name.find_first_not_of(allowed) == std::string::npos) {
        return name;
    }
    return Error(Errc::bad_name,
                 concat("the domain name '", name.substr(0, 2 * max_length), "' (", name.size(),
                        " bytes", domain.empty() ? ", from FLOE_DOMAIN" : "",
                        ") is not allowed; use up to 64 letters, digits, '_' and '-'"));
}

std::string registry_name(const std::string& domain) {
    return "floe." + domain;
}

std::string generation_prefix(const std::string& domain, u64 generation) {
    return concat(registry_name(domain), ".", generation % 1'000'000'000, ".");
}

Registry::Registry(std::string domain, std::unique_ptr<SharedObject> object,
                   DomainConfig domain_config, const RegistryPlan& plan)
    : domain_(std::move(domain)),
      object_(std::move(object)),
      domain_config_(std::move(domain_config)),
      plan_(plan),
      tables_{{at<Row>(plan.channel_rows), at<Atomic<u64>>(plan.channel_tags),
               at<ChannelEntry>(plan.channels), &header().channels_used, limits().publishers},
              {at<Row>(plan.subscription_rows), at<Atomic<u64>>(plan.subscription_tags),
               at<SubscriptionEntry>(plan.subscriptions), &header().subscriptions_used,
               limits().subscribers},
              {object_.get(), plan.heap},
              limits().subscribers_per_topic,
              2 * limits().publishers_per_topic} {}

Result<std::unique_ptr<Registry>> Registry::create(const std::string& domain,
                                                   std::unique_ptr<SharedObject> object,
                                                   DomainConfig domain_config) {
    const std::string encoded = encode_domain_config(domain_config);
    const RegistryPlan plan(domain_config.config.limits, encoded.size());
    FLOE_TRY(object->map(plan.length));
    // The second makes it reach to the heap, so that every entry is at least within the object.
    const u64 bytes = plan.pools + domain_config.pools.size() * sizeof(PoolRecord);
    int refused = object->commit_only(0, bytes);
    if (refused == 0) refused = object->commit_only(plan.heap - 1, plan.heap);
    if (refused != 0) return no_room(object->name(), bytes, refused);
    // It may be another user's leftover.
    if (object->facts().size != 0) {
        std::memset(object->data(), 0, static_cast<std::size_t>(bytes));
    }

    std::unique_ptr<Registry> registry(
        new Registry(domain, std::move(object), std::move(domain_config), plan));
    RegistryHeader& header = registry->header();
    if (const int reason = RobustMutex(header.mutex).create()) {
        return object_error("make a robust mutex in", registry_name(domain), reason);
    }
    encoded.copy(registry->at<char>(sizeof header), encoded.size());
    header.config_bytes.store(static_cast<u32>(encoded.size()), relaxed);
    header.next_id.store((registry->domain_config_.generation >> 12) + 1, relaxed);
    Fingerprint& fingerprint = header.fingerprint;
    fingerprint.version.store(layout_version, relaxed);
    fingerprint.word_bits.store(word_bits, relaxed);
    fingerprint.heartbeat_ms.store(
        static_cast<u64>(registry->domain_config_.config.heartbeat.count()), relaxed);
    fingerprint.libc.store(backend::libc);
    fingerprint.backend.store(backend::name);
    fingerprint.magic.store(Fingerprint::floe, release);  // Pairs with `open`.
    return registry;
}

Result<std::unique_ptr<Registry>> Registry::open(const std::string& domain,
                                                 std::unique_ptr<SharedObject> object) {
    FLOE_TRY(object->map(sizeof(RegistryHeader) + max_config_bytes));
    if (object->starts_blank() || !object->covers(sizeof(Fingerprint))) {
        return object_error("read", object->name(), ENOENT);
    }
    const auto& header = *reinterpret_cast<const RegistryHeader*>(object->data());
    const u64 magic = header.fingerprint.magic.load(acquire);
    if (magic == 0) return object_error("read", object->name(), ENOENT);
    if (magic != Fingerprint::floe) return corruption_in(domain, "the header");
    FLOE_TRY(check_fingerprint(header.fingerprint, domain));

    if (!object->covers(sizeof header)) return corruption_in(domain, "the header");
    const u32 bytes = header.config_bytes.load(relaxed);
    if (!object->covers(u64{sizeof header} + bytes)) return corruption_in(domain, "the header");
    auto domain_config =
        read_domain_config(std::string(reinterpret_cast<const char*>(&header + 1), bytes));
    if (!domain_config) return corruption_in(domain, "the configuration");

    const RegistryPlan plan(domain_config->config.limits, bytes);
    FLOE_TRY(object->map(plan.length));
    if (!object->covers(plan.heap)) return corruption_in(domain, "the tables");
    return std::unique_ptr<Registry>(
        new Registry(domain, std::move(object), std::move(*domain_config), plan));
}

bool Registry::is_alive_elsewhere(SharedObject& object) {
    if (object.starts_blank()) return false;
    if (!object.map(sizeof(Fingerprint)) || !object.covers(sizeof(Fingerprint))) return false;
    const auto& found = *reinterpret_cast<const Fingerprint*>(object.data());
    if (found.magic.load(acquire) != Fingerprint::floe || found.backend.equals(backend::name)) {
        return false;
    }
    const u64 pulse = found.pulse.load(relaxed);
    const auto period =
        std::min(std::chrono::milliseconds(static_cast<u32>(found.heartbeat_ms.load(relaxed))),
                 Config::max_heartbeat);
    return poll_until(deadline_after(period + std::chrono::milliseconds(500)),
                      [&] { return found.pulse.load(relaxed) != pulse; });
}

std::string Registry::describe(u32 slot) const {
    if (slot >= limits().participants) return "an unknown participant";
    const ParticipantEntry& entry = participant(slot);
    return concat(quote(entry.name.load()), " (pid ", entry.pid.load(relaxed), ")");
}

Result<DomainConfig> Registry::read_config(Block& version) const {
    // The block of an older one may be reused while this reads it, which fails the checksum.
    for (u32 tries = 0; version && tries < PoolRecord::most; ++tries) {
        if (version.bytes() <= max_config_bytes) {
            auto config = read_domain_config(load_bytes(tables_.heap, version));
            if (config && config->generation == domain_config_.generation)
                return std::move(*config);
        }
        const Block tried = std::exchange(version, header().grown_config.load());
        if (tried == version) break;
    }
    if (version) return corruption("the configuration");
    return domain_config_;
}

Result<void> Registry::add_pool_records(u32 from, u32 to) const {
    for (u32 index = from; index < to; ++index) {
        FLOE_TRY(commit_element<PoolRecord>(plan_.pools, index));
        blank(pool_record(index));
    }
    return {};
}

template <class T>
Result<void> Registry::commit_element(u64 start, u32 index) const {
    const u64 offset = start + u64{index} * sizeof(T);
    const int reason = object_->commit_only(offset, offset + sizeof(T));
    if (reason != 0) return no_room(object_->name(), sizeof(T), reason);
    return {};
}

// The table's size is the only commit.
template <class Entry>
Result<Occupant<Entry>> Registry::add(const Table<Entry>& table, u64 start,
                                      Doorbell Entry::*bell) const {
    const u32 index = table.size();
    if (index == table.capacity) return corruption("a table's size");
    FLOE_TRY(commit_element<Entry>(start, index));
    Entry& entry = table.entries[index];
    destroy(entry.*bell);  // In case another made it, and died before the commit.
    blank(entry);
    FLOE_TRY(detail::create(entry.*bell));
    table.used->store(index + 1, release);  // Pairs with `Table::size`.
    const Occupant<Entry> added = table[index];
    if (!added) return corruption("a table");
    return added;
}

Result<Channel> Registry::add_channel() const {
    FLOE_TRY(commit_element<ServiceChannel>(plan_.service_channels, tables_.channels.size()));
    return add(tables_.channels, plan_.channels, &ChannelEntry::room);
}

Result<Subscription> Registry::add_subscription() const {
    const u32 index = tables_.subscriptions.size();
    FLOE_TRY(commit_element<ServiceSubscription>(plan_.service_subscriptions, index));
    return add(tables_.subscriptions, plan_.subscriptions, &SubscriptionEntry::bell);
}

Result<void> Registry::commit_heap(u64 from, u64 to) const {
    const int reason = object_->commit(plan_.heap + from, plan_.heap + to);
    if (reason != 0) return no_room(object_->name(), to - from, reason);
    return {};
}

Error Registry::corruption(const char* where) const {
    return corruption_in(domain_, where);
}

}  // namespace floe::detail
