#include "runtime/subscription.hpp"

#include "runtime/topic_queue.hpp"

namespace floe::ros {
namespace {

/// What a deep subscription has in shared memory for a publisher that does not wait. It has to last
/// only until the relay's thread runs.
constexpr std::uint64_t burst_depth = 8192;

}  // namespace

Subscription::Subscription(const Node& node, const std::string& topic, const MessageType& type,
                           const Qos& qos, bool ignores_own)
    : context_(node.context()),
      topic_(topic),
      type_(type),
      qos_(qos),
      plain_(PlainType::of(type)),
      inbox_(context_->make_inbox("topic '" + topic + "'", qos, true)) {
    const Announcement own{
        Announcement::Kind::subscription, node.name(), type.name(), qos, 0, type.hash};
    const auto subscribe = [&](Publishers publishers, std::string attributes) {
        SubscriberOptions options;
        options.history = qos.transient_local ? qos.shared_depth() : 0;
        options.max_held = max_handles;
        options.ignore_own = ignores_own;
        options.attributes = std::move(attributes);
        options.terms = request(own.type, qos, publishers);
        const Delivery delivery{publishers == Publishers::strict, qos.shared_depth()};
        auto subscriber =
            checked(context_->participant()->untyped_subscriber(topic, delivery, options));
        // If the registry has no room for that, what the queue loses is still reported.
        if (qos.is_deep() && !delivery.lossless)
            static_cast<void>(subscriber.deepen(
                static_cast<std::uint32_t>(std::min(qos.capacity(), burst_depth))));
        queues_.push_back(&inbox_->add(std::make_unique<TopicQueue>(
            std::move(subscriber), qos,
            plain_ ? std::optional(plain_->sample_type()) : std::nullopt)));
    };
    try {
        // The queue that the graph shows comes last, so that nobody sees half a subscription.
        if (qos.is_strict()) subscribe(Publishers::strict, {});
        subscribe(qos.is_strict() ? Publishers::others : Publishers::all, own.encode());
        watch_ = std::make_shared<SubscriptionWatch>(own, inbox_);
        context_->monitor().add(topic, watch_);
    } catch (...) {
        inbox_->close();
        throw;
    }
}

Subscription::~Subscription() {
    inbox_->message_lost->set_callback({});
    inbox_->deadline_missed->set_callback({});
    if (liveliness_) liveliness_->liveliness.changed->set_callback({});
    watch_->matches.clear_callbacks();
    inbox_->close();
}

Status& Subscription::liveliness_changed() {
    const std::lock_guard lock(liveliness_mutex_);
    if (!liveliness_) {
        const Announcement own{Announcement::Kind::subscription, {}, type_.name(), qos_};
        auto watch = std::make_shared<LivelinessWatch>(*context_->participant(), topic_, own);
        context_->monitor().add(topic_, watch);
        liveliness_ = std::move(watch);
    }
    return *liveliness_->liveliness.changed;
}

/// `read` gets a message that is CDR or a valid struct, and may throw `Malformed`.
template <class Read>
std::optional<MessageInfo> Subscription::take_with(Read read) {
    while (auto message = inbox_->take()) {
        try {
            if (message->form == Message::Form::foreign)
                throw Malformed("its fields are not those of " + type_.name() + " here");
            if (message->form == Message::Form::plain && !plain_->is_valid(message->bytes.data()))
                throw Malformed("a bool in it is neither true nor false");
            MessageInfo info{message->publisher, message->sequence + 1};
            const Duration age = std::max(Clock::now() - message->sent, Duration::zero());
            info.taken_at = wall_time();
            info.sent_at = info.taken_at - age.count();
            read(*message);
            info.received = ++received_;
            return info;
        } catch (const Malformed& error) {
            inbox_->reject(error.what());
        }
    }
    return std::nullopt;
}

std::optional<MessageInfo> Subscription::take(void* message) {
    return take_with([&](const Message& in) {
        if (in.form == Message::Form::plain) {
            std::memcpy(message, in.bytes.data(), type_.size());
            plain_->make_valid(
                static_cast<std::byte*>(message));  // A peer may have changed it since.
        } else {
            deserialize(type_, in.bytes, message);
        }
    });
}

std::optional<MessageInfo> Subscription::take_serialized(
    const std::function<std::byte*(std::size_t)>& reserve) {
    return take_with([&](const Message& in) {
        if (in.form == Message::Form::plain) {
            const std::size_t size = serialized_size(type_, in.bytes.data());
            serialize(type_, in.bytes.data(), {reserve(size), size});
        } else {
            std::copy(in.bytes.begin(), in.bytes.end(), reserve(in.bytes.size()));
        }
    });
}

std::optional<MessageInfo> Subscription::take_loaned(void*& message) {
    if (const std::lock_guard lock(loans_mutex_); loans_.size() >= most_loans)
        throw Failure("the subscription has " + std::to_string(most_loans) +
                      " messages on loan; return one");
    return take_with([&](Message& in) {
        if (in.form == Message::Form::serialized) {
            Message decoded;
            decoded.copy = std::make_unique<std::byte[]>(type_.size());
            deserialize(type_, in.bytes, decoded.copy.get());
            decoded.bytes = {decoded.copy.get(), type_.size()};
            in = std::move(decoded);
        }
        const std::lock_guard lock(loans_mutex_);
        message = const_cast<std::byte*>(loans_.emplace_back(std::move(in)).bytes.data());
    });
}

void Subscription::give_back(const void* message) {
    const std::lock_guard lock(loans_mutex_);
    const auto found = std::find_if(loans_.begin(), loans_.end(), [&](const Message& one) {
        return one.bytes.data() == message;
    });
    if (found == loans_.end())
        throw Failure("the message is not on loan from this subscription; return each loan once");
    loans_.erase(found);
}

std::size_t Subscription::publisher_count() {
    const auto lock = inbox_->lock();
    std::size_t count = 0;
    for (const TopicQueue* queue : queues_) count += queue->endpoint.publisher_count();
    return count;
}

}  // namespace floe::ros
