#pragma once

// Writing and reading a message, by the same code for every contender.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "fail.hpp"

namespace bench {

/// The 64-byte payload, where a type of fixed size is needed. A longer payload is a row of these.
using Message = std::array<std::uint64_t, 8>;

/// How many `Message`s of each payload are written and read. With 0, only its first word is. It is
/// set once, from the settings.
inline std::size_t touched_lines = 1;

inline void fill_line(void* line, std::uint64_t counter) {
    Message words;
    words.fill(counter);
    std::memcpy(line, &words, sizeof words);
}

/// The bits in which some word of the line differs from `counter`.
inline std::uint64_t difference(const void* line, std::uint64_t counter) {
    Message words;
    std::memcpy(&words, line, sizeof words);
    std::uint64_t bits = 0;
    for (const std::uint64_t word : words) bits |= word ^ counter;
    return bits;
}

[[gnu::noinline]] inline void fill_lines(void* payload, std::uint64_t counter) {
    auto* line = static_cast<std::byte*>(payload);
    for (std::size_t left = touched_lines; left != 0; --left, line += sizeof(Message)) {
        fill_line(line, counter);
    }
}

[[gnu::noinline]] inline std::uint64_t differences(const void* payload, std::uint64_t counter) {
    const auto* line = static_cast<const std::byte*>(payload);
    std::uint64_t bits = 0;
    for (std::size_t left = touched_lines; left != 0; --left, line += sizeof(Message)) {
        bits |= difference(line, counter);
    }
    return bits;
}

/// Writes the counter into every word that is touched.
inline void fill(void* payload, std::uint64_t counter) {
    if (touched_lines == 1) return fill_line(payload, counter);
    std::memcpy(payload, &counter, sizeof counter);
    if (touched_lines != 0) fill_lines(payload, counter);
}

[[noreturn, gnu::cold, gnu::noinline]] inline void fail_torn() {
    fail("a message is torn");
}

/// Reads every word that is touched, and fails unless all are the same.
inline std::uint64_t counter_in(const void* payload) {
    std::uint64_t counter = 0;
    std::memcpy(&counter, payload, sizeof counter);
    if (touched_lines == 0) return counter;
    if ((touched_lines == 1 ? difference(payload, counter) : differences(payload, counter)) != 0) {
        fail_torn();
    }
    return counter;
}

}  // namespace bench
