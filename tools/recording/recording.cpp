#include "recording.hpp"

#include <stdexcept>

#include "stored_type.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::recording {
namespace {

void check_version(const File& file, const mcap::Catalog& catalog) {
    const auto about = catalog.metadata.find(about_record);
    if (about == catalog.metadata.end() || about->second.count("version") == 0) return;
    const auto version = parse_count(about->second.at("version"));
    if (version.value_or(0) <= format_version) return;
    throw std::runtime_error(concat(quote(file.path()), " is in version ", *version,
                                    " of floe's format, and this release reads version ",
                                    format_version, "; use a newer floe"));
}

}  // namespace

floe::SampleType Form::sample_type() const {
    floe::SampleType whole = type;
    if (encoding.empty()) return whole;
    whole.encoding.name = encoding;
    if (!schema) return whole;
    whole.encoding.schema_name = schema->name;
    whole.encoding.schema_encoding = schema->encoding;
    if (schema->data.size() <= floe::Encoding::max_schema_size)
        whole.encoding.schema = schema->data;
    return whole;
}

Recording::Recording(const std::vector<std::string>& paths, std::uint64_t most, Report report)
    : most_(most), report_(std::move(report)) {
    for (const std::string& path : paths) {
        open(path, true);
        const mcap::Catalog& catalog = open_->catalog;
        size_ += open_->file.size();
        library_ = catalog.library;
        is_indexed_ = is_indexed_ && catalog.index;
        add_missed(missed_record, false);
        add_missed(missed_events_record, true);
        missed_publishers_ +=
            parse_count(open_->catalog.metadata[missed_publishers_record]["count"]).value_or(0);
        if (catalog.counts.empty()) continue;
        start_time_ =
            parts_.empty() ? catalog.start_time : std::min(start_time_, catalog.start_time);
        end_time_ = std::max(end_time_, catalog.end_time);
        parts_.push_back({path, catalog.start_time, catalog.end_time});
    }
    std::stable_sort(parts_.begin(), parts_.end(),
                     [](const Part& a, const Part& b) { return a.start_time < b.start_time; });
}

void Recording::open(const std::string& path, bool is_first_time) {
    reader_.reset();
    open_.reset();
    File file = File::open(path);
    const mcap::DamageReport report = [&](const mcap::Damage& damage) {
        if (is_first_time) report_(path, damage);
    };
    mcap::Catalog catalog = mcap::read_catalog(file, own_prefix, most_, report);
    check_version(file, catalog);
    open_.emplace(Open{std::move(file), std::move(catalog), {}, {}});
    for (const auto& [id, count] : open_->catalog.counts) {
        const auto channel = open_->catalog.channels.find(id);
        if (channel == open_->catalog.channels.end()) {
            report({concat("nothing says what channel ", id, " is, so it is left out with its ",
                           counted(count, "message"))});
            continue;
        }
        try {
            if (count != 0) add_track(channel->second, is_first_time);
        } catch (const std::runtime_error& error) {
            report(
                {concat("topic ", quote(channel->second.topic.substr(0, floe::Topic::max_length)),
                        " is left out: ", error.what())});
        }
    }
}

void Recording::add_track(const mcap::Channel& channel, bool is_first_time) {
    constexpr std::size_t most_participants = 16;
    const Label label = label_of(channel);
    if (label.content == Content::headers) {
        open_->header_channels.insert(channel.id);
        return;
    }
    Track track{{label.topic, label.content == Content::events},
                form_of(channel, label),
                label.publisher,
                label.history,
                label.ros};
    if (is_first_time) {
        TopicSummary& topic = topics_[track.name];
        topic.count += open_->catalog.counts[channel.id];
        if (topic.forms.empty()) topic.first = track;
        if (std::count(topic.forms.begin(), topic.forms.end(), track.form) == 0)
            topic.forms.push_back(track.form);
        if (!label.participant.empty() && topic.participants.size() < most_participants)
            topic.participants.insert(label.participant);
    }
    open_->tracks[channel.id] = std::move(track);
}

const Form* Recording::form_of(const mcap::Channel& channel, const Label& label) {
    Form form;
    form.content = label.content;
    Buffer key;
    key.put(label.content);
    key.put_text(label.stored_type);
    if (label.content == Content::encoded) {
        form.encoding = channel.encoding;
        form.schema = channel.schema;
        key.put_text(channel.encoding);
        const mcap::Schema none;
        const mcap::Schema& schema = channel.schema ? *channel.schema : none;
        for (const std::string* text : {&schema.name, &schema.encoding, &schema.data})
            key.put_text(*text);
    }
    const std::string known_by(key.view());
    if (const auto known = forms_.find(known_by); known != forms_.end()) return &known->second;

    if (forms_size_ + key.size() > mcap::max_definitions_size / 2)
        throw std::runtime_error("the recording has too many types; replay fewer files");
    try {
        form.type = label.stored_type.empty() ? floe::sample_type<std::byte[]>()
                                              : load_type(label.stored_type);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(concat("its type cannot be read: ", error.what()));
    }
    if (form.content == Content::encoded && (!form.type.slice || form.type.payload.size != 1))
        throw std::runtime_error("its type is no slice of bytes, though it has an encoding");
    forms_size_ += key.size();
    return &forms_.emplace(known_by, std::move(form)).first->second;
}

void Recording::add_missed(const char* record, bool is_event) {
    const auto missed = open_->catalog.metadata.find(record);
    if (missed == open_->catalog.metadata.end()) return;
    for (const auto& [topic, count] : missed->second)
        topics_[{unescaped(topic), is_event}].missed += parse_count(count).value_or(0);
}

void Recording::seek(std::uint64_t from) {
    from_ = from;
    next_part_ = 0;
    reader_.reset();
}

bool Recording::open_next_part() {
    while (next_part_ < parts_.size() && parts_[next_part_].end_time < from_) ++next_part_;
    if (next_part_ == parts_.size()) return false;
    const std::string& path = parts_[next_part_++].path;
    if (!open_ || open_->file.path() != path) open(path, false);
    reader_.emplace(open_->file, open_->catalog, most_, from_,
                    [this, &path](const mcap::Damage& damage) { report_(path, damage); });
    header_sequence_.reset();
    return true;
}

std::optional<Entry> Recording::next() {
    for (;;) {
        const auto message = reader_ ? reader_->next() : std::nullopt;
        if (!message) {
            if (!open_next_part()) return std::nullopt;
            continue;
        }
        const bool has_header = std::exchange(header_sequence_, std::nullopt) == message->sequence;
        if (const auto track = open_->tracks.find(message->channel); track != open_->tracks.end()) {
            return Entry{&track->second, message->log_time, message->publish_time, message->data,
                         has_header ? std::optional<std::string_view>(header_) : std::nullopt};
        }
        if (open_->header_channels.count(message->channel) != 0) {
            header_sequence_ = message->sequence;
            header_ = message->data;
        } else if (open_->catalog.counts.count(message->channel) == 0) {
            // In a file with an index, only now does it show.
            open_->catalog.counts[message->channel] = 0;
            report_(open_->file.path(), {concat("its summary lacks channel ", message->channel,
                                                ", which is left out")});
        }
    }
}

}  // namespace tools::recording
