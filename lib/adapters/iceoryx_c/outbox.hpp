#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api.hpp"
#include "chunk.hpp"
#include "floe/publisher.hpp"
#include "ledger.hpp"

namespace floe::iox {

/// The sending end of a publisher. Thread-safe.
class Outbox {
public:
    struct Settings {
        std::uint32_t history = 0;
        bool offered = true;
        bool waits = false;  ///< For a full lossless subscriber. Otherwise it refuses those.
    };

    Outbox(const std::string& topic, const Settings& settings);

    iox_AllocationResult loan(const ChunkShape& shape, void*& payload) noexcept;
    void release(const void* payload) noexcept;
    /// Ends the loan whatever the outcome. While it is not offered, the chunk goes to the history.
    void send(const void* payload) noexcept;

    void offer() noexcept;
    void withdraw() noexcept;
    bool is_offered() noexcept;
    bool has_subscribers() noexcept;

    void leave() noexcept;

private:
    bool offered() const noexcept { return publisher_ && publisher_->is_offered(); }
    Result<void> publish_backlog() noexcept;

    Settings settings_;
    Mutex mutex_;
    std::optional<Publisher<Bytes, ChunkHeader>> publisher_;  ///< Until the process exits.
    Ledger<ChunkLoan> loans_{most_loans};
    /// The history of the time without an offer, oldest first. floe publishes nothing then.
    std::vector<ChunkLoan> backlog_;
    Complaints complaints_;
};

}  // namespace floe::iox
