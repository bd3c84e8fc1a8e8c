#pragma once

// Samples and loans in the table of handles. The core writes straight into their slots.

#include <cstring>

#include "api/c/handles.hpp"
#include "floe/participant.hpp"

namespace floe::detail::c {

struct HeldSample {
    RawSample raw;      ///< With no core it is only a view of what a `Latest` holds.
    const void* taker;  ///< The endpoint's handle.
};

struct HeldLoan {
    RawLoan raw;
    const void* lender;  ///< The endpoint's handle.
    std::size_t limit;   ///< For a message with parts, the most bytes. Otherwise 0.
    bool is_slice;
};

/// What an endpoint's loans are like.
struct LoanForm {
    explicit LoanForm(const SampleType& type) noexcept
        : struct_size(type.variable ? static_cast<std::size_t>(type.payload.size) : 0),
          is_slice(type.slice) {}

    std::size_t struct_size;  ///< 0 unless it has parts.
    bool is_slice;
};

/// A service's header is a `Call`, which is not the user's.
enum class HeaderOf : bool { user, service };

/// Fills `out` with the sample that `fetch(raw)` takes from the endpoint with this slot and handle.
template <class Fetch>
floe_status hand_out_sample(Slot& endpoint, const void* handle, HeaderOf header, floe_sample& out,
                            Fetch fetch) noexcept {
    Slot* slot = endpoint.lend();
    if (slot == nullptr) return no_slot();
    auto& held = *::new (slot->room_for<HeldSample>()) HeldSample;
    if (const Failure failure = fetch(held.raw)) {
        slot->vacate();
        return fail(*failure);
    }
    held.taker = handle;
    out.data = held.raw.payload;
    out.size = held.raw.size;
    if (header == HeaderOf::user && held.raw.header_size != 0) out.header = held.raw.header;
    out.handle = static_cast<floe_sample_handle*>(slot->occupy(type_of<HeldSample>));
    return FLOE_OK;
}

/// Takes from a core that can poll and sleep.
template <class Core>
Failure take_within(Core& core, floe_duration timeout, RawSample& out) noexcept {
    return timeout <= 0 ? take(core, out) : take(core, std::chrono::nanoseconds(timeout), out);
}

/// The same as `hand_out_sample` for a loan.
template <class Fetch>
floe_status hand_out_loan(Slot& endpoint, const void* handle, const LoanForm& form, HeaderOf header,
                          floe_loan& out, Fetch fetch) noexcept {
    Slot* slot = endpoint.lend();
    if (slot == nullptr) return no_slot();
    auto& held = *::new (slot->room_for<HeldLoan>()) HeldLoan;
    if (const Failure failure = fetch(held.raw)) {
        slot->vacate();
        return fail(*failure);
    }
    held.lender = handle;
    held.limit = 0;
    held.is_slice = form.is_slice;
    if (form.struct_size != 0) {
        held.limit = std::exchange(held.raw.size, form.struct_size);
        std::memset(held.raw.payload, 0, form.struct_size);
    }
    out.data = held.raw.payload;
    out.size = held.raw.size;
    if (header == HeaderOf::user && held.raw.header_size != 0)
        out.header = std::memset(held.raw.header, 0, held.raw.header_size);
    out.handle = static_cast<floe_loan_handle*>(slot->occupy(type_of<HeldLoan>));
    return FLOE_OK;
}

/// Calls `send(raw)`, which returns a status, if the loan is this endpoint's. Its handle ends if
/// that succeeds.
template <class Send>
floe_status hand_over(const char* function, const void* handle, floe_loan& loan,
                      Send send) noexcept {
    Slot* slot = slot_of<HeldLoan>(loan.handle);
    if (slot == nullptr) return wrong_handle(function, "loan", loan.handle);
    auto& held = slot->content<HeldLoan>();
    if (held.lender != handle)
        return refuse(function, "loan", "is another endpoint's; give it to the one that lent it");
    if (const floe_status status = send(held.raw)) return status;
    slot->vacate();
    loan = {};
    return FLOE_OK;
}

}  // namespace floe::detail::c
