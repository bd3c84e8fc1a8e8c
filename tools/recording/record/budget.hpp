#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "channels.hpp"
#include "mcap/chunk.hpp"

namespace tools::recording {

/// What the recorder gathered in a fraction of a second.
struct Batch {
    mcap::Chunk chunk;
    std::map<Name, std::uint64_t> missed;
    std::uint64_t missed_publishers = 0;
    std::uint64_t end_time = 0;  ///< A log time.
    std::uint64_t memory = 0;    ///< In bytes.
};
using SharedBatch = std::shared_ptr<const Batch>;

/// Keeps count of the memory of all batches, and keeps a few large buffers for new ones, since
/// fresh memory costs a page fault for every page. Thread-safe.
class Budget {
public:
    explicit Budget(std::uint64_t limit) : limit_(limit) {}

    bool has_room(std::uint64_t bytes) const {
        return used_.load(std::memory_order_relaxed) + bytes <= limit_;
    }
    /// Returns when a batch has gone, or after a moment.
    void await_release() {
        std::unique_lock lock(mutex_);
        released_.wait_for(lock, std::chrono::milliseconds(10));
    }

    /// It counts for as long as it lives, which must not be longer than this object.
    SharedBatch admit(Batch batch) {
        used_.fetch_add(batch.memory, std::memory_order_relaxed);
        return {new Batch(std::move(batch)),
                [this](Batch* old) { release(std::unique_ptr<Batch>(old)); }};
    }

    Buffer spare() {
        const std::lock_guard lock(mutex_);
        if (spares_.empty()) return {};
        Buffer buffer = std::move(spares_.back());
        spares_.pop_back();
        return buffer;
    }

private:
    void release(std::unique_ptr<Batch> batch) {
        constexpr std::size_t most_spares = 3;
        const std::lock_guard lock(mutex_);
        Buffer& buffer = batch->chunk.records;
        if (spares_.size() < most_spares && buffer.capacity() <= limit_ / 16)
            spares_.push_back(std::move(buffer));
        used_.fetch_sub(batch->memory, std::memory_order_relaxed);
        released_.notify_one();
    }

    std::uint64_t limit_;
    std::atomic<std::uint64_t> used_{0};
    std::mutex mutex_;
    std::condition_variable released_;
    std::vector<Buffer> spares_;
};

}  // namespace tools::recording
