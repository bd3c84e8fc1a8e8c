// Boost's queue for one producer and one consumer, in shared memory. It copies each message in and
// out, and has no discovery, no sleeping and no second reader.

#include <array>
#include <boost/lockfree/spsc_queue.hpp>
#include <cstddef>
#include <cstdint>

#include "harness.hpp"

namespace bench {
namespace {

/// The depth of the stream's queue.
using Queue = boost::lockfree::spsc_queue<Message, boost::lockfree::capacity<256>>;

class Spsc {
public:
    explicit Spsc(const Settings& settings) {
        if (settings.bytes != sizeof(Message)) fail("spsc_queue carries only 64 bytes");
    }

    void join(Side /*side*/) {}

    class Writer {
    public:
        Writer(Spsc& owner, Route route) : queue_(owner.queue(route)) {}

        bool connected() const { return true; }

        void send(std::uint64_t counter) {
            Message message;
            fill(&message, counter);
            while (!queue_.push(message)) relax();
        }

    private:
        Queue& queue_;
    };

    class Reader {
    public:
        Reader(Spsc& owner, Route route) : queue_(owner.queue(route)) {}

        bool connected() const { return true; }

        bool poll(std::uint64_t& counter) {
            return queue_.consume_one([&](const Message& one) { counter = counter_in(&one); });
        }

        std::uint64_t wait() { fail("spsc_queue cannot sleep"); }

    private:
        Queue& queue_;
    };

private:
    struct alignas(128) Aligned {
        Queue queue;
    };
    using Queues = std::array<Aligned, 2>;

    Queue& queue(Route route) { return queues_[static_cast<std::size_t>(route)].queue; }

    Queues& queues_ = make_shared_across_fork<Queues>();
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    return bench::run<bench::Spsc>(argc, argv);
}
