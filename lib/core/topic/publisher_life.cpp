// Making, offering and closing a publisher.

#include <numeric>

#include "core/topic/publisher_core.hpp"
#include "platform/closing.hpp"

namespace floe::detail {

Result<Endpoint<PublisherCore>> PublisherCore::make(
    const std::shared_ptr<ParticipantCore>& participant, const Address& address,
    const SampleType& type, bool untyped, const PublisherOptions& options) {
    const auto segment = participant->choose_segment(std::string(address.name), options.segment);
    if (!segment) return segment.error();
    Endpoint<PublisherCore> core(
        new PublisherCore(participant, address, type, untyped, options, *segment));
    if (type.has_fixed_size()) {
        const u64 count = untyped ? std::min<u64>(type.payload.size, SIZE_MAX) : 1;
        const Failure failure = core->prepare(static_cast<std::size_t>(count));
        if (failure != nullptr) return *failure;
    }
    return core;
}

PublisherCore::PublisherCore(const std::shared_ptr<ParticipantCore>& participant,
                             const Address& address, const SampleType& type, bool untyped,
                             const PublisherOptions& options, u32 segment)
    : max_loans_(options.max_loans),
      header_size_(static_cast<u32>(type.header.size)),
      slice_(type.slice),
      variable_(type.variable),
      untyped_(untyped || type.variable),
      replays_(options.replays),
      offered_(options.offered),
      ring_capacity_(ring_capacity(
          slot_capacity(participant->segments()[segment], address.kind, type), replays_)),
      slot_capacity_(ring_capacity_ - (replays_ ? slot_step : 0)),
      small_offset_(small_payload_offset(type)),
      buffers_(slot_capacity_ != 0 ? max_loans_ : 0, true),
      free_buffer_count_(max_loans_),
      placement_(type),
      element_size_(type.payload.size),
      participant_(participant),
      supply_(*participant, segment, std::string(address.name)),
      max_block_(options.max_block),
      topic_(std::make_shared<const std::string>(address.name)) {
    std::iota(free_buffers_.begin(), free_buffers_.end(), u8{0});
}

Result<void> PublisherCore::bind(const Channel& channel, OnDrop on_drop) {
    writer_ = Writer::open(participant_->tables(), channel, ring_capacity_);
    if (!writer_) {
        detail::close(participant_->registry(), channel, Phase::closed);
        return participant_->registry().corruption("a channel");
    }
    id_ = channel->endpoint.id.load(relaxed);
    on_drop_ = on_drop;
    return {};
}

void PublisherCore::close() noexcept {
    if (fork_guard_.inherited()) return;
    if (writer_) close_written(participant_->registry(), channel(), Phase::closing);
    if (handles_.closed()) delete this;
}

PublisherCore::~PublisherCore() {
    if (writer_) channel().row->tenancy.move(channel().tenancy.in(Phase::closing), Phase::closed);
}

void PublisherCore::set_offered(bool offered) noexcept {
    if (fork_guard_.inherited() || offered == offered_) return;
    offered_ = offered;
    detail::set_offered(participant_->registry(), channel(), offered);
}

std::size_t PublisherCore::subscriber_count() const noexcept {
    std::size_t count = 0;
    if (fork_guard_.inherited()) return count;
    participant_->tables().for_each_reader(writer_->channel(), [&](const Reader& reader) {
        if (reader.subscription.tenancy.is_open()) ++count;
    });
    return count;
}

std::size_t subscriber_count(const PublisherCore& core) noexcept {
    return core.subscriber_count();
}

void set_offered(PublisherCore& core, bool offered) noexcept {
    core.set_offered(offered);
}

bool is_offered(const PublisherCore& core) noexcept {
    return core.is_offered();
}

Id id(const PublisherCore& core) noexcept {
    return core.id();
}

void close_core(PublisherCore* core) noexcept {
    close_safely(core);
}

}  // namespace floe::detail
