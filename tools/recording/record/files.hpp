#pragma once

#include "mcap/writer.hpp"
#include "record/budget.hpp"
#include "record/options.hpp"

namespace tools::recording {

/// Throws if recording would have to overwrite a file, or could make none.
void check_output(const RecordOptions& options);

/// The series of files that batches go into.
class Files {
public:
    Files(const RecordOptions& options, std::string domain)
        : options_(options), domain_(std::move(domain)) {}

    /// Starts a file, unless one is open.
    void open();
    /// Starts another file first if this one is full.
    void write(const Batch& batch);
    /// Gives the open file its summary.
    void close();

    const std::vector<std::string>& paths() const { return paths_; }
    /// Of all files so far.
    std::uint64_t bytes() { return closed_bytes_ + (writer_ ? writer_->file().size() : 0); }

private:
    File create();
    bool is_full_for(const mcap::Chunk& chunk) const;
    /// The file's totals for these names.
    void write_missed(const std::map<Name, std::uint64_t>& names, bool even_if_none);

    const RecordOptions& options_;
    std::string domain_;
    std::optional<mcap::Writer> writer_;
    std::map<Name, std::uint64_t> missed_;  ///< In the open file, like the next.
    std::uint64_t missed_publishers_ = 0;
    std::vector<std::string> paths_;
    std::uint64_t number_ = 0;  ///< Of the last file.
    std::uint64_t closed_bytes_ = 0;
};

}  // namespace tools::recording
