#pragma once

#include <atomic>

namespace floe::detail {

/// Every fence of the protocol. They come in pairs. All but the last pair are full fences: each
/// side stores, fences, then loads what the other stores, so at least one of them sees the other.
enum class Fence {
    pin,     ///< Subscriber: pin, then tail.
    retire,  ///< Reclaimer: tail, then pins.

    attach,  ///< Subscriber: link, then head.
    survey,  ///< Reclaimer: head, then links.

    arm,      ///< Subscriber: armed bit, then ring.
    publish,  ///< Publisher: ring, then armed bits. It is also the publisher's side of `attach`.

    route,   ///< Wait set: route, then links.
    notify,  ///< Registry: link, then route.

    watch,     ///< Discovery: its own entry, then the tables.
    announce,  ///< Whoever opens or closes an entry: its tenancy, then who is to be told.

    child,  ///< Maker of a pattern's child: its tenancy, then the pattern's. Pairs with `announce`.

    tap,      ///< Subscriber: its use of a trace, then the tracer's tenancy.
    collect,  ///< Collector: the tracer's tenancy, then the use of a trace.

    shut_down,  ///< Whoever shuts a participant down: its flag, then the tables.
    made,       ///< Whoever has opened an entry: its tenancy, then that flag.

    /// A release fence before a ring slot is written. Whoever reads any of the new words also sees
    /// what made the old ones obsolete.
    overwrite,
    /// An acquire fence between reading a slot and checking that it was not overwritten.
    copied,
};

constexpr std::memory_order order_of(Fence purpose) noexcept {
    return purpose == Fence::overwrite ? std::memory_order_release
           : purpose == Fence::copied  ? std::memory_order_acquire
                                       : std::memory_order_seq_cst;
}

}  // namespace floe::detail
