#pragma once

#include "registry/registry.hpp"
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
                        .value()) {}

    const detail::Registry* operator->() const { return registry_.get(); }
    const detail::Tables& tables() const { return registry_->tables(); }
    detail::Channel channel(detail::u32 index) const { return tables().channels[index]; }
    detail::Subscription subscriber(detail::u32 index) const { return tables().subscribers[index]; }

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
};

}  // namespace floe::test
