#pragma once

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

    std::optional<CallInfo> take(void* request) {
        return take_call(*inbox_, type_.request, request);
    }
    /// Does nothing if the client has gone. Throws `TimedOut` if a deep one makes no room.
    void respond(const CallInfo& request, const void* response);

    const Qos& qos() const { return qos_; }
    Inbox& inbox() { return *inbox_; }

private:
    const std::shared_ptr<Context> context_;
    const ServiceType type_;
    const Qos qos_;
    const std::shared_ptr<Inbox> inbox_;
    UntypedServer& server_;
};

}  // namespace floe::ros
