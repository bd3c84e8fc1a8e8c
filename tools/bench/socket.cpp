// A Unix stream socket or, with `tcp=1`, loopback TCP. Both copy every byte in and out again.

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/types.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "harness.hpp"

namespace bench {
namespace {

/// The bytes that a `send` or `recv` moved, which are none if it would have had to wait.
std::size_t moved(ssize_t result, const char* call) {
    if (result > 0) return static_cast<std::size_t>(result);
    if (result == 0) fail("the socket was closed");
    if (errno != EAGAIN && errno != EINTR) fail_call(call);
    return 0;
}

/// The end that writes, and the one that reads.
using Ends = std::array<int, 2>;

void set_option(int socket, int level, int name, int value) {
    if (setsockopt(socket, level, name, &value, sizeof value) != 0) fail_call("setsockopt");
}

Ends unix_connection() {
    Ends ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) fail_call("socketpair");
    // Frames go faster than with the default. The kernel caps it at net.core.wmem_max.
    set_option(ends[0], SOL_SOCKET, SO_SNDBUF, 1 << 20);
    return ends;
}

/// The kernel tunes its buffers, further than `SO_SNDBUF` would be allowed to.
Ends tcp_connection() {
    sockaddr_in address = {};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    auto* name = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, name, size) != 0) fail_call("bind");
    if (listen(listener, 1) != 0) fail_call("listen");
    if (getsockname(listener, name, &size) != 0) fail_call("getsockname");
    const int near = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(near, name, size) != 0) fail_call("connect");
    const int far = accept(listener, nullptr, nullptr);
    if (far < 0) fail_call("accept");
    close(listener);
    for (const int end : {near, far}) {
        // The system's choice may be one that paces its packets, which only slows loopback down.
        if (setsockopt(end, IPPROTO_TCP, TCP_CONGESTION, "reno", 4) != 0) fail_call("setsockopt");
    }
    return {near, far};
}

class Socket {
public:
    explicit Socket(const Settings& settings)
        : bytes_(settings.bytes),
          sleeping_(settings.sleeping),
          coalescing_(settings.tcp && settings.lossless) {
        if (settings.tcp) {
            // One connection for both routes, so that each answer carries the acknowledgement.
            const auto [near, far] = tcp_connection();
            set_option(near, IPPROTO_TCP, TCP_NODELAY, coalescing_ ? 0 : 1);
            set_option(far, IPPROTO_TCP, TCP_NODELAY, 1);
            routes_ = {Ends{near, far}, Ends{far, near}};
        } else {
            // One for each route: on a shared one, a read also wakes the peer that waits to read.
            routes_ = {unix_connection(), unix_connection()};
        }
    }

    void join(Side /*side*/) {}

    class Writer {
    public:
        Writer(Socket& owner, Route route)
            : socket_(owner.ends(route)[0]),
              flags_(owner.sleeping_ ? 0 : MSG_DONTWAIT),
              coalescing_(owner.coalescing_),
              message_(owner.bytes_) {}

        bool connected() const { return true; }

        void send(std::uint64_t counter) {
            fill(message_.data(), counter);
            for (std::size_t done = 0; done < message_.size();) {
                done +=
                    moved(::send(socket_, &message_[done], message_.size() - done, flags_), "send");
            }
            if (coalescing_ && (counter & last_mark) != 0) {
                // Sends what Nagle's algorithm still holds.
                set_option(socket_, IPPROTO_TCP, TCP_NODELAY, 1);
                set_option(socket_, IPPROTO_TCP, TCP_NODELAY, 0);
            }
        }

    private:
        int socket_;
        int flags_;
        bool coalescing_;
        std::vector<std::byte> message_;
    };

    class Reader {
    public:
        Reader(Socket& owner, Route route)
            : socket_(owner.ends(route)[1]), message_(owner.bytes_) {}

        bool connected() const { return true; }

        bool poll(std::uint64_t& counter) { return receive(counter, MSG_DONTWAIT); }

        std::uint64_t wait() {
            std::uint64_t counter = 0;
            while (!receive(counter, MSG_WAITALL)) {
            }
            return counter;
        }

    private:
        /// True once the whole message is here.
        bool receive(std::uint64_t& counter, int flags) {
            done_ += moved(recv(socket_, &message_[done_], message_.size() - done_, flags), "recv");
            if (done_ < message_.size()) return false;
            done_ = 0;
            counter = counter_in(message_.data());
            return true;
        }

        int socket_;
        std::vector<std::byte> message_;
        std::size_t done_ = 0;
    };

private:
    const Ends& ends(Route route) const { return routes_[static_cast<std::size_t>(route)]; }

    std::array<Ends, 2> routes_{};
    std::size_t bytes_;
    bool sleeping_;
    bool coalescing_;  ///< Whether TCP joins small messages, which suits only a stream.
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    return bench::run<bench::Socket>(argc, argv);
}
