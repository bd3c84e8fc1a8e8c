#pragma once

#include "platform/robust_mutex.hpp"
#include "protocol/ring.hpp"
#include "registry/segments.hpp"
#include "support/domain.hpp"

namespace floe::test {

/// A running domain's registry, for tests that stage or watch its inner state.
class Insides {
public:
    explicit Insides(const TestDomain& domain)
        : registry_(detail::Registry::open(domain.name(), detail::SharedObject::open(
                                                              detail::registry_name(domain.name()),
                                                              detail::SharedObject::Mode::write)
                                                              .value())
                        .value()),
          segments_(*registry_) {}

    const detail::Registry* operator->() const { return registry_.get(); }
    const detail::Tables& tables() const { return registry_->tables(); }
    detail::Channel channel(detail::u32 index) const { return tables().channels[index]; }
    detail::Subscription subscriber(detail::u32 index) const {
        return tables().subscriptions[index];
    }

    detail::Segment& segment(detail::u32 index) const {
        segments_.update().value();
        return segments_[index];
    }

    /// Makes it seem that every chunk of the lazy pools was last used that long ago.
    void backdate(std::chrono::milliseconds age) const {
        segments_.update().value();
        segments_.any_to_tend([&](detail::Segment& segment, detail::u32 number) {
            const detail::Pool& pool = *segment.pool(number).value();
            for (detail::u32 index = 0; index < pool.issued(); ++index) {
                auto& usage = pool.header(index).usage;
                usage = detail::Usage(usage).idle_for(static_cast<detail::u32>(age.count())).bits();
            }
            pool.record().rounds = 0;  // So that the next participant to look starts a round.
            return false;
        });
    }

    /// That subscriber's first link and pin. It must have them.
    detail::Link& link(detail::u32 index) const {
        return *tables().heap.element(subscriber(index)->links, 0);
    }
    std::uint64_t pin(detail::u32 index) const {
        return *tables().heap.find<detail::Atomic<std::uint64_t>>(subscriber(index)->pins.load());
    }
    bool has_link(detail::u32 index) const {
        return subscriber(index) && tables().link_count(subscriber(index)) != 0;
    }
    detail::Ring ring(detail::u32 index) const { return {tables().heap, *channel(index).entry}; }
    detail::RobustMutex mutex() const { return detail::RobustMutex(registry_->header().mutex); }

    bool someone_holds_the_mutex() const { return someone_is(detail::LockStage::holding); }
    bool someone_is(detail::LockStage stage) const {
        for (detail::u32 slot = 0; slot < registry_->participant_count(); ++slot) {
            if (registry_->participant(slot).lock_stage.load() == static_cast<detail::u32>(stage)) {
                return true;
            }
        }
        return false;
    }

private:
    std::unique_ptr<detail::Registry> registry_;
    mutable detail::Segments segments_;
};

}  // namespace floe::test
