#include "inspect/pool_census.hpp"

#include "protocol/window.hpp"
#include "reclaim/reach.hpp"

namespace floe::detail {

PoolCensus::PoolCensus(const Tables& tables) : tables_(tables) {
    tables.channels.for_each([&](const Channel& channel) {
        const Survey found = survey(tables, channel);
        claims_.resize(channel.index + 1);
        Claims& claims = claims_.back();
        const u32 history = channel.tenancy.is_open() ? channel->history.load(relaxed) : 0;
        claims = {{&channel->endpoint, channel.tenancy.owner()},
                  found.needed,
                  found.head,
                  excess(found.head, history),
                  {}};
        tables.for_each_reader(channel, [&](const Reader& reader) {
            if (!reader.subscription.tenancy.is_open()) return;
            claims.readers.emplace_back(
                Who{&reader.subscription->endpoint, reader.subscription.tenancy.owner()},
                next_for(channel, reader, found));
        });
    });
    tables.subscriptions.for_each([&](const Subscription& subscription) {
        if (subscription.tenancy.is_closed()) return;
        const Who holder{&subscription->endpoint, subscription.tenancy.owner()};
        for_each_pin(tables.heap, *subscription.entry,
                     [&](Stamp pin) { pins_.emplace(pin.bits(), holder); });
    });
}

bool PoolCensus::attribute(Stamp stamp, Tally& tally) const {
    const auto of = [&](const Who& who) -> HolderInfo& {
        Holder& holder = tally.holders[who.endpoint];
        holder.slot = who.slot;
        return holder.chunks;
    };
    const Channel channel = tables_.channels[stamp.channel()];
    if (!channel || channel.index >= claims_.size()) return false;
    const Claims& claims = claims_[channel.index];
    const auto [first_pin, last_pin] = pins_.equal_range(stamp.bits());
    for (auto pin = first_pin; pin != last_pin; ++pin) ++of(pin->second).held;
    if (!is_rooted(stamp, channel, std::max(claims.needed, channel->tail.load(acquire)))) {
        return first_pin != last_pin;
    }
    if (stamp.is_loan()) {
        ++of(claims.publisher).loaned;
        return true;
    }
    if (stamp.within(claims.history, claims.head)) ++of(claims.publisher).history;
    for (const auto& [reader, next] : claims.readers) {
        if (stamp.within(next, claims.head)) ++of(reader).unread;
    }
    return true;
}

PoolCensus::Tally PoolCensus::tally(const Pool& pool) const {
    Tally tally;
    for (u32 index = 0, issued = pool.issued(); index < issued; ++index) {
        const Stamp stamp = pool.stamp(index);
        if (!stamp.is_cold()) ++tally.committed;
        if (stamp.is_tended()) tally.tender = stamp.participant();
        if ((stamp.is_loan() || stamp.is_sample()) && attribute(stamp, tally)) ++tally.used;
        if (!stamp.is_sample()) continue;
        ++tally.samples;
        tally.payload_bytes +=
            std::min(Usage(pool.header(index).usage.load(relaxed)).size(), pool.geometry().size());
    }
    return tally;
}

PoolInfo PoolCensus::count(const Segment& segment, u32 first) const {
    PoolInfo info;
    info.size = segment.geometry(first).size();
    info.object = segment.path(first);
    std::map<Id, HolderInfo> holders;
    Tally all;
    bool is_known = true;
    for (u32 number = first; number != Segment::no_pool; number = segment.next_alike(number)) {
        const u32 count = segment.geometry(number).count();
        const PoolRecord& record = segment.record(number);
        const u32 issued = std::min(record.issued.load(relaxed), count);
        Tally found;
        if (issued != 0) {
            const auto pool = segment.inspect(number);
            is_known = is_known && pool;
            found.committed = issued;
            if (pool) found = tally(**pool);
        }
        info.count += count;
        info.peak += std::max<u64>(issued, found.committed);
        info.committed += record.whole.load(relaxed) != 0 ? count : found.committed;
        info.failed_loans += record.failed_loans.load(relaxed);
        all.used += found.used;
        all.samples += found.samples;
        all.payload_bytes += found.payload_bytes;
        for (const auto& [endpoint, holder] : found.holders) {
            HolderInfo& sum = holders[endpoint->participant.load(acquire)];
            sum.loaned += holder.chunks.loaned;
            sum.history += holder.chunks.history;
            sum.unread += holder.chunks.unread;
            sum.held += holder.chunks.held;
        }
    }
    if (!is_known) return info;
    info.used = all.used;
    if (all.samples != 0) info.mean_payload = all.payload_bytes / all.samples;
    for (auto& [participant, holder] : holders) {
        holder.participant = participant;
        info.holders.push_back(holder);
    }
    return info;
}

}  // namespace floe::detail
