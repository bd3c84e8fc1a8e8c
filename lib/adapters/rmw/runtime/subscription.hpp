#pragma once

#include "messages/plain_type.hpp"
#include "runtime/context.hpp"
#include "runtime/watches.hpp"

namespace floe::ros {

struct MessageInfo {
    Id publisher = 0;
    std::uint64_t published = 0;  ///< Its number at its publisher, from 1.
    std::uint64_t received = 0;   ///< The same here.
    std::int64_t sent_at = 0;     ///< As `wall_time` gives them.
    std::int64_t taken_at = 0;
};

class TopicQueue;

/// Takes both forms of its type, so that a bag can be played into it. What it cannot read counts as
/// lost. Thread-safe.
class Subscription {
public:
    Subscription(const Node& node, const std::string& topic, const MessageType& type,
                 const Qos& qos, bool ignores_own = false);
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    ~Subscription();

    /// Each gives none if there is no message.
    std::optional<MessageInfo> take(void* message);
    /// `reserve` returns room for so many bytes.
    std::optional<MessageInfo> take_serialized(
        const std::function<std::byte*(std::size_t)>& reserve);
    std::optional<MessageInfo> take_loaned(void*& message);

    bool can_loan() const { return plain_.has_value(); }
    void give_back(const void* message);

    std::size_t publisher_count();
    const Qos& qos() const { return qos_; }
    Context& context() const { return *context_; }
    Inbox& inbox() { return *inbox_; }
    SubscriptionWatch& watch() { return *watch_; }
    /// It follows its publishers' liveliness from the first call on.
    Status& liveliness_changed();

private:
    template <class Read>
    std::optional<MessageInfo> take_with(Read read);

    const std::shared_ptr<Context> context_;
    const std::string topic_;
    const MessageType type_;
    const Qos qos_;
    const std::optional<PlainType> plain_;
    const std::shared_ptr<Inbox> inbox_;
    std::vector<TopicQueue*> queues_;
    std::shared_ptr<SubscriptionWatch> watch_;
    std::mutex liveliness_mutex_;
    std::shared_ptr<LivelinessWatch> liveliness_;
    std::atomic<std::uint64_t> received_{0};
    std::mutex loans_mutex_;
    std::vector<Message> loans_;
};

}  // namespace floe::ros
