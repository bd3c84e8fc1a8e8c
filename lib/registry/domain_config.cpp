#include "registry/domain_config.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "config/config.hpp"
#include "platform/accounts.hpp"
#include "platform/process.hpp"

namespace floe::detail {
namespace {

/// Walks every field in stored order. `io.number` and `io.text` either write or read one.
template <class Io, class Self>
void transfer(Io& io, Self& domain_config) {
    const auto groups = [&](auto& grant) {
        io.list(grant.writers, [&](auto& group) { io.number(group); });
        io.list(grant.readers, [&](auto& group) { io.number(group); });
    };
    io.number(domain_config.generation);
    io.number(domain_config.pid_namespace);
    io.number(domain_config.creator);
    groups(domain_config.members);
    io.list(domain_config.grants, groups);

    auto& config = domain_config.config;
    io.text(config.group);
    io.period(config.heartbeat);
    io.number(config.limits.participants);
    io.number(config.limits.publishers);
    io.number(config.limits.subscribers);
    io.number(config.limits.publishers_per_topic);
    io.number(config.limits.subscribers_per_topic);
    io.list(config.segments, [&](auto& segment) {
        io.text(segment.name);
        io.text(segment.reader);
        io.text(segment.writer);
        io.number(segment.commit);
        io.number(segment.lock);
        io.list(segment.pools, [&](auto& pool) {
            io.number(pool.size);
            io.number(pool.count);
        });
    });
}

struct Encoder {
    std::string bytes;

    template <class T>
    void number(T value) {
        const auto wide = static_cast<u64>(value);
        bytes.append(reinterpret_cast<const char*>(&wide), sizeof wide);
    }
    void period(std::chrono::milliseconds value) { number(value.count()); }
    void text(const std::string& value) {
        number(value.size());
        bytes += value;
    }
    template <class T, class Each>
    void list(const std::vector<T>& items, Each each) {
        number(items.size());
        for (const T& item : items) each(item);
    }
};

/// Past the end it reads zeros.
struct Decoder {
    std::string_view bytes;

    u64 next() {
        u64 wide = 0;
        bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&wide), sizeof wide));
        return wide;
    }
    std::size_t length() { return static_cast<std::size_t>(std::min<u64>(next(), bytes.size())); }

    template <class T>
    void number(T& value) {
        value = static_cast<T>(next());
    }
    void period(std::chrono::milliseconds& value) { value = std::chrono::milliseconds(next()); }
    void text(std::string& value) {
        const std::size_t size = length();
        value = bytes.substr(0, size);
        bytes.remove_prefix(value.size());
    }
    template <class T, class Each>
    void list(std::vector<T>& items, Each each) {
        items.resize(length());
        for (T& item : items) each(item);
    }
};

Result<void> add_group(std::vector<gid_t>& groups, const std::string& name) {
    if (name.empty()) return {};
    const auto group = find_group(name);
    if (!group) {
        return Error(Errc::bad_config, concat("there is no group '", name,
                                              "'; create it, or correct the configuration"));
    }
    if (std::find(groups.begin(), groups.end(), *group) == groups.end()) groups.push_back(*group);
    return {};
}

bool in_any(const std::vector<gid_t>& groups) {
    return !groups.empty() &&
           (geteuid() == 0 || std::any_of(groups.begin(), groups.end(), in_group));
}

}  // namespace

Result<DomainConfig> DomainConfig::draw_up(Config config) {
    DomainConfig domain_config{
        std::move(config), unique_number(), detail::pid_namespace(), geteuid(), {}, {}};
    const std::string& general = domain_config.config.group;
    FLOE_TRY(add_group(domain_config.members.writers, general));
    for (const SegmentConfig& segment : domain_config.config.segments) {
        Grant& grant = domain_config.grants.emplace_back();
        FLOE_TRY(add_group(grant.writers, segment.writer.empty() ? general : segment.writer));
        FLOE_TRY(add_group(grant.readers, segment.reader));
        if (!general.empty()) continue;
        FLOE_TRY(add_group(domain_config.members.writers, segment.writer));
        FLOE_TRY(add_group(domain_config.members.writers, segment.reader));
    }
    return domain_config;
}

std::string DomainConfig::encode() const {
    Encoder encoder;
    transfer(encoder, *this);
    encoder.number(stable_hash(encoder.bytes));
    return encoder.bytes;
}

std::optional<DomainConfig> DomainConfig::decode(std::string_view bytes) {
    if (bytes.size() < sizeof(u64)) return std::nullopt;
    Decoder body{bytes.substr(0, bytes.size() - sizeof(u64))};
    if (Decoder{bytes.substr(body.bytes.size())}.next() != stable_hash(body.bytes)) {
        return std::nullopt;
    }
    DomainConfig domain_config;
    transfer(body, domain_config);
    auto config = normalise(std::move(domain_config.config));
    if (!config || config->segments.size() != domain_config.grants.size()) return std::nullopt;
    domain_config.config = std::move(*config);
    return domain_config;
}

bool DomainConfig::admits_this_process() const {
    return members.writers.empty() ? geteuid() == creator : in_any(members.writers);
}

Rights DomainConfig::rights_to(std::size_t segment) const {
    const Grant& grant = grants[segment];
    if (grant.writers.empty() ? geteuid() == creator : in_any(grant.writers)) return Rights::write;
    return in_any(grant.readers) ? Rights::read : Rights::none;
}

std::string DomainConfig::member_groups() const {
    if (!config.group.empty()) return quote(config.group);
    std::string names;
    for (const SegmentConfig& segment : config.segments) {
        for (const std::string& group : {segment.writer, segment.reader}) {
            if (group.empty() || names.find(quote(group)) != std::string::npos) continue;
            names += concat(names.empty() ? "" : ", ", quote(group));
        }
    }
    return names;
}

}  // namespace floe::detail
