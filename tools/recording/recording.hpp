#pragma once

// Reading one or more MCAP files as floe's samples and events.

#include <set>

#include "channels.hpp"
#include "mcap/reader.hpp"

namespace tools::recording {

/// The type of some channels' messages.
struct Form {
    Content content = Content::encoded;
    floe::SampleType type;  ///< Without its encoding, which the next two give.
    std::string encoding;
    std::shared_ptr<const mcap::Schema> schema;

    /// With the encoding, as far as an endpoint can have it.
    floe::SampleType sample_type() const;
};

/// One publisher's samples, or one notifier's events.
struct Track {
    Name name;
    const Form* form = nullptr;
    floe::Id publisher = 0;
    std::uint32_t history = 0;
    std::optional<RosTopic> ros{};
};

/// All that a recording has under one name.
struct TopicSummary {
    std::uint64_t count = 0;
    std::uint64_t missed = 0;
    std::vector<const Form*> forms;  ///< Empty if all its samples were missed.
    Track first;
    std::set<std::string> participants;  ///< Some of those that published it.
};

/// One sample or event. The bytes last until the next.
struct Entry {
    const Track* track = nullptr;
    std::uint64_t log_time = 0;
    std::uint64_t publish_time = 0;
    std::string_view payload;
    std::optional<std::string_view> header;
};

class Recording {
public:
    /// Gets a file's name, and what is wrong with that file.
    using Report = std::function<void(const std::string&, const mcap::Damage&)>;

    /// No chunk may have more than `most` bytes. Throws if a file is no MCAP file, or of a newer
    /// floe.
    Recording(const std::vector<std::string>& paths, std::uint64_t most, Report report);

    const std::map<Name, TopicSummary>& topics() const { return topics_; }
    std::uint64_t start_time() const { return start_time_; }
    std::uint64_t end_time() const { return end_time_; }
    std::uint64_t missed_publishers() const { return missed_publishers_; }
    std::uint64_t size() const { return size_; }
    const std::string& library() const { return library_; }
    /// Whether every file has an index, so that its chunks have not been read yet.
    bool is_indexed() const { return is_indexed_; }

    /// Goes to the first entry at log time `from` or later.
    void seek(std::uint64_t from);
    /// By file, the earliest first, and within each by log time.
    std::optional<Entry> next();

private:
    struct Part {
        std::string path;
        std::uint64_t start_time;
        std::uint64_t end_time;
    };

    /// The file that is being read. Only one is open at a time.
    struct Open {
        File file;
        mcap::Catalog catalog;
        std::map<std::uint16_t, Track> tracks;
        std::set<std::uint16_t> header_channels;
    };

    /// Only the first opening of a file adds to the summary, and reports its damage.
    void open(const std::string& path, bool is_first_time);
    void add_track(const mcap::Channel& channel, bool is_first_time);
    const Form* form_of(const mcap::Channel& channel, const Label& label);
    void add_missed(const char* record, bool is_event);
    bool open_next_part();

    std::uint64_t most_;
    Report report_;
    std::vector<Part> parts_;
    std::map<Name, TopicSummary> topics_;
    std::map<std::string, Form> forms_;  ///< By all that they were made from.
    std::uint64_t forms_size_ = 0;
    std::uint64_t start_time_ = 0;
    std::uint64_t end_time_ = 0;
    std::uint64_t missed_publishers_ = 0;
    std::uint64_t size_ = 0;
    std::string library_;
    bool is_indexed_ = true;

    std::optional<Open> open_;
    std::optional<mcap::Reader> reader_;
    std::size_t next_part_ = 0;
    std::uint64_t from_ = 0;
    /// The last message if that was a user header, with its sequence.
    std::optional<std::uint32_t> header_sequence_;
    std::string header_;
};

}  // namespace tools::recording
