#include "outbox.hpp"

#include "sending.hpp"

namespace floe::iox {

Outbox::Outbox(const std::string& topic, const Settings& settings) : settings_(settings) {
    PublisherOptions options;
    options.history = settings.history;
    options.max_loans = most_loans + settings.history + 1;  // And one that is being sent.
    options.max_block = max_block_for(settings.waits);
    options.allow_lossless_readers = true;
    options.never_block = !settings.waits;
    options.offered = settings.offered;
    publisher_ = make_patiently([&](Timeout patience) {
        options.wait_for_backlog = patience;
        return participant()->publisher<Bytes, ChunkHeader>(topic, options);
    });
    backlog_.reserve(settings.history);
}

iox_AllocationResult Outbox::loan(const ChunkShape& shape, void*& payload) noexcept {
    const auto bytes = shape.bytes();
    if (!bytes) return AllocationResult_INVALID_PARAMETER_FOR_USER_PAYLOAD_OR_USER_HEADER;
    const Lock lock(mutex_);
    if (!publisher_) return AllocationResult_UNDEFINED_ERROR;
    if (loans_.size() == most_loans) return AllocationResult_TOO_MANY_CHUNKS_ALLOCATED_IN_PARALLEL;
    auto loan = publisher_->loan(*bytes);
    if (!loan) return refuse_loan(loan.error(), complaints_);
    loan->header() = {settings_.history != 0, shape.header_size != 0, 0,
                      shape.lay_out(loan->data())};
    payload = loan->data() + loan->header().payload_offset;
    loans_.add(payload, std::move(*loan), shape.header_size != 0);
    return AllocationResult_SUCCESS;
}

void Outbox::release(const void* payload) noexcept {
    const Lock lock(mutex_);
    loans_.remove(payload);
}

void Outbox::send(const void* payload) noexcept {
    Lock lock(mutex_);
    ChunkLoan loan = loans_.remove(payload);
    if (!loan) return;
    for (; offered(); let_others_in(lock)) {
        auto published = publish_backlog();
        // NOLINTNEXTLINE(bugprone-use-after-move): a publish that fails leaves the loan.
        if (published) published = publisher_->publish(std::move(loan));
        if (published) return;
        if (published.error().code() != Errc::timed_out) return complaints_.add(published.error());
        if (is_shutting_down()) return;
    }
    if (publisher_ && settings_.history != 0) {
        if (backlog_.size() == settings_.history) backlog_.erase(backlog_.begin());
        backlog_.push_back(std::move(loan));
    }
}

Result<void> Outbox::publish_backlog() noexcept {
    for (; !backlog_.empty(); backlog_.erase(backlog_.begin())) {
        backlog_.front().header().age = static_cast<std::uint16_t>(backlog_.size());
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
