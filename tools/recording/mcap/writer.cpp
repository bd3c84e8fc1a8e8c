#include "mcap/writer.hpp"

#include <set>

namespace tools::recording::mcap {
namespace {

using std::uint32_t;
using std::uint64_t;

/// Appends what `fill()` appends, with its length before it.
template <class Length, class Fill>
void put_sized(Buffer& out, Fill fill) {
    const std::size_t start = out.size();
    out.put(Length{0});
    fill();
    out.overwrite(start, static_cast<Length>(out.size() - start - sizeof(Length)));
}

template <class Fill>
void put_record(Buffer& out, Op op, Fill fill) {
    out.put(op);
    put_sized<uint64_t>(out, fill);
}

void put_map(Buffer& out, const Metadata& metadata) {
    put_sized<uint32_t>(out, [&] {
        for (const auto& [key, value] : metadata) {
            out.put_text(key);
            out.put_text(value);
        }
    });
}

void put_schema(Buffer& out, std::uint16_t id, const Schema& schema) {
    put_record(out, Op::schema, [&] {
        out.put(id);
        for (const std::string* text : {&schema.name, &schema.encoding, &schema.data})
            out.put_text(*text);
    });
}

void put_channel(Buffer& out, const Channel& channel, std::uint16_t schema_id) {
    put_record(out, Op::channel, [&] {
        out.put(channel.id);
        out.put(schema_id);
        out.put_text(channel.topic);
        out.put_text(channel.encoding);
        put_map(out, channel.metadata);
    });
}

/// Writes the groups of a summary, and what follows them.
class Summary {
public:
    explicit Summary(File& file) : file_(file), start_(file.size()), group_start_(start_) {}

    void add(std::string_view records) {
        crc_ = checksum(records, crc_);
        file_.write({records});
    }

    void end_group(Op op) {
        if (file_.size() == group_start_) return;
        put_record(offsets_, Op::summary_offset, [&] {
            offsets_.put(op);
            offsets_.put(group_start_);
            offsets_.put(file_.size() - group_start_);
        });
        group_start_ = file_.size();
    }

    void end() {
        Buffer tail = std::move(offsets_);
        tail.put(Op::footer);
        tail.put(uint64_t{footer_size});
        tail.put(start_);
        tail.put(file_.size());
        tail.put(checksum(tail.view(), crc_));
        file_.write({tail.view(), magic});
    }

private:
    File& file_;
    uint64_t start_;
    uint64_t group_start_;
    uint32_t crc_ = 0;
    Buffer offsets_;
};

}  // namespace

Writer::Writer(File file, Compression compression, std::string_view library)
    : file_(std::move(file)), compressor_(compression) {
    Buffer start;
    start.append(magic);
    put_record(start, Op::header, [&] {
        start.put_text("");  // No profile.
        start.put_text(library);
    });
    file_.write({start.view()});
}

uint64_t Writer::size_with(const Chunk& chunk) const {
    constexpr uint64_t fixed_parts = 1024;
    uint64_t size = file_.size() + chunk.records.size() + definitions_size_ +
                    chunk_indexes_.size() + metadata_indexes_.size() + fixed_parts;
    for (const Chunk::Index& index : chunk.indexes) {
        const Channel& channel = *index.channel;
        size += index.entries.size() * sizeof(Chunk::Index::Entry) +
                2 * (channel.size() + (channel.schema ? channel.schema->size() : 0));
    }
    return size;
}

bool Writer::accepts(const Chunk& chunk) const {
    return std::all_of(chunk.indexes.begin(), chunk.indexes.end(), [&](const Chunk::Index& index) {
        const auto known = channels_.find(index.channel->id);
        return known != channels_.end() ? known->second.channel == index.channel
                                        : definitions_size_ < max_definitions_size / 2;
    });
}

Writer::Used& Writer::use(const std::shared_ptr<const Channel>& channel) {
    Used& used = channels_[channel->id];
    if (used.channel) return used;
    used.channel = channel;
    definitions_size_ += channel->size();
    if (!channel->schema) return used;
    const auto [schema, is_new] =
        schemas_.try_emplace(*channel->schema, static_cast<std::uint16_t>(schemas_.size() + 1));
    if (is_new) definitions_size_ += channel->schema->size();
    used.schema_id = schema->second;
    return used;
}

// They go into the chunk for the sake of its checksum, and into two, so that in a file with no
// summary one damaged chunk does not cost a channel all its messages.
Buffer Writer::definitions_for(const Chunk& chunk) {
    Buffer definitions;
    std::set<std::uint16_t> schemas;
    for (const Chunk::Index& index : chunk.indexes) {
        Used& used = use(index.channel);
        used.messages += index.entries.size();
        if (++used.chunks > 2) continue;
        if (used.schema_id != 0 && schemas.insert(used.schema_id).second)
            put_schema(definitions, used.schema_id, *used.channel->schema);
        put_channel(definitions, *used.channel, used.schema_id);
    }
    return definitions;
}

void Writer::write(const Chunk& chunk) {
    Buffer joined = definitions_for(chunk);
    const uint64_t shift = joined.size();
    if (shift != 0) joined.append(chunk.records.view());
    const std::string_view records = shift != 0 ? joined.view() : chunk.records.view();
    const std::string_view stored = compressor_.compress(records);
    const std::string_view compression = name_of(compressor_.compression());

    Buffer head;
    put_record(head, Op::chunk, [&] {
        head.put(chunk.start_time);
        head.put(chunk.end_time);
        head.put(uint64_t{records.size()});
        head.put(shift != 0 ? checksum(records) : chunk.crc);
        head.put_text(compression);
        head.put(uint64_t{stored.size()});
    });
    const uint64_t length = uint64_t{head.size()} + stored.size();
    head.overwrite(sizeof(Op), length - prefix_size);

    Buffer indexes;
    Buffer entry;
    put_record(entry, Op::chunk_index, [&] {
        for (const uint64_t value : {chunk.start_time, chunk.end_time, file_.size(), length})
            entry.put(value);
        put_sized<uint32_t>(entry, [&] {
            for (const Chunk::Index& index : chunk.indexes) {
                entry.put(index.channel->id);
                entry.put(file_.size() + length + indexes.size());
                put_record(indexes, Op::message_index, [&] {
                    indexes.put(index.channel->id);
                    put_sized<uint32_t>(indexes, [&] {
                        for (const Chunk::Index::Entry& one : index.entries)
                            indexes.put(Chunk::Index::Entry{one.log_time, one.offset + shift});
                    });
                });
            }
        });
        entry.put(uint64_t{indexes.size()});
        entry.put_text(compression);
        entry.put(uint64_t{stored.size()});
        entry.put(uint64_t{records.size()});
    });
    file_.write({head.view(), stored, indexes.view()});
    add_to(chunk_indexes_, entry);
    start_time_ = start_time_.value_or(chunk.start_time);
    end_time_ = chunk.end_time;
}

void Writer::write_metadata(std::string_view name, const Metadata& metadata) {
    Buffer record;
    put_record(record, Op::metadata, [&] {
        record.put_text(name);
        put_map(record, metadata);
    });
    Buffer entry;
    put_record(entry, Op::metadata_index, [&] {
        entry.put(file_.size());
        entry.put(uint64_t{record.size()});
        entry.put_text(name);
    });
    file_.write({record.view()});
    add_to(metadata_indexes_, entry);
}

void Writer::add_to(Pile& pile, const Buffer& record) {
    constexpr std::size_t most_in_memory = 256 << 10;
    ++pile.count;
    pile.recent.append(record.view());
    if (pile.recent.size() < most_in_memory) return;
    if (!pile.older) pile.older.emplace(File::scratch_beside(file_.path()));
    pile.older->write({pile.recent.view()});
    pile.recent.truncate(0);
}

Buffer Writer::statistics() const {
    uint64_t messages = 0;
    for (const auto& [id, used] : channels_) messages += used.messages;
    Buffer out;
    put_record(out, Op::statistics, [&] {
        out.put(messages);
        out.put(static_cast<std::uint16_t>(schemas_.size()));
        out.put(static_cast<uint32_t>(channels_.size()));
        out.put(uint32_t{0});  // Attachments.
        out.put(metadata_indexes_.count);
        out.put(chunk_indexes_.count);
        out.put(start_time_.value_or(0));
        out.put(end_time_);
        put_sized<uint32_t>(out, [&] {
            for (const auto& [id, used] : channels_) {
                out.put(id);
                out.put(used.messages);
            }
        });
    });
    return out;
}

void Writer::finish() {
    Buffer records;
    // Each chunk has a checksum, so the data as a whole gets none.
    put_record(records, Op::data_end, [&] { records.put(uint32_t{0}); });
    file_.write({records.view()});

    Summary summary(file_);
    records.truncate(0);
    for (const auto& [schema, id] : schemas_) put_schema(records, id, schema);
    summary.add(records.view());
    summary.end_group(Op::schema);
    records.truncate(0);
    for (const auto& [id, used] : channels_) put_channel(records, *used.channel, used.schema_id);
    summary.add(records.view());
    summary.end_group(Op::channel);
    summary.add(statistics().view());
    summary.end_group(Op::statistics);
    for (const auto& [pile, op] : {std::pair{&chunk_indexes_, Op::chunk_index},
                                   std::pair{&metadata_indexes_, Op::metadata_index}}) {
        if (pile->older) {
            constexpr std::size_t piece = 256 << 10;
            Window window(*pile->older);
            for (uint64_t at = 0; at < pile->older->size(); at += piece)
                summary.add(window.at(at, piece));
        }
        summary.add(pile->recent.view());
        summary.end_group(op);
    }
    summary.end();
}

}  // namespace tools::recording::mcap
