#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "exit.hpp"
#include "log.hpp"
#include "user_header.hpp"

namespace floe::iox {

/// The loans or samples that a C program has, by the payload addresses that it knows them by.
template <class Chunk>
class Ledger {
public:
    /// It does not allocate while it has at most `expected` chunks.
    explicit Ledger(std::size_t expected) { entries_.reserve(expected); }

    std::size_t size() const noexcept { return entries_.size(); }

    void add(const void* payload, Chunk&& chunk, bool with_user_header) noexcept {
        entries_.push_back(
            {payload, std::move(chunk), with_user_header ? note_user_header(payload) : nullptr});
        borrower_.note();
    }

    /// Null if it has no such payload.
    const Chunk* find(const void* payload) const noexcept {
        const auto found = std::find_if(entries_.begin(), entries_.end(),
                                        [&](const Entry& one) { return one.payload == payload; });
        return found != entries_.end() ? &found->chunk : nullptr;
    }

    /// An empty handle if it has no such payload.
    Chunk remove(const void* payload) noexcept {
        const auto found = std::find_if(entries_.begin(), entries_.end(),
                                        [&](const Entry& one) { return one.payload == payload; });
        if (found == entries_.end()) {
            if (!left_) {
                log_error(
                    "a call got a chunk that its handle does not hold, and ignores it; send or "
                    "release each chunk once, through the handle that gave it");
            }
            return {};
        }
        Chunk chunk = std::move(found->chunk);
        if (&*found != &entries_.back()) *found = std::move(entries_.back());
        entries_.pop_back();
        return chunk;
    }

    /// At exit. A chunk that is kept holds the domain, whose other participants then clean up.
    void leave() noexcept {
        left_ = true;
        if (!borrower_.may_be_running()) entries_.clear();
    }

private:
    struct Entry {
        const void* payload;
        Chunk chunk;
        UserHeaderNote note;
    };

    std::vector<Entry> entries_;
    Borrower borrower_;
    bool left_ = false;
};

}  // namespace floe::iox
