#include "protocol/ring.hpp"

namespace floe::detail {

void Ring::clear() const noexcept {
    fence(Fence::overwrite);  // For a late reader of whatever this block was before.
    for (u32 offset = 0; offset < bytes_; offset += slot_bytes_) {
        at(offset).sequence.store(0, relaxed);
    }
}

void Ring::touch() const noexcept {
    const u32 step = 2048 / slot_bytes_ * slot_bytes_;
    for (u32 offset = 0; offset < bytes_; offset += step) at(offset).sequence.load(relaxed);
    at(before(0)).sequence.load(relaxed);
}

void move_ring(ChannelEntry& channel, const Ring& from, const Ring& to, u64 head) noexcept {
    to.clear();
    // The slot of the oldest sample in a full ring may have been half overwritten.
    const u64 count = std::min(from.length(), to.length()) - 1;
    const u32 words = std::min(from.capacity(), to.capacity()) / u32{sizeof(u64)};
    for (u64 sequence = excess(head, count); sequence < head; ++sequence) {
        RingSlot& old = from.slot_of(sequence);
        RingSlot& slot = to.slot_of(sequence);
        if (old.sequence.load(acquire) != sequence) continue;
        slot.sequence.store(sequence, relaxed);
        slot.ticket.store(old.ticket.load(relaxed), relaxed);
        slot.time.store(old.time.load(relaxed), relaxed);
        slot.content.store(old.content.load(relaxed), relaxed);
        for (u32 word = 0; word < words; ++word) {
            slot.words()[word].store(old.words()[word].load(relaxed), relaxed);
        }
    }
    channel.level.store(to.level(), release);  // This is the commit.
}

}  // namespace floe::detail
