#include "protocol/writer.hpp"

namespace floe::detail {

Survey Writer::refresh() noexcept {
    attachments_ = channel_->attachments.load(acquire);  // Pairs with `link_up`.
    // A subscriber whose link this misses has seen the head as of the last `wake`.
    Survey found = survey_from(tables_, channel_, head_, excess(fenced_head_, history_));
    found.needed = std::min(found.needed, head_);
    is_streaming_ = is_topic_ && found.slowest;
    // Subscribers read the tail at every take, so it stays put while they keep up.
    if (found.overtakes() || found.needed >= found.tail + ring_slots / 4) {
        found.tail = raise_tail(channel_, found.needed);
    }
    // A slot is overwritten only once the tail has passed it, so the tail shows any lapping.
    limit_ = std::min(found.limit, std::min(found.tail, head_) + ring_slots - 1);
    return found;
}

}  // namespace floe::detail
