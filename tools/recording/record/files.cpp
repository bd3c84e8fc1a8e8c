#include "record/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <iomanip>
#include <system_error>

#include "stored_type.hpp"
#include "text.hpp"

namespace tools::recording {
namespace {

/// "drive-0002.mcap" for "drive.mcap".
std::string numbered(const std::string& path, std::uint64_t number) {
    constexpr std::string_view suffix = ".mcap";
    const std::size_t end = path.size() - std::min(path.size(), suffix.size());
    const std::size_t stem = path.substr(end) == suffix ? end : path.size();
    return concat(path.substr(0, stem), '-', std::setfill('0'), std::setw(4), number,
                  path.substr(stem));
}

std::string first_path(const RecordOptions& options) {
    return options.numbers_files() ? numbered(options.output, 1) : options.output;
}

std::runtime_error exists_already(const std::string& path) {
    return std::runtime_error(quote(path) +
                              " exists; choose another name, or replace it with --force");
}

}  // namespace

void check_output(const RecordOptions& options) {
    const std::string path = first_path(options);
    struct stat status {};
    if (!options.ring && ::lstat(path.c_str(), &status) == 0) {
        if (S_ISDIR(status.st_mode))
            throw std::runtime_error(quote(path) + " is a directory; name a file in it");
        if (!options.force) throw exists_already(path);
        return;
    }
    const std::string directory = path.substr(0, path.rfind('/') + 1) + '.';
    if (::access(directory.c_str(), W_OK | X_OK) == 0) return;
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), "cannot create " + quote(path));
}

// Incidents never replace each other, and nor does a file that the user did not name or number.
File Files::create() {
    for (;;) {
        const bool is_first = ++number_ == 1;
        const std::string path =
            is_first ? first_path(options_) : numbered(options_.output, number_);
        const bool is_asked_for = !options_.ring && (is_first || options_.numbers_files());
        if (auto file = File::create(path, options_.force && is_asked_for)) return std::move(*file);
        if (is_first && is_asked_for) throw exists_already(path);
    }
}

void Files::open() {
    if (writer_) return;
    File file = create();
    const std::string path = file.path();
    try {
        writer_.emplace(std::move(file), options_.compression, "floe-record " FLOE_VERSION);
    } catch (const std::runtime_error& /*passed on*/) {
        // With no room even for its header, it would only be in the next attempt's way.
        struct stat status {};
        if (::lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) ::unlink(path.c_str());
        throw;
    }
    paths_.push_back(path);
    writer_->write_metadata(about_record,
                            {{"version", concat(format_version)}, {"domain", domain_}});
}

bool Files::is_full_for(const mcap::Chunk& chunk) const {
    const auto start = writer_->start_time();
    if (!start) return false;
    const std::chrono::nanoseconds span(chunk.end_time - *start);
    return !writer_->accepts(chunk) || (options_.split_time && span > *options_.split_time) ||
           (options_.split_size && writer_->size_with(chunk) > *options_.split_size);
}

void Files::write(const Batch& batch) {
    const bool has_messages = !batch.chunk.indexes.empty();
    if (writer_ && has_messages && is_full_for(batch.chunk)) close();
    open();
    if (has_messages) writer_->write(batch.chunk);
    for (const auto& [name, count] : batch.missed) missed_[name] += count;
    write_missed(batch.missed, false);
    if (batch.missed_publishers == 0) return;
    missed_publishers_ += batch.missed_publishers;
    writer_->write_metadata(missed_publishers_record, {{"count", concat(missed_publishers_)}});
}

void Files::write_missed(const std::map<Name, std::uint64_t>& names, bool even_if_none) {
    mcap::Metadata topics;
    mcap::Metadata events;
    for (const auto& one : names) {
        const Name& name = one.first;
        (name.is_event ? events : topics)[escaped(name.text)] = concat(missed_.at(name));
    }
    if (!topics.empty() || even_if_none) writer_->write_metadata(missed_record, topics);
    if (!events.empty()) writer_->write_metadata(missed_events_record, events);
}

void Files::close() {
    if (!writer_) return;
    write_missed(missed_, true);
    missed_.clear();
    missed_publishers_ = 0;
    writer_->finish();
    // An incident may be the last thing that happens before the power goes.
    if (options_.ring) writer_->file().sync();
    writer_->file().close();
    closed_bytes_ += writer_->file().size();
    writer_.reset();
}

}  // namespace tools::recording
