// Placing the parts of a message in its loan. They follow the struct in the order in which they
// were made, and the loan's size is the end of the last.

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "base/numbers.hpp"
#include "floe/detail/core.hpp"

namespace floe::detail {

Result<void> make_room(RawLoan& loan, std::size_t limit, Part& part,
                       const PartNeed& need) noexcept {
    const std::uintptr_t position =
        reinterpret_cast<std::uintptr_t>(&part) - reinterpret_cast<std::uintptr_t>(loan.payload);
    const u64 end = part.offset + u64{part.capacity} * need.element_size;
    if (position >= loan.size || end > loan.size || part.size > part.capacity) {
        return Error(
            Errc::invalid_argument,
            "a loan was given a Vector or String that is not its own, or lay in an element that "
            "has moved; pass a part of its payload, as in loan.resize(loan->part, count)",
            nullptr);
    }
    if (need.count <= part.capacity) return {};

    const bool is_last = part.capacity != 0 && end == loan.size;
    const u64 start = is_last ? part.offset : align_up(loan.size, need.alignment);
    const u64 most = excess(limit, start) / need.element_size;
    if (need.count > most) {
        return Error(
            Errc::too_large,
            "a part of {0} elements of {1} bytes does not fit its loan, which has room for "
            "{2}; ask loan() for more room, with floe::room_for",
            nullptr, {need.count, need.element_size, most});
    }
    u64 capacity = need.count;
    if (!is_last && part.size != 0) {
        // Its old place is lost, so one that keeps growing must not move each time.
        if (need.expects_more) capacity = std::min(2 * capacity, most);
        std::byte* old = loan.payload + part.offset;
        std::memcpy(loan.payload + start, old, part.size * need.element_size);
        // So that a change through a reference to an old element fails, and is not lost unnoticed.
        if (need.has_parts) std::memset(old, 0xff, part.size * need.element_size);
    }
    part.offset = static_cast<u32>(start);
    part.capacity = static_cast<u32>(capacity);
    loan.size = static_cast<std::size_t>(start + capacity * need.element_size);
    return {};
}

}  // namespace floe::detail
