#pragma once

// A pattern is a subscription with no topic. For each topic that it selects it has a child: an
// ordinary subscriber of any type, which belongs to the pattern's participant. Whoever makes a
// channel first makes the children that are missing, so a child gets the channel's first sample.
//
// A child is its maker's until it is linked, and so closes if that dies. One compare-and-swap then
// hands it over. The maker opens the child, fences and checks the pattern, while whoever closes the
// pattern fences and looks for children. So no child outlives a pattern that has not taken it.
//
// Making children needs the registry mutex.

#include "registry/entries.hpp"

namespace floe::detail {

/// Whether a lossless subscriber with these rights may hold back a channel with these traits.
/// One that cannot read it is refused for that, and not for this.
bool may_hold_back(Rights rights, u32 traits) noexcept;

/// Whether a child is for a channel that it may, or may not, hold back. Each channel has one child.
constexpr bool is_for(bool lossless, bool only_unblockable, bool may_block) noexcept {
    return lossless ? may_block : !(only_unblockable && may_block);
}
inline bool is_for(const Subscription& child, bool may_block) noexcept {
    return is_for(child->lossless.load(relaxed) != 0, child->has(Wish::only_unblockable),
                  may_block);
}

struct Selection {
    bool has_patterns = false;
    std::vector<Subscription> unmatched;  ///< Those of them that could get no child.
};

/// Before a channel is made: gives each pattern that selects it a child for it. The channel goes
/// ahead even where that fails.
Selection make_children_for(const EndpointContext& context, const ChannelRequest& request);

/// Gives one pattern the children that it lacks for the open channels at `address`.
Result<void> make_children_at(const EndpointContext& context, const Subscription& parent,
                              const Pattern& pattern, const Address& address);

/// One more child, for all of those channels or, if it is `lossless`, all that it may hold back.
Result<Subscription> make_extra_child(const EndpointContext& context, const Subscription& parent,
                                      const Pattern& pattern, const Address& address,
                                      bool lossless);

/// For a child that has just opened. If its pattern has closed, so does the child, and this fails.
Result<void> check_parent(const Registry& registry, const Subscription& child);
/// For a child that is linked. It updates the child's tenancy.
void hand_over(const Tables& tables, Subscription& child, const Subscription& parent) noexcept;

}  // namespace floe::detail
