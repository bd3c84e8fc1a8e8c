#pragma once

// Finding a file's messages, a block at a time. Nothing in the file is trusted.

#include <functional>
#include <optional>
#include <vector>

#include "mcap/compression.hpp"
#include "mcap/format.hpp"

namespace tools::recording::mcap {

/// Something that is wrong with a file.
struct Damage {
    std::string what;
    bool is_loss = true;  ///< Whether messages may be missing for it.
};
using DamageReport = std::function<void(const Damage&)>;

/// The start of a record.
struct Prefix {
    Op op{};
    std::uint64_t length = 0;  ///< Of what follows.
};
/// None if the file has too few bytes there.
std::optional<Prefix> prefix_at(Window& window, std::uint64_t offset);

/// A chunk, or a run of messages that stand outside any.
struct Block {
    std::uint64_t offset = 0;
    std::uint64_t end = 0;
    std::uint64_t start_time = 0;
    std::uint64_t end_time = 0;
    bool is_chunk = false;
};

/// Goes through the data section record by record. Past damage it searches for the next block.
class Walk {
public:
    /// Gets each other record's opcode, and the offset and length of its fields.
    using Visit = std::function<void(Op, std::uint64_t, std::uint64_t)>;

    explicit Walk(const File& file) : file_(&file), window_(file) {}

    /// Either function may be empty.
    std::optional<Block> next(const Visit& visit, const DamageReport& report);

private:
    bool fits(std::uint64_t offset, const Prefix& prefix) const;
    bool is_whole_message(std::uint64_t offset);
    Block run_of_messages();
    void recover(const DamageReport& report);

    const File* file_;
    Window window_;
    std::uint64_t position_ = magic.size();
    /// The end of the last block. A damaged length after it may have led the walk astray.
    std::uint64_t trusted_ = magic.size();
    bool has_seen_chunk_ = false;
    bool has_seen_message_ = false;
    bool has_seen_end_ = false;
};

/// Goes through the chunk indexes of a summary.
class IndexWalk {
public:
    IndexWalk(const File& file, std::uint64_t from, std::uint64_t to)
        : window_(file), position_(from), end_(to) {}

    std::optional<Block> next();

private:
    Window window_;
    std::uint64_t position_;
    std::uint64_t end_;
};

/// What a block holds.
struct Contents {
    struct Entry {
        std::uint64_t log_time;
        std::size_t offset;  ///< Of its record.
    };

    Buffer records;
    std::vector<Entry> messages;  ///< By log time.
    /// The schemas and channels.
    std::vector<std::pair<Op, std::string_view>> definitions;
};

/// Reads as much of the block as is whole, unless it has more than `most` bytes.
void load(const File& file, const Block& block, std::uint64_t most, Contents& contents,
          const DamageReport& report);

}  // namespace tools::recording::mcap
