#include "runtime/publisher.hpp"

#include "messages/definition.hpp"
#include "runtime/patience.hpp"

namespace floe::ros {
namespace {

using namespace std::chrono_literals;

UntypedPublisher open_publisher(const Node& node, const std::string& topic, const MessageType& type,
                                const std::optional<PlainType>& plain, const Qos& qos) {
    PublisherOptions options = publisher_options(node.name(), type.name(), qos, type.hash);
    options.max_loans = plain ? max_handles : 32;
    options.max_block = 10ms;
    return checked(node.context()->participant()->untyped_publisher(
        topic, plain ? plain->sample_type() : serialized_type(type), options));
}

}  // namespace

Publisher::Publisher(const Node& node, const std::string& topic, const MessageType& type,
                     const Qos& qos)
    : context_(node.context()),
      type_(type),
      qos_(qos),
      plain_(PlainType::of(type)),
      endpoint_(open_publisher(node, topic, type, plain_, qos)),
      id_(endpoint_.id()) {
    const Announcement own{Announcement::Kind::publisher, {}, type.name(), qos};
    watch_ = std::make_shared<PublisherWatch>(*context_->participant(), topic, own, id_);
    context_->monitor().add(topic, watch_);
}

UntypedLoan Publisher::loan(std::size_t size, std::unique_lock<std::mutex>& lock) {
    for (Patience patience(*context_, infinite);; lock.lock()) {
        auto loaned = endpoint_.loan(size);
        if (loaned || !qos_.is_strict()) return checked(std::move(loaned));
        lock.unlock();
        patience.bear(loaned.error(), Errc::timed_out);
    }
}

void Publisher::send(UntypedLoan loan, std::unique_lock<std::mutex>& lock) {
    if (plain_) plain_->make_valid(loan.data());
    for (Patience patience(*context_, infinite);;) {
        // NOLINTNEXTLINE(bugprone-use-after-move): a publish that fails leaves the loan alone.
        const auto sent = endpoint_.publish(std::move(loan));
        lock.unlock();
        if (sent) return watch_->note_message();
        patience.bear(sent.error(), Errc::timed_out);
        lock.lock();
    }
}

void Publisher::publish(const void* message) {
    const std::size_t size = plain_ ? type_.size() : serialized_size(type_, message);
    std::unique_lock lock(mutex_);
    UntypedLoan out = loan(size, lock);
    if (plain_) {
        std::memcpy(out.data(), message, size);
    } else {
        serialize(type_, message, {out.data(), size});
    }
    send(std::move(out), lock);
}

void Publisher::publish_serialized(Bytes cdr) {
    std::unique_lock lock(mutex_);
    UntypedLoan out = loan(plain_ ? type_.size() : cdr.size(), lock);
    if (plain_) {
        deserialize(type_, cdr, out.data());
    } else {
        std::copy(cdr.begin(), cdr.end(), out.data());
    }
    send(std::move(out), lock);
}

void* Publisher::borrow() {
    std::unique_lock lock(mutex_);
    if (loans_.size() >= most_loans)
        throw Failure("the publisher has " + std::to_string(most_loans) +
                      " messages on loan; publish or return one");
    UntypedLoan out = loan(type_.size(), lock);
    plain_.value().initialise(out.data());
    return loans_.emplace_back(std::move(out)).data();
}

UntypedLoan Publisher::find_loan(void* message) {
    const auto found = std::find_if(loans_.begin(), loans_.end(),
                                    [&](UntypedLoan& one) { return one.data() == message; });
    if (found == loans_.end())
        throw Failure(
            "the message is not on loan from this publisher; publish or return each loan once");
    UntypedLoan out = std::move(*found);
    loans_.erase(found);
    return out;
}

void Publisher::publish_loaned(void* message) {
    std::unique_lock lock(mutex_);
    send(find_loan(message), lock);
}

void Publisher::give_back(void* message) {
    const std::lock_guard lock(mutex_);
    find_loan(message);
}

std::size_t Publisher::subscription_count() {
    const std::lock_guard lock(mutex_);
    return endpoint_.subscriber_count();
}

}  // namespace floe::ros
