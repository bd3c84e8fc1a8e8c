#pragma once

// The order of samples from several channels. While a topic has more than one open channel, each
// publish draws a ticket from the topic's counter. So if one publish returned before another began,
// it has the lower ticket. A publisher that dies with a ticket leaves a gap, for which nobody
// waits.

#include "protocol/cursor.hpp"

namespace floe::detail {

/// Orders the closed channels of one topic by their last samples. Where there are no tickets, a
/// channel that was made later comes later.
inline std::pair<u64, u64> last_sent(const Tables& tables, const Channel& channel) noexcept {
    const Ring ring(tables.heap, *channel.entry);
    const u64 head = channel->head.load(acquire);
    return {ring ? ring.slot_of(head - 1).ticket.load(relaxed) : 0,
            channel->endpoint.id.load(relaxed)};
}

/// Chooses among the next samples of one subscriber's channels, in looks. A look is `begin`, then a
/// check for new links, `offer` for each channel that has a sample, and `end`.
class Merge {
public:
    enum class Rule {
        oldest_first,
        newest_only,  ///< Every sample but the newest is passed, and one older than the last.
    };

    explicit Merge(Rule rule) noexcept : rule_(rule) {}

    Rule rule() const noexcept { return rule_; }

    bool has_seen_later(u64 ticket) const noexcept { return ticket < highest_seen_; }

    void begin() noexcept {
        seen_before_ = highest_seen_;
        chosen_ = nullptr;
    }

    /// True if it is the choice so far. Of equal tickets the first stays.
    bool offer(Cursor& cursor, u64 ticket) noexcept {
        if (rule_ == Rule::newest_only) {
            if (Cursor* older = has_seen_later(ticket) ? &cursor : chosen_) older->pass();
            if (has_seen_later(ticket)) return false;
        }
        highest_seen_ = std::max(highest_seen_, ticket);
        if (rule_ == Rule::oldest_first && chosen_ != nullptr && ticket >= ticket_) return false;
        chosen_ = &cursor;
        ticket_ = ticket;
        return true;
    }

    /// Whether the choice stands. A sample with a lower ticket may have come to a channel just
    /// after this look had passed that. But having seen a ticket shows every sample that was
    /// published before it was drawn, so the next look settles it.
    bool end() const noexcept {
        return chosen_ == nullptr || ticket_ <= seen_before_ || rule_ == Rule::newest_only;
    }

private:
    Rule rule_;
    u64 highest_seen_ = 0;
    u64 seen_before_ = 0;  ///< The same, when this look began.
    Cursor* chosen_ = nullptr;
    u64 ticket_ = 0;
};

}  // namespace floe::detail
