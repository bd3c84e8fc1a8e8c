#pragma once

#include <deque>
#include <string>

#include "api.hpp"
#include "chunk.hpp"
#include "floe/options.hpp"
#include "ledger.hpp"
#include "source.hpp"

namespace floe::iox {

/// A chunk that has come: a topic's, or a request or response.
struct Received {
    const void* payload = nullptr;  ///< Null if the chunk's header was overwritten.
    ChunkSample sample;
    Request<Bytes> call;

    explicit operator bool() const noexcept { return payload != nullptr; }
};

/// Whether floe objects to one of the topic's publishers. iceoryx just does not connect those.
inline bool is_refusal(Errc code) noexcept {
    return code == Errc::delivery_mismatch || code == Errc::type_mismatch ||
           code == Errc::permission_denied;
}

/// The receiving end of a subscriber, client or server, as iceoryx has it. Thread-safe.
class Inbox : public Source {
public:
    struct Settings {
        Delivery delivery;
        std::uint32_t history = 0;
        bool needs_history = false;  ///< Whether it ignores publishers that keep none.
    };

    Inbox(Kind kind, std::string topic, const Settings& settings);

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
    void leave() noexcept final;

protected:
    // These reach the floe endpoint, with `mutex_` held.
    virtual bool has_queue() noexcept = 0;
    /// The next three need a queue.
    virtual Result<Received> receive() noexcept = 0;
    virtual std::size_t queued() noexcept = 0;
    virtual std::uint64_t overflowed() noexcept = 0;
    /// Before each look, for one that may get its queue later.
    virtual void retry() noexcept {}
    /// At exit.
    virtual void close_endpoints() noexcept = 0;

    /// Before the queue is closed: keeps its chunks, so that they can still be taken.
    void set_queue_aside() noexcept;
    const Received* find_held(const void* payload) const noexcept { return held_.find(payload); }
    const Settings& settings() const noexcept { return settings_; }

    Complaints complaints_;

private:
    /// The queue's next chunk that iceoryx would have delivered.
    iox_ChunkReceiveResult fetch(Received& chunk) noexcept;
    bool is_wanted(const Received& chunk) const noexcept;
    void trim_aside() noexcept;
    bool look() noexcept;
    bool is_ready() noexcept { return look() && held_.size() < most_held; }
    std::size_t unread() noexcept { return has_queue() ? queued() : 0; }
    std::uint64_t skipped() noexcept { return has_queue() ? overflowed() : 0; }

    std::string topic_;
    Settings settings_;
    /// Chunks that have left floe's queue and are still in iceoryx's.
    std::deque<Received> aside_;
    Ledger<Received> held_{most_held};

    // With `unread` and `skipped`, these count all arrivals and all losses.
    std::uint64_t arrived_ = 0;
    std::uint64_t lost_ = 0;
    std::uint64_t arrivals_told_ = 0;
    std::uint64_t losses_told_ = 0;
};

}  // namespace floe::iox
