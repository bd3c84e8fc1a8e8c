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
        claims = {channel->endpoint.participant.load(acquire),
                  found.needed,
                  found.head,
                  excess(found.head, history),
                  {}};
        tables.for_each_reader(channel, [&](const Reader& reader) {
            if (!reader.subscription.tenancy.is_open()) return;
            claims.readers.emplace_back(reader.subscription->endpoint.participant.load(acquire),
                                        next_for(reader, found));
        });
    });
    tables.subscriptions.for_each([&](const Subscription& subscription) {
        if (subscription.tenancy.is_closed()) return;
        const Id holder = subscription->endpoint.participant.load(acquire);
        for_each_pin(tables.heap, *subscription.entry,
                     [&](Stamp pin) { pins_.emplace(pin.bits(), holder); });
    });
}

bool PoolCensus::attribute(Stamp stamp, Holders& holders) const {
    const Channel channel = tables_.channels[stamp.channel()];
    if (!channel || channel.index >= claims_.size()) return false;
    const Claims& claims = claims_[channel.index];
    const auto [first_pin, last_pin] = pins_.equal_range(stamp.bits());
    for (auto pin = first_pin; pin != last_pin; ++pin) ++holders[pin->second].held;
    if (!is_rooted(stamp, channel, std::max(claims.needed, channel->tail.load(acquire)))) {
        return first_pin != last_pin;
    }
    if (stamp.is_loan()) {
        ++holders[claims.publisher].loaned;
        return true;
    }
    if (stamp.within(claims.history, claims.head)) ++holders[claims.publisher].history;
    for (const auto& [reader, next] : claims.readers) {
        if (stamp.within(next, claims.head)) ++holders[reader].unread;
    }
    return true;
}

PoolInfo PoolCensus::count(const Segment& segment, u32 number) const {
    const Geometry& geometry = segment.geometry(number);
    const PoolRecord& record = segment.record(number);
    PoolInfo info;
    info.size = geometry.size();
    info.count = geometry.count();
    info.peak = std::min(record.issued.load(relaxed), geometry.count());
    info.committed = record.whole.load(relaxed) != 0 ? info.count : info.peak;
    info.failed_loans = record.failed_loans.load(relaxed);
    info.object = segment.path(number);
    if (info.peak == 0) {
        info.used = 0;
        return info;
    }
    const auto pool = segment.inspect(number);
    if (!pool) return info;

    Holders holders;
    u64 used = 0;
    u64 samples = 0;
    u64 bytes = 0;
    for (u32 index = 0, issued = (*pool)->issued(); index < issued; ++index) {
        const ChunkHeader& header = (*pool)->header(index);
        const Stamp stamp(header.stamp.load(acquire));
        if ((stamp.is_loan() || stamp.is_sample()) && attribute(stamp, holders)) ++used;
        if (!stamp.is_sample()) continue;
        ++samples;
        bytes += std::min(header.size.load(relaxed), geometry.size());
    }
    info.used = used;
    info.peak = std::max(info.peak, used);
    if (samples != 0) info.mean_payload = bytes / samples;
    for (auto& [participant, holder] : holders) {
        holder.participant = participant;
        info.holders.push_back(holder);
    }
    return info;
}

}  // namespace floe::detail
