#include "outbox.hpp"

#include <atomic>
#include <thread>

#include "runtime.hpp"

namespace floe::iox {
namespace {

/// How often a blocked sender looks whether it should give up.
constexpr std::chrono::milliseconds block_slice(10);

std::atomic<std::uint32_t> sends_so_far{0};

iox_AllocationResult allocation_result(Errc code) noexcept {
    switch (code) {
        case Errc::too_large: return AllocationResult_NO_MEMPOOLS_AVAILABLE;
        case Errc::pool_exhausted:
        case Errc::out_of_memory: return AllocationResult_RUNNING_OUT_OF_CHUNKS;
        case Errc::limit_reached: return AllocationResult_TOO_MANY_CHUNKS_ALLOCATED_IN_PARALLEL;
        default: return AllocationResult_UNDEFINED_ERROR;
    }
}

}  // namespace

Result<std::unique_ptr<Outbox>> Outbox::open(const std::string& topic, const Settings& settings) {
    PublisherOptions options;
    options.history = settings.history;
    options.max_loans = most_loans + settings.history + 1;  // And one that is being sent.
    options.max_block = settings.waits ? block_slice : std::chrono::milliseconds(0);
    options.allow_lossless_readers = true;
    options.never_block = settings.refuses_lossless;
    options.offered = settings.offered;
    auto publisher = participant()->publisher<ChunkWord[]>(topic, options);
    if (!publisher) return publisher.error();
    return std::make_unique<Outbox>(std::move(*publisher), settings);
}

Outbox::Outbox(Publisher<ChunkWord[]> publisher, const Settings& settings)
    : settings_(settings), id_(publisher.id()), publisher_(std::move(publisher)) {
    backlog_.reserve(settings.history);
}

iox_AllocationResult Outbox::loan(const ChunkShape& shape, void*& payload) noexcept {
    const auto words = shape.words();
    if (!words) return AllocationResult_INVALID_PARAMETER_FOR_USER_PAYLOAD_OR_USER_HEADER;
    const Lock lock(mutex_);
    if (!publisher_) return AllocationResult_UNDEFINED_ERROR;
    if (loans_.size() == most_loans) return AllocationResult_TOO_MANY_CHUNKS_ALLOCATED_IN_PARALLEL;
    auto loan = publisher_->loan(*words);
    if (!loan) {
        complaints_.add(loan.error());
        return allocation_result(loan.error().code());
    }
    payload = shape.lay_out(*loan, settings_.history != 0);
    loans_.add(payload, std::move(*loan));
    return AllocationResult_SUCCESS;
}

void Outbox::release(const void* payload) noexcept {
    const Lock lock(mutex_);
    loans_.remove(payload);
}

std::uint32_t Outbox::sends() noexcept {
    return sends_so_far.load(std::memory_order_relaxed);
}

Outbox::Outcome Outbox::send(const void* payload) noexcept {
    sends_so_far.store(sends() + 1, std::memory_order_relaxed);
    Lock lock(mutex_);
    ChunkLoan loan = loans_.remove(payload);
    if (!loan) return Outcome::not_loaned;
    while (offered()) {
        auto published = publish_backlog();
        // NOLINTNEXTLINE(bugprone-use-after-move): a publish that fails leaves the loan.
        if (published) published = publisher_->publish(std::move(loan));
        if (published) return Outcome::sent;
        const bool full = published.error().code() == Errc::timed_out;
        if (full && is_shutting_down()) return Outcome::dropped;
        if (!full || !settings_.waits) {
            complaints_.add(published.error());
            return Outcome::dropped;
        }
        // Long enough for another thread to get the mutex, and perhaps stop the offer.
        lock.unlock();
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        lock.lock();
    }
    if (publisher_ && settings_.history != 0) {
        if (backlog_.size() == settings_.history) backlog_.erase(backlog_.begin());
        backlog_.push_back(std::move(loan));
    }
    return Outcome::dropped;
}

Result<void> Outbox::publish_backlog() noexcept {
    for (; !backlog_.empty(); backlog_.erase(backlog_.begin())) {
        backlog_.front()[0].bytes.age = static_cast<std::uint16_t>(backlog_.size());
        if (auto done = publisher_->publish(std::move(backlog_.front())); !done) return done;
    }
    return {};
}

void Outbox::offer() noexcept {
    const Lock lock(mutex_);
    if (!publisher_) return;
    publisher_->offer();
    // What a full lossless subscriber holds up goes out before the next chunk.
    static_cast<void>(publish_backlog());
}

void Outbox::withdraw() noexcept {
    const Lock lock(mutex_);
    if (publisher_) publisher_->withdraw();
}

bool Outbox::is_offered() noexcept {
    const Lock lock(mutex_);
    return offered();
}

bool Outbox::has_subscribers() noexcept {
    const Lock lock(mutex_);
    return offered() && publisher_->subscriber_count() != 0;
}

void Outbox::leave() noexcept {
    const Lock lock = lock_at_exit(mutex_);
    if (!lock) return;
    loans_.leave();
    backlog_.clear();
    publisher_.reset();
}

}  // namespace floe::iox
