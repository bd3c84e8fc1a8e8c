#include <cstring>
#include <set>

#include "chunk.hpp"
#include "names.hpp"
#include "runtime.hpp"
#include "source.hpp"

namespace floe::iox {
namespace {

/// The service that `endpoint` offers in that pattern, if any.
std::optional<iox_service_description_t> offer_of(const EndpointInfo& endpoint,
                                                  iox_MessagingPattern pattern) {
    const Role role = pattern == MessagingPattern_PUB_SUB ? Role::publisher : Role::server;
    if (endpoint.role != role || !endpoint.type ||
        endpoint.type->payload.name != TypeTraits<ChunkByte>::name) {
        return std::nullopt;
    }
    return Service::parse(endpoint.topic);
}

/// Calls `visit` once for each offered service that matches. A null name matches any.
template <class Visit>
void find_services(const char* service, const char* instance, const char* event,
                   iox_MessagingPattern pattern, Visit visit) {
    const auto fits = [](const char* wanted, const char* name) {
        return wanted == nullptr || std::strncmp(wanted, name, longest_name) == 0;
    };
    std::set<std::string> seen;
    for (const EndpointInfo& endpoint : or_die(participant()->find())) {
        const auto offer = offer_of(endpoint, pattern);
        if (offer && fits(service, offer->serviceString) && fits(instance, offer->instanceString) &&
            fits(event, offer->eventString) && seen.insert(endpoint.topic).second) {
            visit(*offer);
        }
    }
}

class IoxServiceDiscovery final : public Source {
public:
    IoxServiceDiscovery()
        : Source(Kind::service_discovery), changes_(or_die(participant()->discovery())) {}
    ~IoxServiceDiscovery() override { leave_reactors(); }

    bool take_event() noexcept override {
        const Lock lock(mutex_);
        bool changed = false;
        while (changes_) {
            const auto change = changes_->take();
            if (!change) break;
            if (change->what == Happening::unresponsive || change->what == Happening::recovered)
                continue;
            changed = changed || offer_of(change->endpoint, MessagingPattern_PUB_SUB) ||
                      offer_of(change->endpoint, MessagingPattern_REQ_RES);
        }
        return changed;
    }

    void leave() noexcept override {
        if (const Lock lock = lock_at_exit(mutex_)) changes_.reset();
    }

private:
    void wire_all(bool on) noexcept override { wire(changes_, on); }

    std::optional<Discovery> changes_;  ///< Until the process exits.
};

}  // namespace
}  // namespace floe::iox

using namespace floe::iox;

iox_service_discovery_t iox_service_discovery_init(iox_service_discovery_storage_t* storage) {
    return create<iox_service_discovery_t, IoxServiceDiscovery>(storage);
}

void iox_service_discovery_deinit(iox_service_discovery_t self) {
    destroy(self);
}

uint64_t iox_service_discovery_find_service(iox_service_discovery_t /*self*/, const char* service,
                                            const char* instance, const char* event,
                                            iox_service_description_t* out, uint64_t capacity,
                                            uint64_t* missed, iox_MessagingPattern pattern) {
    uint64_t found = 0;
    find_services(service, instance, event, pattern, [&](const iox_service_description_t& offer) {
        if (found < capacity) (&output(out))[found] = offer;
        ++found;
    });
    const uint64_t written = std::min(found, capacity);
    if (missed != nullptr) *missed = found - written;
    return written;
}

void iox_service_discovery_find_service_apply_callable(iox_service_discovery_t /*self*/,
                                                       const char* service, const char* instance,
                                                       const char* event,
                                                       void (*callable)(iox_service_description_t),
                                                       iox_MessagingPattern pattern) {
    if (callable != nullptr) find_services(service, instance, event, pattern, callable);
}

void iox_service_discovery_find_service_apply_callable_with_context_data(
    iox_service_discovery_t /*self*/, const char* service, const char* instance, const char* event,
    void (*callable)(iox_service_description_t, void*), void* context,
    iox_MessagingPattern pattern) {
    if (callable == nullptr) return;
    find_services(service, instance, event, pattern,
                  [&](const iox_service_description_t& offer) { callable(offer, context); });
}
