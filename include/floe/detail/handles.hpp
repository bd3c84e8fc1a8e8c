#pragma once

// Making loans and samples. The core writes into the result itself, since a copy would wait for
// the core's stores to shared memory.

#include <algorithm>
#include <memory>
#include <new>
#include <type_traits>

#include "floe/detail/copy.hpp"
#include "floe/loan.hpp"
#include "floe/sample.hpp"

namespace floe::detail {

/// A `Loan` or `Sample` that `fetch(raw)` fills.
template <class Handle, class Fetch>
Result<Handle> obtain(Fetch fetch) noexcept {
    Result<Handle> result(std::in_place);
    if (const Failure failure = fetch(Access::raw(*result))) Access::fail(result, *failure);
    return result;
}

/// What `loan()` asks the core for.
template <class T>
constexpr std::size_t one_value() noexcept {
    static_assert(!is_slice<T>, "floe: a slice needs loan(count).");
    static_assert(!is_variable<T>, "floe: a message with a Vector or a String needs loan(room).");
    return 1;
}

/// What `loan(count)` asks for: the elements of a slice, or all the bytes of a message with parts.
template <class T>
constexpr std::size_t amount(std::size_t count) noexcept {
    static_assert(is_slice<T> || is_variable<T>,
                  "floe: only a slice T[] takes a count, and only a message with a Vector or a "
                  "String takes room.");
    constexpr std::size_t own = is_slice<T> ? 0 : sizeof(Element<T>);
    return std::min(count, ~own) + own;
}

template <class T>
auto default_initialised(std::size_t count) noexcept {
    return [=]([[maybe_unused]] void* payload) {
        if constexpr (!std::is_trivially_default_constructible_v<Element<T>>) {
            std::uninitialized_default_construct_n(static_cast<Element<T>*>(payload),
                                                   is_slice<T> ? count : 1);
        }
    };
}

template <class Value>
auto copied_from(const Value* values, std::size_t count) noexcept {
    static_assert(
        !has_parts<Value>,
        "floe: a message with a Vector or a String is built in its loan. Call loan(room).");
    return [values, count](void* payload) { copy_used(payload, values, count); };
}

/// A loan that `fetch(raw)` gives, and `construct(payload)` fills.
template <class T, class Header, class Fetch, class Construct>
Result<Loan<T, Header>> borrow(Fetch fetch, Construct construct) {
    auto loan = obtain<Loan<T, Header>>(fetch);
    if (!loan) return loan;
    if constexpr (is_variable<T>) Access::start_parts(*loan, sizeof(T));
    construct(Access::raw(*loan).payload);
    return loan;
}

/// Calls `visit(header, payload, index)` for up to `most` samples, and returns how many. An error
/// comes out only if there were none.
template <class Byte, class Core, class Visit>
Result<std::size_t> in_batches(Core& core, std::size_t most, Visit visit) {
    struct Progress {
        ~Progress() { end_batch(core, batch, done); }  // Also if `visit` throws.
        Core& core;
        const RawBatch<Byte>& batch;
        std::size_t done;
    };
    std::size_t total = 0;
    while (total < most) {
        RawBatch<Byte> batch;
        if (const Failure failure = begin_batch(core, most - total, total == 0, batch)) {
            if (total == 0) return *failure;
            break;
        }
        for (Progress progress{core, batch, 0}; progress.done < batch.count;
             ++progress.done, ++total) {
            visit(batch.samples[progress.done].header, batch.samples[progress.done].payload, total);
        }
    }
    return total;
}

}  // namespace floe::detail
