#pragma once

// Counted, checked messages over any contender. A contender is a class with:
//
//   Contender(const Settings&)    Runs before the fork, so both processes inherit what it makes.
//   void join(Side)               Runs once in each process.
//   Writer(Contender&, Route)     bool connected(), once a reader would get the next message
//                                 void send(std::uint64_t counter)
//   Reader(Contender&, Route)     bool connected(), once it would accept the next message
//                                 bool poll(std::uint64_t& counter), which never sleeps
//                                 std::uint64_t wait(), which sleeps
//
// A reader is done with a message, and has given it back, by the time it returns the counter.

#include <sched.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <thread>

#include "fail.hpp"
#include "pair.hpp"
#include "payload.hpp"
#include "settings.hpp"

namespace bench {

/// `out` runs from the leader to the follower.
enum class Route { out, back };

inline std::string name_of(Route route, std::uint32_t lane = 0) {
    return (route == Route::out ? "out" : "back") + (lane == 0 ? "" : std::to_string(lane));
}

/// Set in the counter of the last message of a series, whose length only the leader's clock knows.
inline constexpr std::uint64_t last_mark = std::uint64_t{1} << 63;

[[noreturn, gnu::cold, gnu::noinline]] inline void fail_counter(std::uint64_t counter,
                                                                std::uint64_t expected) {
    fail("wrong counter: got " + std::to_string(counter) + ", expected " +
         std::to_string(expected));
}

/// Fails on a wrong counter. True for the last of a series.
inline bool check_counter(std::uint64_t counter, std::uint64_t expected) {
    if ((counter & ~last_mark) != expected) fail_counter(counter & ~last_mark, expected);
    return (counter & last_mark) != 0;
}

/// Between two polls. It is the same for every contender, and the floor is faster with it.
inline void relax() {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
}

/// Ends the poll of a DDS, where every sample passes through a thread of the library that shares
/// this core. Yielding to it is faster than spinning, and than sleeping.
inline bool yield_unless(bool taken) {
    if (!taken) sched_yield();
    return taken;
}

template <class Endpoint>
void await_connection(Endpoint& endpoint) {
    while (!endpoint.connected()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// One process's ends of both routes. The leader and the follower make theirs together.
template <class Contender>
class Link {
public:
    Link(Contender& contender, Pair& pair, const Settings& settings)
        : writer_(contender, pair.leads() ? Route::out : Route::back),
          reader_(contender, pair.leads() ? Route::back : Route::out),
          pair_(pair),
          sleeping_(settings.sleeping) {
        pair_.meet();
        await_connection(writer_);
        await_connection(reader_);
        pair_.meet();
    }

    /// Neither side closes while the other still measures.
    ~Link() { pair_.meet(); }

    void send(bool last = false) { writer_.send(++sent_ | (last ? last_mark : 0)); }

    /// Waits for the next message and checks it. True for the last of a series.
    bool receive() {
        std::uint64_t counter = 0;
        if (sleeping_) {
            counter = reader_.wait();
        } else {
            while (!reader_.poll(counter)) relax();
        }
        return check_counter(counter, ++received_);
    }

    void round_trip(bool last = false) {
        send(last);
        receive();
    }

    /// The follower's half of a series of round trips.
    void echo() {
        for (bool last = false; !last;) {
            last = receive();
            send();
        }
    }

private:
    typename Contender::Writer writer_;
    typename Contender::Reader reader_;
    Pair& pair_;
    bool sleeping_;
    std::uint64_t sent_ = 0;
    std::uint64_t received_ = 0;
};

}  // namespace bench
