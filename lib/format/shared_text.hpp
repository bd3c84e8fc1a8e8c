#pragma once

#include <array>
#include <cstring>
#include <string>
#include <string_view>

#include "base/atomic.hpp"
#include "base/numbers.hpp"

namespace floe::detail {

/// Up to `N` bytes of text in shared memory. It is read without a lock while it may be rewritten,
/// so a reader checks afterwards that the entry still has the same tenant.
template <std::size_t N>
class SharedText {
public:
    using Buffer = std::array<char, N>;

    void store(std::string_view text) noexcept {
        for (std::size_t at = 0; at < N && at <= text.size(); at += sizeof(u64)) {
            u64 word = 0;
            text.copy(reinterpret_cast<char*>(&word), sizeof word, at);
            words_[at / sizeof(u64)].store(word, release);  // Pairs with `load`.
        }
    }

    std::string_view load(Buffer& buffer) const noexcept {
        for (std::size_t at = 0; at < N; at += sizeof(u64)) {
            const u64 word = words_[at / sizeof(u64)].load(acquire);  // Pairs with `store`.
            std::memcpy(&buffer[at], &word, sizeof word);
            const std::size_t length = strnlen(&buffer[at], sizeof word);
            if (length < sizeof word) return {buffer.data(), at + length};
        }
        return {buffer.data(), N};
    }

    std::string load() const {
        Buffer buffer;
        return std::string(load(buffer));
    }

    bool equals(std::string_view text) const noexcept {
        Buffer buffer;
        return load(buffer) == text;
    }

private:
    static_assert(N % sizeof(u64) == 0);
    Atomic<u64> words_[N / sizeof(u64)];
};

}  // namespace floe::detail
