#pragma once

#include "runtime/calls.hpp"
#include "runtime/context.hpp"

namespace floe::ros {

/// As over DDS, each request goes to every matching server that there is, and each may answer. With
/// none it goes nowhere. Thread-safe.
class Client {
public:
    Client(const Node& node, std::string service, ServiceType type, const Qos& qos);
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    ~Client() { inbox_->close(); }

    /// Returns its number. It waits for as long as a deep server has no room, or until a shutdown.
    std::int64_t send(const void* request);
    std::optional<Envelope> take(void* response) {
        const auto info = take_call(*inbox_, type_.response, response);
        return info ? std::optional(info->envelope) : std::nullopt;
    }

    bool has_server() const { return !find_seats().empty(); }
    Id id() const { return id_; }
    const Qos& qos() const { return qos_; }
    Inbox& inbox() { return *inbox_; }

private:
    std::vector<std::uint64_t> find_seats() const;
    /// Null if a server of another type has the seat.
    UntypedQueueClient* connect(std::uint64_t seat, std::string attributes = {});
    void send_to(UntypedQueueClient& connection, const Envelope& envelope, const void* request);

    const std::shared_ptr<Context> context_;
    const std::string service_;
    const ServiceType type_;
    const Qos qos_;
    const std::shared_ptr<Inbox> inbox_;
    Id id_ = 0;

    std::mutex sending_;  ///< For all that follows. Taken before the inbox's.
    std::map<std::uint64_t, UntypedQueueClient*> by_seat_;
    std::vector<UntypedQueueClient*> targets_;  ///< Those with a server, as of this version:
    std::uint64_t graph_version_ = 0;
    std::int64_t sent_ = 0;
};

}  // namespace floe::ros
