// What the hardware and the kernel charge for a hand-over, with no library: a flag in one cache
// line and the payload in another. A longer payload has one buffer for each direction. Nothing
// holds the writer back, so it is for round trips only.

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <cstddef>
#include <cstdint>

#include "measures.hpp"

namespace bench {
namespace {

struct alignas(256) Mailbox {
    /// The number of messages so far times two, plus `asleep`.
    alignas(64) std::atomic<std::uint32_t> flag{0};
    alignas(64) Message payload{};
};

constexpr std::uint32_t asleep = 1;
constexpr std::uint32_t one_message = 2;

/// How long a line takes between two cores depends on its physical address, by up to twice. Polling
/// goes round many mailboxes, so that a run does not measure the luck of one.
using Mailboxes = std::array<Mailbox, 64>;

/// One side's place in the series of messages.
class Position {
public:
    // The stride is odd to reach every mailbox, and long to keep the hardware prefetcher from
    // taking lines early. On one core no line moves, and staying in one mailbox is fastest.
    Position(Mailboxes& mailboxes, void* buffer, bool sleeping)
        : mailboxes_(mailboxes), buffer_(buffer), stride_(sleeping ? 0 : 23) {}

    Mailbox& mailbox() const { return mailboxes_[index_]; }
    void* payload() const { return buffer_ != nullptr ? buffer_ : &mailbox().payload; }
    /// The flag that announces the next message.
    std::uint32_t flag() const { return flag_; }

    void advance() {
        flag_ += one_message;
        index_ = (index_ + stride_) % mailboxes_.size();
    }

private:
    Mailboxes& mailboxes_;
    void* buffer_;  ///< For a payload that does not fit a mailbox.
    std::size_t stride_;
    std::size_t index_ = 0;
    std::uint32_t flag_ = one_message;
};

void futex(std::atomic<std::uint32_t>& word, int operation, std::uint32_t value) {
    syscall(SYS_futex, &word, operation, value, nullptr, nullptr, 0);
}

class Floor {
public:
    explicit Floor(const Settings& settings) : sleeping_(settings.sleeping) {
        if (settings.bytes <= sizeof(Message)) return;
        for (void*& buffer : buffers_) buffer = share_across_fork(settings.bytes);
    }

    void join(Side /*side*/) {}

    class Writer {
    public:
        Writer(Floor& owner, Route route)
            : position_(owner.start(route)), sleeping_(owner.sleeping_) {}

        bool connected() const { return true; }

        void send(std::uint64_t counter) {
            Mailbox& mailbox = position_.mailbox();
            const std::uint32_t flag = position_.flag();
            fill(position_.payload(), counter);
            position_.advance();
            // Either release pairs with the reader's acquire of the flag.
            if (!sleeping_) {
                mailbox.flag.store(flag, std::memory_order_release);
            } else if ((mailbox.flag.exchange(flag, std::memory_order_release) & asleep) != 0) {
                // On one core the reader is often preempted before it sleeps. A good library
                // skips the wake then, so the floor must too.
                futex(mailbox.flag, FUTEX_WAKE, INT_MAX);
            }
        }

    private:
        Position position_;
        bool sleeping_;
    };

    class Reader {
    public:
        Reader(Floor& owner, Route route) : position_(owner.start(route)) {}

        bool connected() const { return true; }

        bool poll(std::uint64_t& counter) {
            const Mailbox& mailbox = position_.mailbox();
            const void* payload = position_.payload();
            // So that the two cache misses overlap, instead of following each other.
            __builtin_prefetch(&mailbox.payload);
            // Pairs with the writer's release of the flag.
            const std::uint32_t flag = mailbox.flag.load(std::memory_order_acquire);
            if ((flag & ~asleep) != position_.flag()) return false;
            position_.advance();
            counter = counter_in(payload);
            return true;
        }

        std::uint64_t wait() {
            Mailbox& mailbox = position_.mailbox();
            const std::uint32_t seen = position_.flag() - one_message;
            std::uint64_t counter = 0;
            while (!poll(counter)) {
                // If a message came first, the flag keeps its value and the futex returns at once.
                std::uint32_t idle = seen;
                mailbox.flag.compare_exchange_strong(idle, seen | asleep,
                                                     std::memory_order_relaxed);
                futex(mailbox.flag, FUTEX_WAIT, seen | asleep);
            }
            return counter;
        }

    private:
        Position position_;
    };

private:
    using Routes = std::array<Mailboxes, 2>;

    Position start(Route route) {
        const auto index = static_cast<std::size_t>(route);
        return {routes_[index], buffers_[index], sleeping_};
    }

    Routes& routes_ = make_shared_across_fork<Routes>();
    std::array<void*, 2> buffers_{};
    bool sleeping_;
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    using namespace bench;
    return run<Floor>(argc, argv, {{"fan-out", in_pair<Floor, measure_fan_out<Floor>>}});
}
