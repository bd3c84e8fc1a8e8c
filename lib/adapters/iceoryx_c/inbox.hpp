#pragma once

#include <deque>
#include <optional>
#include <string>

#include "api.hpp"
#include "chunk.hpp"
#include "floe/discovery.hpp"
#include "ledger.hpp"
#include "source.hpp"

namespace floe::iox {

/// The receiving end of a subscriber, client or server. Thread-safe. It starts closed.
class Inbox : public Source {
public:
    struct Settings {
        Delivery delivery;
        std::uint32_t history = 0;
        bool needs_history = false;     ///< Whether it ignores publishers that keep none.
        std::uint32_t user_header = 0;  ///< The bytes that each chunk's must have.
    };

    enum class State { closed, refused, open };

    Inbox(Kind kind, std::string topic, const Settings& settings);

    void open() noexcept;
    /// What is queued can still be taken.
    void close() noexcept;
    State state() noexcept;
    bool asks_for_history() const noexcept { return settings_.history != 0; }

    iox_ChunkReceiveResult take(const void*& payload) noexcept;
    void release(const void* payload) noexcept;
    void release_queued() noexcept;
    /// Whether a chunk was lost since the last call.
    bool take_loss() noexcept;
    bool has_data() noexcept;

    bool can_take() noexcept override;
    bool take_event() noexcept override;
    bool event_holds() noexcept override { return can_take(); }
    void leave() noexcept override;

private:
    void wire_all(bool on) noexcept override;

    void subscribe() noexcept;
    void retry_if_refused() noexcept;
    /// The subscriber's next chunk that iceoryx would have delivered.
    iox_ChunkReceiveResult fetch(ChunkSample& sample) noexcept;
    void trim_aside() noexcept;
    bool look() noexcept;
    bool is_ready() noexcept { return look() && held_.size() < most_held; }
    std::size_t unread() noexcept { return subscriber_ ? subscriber_->unread() : 0; }
    std::uint64_t skipped() noexcept { return subscriber_ ? subscriber_->lost() : 0; }

    std::string topic_;
    Settings settings_;
    std::optional<Subscriber<ChunkWord[]>> subscriber_;
    /// While floe refuses the subscriber because of a publisher: tells when to try again.
    std::optional<Discovery> watch_;
    /// Chunks that have left floe's queue and are still in iceoryx's.
    std::deque<ChunkSample> aside_;
    Ledger<ChunkSample> held_{most_held};

    // With `unread` and `skipped`, these count all arrivals and all losses.
    std::uint64_t arrived_ = 0;
    std::uint64_t lost_ = 0;
    std::uint64_t arrivals_told_ = 0;
    std::uint64_t losses_told_ = 0;
    Complaints complaints_;
};

}  // namespace floe::iox
