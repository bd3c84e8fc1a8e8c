#pragma once

// The untyped core behind the templates. Nothing here is for users.

#include <cstddef>
#include <cstdint>
#include <utility>

#include "floe/id.hpp"
#include "floe/result.hpp"
#include "floe/timeout.hpp"
#include "floe/type.hpp"

namespace floe::detail {

class ParticipantCore;
class PublisherCore;
class SubscriberCore;
class Waitable;

/// Stands for the user header of an untyped endpoint, whose size is known only at run time.
struct AnyHeader;

struct RawLoan {
    PublisherCore* core;
    std::byte* payload;
    std::byte* header;
    std::size_t size;  ///< Of the payload, in bytes.
    std::uint32_t header_size;
    std::uint32_t place;  ///< Which chunk it is, or which of the publisher's buffers.
};

struct RawSample {
    SubscriberCore* core;
    const std::byte* payload;
    const std::byte* header;
    std::size_t size;  ///< Of the payload, in bytes.
    std::uint32_t header_size;
    std::uint32_t pin;  ///< What `give_back` takes.
    std::uint64_t sequence;
    Id origin;
    Id publisher;
    std::int64_t time;       ///< In nanoseconds, or 0.
    std::uint64_t original;  ///< 1 + its original time in nanoseconds, or 0.
};

/// Samples of one fixed-size type that are written, or read, together.
template <class Byte>
struct RawBatch {
    static constexpr std::size_t capacity = 64;

    struct Place {
        Byte* header;
        Byte* payload;
    };

    std::size_t count;
    Place samples[capacity];
    alignas(64) std::byte copies[4096];  ///< Where the small ones lie.
};

/// The capacity that a part must have.
struct PartNeed {
    std::size_t count;
    std::size_t element_size;
    std::size_t alignment;
    bool expects_more;  ///< Whether it grows one element at a time.
    bool has_parts;     ///< Whether its elements have.
};

/// Null for success, else an error that lasts until the next call on the same endpoint.
using Failure = const Error*;

FLOE_API Failure loan(PublisherCore& core, std::size_t count, RawLoan& out) noexcept;
FLOE_API Failure publish(PublisherCore& core, const RawLoan& loan) noexcept;
FLOE_API Failure republish(PublisherCore& core, const RawLoan& loan,
                           std::int64_t original_time) noexcept;
/// One call of the user's may take several batches. `is_first` is true for the first of those.
FLOE_API Failure begin_batch(PublisherCore& core, std::size_t most, bool is_first,
                             RawBatch<std::byte>& out) noexcept;
/// Publishes the first `filled`, and gives back the rest.
FLOE_API void end_batch(PublisherCore& core, const RawBatch<std::byte>& batch,
                        std::size_t filled) noexcept;
FLOE_API void give_back(const RawLoan& loan) noexcept;
/// Gives a part of the loan the capacity, and keeps its elements. The loan's size grows up to
/// `limit`.
FLOE_API Result<void> make_room(RawLoan& loan, std::size_t limit, Part& part,
                                const PartNeed& need) noexcept;
FLOE_API std::size_t subscriber_count(const PublisherCore& core) noexcept;
FLOE_API Result<void> wait_for_subscribers(PublisherCore& core, std::size_t count,
                                           Timeout timeout) noexcept;
FLOE_API void set_offered(PublisherCore& core, bool offered) noexcept;
FLOE_API bool is_offered(const PublisherCore& core) noexcept;
FLOE_API Id id(const PublisherCore& core) noexcept;

FLOE_API Failure take(SubscriberCore& core, RawSample& out) noexcept;
FLOE_API Failure take(SubscriberCore& core, Timeout timeout, RawSample& out) noexcept;
FLOE_API Failure begin_batch(SubscriberCore& core, std::size_t most, bool is_first,
                             RawBatch<const std::byte>& out) noexcept;
/// Consumes the first `used`, and leaves the rest unread.
FLOE_API void end_batch(SubscriberCore& core, const RawBatch<const std::byte>& batch,
                        std::size_t used) noexcept;
FLOE_API void give_back(SubscriberCore& core, std::uint32_t pin) noexcept;
FLOE_API std::uint64_t lost(SubscriberCore& core) noexcept;
FLOE_API std::size_t unread(SubscriberCore& core) noexcept;
FLOE_API std::size_t publisher_count(SubscriberCore& core) noexcept;
FLOE_API Result<void> wait_for_publishers(SubscriberCore& core, std::size_t count,
                                          Timeout timeout) noexcept;
FLOE_API Result<int> descriptor(SubscriberCore& core) noexcept;
FLOE_API Waitable& waitable(SubscriberCore& core) noexcept;
FLOE_API const SampleType& last_type(const SubscriberCore& core) noexcept;
FLOE_API void set_offered(SubscriberCore& core, bool offered) noexcept;
FLOE_API bool is_offered(const SubscriberCore& core) noexcept;
FLOE_API Id id(const SubscriberCore& core) noexcept;

/// Each closes a handle's core, which lives on until its last loan or sample is gone.
FLOE_API void close_core(PublisherCore* core) noexcept;
FLOE_API void close_core(SubscriberCore* core) noexcept;

/// Owns a core. Unlike `std::unique_ptr` it keeps pointing there while the core closes, which may
/// wait for a callback that still uses the handle.
template <class Core>
class Endpoint {
public:
    Endpoint() noexcept = default;
    explicit Endpoint(Core* core) noexcept : core_(core) {}
    Endpoint(Endpoint&& other) noexcept : core_(std::exchange(other.core_, nullptr)) {}
    Endpoint& operator=(Endpoint&& other) noexcept {
        Core* next = std::exchange(other.core_, nullptr);
        reset();
        core_ = next;
        return *this;
    }
    // It keeps pointing there afterwards too: in a signal handler the core may stay open.
    ~Endpoint() {
        if (core_ != nullptr) close_core(core_);
    }

    void reset() noexcept {
        if (core_ != nullptr) close_core(core_);
        core_ = nullptr;
    }

    explicit operator bool() const noexcept { return core_ != nullptr; }
    Core& operator*() const noexcept { return *core_; }
    Core* operator->() const noexcept { return core_; }

private:
    Core* core_ = nullptr;
};

template <class Pointer>
auto& live(const Pointer& handle) noexcept {
    if (!handle) abort_on("a participant or endpoint cannot be used after it was moved from");
    return *handle;
}

/// The way into the handles, which all befriend it.
struct Access {
    template <class Handle, class Core>
    static Result<Handle> wrap(Result<Endpoint<Core>>&& core) noexcept {
        if (!core) return core.error();
        return Handle(std::move(*core));
    }

    template <class Handle>
    static auto& raw(Handle& handle) noexcept {
        return handle.raw_;
    }

    template <class Handle>
    static auto& core(const Handle& handle) noexcept {
        return live(handle.core_);
    }

    template <class T>
    static Part& part(Vector<T>& vector) noexcept {
        return vector.part_;
    }

    /// A copy, read once, since another process could change the original.
    template <class T>
    static Part read(const Vector<T>& vector) noexcept {
        const volatile Part& part = vector.part_;
        return {part.offset, part.size, part.capacity};
    }

    /// A new loan for a message with parts holds just its struct.
    template <class Handle>
    static void start_parts(Handle& loan, std::size_t struct_size) noexcept {
        loan.limit_ = std::exchange(loan.raw_.size, struct_size);
    }

    /// For a result whose handle is still empty, and so needs no destructor.
    template <class Handle>
    static void fail(Result<Handle>& result, const Error& error) noexcept {
        ::new (static_cast<void*>(&result.error_)) Error(error);
        result.has_value_ = false;
    }

    template <class Handle>
    static Waitable& source(const Handle& handle) noexcept {
        return waitable(live(handle.core_));
    }
};

}  // namespace floe::detail
