#pragma once

#include <deque>
#include <optional>
#include <set>

#include <floe/timer.hpp>
#include <floe/trigger.hpp>

#include "runtime/deadline.hpp"
#include "runtime/queue.hpp"
#include "runtime/relay.hpp"
#include "runtime/status.hpp"

namespace floe::ros {

/// What a subscription, a service or a client has yet to take, from one or more of floe's queues.
///
/// The queues are attached to the set that last waited for it. Where that cannot serve, they go to
/// the relay for good, which costs a hand-over between threads: if it has a callback, is deep, has
/// two sets waiting at once, or does not fit a set. The relay also moves what piles up in a deep
/// one to a backlog on the heap. Thread-safe.
class Inbox final : public Waitable {
public:
    struct Options {
        std::string label;  ///< For warnings, such as "topic '/scan'".
        Qos qos;
        bool is_topic;  ///< A topic's depth counts all senders together, and a service's each.
        Log log;
    };

    Inbox(Options options, std::shared_ptr<Relays> relays);
    ~Inbox() override { close(); }

    /// The reference lasts until `close`, and must be used only while `lock` is held.
    template <class Kind>
    Kind& add(std::unique_ptr<Kind> queue) {
        Kind& added = *queue;
        add_queue(std::move(queue));
        return added;
    }
    std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }
    /// Closes the queues, even if a wait set or the monitor still refers to this.
    void close();

    /// The oldest that has not expired.
    std::optional<Message> take();
    /// Counts a message that was taken, but cannot be read, as lost.
    void reject(const std::string& why);

    /// As for a `Status`.
    void set_callback(Callback callback);

    /// Counts missed deadlines, and returns when to call it again.
    Time check_deadline(Time now);

    const std::shared_ptr<Status> message_lost = std::make_shared<Status>();
    const std::shared_ptr<Status> deadline_missed = std::make_shared<Status>();

    bool poll() override;
    void enter(WaitSet& set) override;
    void detach_from(const WaitSet& set);

private:
    /// What is to be told once the mutex is free, since callbacks may come back here.
    struct News {
        std::uint64_t lost = 0;
        std::vector<std::string> warnings;
    };

    void add_queue(std::unique_ptr<Queue> queue);
    void on_arrival();
    void drain(std::uint64_t spared);
    void report_arrivals();
    void tell(const News& news);

    // These need the mutex.
    void detach();
    void hand_to_relay();
    std::uint64_t unread() const;
    std::uint64_t lost() const;
    std::uint64_t count_waiting(News& news);
    std::optional<Message> pull(News& news);
    std::optional<Message> next(News& news);
    void fill_backlog(std::uint64_t spared, News& news);
    void trim_backlog(News& news);
    void lose(std::uint64_t count, const char* why, News& news);
    void warn_once(const std::string& cause, const std::string& text, News& news);

    const Options options_;
    const std::shared_ptr<Relays> relays_;

    std::recursive_mutex callback_mutex_;  ///< Taken before the other.
    Callback callback_;

    std::mutex mutex_;
    std::vector<std::unique_ptr<Queue>> queues_;
    std::size_t turn_ = 0;
    std::deque<Message> backlog_;  ///< Older than all that is in the queues.
    std::weak_ptr<floe::WaitSet> set_;
    std::size_t relayed_ = 0;  ///< How many of the queues a relay has.
    /// Makes the calling relay report arrivals that another thread has moved to the backlog.
    std::optional<Trigger> messenger_;
    /// Makes the draining relay move even the last few, whose chunks no publisher can take back.
    std::optional<Timer> sweeper_;
    // These spare most calls the mutex.
    std::atomic<bool> is_relayed_{false};
    std::atomic<bool> is_all_relayed_{false};
    std::atomic<bool> has_backlog_{false};
    Deadline deadline_;
    Time opened_;               ///< When its history arrived, however old that is.
    std::uint64_t pulled_ = 0;  ///< From the queues, so far.
    std::uint64_t lost_ = 0;    ///< What the queues had skipped at the last look.
    std::uint64_t pulled_at_look_ = 0;
    std::uint64_t reported_ = 0;  ///< How many arrivals the callbacks have been told of.
    std::set<std::string> warned_of_;
};

}  // namespace floe::ros
