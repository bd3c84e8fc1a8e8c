#pragma once

#include <optional>

#include "protocol/tables.hpp"

namespace floe::detail {

/// One ring of a channel, as this process has it mapped. The data path keeps the byte offset of a
/// slot and steps on from there, since a ring's length is no power of two.
class Ring {
public:
    Ring() noexcept = default;

    /// False if the channel has no ring of that level.
    Ring(const Heap& heap, const ChannelEntry& channel, u32 level) noexcept : level_(level) {
        const u32 slot_bytes = channel.slot_bytes.load(acquire);
        if (level > remnant_level || slot_bytes < sizeof(RingSlot) ||
            slot_bytes > most_slot_bytes || slot_bytes % slot_step != 0) {
            return;
        }
        const Block block = channel.rings[level].load();
        slots_ = heap.find<std::byte>(block, u64{2} * slot_bytes);
        slot_bytes_ = slot_bytes;
        bytes_ = block.bytes() / slot_bytes * slot_bytes;
    }

    /// The one that the channel uses now.
    Ring(const Heap& heap, const ChannelEntry& channel) noexcept
        : Ring(heap, channel, channel.level.load(acquire)) {}  // Pairs with `move_ring`.

    explicit operator bool() const noexcept { return slots_ != nullptr; }
    u32 level() const noexcept { return level_; }
    u32 length() const noexcept { return bytes_ / slot_bytes_; }
    /// How many bytes of a small sample fit in a slot.
    u32 capacity() const noexcept { return slot_bytes_ - u32{sizeof(RingSlot)}; }

    u32 offset_of(u64 sequence) const noexcept {
        return static_cast<u32>(sequence % length()) * slot_bytes_;
    }
    /// The offset that lies `distance`, which is itself an offset, further round.
    u32 ahead(u32 offset, u32 distance) const noexcept {
        return offset >= bytes_ - distance ? offset - (bytes_ - distance) : offset + distance;
    }
    u32 after(u32 offset) const noexcept { return ahead(offset, slot_bytes_); }
    u32 before(u32 offset) const noexcept { return (offset == 0 ? bytes_ : offset) - slot_bytes_; }

    RingSlot& at(u32 offset) const noexcept {
        return *reinterpret_cast<RingSlot*>(slots_ + offset);
    }
    const std::byte& last_byte(u32 offset) const noexcept {
        return slots_[offset + slot_bytes_ - 1];
    }
    /// For a channel that `replays`, whose slots have a `capacity`.
    Atomic<u64>& original_time(u32 offset) const noexcept {
        return at(offset).words()[capacity() / sizeof(u64) - 1];
    }
    RingSlot& slot_of(u64 sequence) const noexcept { return at(offset_of(sequence)); }

    /// Where that sample is, if it is in the ring. It may be overwritten as this reads it.
    std::optional<Content> content_of(u64 sequence) const noexcept {
        const RingSlot& slot = slot_of(sequence);
        if (slot.sequence.load(acquire) != sequence) return std::nullopt;
        return Content(slot.content.load(relaxed));
    }

    /// Only a hint, which the chunk's stamp confirms.
    ChunkRef chunk_of(u64 sequence) const noexcept {
        return content_of(sequence).value_or(Content(0)).chunk();
    }

    /// Empties every slot. Nobody else may be using the ring yet.
    void clear() const noexcept;
    /// Maps its pages into this process.
    void touch() const noexcept;

private:
    std::byte* slots_ = nullptr;
    u32 bytes_ = 0;
    u32 slot_bytes_ = 0;
    u32 level_ = 0;
};

/// Makes `to` the channel's ring, with as many of the samples below `head` as both hold. Only the
/// channel's publisher may call it, or once that has closed, the holder of the registry mutex.
void move_ring(ChannelEntry& channel, const Ring& from, const Ring& to, u64 head) noexcept;

}  // namespace floe::detail
