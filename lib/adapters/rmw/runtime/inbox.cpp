// What an inbox holds, and what it loses.

#include "runtime/inbox.hpp"

namespace floe::ros {
namespace {

constexpr const char* depth_reached = "its depth was reached; take them sooner, or raise that";

}  // namespace

Inbox::Inbox(Options options, std::shared_ptr<Relays> relays)
    : options_(std::move(options)),
      relays_(std::move(relays)),
      is_relayed_(options_.qos.is_deep()),
      deadline_(options_.is_topic ? options_.qos.deadline : infinite) {}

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
    // A queue may have been full until the takes since the last look.
    const std::uint64_t at_most = waiting + pulled_ - std::exchange(pulled_at_look_, pulled_);
    if (options_.qos.is_deep()) {
        lose(fresh,
             "this process or the shared memory could not keep up; make the publisher keep-all "
             "too, so that it waits",
             news);
    } else if (at_most < options_.qos.capacity()) {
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
        if (deadline_.is_set())
            deadline_.note_message(std::max(message->sent, opened_), message->skipped);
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

/// With no memory for that it leaves the rest in the queues, and loses nothing.
void Inbox::fill_backlog(std::uint64_t spared, News& news) {
    try {
        for (std::uint64_t left = count_waiting(news); left > spared; --left) {
            Message& place = backlog_.emplace_back();
            auto message = pull(news);
            if (!message) break;
            place = std::move(*message);
            place.detach();
            trim_backlog(news);
        }
    } catch (const std::bad_alloc&) {
    }
    if (!backlog_.empty() && backlog_.back().bytes.data() == nullptr) backlog_.pop_back();
    has_backlog_ = !backlog_.empty();
}

/// Keeps the depth after one more has come.
void Inbox::trim_backlog(News& news) {
    if (backlog_.size() <= options_.qos.capacity()) return;
    const Id sender = backlog_.back().publisher;
    const auto counts = [&](const Message& one) {
        return options_.is_topic || one.publisher == sender;
    };
    if (!options_.is_topic &&
        static_cast<std::uint64_t>(std::count_if(backlog_.begin(), backlog_.end(), counts)) <=
            options_.qos.capacity())
        return;
    backlog_.erase(std::find_if(backlog_.begin(), backlog_.end(), counts));
    if (options_.qos.is_deep()) lose(1, depth_reached, news);
}

std::optional<Message> Inbox::take() {
    News news;
    std::unique_lock lock(mutex_);
    const std::uint64_t capacity = options_.qos.capacity();
    std::uint64_t waiting = count_waiting(news) + backlog_.size();
    for (; options_.is_topic && waiting > capacity && next(news); --waiting) {
        if (options_.qos.is_deep()) lose(1, depth_reached, news);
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
    if (messenger_ && has_backlog_) messenger_->fire();
    const std::int64_t missed = deadline_.take_missed(now);
    const Time next_check = deadline_.next_check(now);
    lock.unlock();
    if (has_backlog_) notify();
    tell(news);
    deadline_missed->add(missed);
    return next_check;
}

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
