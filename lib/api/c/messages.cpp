#include "api/c/messages.hpp"

using namespace floe::detail::c;

namespace {

floe_status check_element(const char* function, std::size_t size, std::size_t alignment) noexcept {
    const bool is_power_of_two = alignment != 0 && (alignment & (alignment - 1)) == 0;
    if (size != 0 && is_power_of_two && size % alignment == 0) return FLOE_OK;
    return refuse(function, "element_size",
                  "and `alignment` are no type's; use FLOE_RESIZE or FLOE_GET");
}

/// `pointer` is the address of a pointer of any type.
void set_pointer(void* pointer, const void* value) noexcept {
    std::memcpy(pointer, &value, sizeof value);
}

}  // namespace

floe_status floe_release(floe_sample* sample) {
    FLOE_NEED(sample);
    if (sample->handle == nullptr) return FLOE_OK;
    FLOE_LOOK_UP(const HeldSample, held, sample->handle);
    floe::detail::SubscriberCore* core = held->raw.core;
    const uint32_t pin = held->raw.pin;
    *sample = {};
    held_slot->vacate();
    if (core != nullptr) give_back(*core, pin);
    return FLOE_OK;
}

floe_status floe_discard(floe_loan* loan) {
    FLOE_NEED(loan);
    if (loan->handle == nullptr) return FLOE_OK;
    FLOE_LOOK_UP(const HeldLoan, held, loan->handle);
    *loan = {};
    give_back(held->raw);
    held_slot->vacate();
    return FLOE_OK;
}

floe_status floe_sample_get_info(const floe_sample* sample, floe_sample_info* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_NEED(sample);
    FLOE_LOOK_UP(const HeldSample, held, sample->handle);
    const floe::detail::RawSample& raw = held->raw;
    *out = {raw.sequence, raw.origin, raw.publisher, raw.time,
            static_cast<int64_t>(raw.original - 1)};
    return FLOE_OK;
}

floe_status floe_loan_shrink(floe_loan* loan, size_t size) {
    FLOE_NEED(loan);
    FLOE_LOOK_UP(HeldLoan, held, loan->handle);
    if (!held->is_slice) return refuse(__func__, "loan", "is no slice; only that can shrink");
    if (size > held->raw.size)
        return refuse(__func__, "size", "is more than the loan has; loan more at first");
    loan->size = held->raw.size = size;
    return FLOE_OK;
}

floe_status floe_loan_resize(floe_loan* loan, floe_part* part, size_t count, bool zeroed,
                             size_t element_size, size_t alignment, void* elements) {
    FLOE_NEED(elements);
    set_pointer(elements, nullptr);
    FLOE_NEED(loan);
    FLOE_NEED(part);
    FLOE_LOOK_UP(HeldLoan, held, loan->handle);
    if (held->limit == 0)
        return refuse(__func__, "loan",
                      "has no parts; describe them with FLOE_VECTOR or FLOE_STRING");
    if (const floe_status status = check_element(__func__, element_size, alignment)) return status;

    auto& place = *reinterpret_cast<floe::Part*>(part);
    // Zeroed elements may have parts, so their old places are spoilt when they move.
    const floe::detail::PartNeed need{count, element_size, alignment,
                                      count == size_t{place.size} + 1, zeroed};
    if (const floe_status status = status_of(make_room(held->raw, held->limit, place, need)))
        return status;
    std::byte* first = held->raw.payload + place.offset;
    if (zeroed && count > place.size)
        std::memset(first + place.size * element_size, 0, (count - place.size) * element_size);
    place.size = static_cast<uint32_t>(count);
    loan->size = held->raw.size;
    set_pointer(elements, first);
    return FLOE_OK;
}

floe_status floe_loan_set_string(floe_loan* loan, floe_part* part, const char* text) {
    FLOE_NEED(text);
    const size_t length = std::strlen(text);
    char* letters = nullptr;
    const floe_status status = FLOE_RESIZE_FOR_OVERWRITE(loan, part, length, &letters);
    if (letters != nullptr) floe::detail::copy_used(letters, text, length);
    return status;
}

floe_status floe_sample_part(const floe_sample* sample, const floe_part* part, size_t* count,
                             size_t element_size, size_t alignment, void* elements) {
    FLOE_NEED(elements);
    set_pointer(elements, nullptr);
    FLOE_EMPTY_OUT(count);
    FLOE_NEED(sample);
    FLOE_NEED(part);
    FLOE_LOOK_UP(const HeldSample, held, sample->handle);
    if (const floe_status status = check_element(__func__, element_size, alignment)) return status;
    const floe::detail::RawSample& raw = held->raw;
    const uintptr_t position =
        reinterpret_cast<uintptr_t>(part) - reinterpret_cast<uintptr_t>(raw.payload);
    if (position >= raw.size || raw.size - position < sizeof *part)
        return refuse(
            __func__, "part",
            "is not in this sample; give the address of one in its data, and not of a copy");

    // Read once, since another process could change it.
    const volatile floe_part& shared = *part;
    const floe::Part place{shared.offset, shared.size, 0};
    const bool is_sound = place.lies_within(sizeof place, raw.size, element_size, alignment);
    set_pointer(elements, raw.payload + (is_sound ? place.offset : 0));
    if (is_sound) *count = place.size;
    return FLOE_OK;
}

floe_status floe_set_fixed_string(uint32_t* size, char* elements, size_t capacity,
                                  const char* text) {
    FLOE_NEED(size);
    FLOE_NEED(elements);
    FLOE_NEED(text);
    const size_t length = std::strlen(text);
    if (length > capacity) {
        return fail({floe::Errc::too_large,
                     "a text of {0} bytes does not fit a fixed string of {1}; shorten it, or raise "
                     "the capacity",
                     nullptr,
                     {length, capacity}});
    }
    std::memmove(elements, text, length + 1);
    *size = static_cast<uint32_t>(length);
    return FLOE_OK;
}
