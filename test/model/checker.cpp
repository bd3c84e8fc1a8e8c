#include "model/checker.hpp"

#include <array>
#include <sstream>

// Before Relacy, which makes macros of these names.
namespace {
constexpr std::array standard_orders{std::memory_order_relaxed, std::memory_order_acquire,
                                     std::memory_order_release, std::memory_order_acq_rel};
}

#include <relacy/relacy.hpp>

#undef new
#undef delete

namespace floe::model {

// Relacy replaces these inline. Both must be in the program, or other files would get only one.
[[gnu::used]] void* (*const keep_new)(std::size_t) = &::operator new;
[[gnu::used]] void (*const keep_delete)(void*) noexcept = &::operator delete;

namespace {

using Word = rl::atomic<std::uint64_t>;

rl::memory_order translate(std::memory_order order) {
    constexpr std::array orders{rl::mo_relaxed, rl::mo_acquire, rl::mo_release, rl::mo_acq_rel};
    for (std::size_t index = 0; index < orders.size(); ++index) {
        if (order == standard_orders[index]) return orders[index];
    }
    return rl::mo_seq_cst;
}

Play* (*make_play)() = nullptr;
struct Execution;
Execution* current = nullptr;

struct Execution : rl::test_suite<Execution, Play::roles> {
    std::array<std::optional<Word>, 512> words;
    std::size_t word_count = 0;
    std::array<rl::var<std::uint64_t>, 8> payloads;
    rl::mutex kernel;
    rl::semaphore<Execution> wake_up;
    const Cell* slept_on = nullptr;
    Play* play = nullptr;

    void before() {
        current = this;
        wake_up.init(false, 0, 1, RL_INFO);
        play = make_play();
    }
    void thread(unsigned role) {
        // Or a short role would nearly always be over before a long one had got anywhere.
        for (unsigned delay = rl::rand(2) * rl::rand(64); delay != 0; --delay)
            rl::yield(1, RL_INFO);
        play->act(role);
    }
    void after() {
        delete play;
        wake_up.deinit(RL_INFO);
    }
};

Word& word(std::size_t index) {
    return *current->words[index];
}

}  // namespace

Cell::Cell() : index_(current->word_count++) {
    current->words.at(index_).emplace().store(0, rl::mo_relaxed, RL_INFO);
}

std::uint64_t Cell::load(std::memory_order order) const {
    return word(index_).load(translate(order), RL_INFO);
}

void Cell::store(std::uint64_t value, std::memory_order order) {
    word(index_).store(value, translate(order), RL_INFO);
}

std::uint64_t Cell::exchange(std::uint64_t value, std::memory_order order) {
    return word(index_).exchange(value, translate(order), RL_INFO);
}

std::uint64_t Cell::fetch_add(std::uint64_t value, std::memory_order order) {
    return word(index_).fetch_add(value, translate(order), RL_INFO);
}

std::uint64_t Cell::fetch_or(std::uint64_t value, std::memory_order order) {
    return word(index_).fetch_or(value, translate(order), RL_INFO);
}

bool Cell::compare_exchange(std::uint64_t& expected, std::uint64_t value, std::memory_order order) {
    return word(index_).compare_exchange_strong(expected, value, translate(order), RL_INFO);
}

void thread_fence(std::memory_order order) {
    rl::atomic_thread_fence(translate(order), RL_INFO);
}

std::uint64_t read_payload(std::size_t chunk) {
    return current->payloads.at(chunk)(RL_INFO).load();
}

void write_payload(std::size_t chunk, std::uint64_t value) {
    current->payloads.at(chunk)(RL_INFO).store(value);
}

void futex_wait(const Cell& word, std::uint64_t seen) {
    current->kernel.lock(RL_INFO);
    const bool sleeps = word.load(standard_orders[0]) == seen;
    if (sleeps) current->slept_on = &word;
    current->kernel.unlock(RL_INFO);
    if (sleeps) current->wake_up.wait(false, false, RL_INFO);
}

void futex_wake(const Cell& word) {
    current->kernel.lock(RL_INFO);
    if (current->slept_on == &word) {
        current->slept_on = nullptr;
        unsigned before = 0;
        current->wake_up.post(1, before, RL_INFO);
    }
    current->kernel.unlock(RL_INFO);
}

void expect(bool condition) {
    RL_ASSERT(condition);
}

Outcome explore(Play* (*make)(), unsigned executions) {
    make_play = make;
    // Relacy takes over the heap while it runs, and its own kind of stream stays clear of that.
    rl::ostringstream history;
    rl::ostringstream progress;
    rl::test_params parameters;
    parameters.iteration_count = executions;
    parameters.execution_depth_limit = 20'000;
    parameters.output_stream = &history;
    parameters.progress_stream = &progress;
    rl::simulate<Execution>(parameters);

    const rl::string text = history.str();
    Outcome outcome{Verdict::other, {text.begin(), text.end()}};
    switch (parameters.test_result) {
        case rl::test_result_success: outcome.verdict = Verdict::holds; break;
        case rl::test_result_data_race: outcome.verdict = Verdict::data_race; break;
        case rl::test_result_user_assert_failed: outcome.verdict = Verdict::wrong_value; break;
        case rl::test_result_deadlock: outcome.verdict = Verdict::lost_wake_up; break;
        default: break;
    }
    return outcome;
}

}  // namespace floe::model
