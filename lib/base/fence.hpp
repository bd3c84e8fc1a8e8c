#pragma once

namespace floe::detail {

/// Every full fence of the protocol. They come in pairs: each side stores, fences, then loads what
/// the other stores, so at least one of them sees the other.
enum class Fence {
    pin,     ///< Subscriber: pin, then tail.
    retire,  ///< Reclaimer: tail, then pins.

    attach,  ///< Subscriber: link, then head.
    survey,  ///< Reclaimer: head, then links.

    arm,      ///< Subscriber: armed bit, then ring.
    publish,  ///< Publisher: ring, then armed bits. For its own surveys it is `survey` too.

    route,   ///< Wait set: route, then links.
    notify,  ///< Registry: link, then route.

    watch,     ///< Discovery: its own entry, then the tables.
    announce,  ///< Whoever opens or closes an entry: its tenancy, then who is to be told.

    shut_down,  ///< Whoever shuts a member down: its flag, then the tables.
    made,       ///< Whoever has opened an entry: its tenancy, then that flag.
};

}  // namespace floe::detail
