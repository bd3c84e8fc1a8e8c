#pragma once

#include <string>
#include <vector>

#include "floe/floe.hpp"
#include "support/expect.hpp"
#include "support/process.hpp"

namespace floe::test {

using namespace std::chrono_literals;

/// Whether the library was built with the `linux` back end.
bool linux_backend();

/// For a test whose participants run in a `container` with these namespaces.
#define SKIP_UNLESS_CONTAINERS(namespaces)                                        \
    SKIP_UNLESS(!emulated, "qemu-user cannot fork into a new PID namespace");     \
    SKIP_UNLESS(linux_backend(), "only the linux back end spans PID namespaces"); \
    SKIP_UNLESS(can_enter(namespaces), "needs root, for namespaces")

/// A number that is too large to be copied, so that each sample of it takes a chunk of 128 bytes.
struct Large {
    Large() = default;
    Large(int number) : value(number) {}
    operator int() const { return value; }

    int value;
    std::byte rest[max_copied_size];
};

/// One eager segment with these pools.
Config pools(std::vector<PoolConfig> sizes,
             std::chrono::milliseconds heartbeat = Config().heartbeat);

/// A domain that belongs to one test. Declare it first: at its end it checks that nothing is left.
class TestDomain {
public:
    explicit TestDomain(std::optional<Config> config = std::nullopt);
    TestDomain(const TestDomain&) = delete;
    TestDomain& operator=(const TestDomain&) = delete;
    ~TestDomain();

    const std::string& name() const { return options.domain; }
    Participant join(std::string_view label = "test") const {
        return Participant::join(label, options).value();
    }

    /// The paths of its objects.
    std::vector<std::string> files() const;
    std::string registry_path() const { return "/dev/shm/floe." + name(); }
    std::uint64_t resident_bytes() const;

    /// Joins and leaves, which clears away what killed participants left.
    void tidy() const { join("tidy"); }

    ParticipantOptions options;
};

/// No heartbeat runs, so nothing happens that the test does not do.
struct QuietDomain : TestDomain {
    explicit QuietDomain(Config config) : TestDomain(std::move(config)) {
        options.background_thread = false;
    }
};

/// How many chunks something can reach, in all pools.
std::uint64_t chunks_used(const Participant& observer);

/// The state of the first participant called `name`, if it is listed.
std::optional<Liveness> state_of(const Snapshot& snapshot, const std::string& name);

/// How many chunks of `bytes`, which must be too many to be copied, can be on loan at once.
std::size_t count_loanable(const Participant& participant, std::size_t bytes,
                           const std::string& segment = "");

/// Everything that is waiting.
template <class T, class Value = std::conditional_t<std::is_same_v<T, Large>, int, T>>
std::vector<Value> take_all(Subscriber<T>& subscriber) {
    std::vector<Value> values;
    subscriber.drain([&](const Sample<T>& sample) { values.push_back(*sample); }).value();
    return values;
}

/// Publishes `from`, and the numbers after it that are below `to`.
template <class Number>
void publish_range(Publisher<Number>& publisher, int from, int to) {
    for (int value = from; value < to; ++value) publisher.publish(value).value();
}

std::vector<int> range(int from, int to);

inline PublisherOptions with_history(std::uint32_t history) {
    PublisherOptions options;
    options.history = history;
    return options;
}

inline PublisherOptions blocking_for(Timeout max_block) {
    PublisherOptions options;
    options.max_block = max_block;
    return options;
}

}  // namespace floe::test
