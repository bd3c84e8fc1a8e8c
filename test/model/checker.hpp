#pragma once

// Relacy, behind an interface that keeps its macros away from the code under test.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "base/fence.hpp"

namespace floe::model {

/// What is taken out of the protocol, to show that a check can fail.
struct Sabotage {
    std::optional<detail::Fence> fence;
    bool pin = false;
    bool second_look = false;  ///< That of `Merge`.
};
inline Sabotage sabotage;

/// An atomic word, which starts as 0.
class Cell {
public:
    Cell();
    Cell(const Cell&) = delete;
    Cell& operator=(const Cell&) = delete;

    std::uint64_t load(std::memory_order order) const;
    void store(std::uint64_t value, std::memory_order order);
    std::uint64_t exchange(std::uint64_t value, std::memory_order order);
    std::uint64_t fetch_add(std::uint64_t value, std::memory_order order);
    std::uint64_t fetch_or(std::uint64_t value, std::memory_order order);
    bool compare_exchange(std::uint64_t& expected, std::uint64_t value, std::memory_order order);

private:
    std::size_t index_;
};

void thread_fence(std::memory_order order);

/// Plain memory. Two accesses that nothing orders are a failure.
std::uint64_t read_payload(std::size_t chunk);
void write_payload(std::size_t chunk, std::uint64_t value);

/// The kernel's two calls, for one sleeper in all. A sleep that never ends is a failure.
void futex_wait(const Cell& word, std::uint64_t seen);
void futex_wake(const Cell& word);

void expect(bool condition);

/// Some processes and their shared memory. Each execution gets a new one.
class Play {
public:
    static constexpr unsigned roles = 3;

    virtual ~Play() = default;
    virtual void act(unsigned role) = 0;
};

enum class Verdict { holds, data_race, wrong_value, lost_wake_up, other };

struct Outcome {
    Verdict verdict;
    std::string history;  ///< Of the execution that failed.
};

/// Tries seeded schedules, and the values that each load may see under them.
Outcome explore(Play* (*make)(), unsigned executions);

}  // namespace floe::model
