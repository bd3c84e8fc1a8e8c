#include "record/disk.hpp"

namespace tools::recording {

Disk::Disk(const RecordOptions& options, std::string domain) : files_(options, std::move(domain)) {
    if (!options.ring) files_.open();
    progress_.paths = files_.paths();
    thread_ = std::thread([this] { work(); });
}

Disk::~Disk() {
    {
        const std::lock_guard lock(mutex_);
        is_closing_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

void Disk::write(SharedBatch batch) {
    add(std::move(batch));
}

void Disk::end_file() {
    add(nullptr);
}

void Disk::add(SharedBatch batch) {
    {
        const std::lock_guard lock(mutex_);
        if (progress_.failure) return;
        jobs_.push_back({std::move(batch), Clock::now()});
    }
    changed_.notify_all();
}

void Disk::finish() {
    end_file();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return jobs_.empty(); });
}

Disk::Progress Disk::progress() const {
    const std::lock_guard lock(mutex_);
    Progress progress = progress_;
    progress.is_idle = jobs_.empty();
    return progress;
}

Clock::duration Disk::lag() const {
    const std::lock_guard lock(mutex_);
    return jobs_.empty() ? Clock::duration::zero() : Clock::now() - jobs_.front().since;
}

void Disk::work() {
    std::unique_lock lock(mutex_);
    for (;;) {
        changed_.wait(lock, [this] { return is_closing_ || !jobs_.empty(); });
        if (is_closing_) return;
        SharedBatch batch = std::move(jobs_.front().batch);
        const bool ends_file = !batch;
        lock.unlock();
        std::optional<std::string> failure;
        try {
            ends_file ? files_.close() : files_.write(*batch);
        } catch (const std::exception& error) {
            failure = error.what();
        }
        batch.reset();
        lock.lock();
        jobs_.pop_front();
        if (failure) jobs_.clear();
        progress_.failure = failure;
        progress_.bytes = files_.bytes();
        if (progress_.paths.size() != files_.paths().size()) progress_.paths = files_.paths();
        if (ends_file && !failure) ++progress_.ended;
        changed_.notify_all();
    }
}

}  // namespace tools::recording
