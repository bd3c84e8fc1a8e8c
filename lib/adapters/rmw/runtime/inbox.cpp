#include "runtime/inbox.hpp"

#include "runtime/wait_set.hpp"

namespace floe::ros {
namespace {

/// A deep inbox leaves so many in shared memory, so that a reader that keeps up gets no copies.
constexpr std::uint64_t spared_from_backlog = 4;

}  // namespace

Inbox::Inbox(Options options, std::shared_ptr<Relay> relay)
    : options_(std::move(options)),
      relay_(std::move(relay)),
      is_relayed_(options_.qos.is_deep()),
      deadline_(options_.is_topic ? options_.qos.deadline : infinite) {}

void Inbox::add_queue(std::unique_ptr<Queue> queue) {
    const std::lock_guard lock(mutex_);
    queues_.reserve(queues_.size() + 1);
    if (is_relayed_) {
        relay(*queue);
        return queues_.push_back(std::move(queue));
    }
    Queue& added = *queues_.emplace_back(std::move(queue));
    if (const auto set = set_.lock(); set && !added.attach(*set, tag_of(this))) hand_to_relay();
}

void Inbox::close() {
    set_callback({});
    // Destroyed after the mutex is free, since that waits for `on_arrival`.
    std::vector<std::unique_ptr<Queue>> closing;
    const std::lock_guard lock(mutex_);
    closing.swap(queues_);
    backlog_.clear();
}

// Waiting

bool Inbox::poll() {
    if (has_backlog_) return true;
    if (!is_relayed_) return false;
    const std::lock_guard lock(mutex_);
    return !backlog_.empty() || unread() != 0;
}

void Inbox::enter(WaitSet& set) {
    Waitable::enter(set);
    if (is_relayed_) return;
    const std::lock_guard lock(mutex_);
    const auto& sources = set.sources();
    if (is_relayed_ || (!set_.owner_before(sources) && !sources.owner_before(set_))) return;
    if (is_awaited_beside(set)) return hand_to_relay();
    detach();
    set.remember(std::static_pointer_cast<Inbox>(shared_from_this()));
    set_ = sources;
    for (const auto& queue : queues_) {
        if (!queue->attach(*sources, tag_of(this))) return hand_to_relay();
    }
}

void Inbox::detach_from(const WaitSet& set) {
    const std::lock_guard lock(mutex_);
    if (set_.lock() == set.sources()) detach();
}

void Inbox::detach() {
    if (const auto set = std::exchange(set_, {}).lock()) {
        for (const auto& queue : queues_) queue->detach(*set);
    }
}

void Inbox::hand_to_relay() {
    if (is_relayed_) return;
    detach();
    // First, since `poll` must look at the queues by the time that the relay wakes a set.
    is_relayed_ = true;
    for (const auto& queue : queues_) relay(*queue);
    notify();
}

void Inbox::relay(Queue& queue) {
    relay_->add(
        [&](Listener& listener) { return queue.attach(listener, [this] { on_arrival(); }); });
}

void Inbox::on_arrival() {
    // A callback may destroy this inbox's owner.
    const auto keep_alive = weak_from_this().lock();
    if (options_.qos.is_deep()) {
        News news;
        std::unique_lock lock(mutex_);
        fill_backlog(spared_from_backlog, news);
        lock.unlock();
        tell(news);
    }
    notify();
    report_arrivals();
}

void Inbox::set_callback(Callback callback) {
    const std::lock_guard calling(callback_mutex_);
    if (callback) {
        const std::lock_guard lock(mutex_);
        if (!callback_) reported_ = std::max(reported_, pulled_ - backlog_.size() + lost());
        hand_to_relay();
    }
    callback_ = std::move(callback);
    report_arrivals();
}

void Inbox::report_arrivals() {
    const std::lock_guard calling(callback_mutex_);
    if (!callback_) return;
    std::unique_lock lock(mutex_);
    // In this order, a message that is overwritten in between is counted late, and never twice.
    const std::uint64_t gone = pulled_ + lost();
    const std::uint64_t arrived = std::max(gone + unread(), reported_);
    std::uint64_t count = arrived - std::exchange(reported_, arrived);
    lock.unlock();
    if (options_.is_topic) count = std::min(count, options_.qos.capacity());
    // A copy, since it may replace itself.
    if (const Callback callback = callback_; count != 0) callback(static_cast<std::size_t>(count));
}

// Taking

std::uint64_t Inbox::unread() const {
    std::uint64_t sum = 0;
    for (const auto& queue : queues_) sum += queue->unread();
    return sum;
}

std::uint64_t Inbox::lost() const {
    std::uint64_t sum = 0;
    for (const auto& queue : queues_) sum += queue->lost();
    return sum;
}

/// What the queues have. It also tells apart what the depth has dropped, as was asked for, and what
/// went missing from a queue that was not full.
std::uint64_t Inbox::count_waiting(News& news) {
    const std::uint64_t skipped = std::max(lost(), lost_);
    const std::uint64_t waiting = unread();
    const std::uint64_t fresh = skipped - std::exchange(lost_, skipped);
    if (options_.qos.is_deep()) {
        lose(fresh,
             "this process or the shared memory could not keep up; make the publisher keep-all "
             "too, so that it waits",
             news);
    } else if (waiting < options_.qos.capacity()) {
        lose(fresh, "their shared memory was needed for others; run shm-inspect doctor", news);
    }
    return waiting;
}

std::optional<Message> Inbox::pull(News& news) {
    std::optional<Message> message(std::in_place);
    for (std::size_t left = queues_.size(); left != 0; --left) {
        Queue& queue = *queues_[turn_++ % queues_.size()];
        if (const auto taken = queue.take(*message); !taken) {
            if (const Errc code = taken.error().code(); code != Errc::empty)
                warn_once(to_string(code), taken.error().message(), news);
            continue;
        }
        ++pulled_;
        lose(queue.take_shortfall(),
             "a publisher keeps only its last 1,024 for later subscriptions; subscribe earlier",
             news);
        if (deadline_.is_set()) deadline_.note_message(message->sent);
        return message;
    }
    return std::nullopt;
}

std::optional<Message> Inbox::next(News& news) {
    if (backlog_.empty()) return pull(news);
    Message message = std::move(backlog_.front());
    backlog_.pop_front();
    has_backlog_ = !backlog_.empty();
    return message;
}

void Inbox::fill_backlog(std::uint64_t spared, News& news) {
    for (std::uint64_t left = count_waiting(news); left > spared; --left) {
        auto message = pull(news);
        if (!message) break;
        message->detach();
        backlog_.push_back(std::move(*message));
        has_backlog_ = true;
        if (backlog_.size() <= options_.qos.capacity()) continue;
        backlog_.pop_front();
        if (options_.qos.is_deep())
            lose(1, "its depth was reached; take them sooner, or raise that", news);
    }
}

std::optional<Message> Inbox::take() {
    News news;
    std::unique_lock lock(mutex_);
    const std::uint64_t capacity = options_.qos.capacity();
    std::uint64_t waiting = count_waiting(news) + backlog_.size();
    for (; options_.is_topic && waiting > capacity && next(news); --waiting) {
        if (options_.qos.is_deep())
            lose(1, "its depth was reached; take them sooner, or raise that", news);
    }
    auto message = next(news);
    while (message && message->expiry != never && message->expiry <= Clock::now())
        message = next(news);
    lock.unlock();
    tell(news);
    return message;
}

Time Inbox::check_deadline(Time now) {
    if (!deadline_.is_set()) return never;
    News news;
    std::unique_lock lock(mutex_);
    // A deadline is about arrivals, and only a take shows when one was.
    if (deadline_.needs_news(now)) fill_backlog(0, news);
    const std::int64_t missed = deadline_.take_missed(now);
    const Time next_check = deadline_.next_check(now);
    lock.unlock();
    if (has_backlog_) notify();
    tell(news);
    deadline_missed->add(missed);
    return next_check;
}

// Telling

void Inbox::reject(const std::string& why) {
    News news{1, {}};
    std::unique_lock lock(mutex_);
    warn_once("rejected",
              "dropped a message on " + options_.label + ": " + why +
                  "; build both sides with the same definition",
              news);
    lock.unlock();
    tell(news);
}

void Inbox::lose(std::uint64_t count, const char* why, News& news) {
    news.lost += count;
    if (count != 0 && options_.qos.reliable && warned_of_.count(why) == 0)
        warn_once(why, "lost messages on " + options_.label + ": " + why, news);
}

void Inbox::warn_once(const std::string& cause, const std::string& text, News& news) {
    if (warned_of_.insert(cause).second) news.warnings.push_back(text);
}

void Inbox::tell(const News& news) {
    for (const std::string& warning : news.warnings) options_.log(printable(warning));
    message_lost->add(static_cast<std::int64_t>(news.lost));
}

}  // namespace floe::ros
