#include <set>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "inspect/snapshot.hpp"
#include "platform/domain_locks.hpp"
#include "registry/heartbeat_watch.hpp"
#include "registry/registration.hpp"

namespace floe {
namespace detail {

/// A domain, opened by someone who is no participant.
class Inspector {
public:
    Inspector(std::unique_ptr<Registry> registry, std::unique_ptr<DomainLocks> locks)
        : registry_(std::move(registry)), locks_(std::move(locks)), watch_(*registry_) {}

    static Result<std::unique_ptr<Inspector>> open(const std::string& wanted) {
        const auto domain = choose_domain(wanted);
        if (!domain) return domain.error();
        const auto explained = [&](const Error& error) {
            if (error.code() != Errc::no_such_domain) return error;
            return Error(Errc::no_such_domain,
                         concat("there is no domain '", *domain,
                                "'; start one of its programs, or check the name"));
        };
        auto object = SharedObject::open(registry_name(*domain), SharedObject::Mode::inspect);
        if (!object) return explained(object.error());
        auto registry = Registry::open(*domain, std::move(*object));
        if (!registry) return explained(registry.error());
        auto locks = DomainLocks::inspect(registry_name(*domain));
        if (!locks) return explained(locks.error());
        return std::make_unique<Inspector>(std::move(*registry), std::move(*locks));
    }

    bool is_outdated() const noexcept {
        return registry_->object().was_unlinked() || !locks_->anyone_alive();
    }

    /// Watches until each live participant has either beaten or fallen silent.
    void await_verdicts() {
        // Those who join meanwhile have just shown that they run, and are not waited for.
        std::vector<std::pair<u32, Tenancy>> doubtful;
        for (u32 slot = 0, count = registry_->participant_count(); slot < count; ++slot) {
            const Tenancy tenancy = registry_->heartbeat(slot).tenancy.load();
            if (tenancy.is_open() && locks_->is_alive(slot)) doubtful.emplace_back(slot, tenancy);
        }
        const auto settled = [&](const std::pair<u32, Tenancy>& one) {
            return watch_.has_beaten(one.first) || watch_.is_silent(one.first) ||
                   one.first >= registry_->participant_count() ||
                   registry_->heartbeat(one.first).tenancy.load() != one.second;
        };
        poll_until(never, [&] {
            watch_.look([](u32) {});
            doubtful.erase(std::remove_if(doubtful.begin(), doubtful.end(), settled),
                           doubtful.end());
            return doubtful.empty();
        });
    }

    Snapshot snapshot() {
        watch_.look([](u32) {});
        return take_snapshot(*registry_, [&](u32 slot) { return watch_.judge(slot, *locks_); });
    }

private:
    std::unique_ptr<Registry> registry_;
    std::unique_ptr<DomainLocks> locks_;
    HeartbeatWatch watch_;
};

}  // namespace detail

const char* to_string(Liveness state) noexcept {
    switch (state) {
        case Liveness::alive: return "alive";
        case Liveness::unresponsive: return "unresponsive";
        case Liveness::dead: return "dead";
    }
    return "unknown";
}

Result<Snapshot> inspect(const std::string& domain) noexcept {
    return detail::guarded([&]() -> Result<Snapshot> {
        const auto inspector = detail::Inspector::open(domain);
        if (!inspector) return inspector.error();
        (*inspector)->await_verdicts();
        return (*inspector)->snapshot();
    });
}

Monitor::Monitor(std::string domain) noexcept : domain_(std::move(domain)) {}
Monitor::Monitor(Monitor&&) noexcept = default;
Monitor& Monitor::operator=(Monitor&&) noexcept = default;
Monitor::~Monitor() = default;

Result<Snapshot> Monitor::snapshot() noexcept {
    return detail::guarded([&]() -> Result<Snapshot> {
        if (!inspector_ || inspector_->is_outdated()) {
            inspector_.reset();
            auto opened = detail::Inspector::open(domain_);
            if (!opened) return opened.error();
            inspector_ = std::move(*opened);
        }
        return inspector_->snapshot();
    });
}

Result<std::vector<std::string>> list_domains() noexcept {
    return detail::guarded([]() -> Result<std::vector<std::string>> {
        const std::string prefix = detail::registry_name("");
        std::set<std::string> names;
        for (const std::string& object : detail::list_objects(prefix)) {
            const std::string name =
                object.substr(0, object.find('.', prefix.size())).substr(prefix.size());
            if (!name.empty() && detail::choose_domain(name)) names.insert(name);
        }
        return std::vector<std::string>(names.begin(), names.end());
    });
}

Result<bool> remove_dead_domain(const std::string& domain) noexcept {
    return detail::guarded([&]() -> Result<bool> {
        const auto name = detail::choose_domain(domain);
        if (!name) return name.error();
        return detail::Registration::clear(*name);
    });
}

}  // namespace floe
