#pragma once

#include <deque>
#include <variant>

#include "mcap/catalog.hpp"

namespace tools::recording::mcap {

struct Message {
    std::uint16_t channel = 0;
    std::uint32_t sequence = 0;
    std::uint64_t log_time = 0;
    std::uint64_t publish_time = 0;
    std::string_view data;
};

/// Gives a file's messages by log time, and those of one time in the file's order.
///
/// Its memory does not depend on the file's length. Where blocks overlap in time it merges them, as
/// many as fit into `most` bytes.
class Reader {
public:
    /// It starts at log time `from`. The file and catalog must outlive it. It reports only the
    /// damage that reading the catalog has not.
    Reader(const File& file, const Catalog& catalog, std::uint64_t most, std::uint64_t from,
           DamageReport report);

    /// Its data lasts until the next call.
    std::optional<Message> next();

private:
    using Source = std::variant<Walk, IndexWalk>;

    struct Open {
        Contents contents;
        std::size_t next = 0;
        std::uint64_t offset = 0;  ///< Of its block.

        std::pair<std::uint64_t, std::uint64_t> rank() const {
            return {contents.messages[next].log_time, offset};
        }
    };

    Source start() const;
    std::optional<Block> next_of(Source& source) const;
    /// Fills `upcoming_` with the next blocks by start time.
    void plan();
    bool is_due(const Block& block) const;
    void open(const Block& block);

    const File& file_;
    const Catalog& catalog_;
    std::uint64_t most_;
    std::uint64_t from_;
    DamageReport report_;
    Source source_;
    std::deque<Block> upcoming_;
    std::optional<Block> last_planned_;
    bool is_all_planned_ = false;
    /// A heap, with the block of the earliest message first. Each has a message left.
    std::vector<Open> open_;
    std::uint64_t open_bytes_ = 0;
    Contents spare_;  ///< Of the block that ended last, where the last message may lie.
};

}  // namespace tools::recording::mcap
