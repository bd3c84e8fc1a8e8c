#include "mcap/blocks.hpp"

#include "text.hpp"
#include "units.hpp"

namespace tools::recording::mcap {
namespace {

using std::uint64_t;

struct ChunkHead {
    uint64_t start_time;
    uint64_t end_time;
    uint64_t size;  ///< Of its records, expanded.
    std::uint32_t crc;
    std::string compression;
    uint64_t records;  ///< Their offset in the file.
    uint64_t stored;   ///< Their size there.
    /// Whether they end just where the chunk's own length says, which chance hardly brings about.
    bool is_exact;
};

/// The record at `offset` as a chunk, whatever its opcode. None if it cannot be one.
std::optional<ChunkHead> chunk_at(Window& window, uint64_t offset) {
    constexpr std::size_t longest_head = 96;
    constexpr uint64_t longest_record = uint64_t{1} << 48;
    const std::string_view bytes = window.at(offset, longest_head);
    Fields fields(bytes);
    fields.number<Op>();
    const auto length = fields.number<uint64_t>();
    ChunkHead head{};
    head.start_time = fields.number<uint64_t>();
    head.end_time = fields.number<uint64_t>();
    head.size = fields.number<uint64_t>();
    head.crc = fields.number<std::uint32_t>();
    head.compression = fields.text();
    head.stored = fields.number<uint64_t>();
    const uint64_t head_size = bytes.size() - fields.rest().size();
    if (!fields || length > longest_record || head.stored > length ||
        head_size + head.stored > prefix_size + length) {
        return std::nullopt;
    }
    head.records = offset + head_size;
    head.is_exact = head_size + head.stored == prefix_size + length;
    return head;
}

bool is_surely_a_chunk(const std::optional<ChunkHead>& head) {
    return head && head->is_exact && head->stored != 0 && head->start_time <= head->end_time &&
           compression_named(head->compression) &&
           (!head->compression.empty() || head->size == head->stored);
}

/// Finds the whole records among the bytes, and returns whether there is nothing else.
bool list_records(Contents& contents) {
    const std::string_view all = contents.records.view();
    Fields records(all);
    while (!records.rest().empty()) {
        const std::size_t offset = all.size() - records.rest().size();
        const auto op = records.number<Op>();
        const std::string_view body = records.bytes(records.number<uint64_t>());
        if (!records || op == Op{} || (op == Op::message && body.size() < message_fields_size))
            return false;
        if (op == Op::message) {
            contents.messages.push_back({Fields(body.substr(6)).number<uint64_t>(), offset});
        } else if (op == Op::schema || op == Op::channel) {
            contents.definitions.emplace_back(op, body);
        }
    }
    return true;
}

/// What is wrong with the block, or nothing.
std::string read_block(const File& file, const Block& block, uint64_t most, Contents& contents) {
    Window window(file);
    const uint64_t length = block.end - block.offset;
    const auto head = block.is_chunk ? chunk_at(window, block.offset)
                                     : ChunkHead{0, 0, length, 0, "", block.offset, length, true};
    if (!head) return "is damaged, and is left out";
    const auto compression = compression_named(head->compression);
    if (!compression) {
        return concat("has the unknown compression ", quote(head->compression),
                      ", and is left out; convert the file to zstd or lz4");
    }
    const uint64_t stored = std::min(head->stored, file.size() - head->records);
    const uint64_t size = compression == Compression::none ? stored : head->size;
    if (size > most) {
        return concat("claims ", rounded_size(size),
                      ", and is left out; if that is true, raise --buffer");
    }
    expand(*compression, file, head->records, stored, static_cast<std::size_t>(size),
           contents.records);
    if (stored < head->stored) {
        list_records(contents);
        return concat("is cut short: ", counted(contents.messages.size(), "message"),
                      " of it can be read, with no checksum");
    }
    if (head->crc != 0 && checksum(contents.records.view()) != head->crc)
        return "has a wrong checksum, and is left out";
    if (list_records(contents) && (head->crc != 0 || contents.records.size() == head->size))
        return {};
    return concat("is damaged after ", counted(contents.messages.size(), "message"));
}

}  // namespace

std::optional<Prefix> prefix_at(Window& window, uint64_t offset) {
    Fields fields(window.at(offset, prefix_size));
    const Prefix prefix{fields.number<Op>(), fields.number<uint64_t>()};
    return fields ? std::optional(prefix) : std::nullopt;
}

bool Walk::fits(uint64_t offset, const Prefix& prefix) const {
    return prefix.op != Op{} && prefix.length <= file_->size() - offset - prefix_size;
}

/// Outside a chunk nothing has a checksum, so a length is believed only if a record follows.
bool Walk::is_whole_message(uint64_t offset) {
    constexpr uint64_t longest_record = uint64_t{1} << 40;
    const auto prefix = prefix_at(window_, offset);
    if (!prefix || prefix->op != Op::message || prefix->length < message_fields_size ||
        !fits(offset, *prefix)) {
        return false;
    }
    // One wrong bit makes a message of a message index, whose length is then where a sequence is.
    const auto sequence = Fields(window_.at(offset + prefix_size + 2, 4)).number<std::uint32_t>();
    if (has_seen_chunk_ && !has_seen_message_ && sequence == prefix->length - 6) return false;
    const auto after = prefix_at(window_, offset + prefix_size + prefix->length);
    return !after || (after->op != Op{} && after->length != 0 && after->length < longest_record);
}

Block Walk::run_of_messages() {
    constexpr uint64_t longest_run = 1 << 20;
    Block run{position_, position_, ~uint64_t{0}, 0, false};
    do {
        Fields fields(window_.at(run.end + sizeof(Op), prefix_size + message_fields_size));
        const auto length = fields.number<uint64_t>();
        if (run.end != run.offset && run.end - run.offset + length > longest_run) break;
        fields.bytes(6);  // The channel and the sequence.
        const auto time = fields.number<uint64_t>();
        run.start_time = std::min(run.start_time, time);
        run.end_time = std::max(run.end_time, time);
        run.end += prefix_size + length;
    } while (is_whole_message(run.end));
    has_seen_message_ = true;
    position_ = trusted_ = run.end;
    return run;
}

std::optional<Block> Walk::next(const Visit& visit, const DamageReport& report) {
    while (position_ < file_->size() && !has_seen_end_) {
        const uint64_t offset = position_;
        const auto prefix = prefix_at(window_, offset);
        const auto head = chunk_at(window_, offset);
        if (head &&
            (prefix->op == Op::chunk || (prefix->op != Op::message && is_surely_a_chunk(head)))) {
            has_seen_chunk_ = true;
            trusted_ = std::min(head->records + head->stored, file_->size());
            position_ = fits(offset, {Op::chunk, prefix->length})
                            ? offset + prefix_size + prefix->length
                            : trusted_;
            return Block{offset, position_, head->start_time, head->end_time, true};
        }
        if (is_whole_message(offset)) return run_of_messages();
        if (!prefix || !fits(offset, *prefix) || prefix->op == Op::chunk ||
            prefix->op == Op::message) {
            recover(report);
            continue;
        }
        has_seen_end_ = (prefix->op == Op::data_end && prefix->length == sizeof(std::uint32_t)) ||
                        (prefix->op == Op::footer && prefix->length == footer_size);
        if (visit) visit(prefix->op, offset + prefix_size, prefix->length);
        position_ += prefix_size + prefix->length;
    }
    return std::nullopt;
}

void Walk::recover(const DamageReport& report) {
    const uint64_t failed = position_;
    const auto prefix = prefix_at(window_, failed);
    // Within a damaged chunk there would be messages too, which no checksum vouches for.
    const bool has_loose_messages = has_seen_message_ && !has_seen_chunk_;
    for (position_ = trusted_ + 1; position_ < file_->size(); ++position_) {
        const auto op = static_cast<Op>(window_.at(position_, 1)[0]);
        if (op == Op::chunk && is_surely_a_chunk(chunk_at(window_, position_))) break;
        if (op == Op::message && has_loose_messages && is_whole_message(position_)) break;
    }
    const uint64_t from = std::exchange(trusted_, position_);
    if (!report) return;
    if (position_ < file_->size()) {
        report(
            {concat("the bytes from ", from, " to ", position_, " are damaged, and are left out")});
    } else if (!prefix || (prefix->op != Op{} && !fits(failed, *prefix))) {
        const bool is_loss =
            prefix && prefix->op != Op::message_index && prefix->op != Op::metadata;
        report({concat("it is cut short in the record at byte ", failed), is_loss});
    } else {
        report({concat("the bytes from ", failed, " on are damaged, and are left out")});
    }
}

std::optional<Block> IndexWalk::next() {
    while (position_ < end_) {
        const auto prefix = prefix_at(window_, position_);
        if (!prefix || prefix->length > end_ - position_) break;
        const uint64_t body =
            std::exchange(position_, position_ + prefix_size + prefix->length) + prefix_size;
        if (prefix->op != Op::chunk_index) continue;
        Fields fields(window_.at(body, 4 * sizeof(uint64_t)));
        Block block;
        block.start_time = fields.number<uint64_t>();
        block.end_time = fields.number<uint64_t>();
        block.offset = fields.number<uint64_t>();
        block.end = block.offset + fields.number<uint64_t>();
        block.is_chunk = true;
        return block;
    }
    return std::nullopt;
}

void load(const File& file, const Block& block, uint64_t most, Contents& contents,
          const DamageReport& report) {
    contents.messages.clear();
    contents.definitions.clear();
    const std::string fault = read_block(file, block, most, contents);
    if (!fault.empty() && report)
        report({concat("the ", block.is_chunk ? "chunk" : "message", " at byte ", block.offset, ' ',
                       fault)});
    const auto is_earlier = [](const Contents::Entry& a, const Contents::Entry& b) {
        return std::tie(a.log_time, a.offset) < std::tie(b.log_time, b.offset);
    };
    auto& messages = contents.messages;
    if (!std::is_sorted(messages.begin(), messages.end(), is_earlier))
        std::sort(messages.begin(), messages.end(), is_earlier);
}

}  // namespace tools::recording::mcap
