#pragma once

#include "messages/plain_type.hpp"
#include "runtime/context.hpp"
#include "runtime/watches.hpp"

namespace floe::ros {

/// Sends a plain message as its struct, and any other as CDR. Thread-safe.
class Publisher {
public:
    Publisher(const Node& node, const std::string& topic, const MessageType& type, const Qos& qos);
    Publisher(const Publisher&) = delete;
    Publisher& operator=(const Publisher&) = delete;
    ~Publisher() { watch_->clear_callbacks(); }

    /// These three wait for as long as a lossless queue is full, or until a shutdown.
    void publish(const void* message);
    void publish_serialized(Bytes cdr);
    void publish_loaned(void* message);

    bool can_loan() const { return plain_.has_value(); }
    void* borrow();
    void give_back(void* message);

    /// With tools, such as a recorder.
    std::size_t subscription_count();
    Id id() const { return id_; }
    const Qos& qos() const { return qos_; }
    Context& context() const { return *context_; }
    PublisherWatch& watch() { return *watch_; }

private:
    UntypedLoan loan(std::size_t size, std::unique_lock<std::mutex>& lock);
    UntypedLoan find_loan(void* message);
    void send(UntypedLoan loan, std::unique_lock<std::mutex>& lock);

    const std::shared_ptr<Context> context_;
    const MessageType type_;
    const Qos qos_;
    std::mutex mutex_;
    std::optional<PlainType> plain_;
    /// Before the endpoint, so that its lease can be read for as long as that is in the graph.
    std::shared_ptr<PublisherWatch> watch_;
    UntypedPublisher endpoint_;
    const Id id_;
    std::vector<UntypedLoan> loans_;
};

}  // namespace floe::ros
