#include "mcap/catalog.hpp"

#include <stdexcept>

#include "text.hpp"
#include "units.hpp"

namespace tools::recording::mcap {
namespace {

using std::uint16_t;
using std::uint64_t;

class Cataloguer {
public:
    Cataloguer(const File& file, std::string_view prefix, uint64_t most, const DamageReport& report)
        : file_(file), window_(file), prefix_(prefix), most_(most), report_(report) {}

    Catalog read() {
        const auto footer = read_footer();
        check_start(footer.has_value());
        if (const auto first = prefix_at(window_, magic.size()); first && first->op == Op::header) {
            Fields header(window_.at(magic.size() + prefix_size, 1024));
            header.text();  // The profile.
            catalog_.library = header.text();
        }
        const bool has_summary = footer && footer->start != 0;
        const bool is_sound = has_summary && has_right_checksum(*footer);
        if (!is_sound || !read_summary(*footer)) scan();
        if (has_summary && !is_sound)
            report_({"its summary is damaged, so all of it was read", false});
        if (!footer)
            report_({"it has no end, as when a recorder is killed or a copy is cut short", false});
        for (auto& [id, channel] : catalog_.channels) {
            const auto schema = schemas_.find(schema_ids_[id]);
            if (schema != schemas_.end()) channel.schema = schema->second;
        }
        return std::move(catalog_);
    }

private:
    struct Footer {
        uint64_t start;  ///< Of the summary, or 0.
        uint64_t end;
        std::uint32_t crc;
    };

    void check_start(bool has_end) {
        const std::string_view start = window_.at(0, magic.size());
        if (start == magic) return;
        if (has_end) return report_({"its first bytes are damaged", false});
        const char* why =
            start.empty()         ? " is empty"
            : start == "SQLite f" ? " is an SQLite bag; turn it into MCAP with ros2 bag convert"
            : start == "#ROSBAG " ? " is a ROS 1 bag; turn it into MCAP with mcap convert"
            : start.substr(0, 4) == "\x28\xb5\x2f\xfd"
                ? " is compressed as a whole; unpack it with zstd -d"
            : start.substr(0, 2) == "\x1f\x8b" ? " is compressed as a whole; unpack it with gunzip"
                                               : " is no MCAP file: it does not start as one";
        throw std::runtime_error(quote(file_.path()) + why);
    }

    std::optional<Footer> read_footer() {
        constexpr std::size_t tail = prefix_size + footer_size + magic.size();
        if (file_.size() < magic.size() + tail) return std::nullopt;
        Fields fields(window_.at(file_.size() - tail, tail));
        const Prefix prefix{fields.number<Op>(), fields.number<uint64_t>()};
        Footer footer{fields.number<uint64_t>(), file_.size() - tail, 0};
        fields.number<uint64_t>();  // Where the summary offsets start.
        footer.crc = fields.number<std::uint32_t>();
        if (prefix.op != Op::footer || fields.rest() != magic) return std::nullopt;
        return footer;
    }

    bool has_right_checksum(const Footer& footer) {
        constexpr uint64_t piece = 256 << 10;
        if (footer.start < magic.size() || footer.start > footer.end) return false;
        if (footer.crc == 0) return true;
        const uint64_t end = footer.end + prefix_size + footer_size - sizeof footer.crc;
        std::uint32_t crc = 0;
        for (uint64_t at = footer.start; at < end; at += piece)
            crc =
                checksum(window_.at(at, static_cast<std::size_t>(std::min(piece, end - at))), crc);
        return crc == footer.crc;
    }

    /// False unless it says all that is needed. Its schemas and channels are kept in any case.
    bool read_summary(const Footer& footer) {
        std::optional<uint64_t> chunks;
        for (uint64_t at = footer.start; at < footer.end;) {
            const auto prefix = prefix_at(window_, at);
            at += prefix_size;
            if (at > footer.end || prefix->length > footer.end - at) return false;
            if (prefix->op == Op::statistics) {
                chunks = read_statistics(body(at, prefix->length));
            } else if (prefix->op == Op::metadata_index) {
                follow_metadata_index(body(at, prefix->length));
            } else if (prefix->op == Op::schema || prefix->op == Op::channel) {
                define(prefix->op, body(at, prefix->length));
            }
            at += prefix->length;
        }
        uint64_t indexed = 0;
        uint64_t end = magic.size();
        for (IndexWalk walk(file_, footer.start, footer.end); const auto block = walk.next();
             ++indexed) {
            if (block->offset < end || block->end <= block->offset || block->end > footer.start ||
                block->start_time > block->end_time) {
                return false;
            }
            end = block->end;
            cover(block->start_time, block->end_time);
        }
        const auto is_known = [&](const auto& count) {
            return catalog_.channels.count(count.first) != 0;
        };
        if (indexed == 0 || chunks != indexed || catalog_.counts.empty() ||
            !std::all_of(catalog_.counts.begin(), catalog_.counts.end(), is_known)) {
            return false;
        }
        std::tie(catalog_.start_time, catalog_.end_time) = stated_times_;
        catalog_.index = {footer.start, footer.end};
        return true;
    }

    /// Returns the number of chunks.
    uint64_t read_statistics(std::string_view record) {
        Fields fields(record);
        fields.bytes(22);  // The numbers of other things.
        const auto chunks = fields.number<std::uint32_t>();
        stated_times_.first = fields.number<uint64_t>();
        stated_times_.second = std::max(stated_times_.first, fields.number<uint64_t>());
        for (Fields counts(fields.text()); !counts.rest().empty();) {
            const auto id = counts.number<uint16_t>();
            catalog_.counts[id] = counts.number<uint64_t>();
        }
        return chunks;
    }

    void follow_metadata_index(std::string_view record) {
        Fields fields(record);
        const auto offset = fields.number<uint64_t>();
        fields.number<uint64_t>();  // Its length.
        if (!has_prefix(fields.text())) return;
        const auto prefix = prefix_at(window_, offset);
        if (prefix && prefix->op == Op::metadata)
            define(Op::metadata, body(offset + prefix_size, prefix->length));
    }

    void scan() {
        catalog_.counts.clear();
        catalog_.start_time = catalog_.end_time = 0;
        catalog_.is_in_order = true;
        has_times_ = false;
        const Walk::Visit visit = [this](Op op, uint64_t offset, uint64_t length) {
            if (op == Op::schema || op == Op::channel || op == Op::metadata)
                define(op, body(offset, length));
        };
        Contents contents;
        for (Walk walk(file_); const auto block = walk.next(visit, report_);) {
            load(file_, *block, most_, contents, report_);
            for (const auto& [op, record] : contents.definitions) define(op, record);
            if (contents.messages.empty()) continue;
            if (contents.messages.back().log_time > block->end_time)
                catalog_.has_wrong_times = true;
            cover(contents.messages.front().log_time, contents.messages.back().log_time);
            for (const Contents::Entry& one : contents.messages)
                ++catalog_.counts[Fields(contents.records.view().substr(one.offset + prefix_size))
                                      .number<uint16_t>()];
        }
    }

    /// For each block in turn.
    void cover(uint64_t start, uint64_t end) {
        if (!std::exchange(has_times_, true)) catalog_.start_time = catalog_.end_time = start;
        if (start < catalog_.end_time) catalog_.is_in_order = false;
        catalog_.start_time = std::min(catalog_.start_time, start);
        catalog_.end_time = std::max(catalog_.end_time, end);
    }

    /// Empty if it is too long for anything that is kept.
    std::string_view body(uint64_t offset, uint64_t length) {
        constexpr uint64_t longest = 16 << 20;
        return length <= longest ? window_.at(offset, static_cast<std::size_t>(length))
                                 : std::string_view();
    }

    bool has_prefix(std::string_view name) const {
        return name.substr(0, prefix_.size()) == prefix_;
    }

    bool has_room_for(std::size_t bytes) {
        constexpr std::size_t overhead = 16;
        if (kept_ + bytes + overhead <= max_definitions_size) {
            kept_ += bytes + overhead;
            return true;
        }
        if (!std::exchange(was_full_, true)) {
            report_({concat("its schemas, channels and metadata take over ",
                            exact_size(max_definitions_size),
                            ", and the rest are left out; split the file")});
        }
        return false;
    }

    /// The first definition of an id counts.
    void define(Op op, std::string_view record) {
        Fields fields(record);
        if (op == Op::metadata) return add_metadata(fields);
        const auto id = fields.number<uint16_t>();
        if (op == Op::channel) return add_channel(id, fields);
        if (id == 0 || schemas_.count(id) != 0) return;
        const std::string_view texts[] = {fields.text(), fields.text(), fields.text()};
        if (!fields || !has_room_for(record.size())) return;
        schemas_[id] = std::make_shared<Schema>(
            Schema{std::string(texts[0]), std::string(texts[1]), std::string(texts[2])});
    }

    void add_channel(uint16_t id, Fields& fields) {
        constexpr std::size_t most_keys = 64;
        if (catalog_.channels.count(id) != 0 || was_full_) return;
        const auto schema_id = fields.number<uint16_t>();
        Channel channel{id, std::string(fields.text()), std::string(fields.text()), nullptr, {}};
        Fields pairs(fields.text());
        while (!pairs.rest().empty()) {
            const std::string_view key = pairs.text();
            const std::string_view value = pairs.text();
            if (channel.metadata.size() < most_keys) channel.metadata.emplace(key, value);
        }
        if (!fields || !pairs || !has_room_for(channel.size())) return;
        schema_ids_[id] = schema_id;
        catalog_.channels[id] = std::move(channel);
    }

    void add_metadata(Fields& fields) {
        constexpr std::size_t overhead = 128;
        const std::string name(fields.text());
        if (!has_prefix(name)) return;
        if (catalog_.metadata.count(name) == 0 && !has_room_for(overhead + name.size())) return;
        Metadata& metadata = catalog_.metadata[name];
        for (Fields pairs(fields.text()); !pairs.rest().empty();) {
            const std::string key(pairs.text());
            const std::string_view value = pairs.text();
            const auto known = metadata.find(key);
            const std::size_t had =
                known != metadata.end() ? overhead + key.size() + known->second.capacity() : 0;
            const std::size_t needs = overhead + key.size() + value.size();
            if (pairs && (needs <= had || has_room_for(needs - had))) metadata[key] = value;
        }
    }

    const File& file_;
    Window window_;
    std::string_view prefix_;
    uint64_t most_;
    const DamageReport& report_;
    Catalog catalog_;
    std::map<uint16_t, std::shared_ptr<const Schema>> schemas_;
    std::map<uint16_t, uint16_t> schema_ids_;  ///< By channel.
    std::pair<uint64_t, uint64_t> stated_times_;
    std::size_t kept_ = 0;  ///< Bytes.
    bool was_full_ = false;
    bool has_times_ = false;
};

}  // namespace

Catalog read_catalog(const File& file, std::string_view prefix, uint64_t most,
                     const DamageReport& report) {
    return Cataloguer(file, prefix, most, report).read();
}

}  // namespace tools::recording::mcap
