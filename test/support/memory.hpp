#pragma once

// For tests of what a domain takes from the system, and gives back.

#include <fcntl.h>
#include <sys/stat.h>

#include <cstring>

#include "memory/keeper.hpp"
#include "support/insides.hpp"

namespace floe::test {

#define SKIP_UNLESS_SHRINKING() \
    SKIP_UNLESS(linux_backend(), "only the linux back end commits memory and gives it back")

#define SKIP_UNLESS_PRIVATE_SHM(size) \
    SKIP_UNLESS_SHRINKING();          \
    SKIP_UNLESS(use_private_shm(size), "needs root, for a /dev/shm of its own")

inline constexpr std::size_t mib = 1 << 20;
inline constexpr std::size_t frame_bytes = std::size_t{1920} * 1080 * 3;

/// Takes all the room that /dev/shm has left, until it is destroyed.
class Hog {
public:
    Hog() : file_(open("/dev/shm", O_TMPFILE | O_RDWR, 0600)) {
        for (off_t end = 0; posix_fallocate(file_, end, 4096) == 0;) end += 4096;
    }
    Hog(const Hog&) = delete;
    Hog& operator=(const Hog&) = delete;
    ~Hog() { close(file_); }

private:
    int file_;
};

/// A topic whose subscriber reads only when the test does.
struct Stream {
    Stream(const Participant& self, const Topic& topic, Delivery delivery)
        : out(self.publisher<char[]>(topic).value()),
          in(self.subscriber<char[]>(topic, delivery).value()) {}

    Publisher<char[]> out;
    Subscriber<char[]> in;
};

/// Publishes slices of `size` bytes, each filled with its number.
inline void send_filled(Publisher<char[]>& out, std::uint64_t size, int count = 1) {
    const auto bytes = static_cast<std::size_t>(size);
    for (int number = 1; number <= count; ++number) {
        out.publish_with(bytes,
                         [&](auto& loan) { std::memset(loan.data(), 1 + number % 255, bytes); })
            .value();
    }
}

/// Whether all of a sample from `send_filled` is still there.
inline bool is_whole(const Sample<char[]>& sample) {
    return sample[0] != 0 && std::memcmp(sample.data(), sample.data() + 1, sample.size() - 1) == 0;
}

/// Takes all that is waiting, which must be whole, and returns how many.
inline std::size_t drain(Subscriber<char[]>& in) {
    return in.drain([](const auto& sample) { verify(is_whole(sample)); }).value();
}

/// The pool for samples of `bytes`.
inline PoolInfo pool_for(const Participant& observer, std::uint64_t bytes,
                         std::size_t segment = 0) {
    const Snapshot snapshot = observer.snapshot().value();
    const auto& pools = snapshot.segments.at(segment).pools;
    return *std::find_if(pools.begin(), pools.end(), [&](auto& one) { return one.size >= bytes; });
}

/// What the kernel says that object has.
inline std::uint64_t resident_bytes(const std::string& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 ? static_cast<std::uint64_t>(status.st_blocks) * 512
                                            : 0;
}

/// A participant of the library's lower layers, which has every lazy pool open.
struct Janitor {
    explicit Janitor(const TestDomain& domain, const char* name = "janitor")
        : registration(detail::Registration::join({domain.name(), name, {}, {}, patience}).value()),
          segments(registration->registry()) {
        segments.update().value();
        segments.any_to_tend([](auto& segment, auto number) { return !segment.pool(number); });
    }

    std::unique_ptr<detail::Registration> registration;
    detail::Segments segments;
};

/// Does at once what 10 s without traffic would.
inline void let_idle(const TestDomain& domain) {
    Janitor janitor(domain);
    Insides(domain).backdate(10s);
    detail::Keeper keeper(*janitor.registration, janitor.segments);
    while (keeper.work() < detail::deadline_after(100ms)) {
    }
}

}  // namespace floe::test
