#pragma once

// What a wait set does in shared memory. It reads nothing private of a subscriber, so another
// thread may be taking meanwhile.

#include <array>

#include "floe/id.hpp"
#include "protocol/cursor.hpp"

namespace floe::detail {

/// Calls `visit(link, state, channel)` for each link in use, until one returns true.
template <class Visit>
bool any_link(const Tables& tables, const Subscription& subscription, Visit visit) {
    for (u32 index = 0, count = tables.link_count(subscription); index < count; ++index) {
        Link* link = tables.heap.element(subscription->links, index);
        if (link == nullptr) continue;
        const LinkState state(link->state.load(acquire));  // Pairs with `link_up`.
        if (state.kind() == LinkKind::vacant) continue;
        const Channel channel = tables.channels[state.channel()];
        if (channel && visit(*link, state, channel)) return true;
    }
    return false;
}

/// Makes each of the subscription's publishers look at what it wants of them.
inline void tell_publishers(const Tables& tables, const Subscription& subscription) noexcept {
    any_link(tables, subscription, [](Link& /*link*/, LinkState /*state*/, const Channel& channel) {
        channel->changes.fetch_add(1, release);  // Pairs with `Writer::adapt`.
        return false;
    });
}

/// Whether the link says why its subscriber gets nothing from a channel that can still be asked.
inline bool is_refusal(LinkState state, const Channel& channel) noexcept {
    return state.kind() != LinkKind::attached && is_about(state, channel);
}

/// A set of channels that may have others in it too.
constexpr u64 channel_bit(u32 channel) noexcept {
    return u64{1} << channel % 64;
}

/// Whether a take would give a sample, or a refusal that it has not given yet. Samples of the
/// channels whose `channel_bit` is in `ignored` do not count.
inline bool has_unread(const Tables& tables, const Subscription& subscription,
                       u64 ignored = 0) noexcept {
    return any_link(tables, subscription, [&](Link& link, LinkState state, const Channel& channel) {
        if (state.kind() != LinkKind::attached) {
            if (!is_refusal(state, channel) || link.acknowledged.load(relaxed) == state.bits()) {
                return false;
            }
            // So that the take finds it, even if its maker died before saying so.
            subscription->changes.fetch_add(1, release);
            return true;
        }
        if ((ignored & channel_bit(channel.index)) != 0) return false;
        const u64 head = channel->head.load(acquire);
        return head > std::max(link.position(state), channel->tail.load(acquire)) &&
               !awaits_offer(channel, link.deferred.load(acquire));
    });
}

/// All that has come to a source so far. Things of different kinds are kept apart, so that the end
/// of one cannot hide the coming of another.
struct Arrivals {
    u64 count = 0;
    Id refused = 0;     ///< The newest publisher that it cannot receive from.
    Deadline missed{};  ///< The deadline that has passed, if one has.

    bool came_after(const Arrivals& earlier) const noexcept {
        return count != earlier.count || refused > earlier.refused || missed > earlier.missed;
    }
};

/// Counts the samples that were ever offered through the subscription's links. While a link is
/// changing it may count too few, never too many, and a wake-up follows.
inline Arrivals count_arrivals(const Tables& tables, const Subscription& subscription) noexcept {
    Arrivals arrivals;
    tables.for_each_link(subscription, [&](const Link& link, u32 /*index*/) {
        LinkView view;
        if (!view.read(link)) return;
        arrivals.count += view.offered;
        const Channel channel = tables.channels[view.state.channel()];
        if (!channel || view.state.kind() == LinkKind::vacant) return;
        const u64 head = channel->head.load(acquire);
        if (is_refusal(view.state, channel)) {
            arrivals.refused = std::max(arrivals.refused, channel->endpoint.id.load(acquire));
        } else if (view.state.kind() == LinkKind::attached &&
                   !awaits_offer(channel, view.deferred) &&
                   link.state.load(acquire) == view.state.bits()) {
            arrivals.count += excess(head, view.start);
        }
    });
    return arrivals;
}

/// Asks each publisher to wake it at its next publish. Follow it with `Fence::arm` and a look.
inline void arm_links(const Tables& tables, const Subscription& subscription) noexcept {
    any_link(tables, subscription, [](Link& link, LinkState state, const Channel& channel) {
        if (state.kind() == LinkKind::attached) {
            channel->armed.fetch_or(link.armed_bit.load(acquire), release);
        }
        return false;
    });
}

/// The sources of a wait set that may be ready. Every other one is armed, and will wake it. So a
/// scan costs the same however many are quiet.
class Agenda {
public:
    using Bits = std::array<u64, wait_set_words>;

    void add(u32 source) noexcept {
        words_ = std::max(words_, source / 64 + 1);
        open_[source / 64] |= u64{1} << source % 64;
    }
    void add(const Bits& sources) noexcept {
        for (u32 word = 0; word < words_; ++word) open_[word] |= sources[word];
    }

    /// Calls `found(source)` for those that are ready, which stay on the agenda, and arms the rest.
    template <class IsReady, class Arm, class Found>
    void scan(SubscriptionEntry& wait_set, IsReady is_ready, Arm arm, Found found) {
        for (u32 word = 0; word < words_; ++word) {
            Atomic<u64>& woken = wait_set.woken[word];
            if (woken.load(relaxed) != 0) open_[word] |= woken.exchange(0, acquire);
            for (u64 bits = open_[word]; bits != 0; bits &= bits - 1) {
                const u32 source = 64 * word + static_cast<u32>(__builtin_ctzll(bits));
                // A publisher that misses its bit has put its sample where the second look sees it.
                if (is_ready(source) || (arm(source), fence(Fence::arm), is_ready(source))) {
                    found(source);
                } else {
                    open_[word] &= ~(bits & -bits);
                }
            }
        }
    }

private:
    Bits open_{};
    u32 words_ = 0;
};

}  // namespace floe::detail
