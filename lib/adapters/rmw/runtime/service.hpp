#pragma once

#include <unordered_map>

#include "runtime/calls.hpp"
#include "runtime/context.hpp"

namespace floe::ros {

/// A server, in the first free seat of its name. Thread-safe.
class Service {
public:
    Service(const Node& node, const std::string& name, ServiceType type, const Qos& qos);
    Service(const Service&) = delete;
    Service& operator=(const Service&) = delete;
    ~Service() { inbox_->close(); }

    std::optional<Envelope> take(void* request);
    /// Does nothing if the client has gone. Throws `TimedOut` if a deep one makes no room.
    void respond(const Envelope& request, const void* response);

    const Qos& qos() const { return qos_; }
    Inbox& inbox() { return *inbox_; }

private:
    const std::shared_ptr<Context> context_;
    const ServiceType type_;
    const Qos qos_;
    const std::shared_ptr<Inbox> inbox_;
    UntypedServer& server_;
    /// floe's way back to each client. The inbox's lock guards it.
    std::unordered_map<Id, Call> callers_;
    std::size_t tidy_at_ = 64;
};

}  // namespace floe::ros
