#pragma once

#include <array>
#include <forward_list>

#include "registry/registry.hpp"

namespace floe::detail {

/// A domain's segments as this process sees them. Joiners add segments and pools, so the list
/// grows, and what is in it stays where it is. Thread-safe.
class Segments {
public:
    /// Those that the domain was created with, and this process's present rights to them.
    explicit Segments(const Registry& registry);

    /// Changes with each addition to the domain, before `update` has seen that.
    const BlockCell& version() const noexcept { return registry_.header().grown_config; }
    /// Catches up with the additions. It costs two loads if there are none.
    Result<void> update() noexcept {
        if (version().load().bits() == seen_.load(acquire)) return {};
        return reread();
    }

    /// As of the last `update`. It lasts as long as this object.
    const DomainConfig& config() const noexcept { return *config_.load(acquire); }
    const Credentials& credentials() const noexcept { return credentials_; }

    u32 size() const noexcept { return size_.load(acquire); }  // Pairs with `adopt`.
    Segment& operator[](u32 index) const noexcept { return *segments_[index]; }

    /// Calls `visit(segment, number)` for each pool that shrinks, has been used, and may be written
    /// by this process, until that returns true.
    template <class Visit>
    bool any_to_tend(Visit visit) const {
        for (u32 index = 0; index < size(); ++index) {
            Segment& segment = *segments_[index];
            if (!segment.shrinks() || segment.rights() != Rights::write) continue;
            for (u32 number = 0; number < segment.pool_count(); ++number) {
                if (segment.record(number).token.load(relaxed) != 0 && visit(segment, number)) {
                    return true;
                }
            }
        }
        return false;
    }

    /// Lets go of the extents that have lost their memory.
    void unmap_cold() const noexcept;

private:
    Result<void> reread() noexcept;
    void adopt(const DomainConfig& config);

    const Registry& registry_;
    const Credentials credentials_;
    std::atomic<u64> seen_{0};  ///< The version.
    std::atomic<const DomainConfig*> config_;
    std::atomic<u32> size_{0};
    std::array<std::unique_ptr<Segment>, Config::max_segments> segments_;

    Mutex mutex_;  ///< For changing any of it.
    std::forward_list<DomainConfig> grown_;
    std::size_t pools_adopted_ = 0;
};

}  // namespace floe::detail
