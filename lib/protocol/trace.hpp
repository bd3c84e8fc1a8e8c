#pragma once

// Writing and reading a subscription's trace.
//
// Its block must stay while any thread of the subscriber may write to it, however long that is
// stopped. So the subscriber counts itself in `trace_users`, fences, and then checks that a tracer
// is open. A collection finds the tracer closed, fences, and then checks that count.

#include <optional>

#include "format/trace.hpp"
#include "protocol/tables.hpp"

namespace floe::detail {

/// One subscription's trace, as this process has it mapped.
class Trace {
public:
    Trace() noexcept = default;
    /// False if it has none.
    Trace(const Heap& heap, const Subscription& subscription) noexcept
        : entry_(subscription.entry), id_(subscription->endpoint.id.load(acquire)) {
        const Block block = subscription->trace.load();
        events_ = heap.find<TraceEvent>(block);
        length_ = block.bytes() / u32{sizeof(TraceEvent)};
    }

    /// For the subscriber: one that it may write until it lets go. False if no tracer wants it.
    static Trace use(const Tables& tables, const Subscription& subscription) noexcept {
        subscription->trace_users.fetch_add(1, relaxed);
        fence(Fence::tap);
        if (tables.names_open(subscription->tracer)) {
            if (const Trace trace(tables.heap, subscription); trace) return trace;
        }
        subscription->trace_users.fetch_sub(1, release);
        return {};
    }
    /// A copy of one that is in use, which must be let go of too.
    Trace share() const noexcept {
        entry_->trace_users.fetch_add(1, relaxed);
        return *this;
    }
    void let_go() const noexcept {
        entry_->trace_users.fetch_sub(1, release);  // Pairs with `is_needed`.
    }

    /// For a collection.
    static bool is_needed(const Tables& tables, const Subscription& subscription) noexcept {
        if (tables.names_open(subscription->tracer)) return true;
        fence(Fence::collect);
        return subscription->trace_users.load(acquire) != 0;
    }

    explicit operator bool() const noexcept { return events_ != nullptr; }
    u32 length() const noexcept { return length_; }

    void write(const TraceEvent::Facts& facts) const noexcept {
        const u64 number = entry_->trace_head.fetch_add(1, relaxed);
        TraceEvent& event = events_[number % length_];
        for (std::size_t at = 0; at < facts.size(); ++at) event.facts[at].store(facts[at], relaxed);
        event.check.store(TraceEvent::checksum(id_, number, facts), relaxed);
    }

    /// None if it is not whole yet, or no longer.
    std::optional<TraceEvent::Facts> read(u64 number) const noexcept {
        const TraceEvent& event = events_[number % length_];
        TraceEvent::Facts facts{};
        for (std::size_t at = 0; at < facts.size(); ++at) facts[at] = event.facts[at].load(relaxed);
        if (event.check.load(relaxed) != TraceEvent::checksum(id_, number, facts)) return {};
        return facts;
    }

private:
    SubscriptionEntry* entry_ = nullptr;
    TraceEvent* events_ = nullptr;
    u64 id_ = 0;
    u32 length_ = 0;
};

}  // namespace floe::detail
