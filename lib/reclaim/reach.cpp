#include "reclaim/reach.hpp"

namespace floe::detail {
namespace {

bool by_stamp(const Candidate& a, const Candidate& b) noexcept {
    return a.stamp.bits() < b.stamp.bits();
}

void order(Candidate* begin, Candidate* end) noexcept {
    if (!std::is_sorted(begin, end, by_stamp)) std::sort(begin, end, by_stamp);
}

void mark(const Tables& tables, const Subscription& subscription, Candidate* begin,
          Candidate* end) noexcept {
    for_each_pin(tables.heap, *subscription.entry, [&](Stamp pin) {
        const auto [from, to] = std::equal_range(begin, end, Candidate{pin}, by_stamp);
        std::for_each(from, to, [](Candidate& candidate) { candidate.pinned = true; });
    });
}

}  // namespace

bool is_rooted(Stamp stamp, const Channel& channel, u64 tail) noexcept {
    if (stamp.is_loan()) {
        return !channel.tenancy.is_closed() && channel.tenancy.generation() == stamp.generation();
    }
    // An open channel may be about to commit the sample at its head. A closed one never will.
    const u64 head = channel->head.load(acquire);
    return stamp.within(tail, channel.tenancy.is_open() ? head + 1 : head);
}

void mark_pinned(const Tables& tables, Candidate* candidates, std::size_t count) noexcept {
    order(candidates, candidates + count);
    tables.subscriptions.for_each([&](const Subscription& subscription) {
        if (!subscription.tenancy.is_closed()) {
            mark(tables, subscription, candidates, candidates + count);
        }
    });
}

void mark_pinned(const Tables& tables, const Channel& channel, Candidate* candidates,
                 std::size_t count) noexcept {
    order(candidates, candidates + count);
    tables.for_each_reader(channel, [&](const Reader& reader) {
        mark(tables, reader.subscription, candidates, candidates + count);
    });
}

}  // namespace floe::detail
