#pragma once

#include <deque>
#include <exception>
#include <thread>

#include "record/files.hpp"

namespace tools::recording {

/// Writes batches on a thread of its own, so that a slow disk never delays a take.
class Disk {
public:
    /// Unless it is for a ring, it makes the first file at once.
    Disk(const RecordOptions& options, std::string domain);
    Disk(const Disk&) = delete;
    Disk& operator=(const Disk&) = delete;
    /// It drops what is still waiting.
    ~Disk();

    void write(SharedBatch batch);
    /// Ends the file, after all that was given so far.
    void end_file();
    /// Returns once the last file is ended, or writing has failed.
    void finish();

    /// What it has done so far.
    struct Progress {
        std::uint64_t bytes = 0;
        std::vector<std::string> paths;
        std::size_t ended = 0;  ///< How many calls of `end_file` it has come to.
        bool is_idle = true;
        std::optional<std::string> failure;  ///< After which it writes no more.
    };
    Progress progress() const;
    /// How long the oldest batch has waited.
    Clock::duration lag() const;

private:
    struct Job {
        SharedBatch batch;  ///< Null ends the file.
        Clock::time_point since;
    };

    void add(SharedBatch batch);
    void work();

    Files files_;  ///< Only the thread uses it.
    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Job> jobs_;  ///< The first may be under way.
    Progress progress_;
    bool is_closing_ = false;
    std::thread thread_;
};

}  // namespace tools::recording
