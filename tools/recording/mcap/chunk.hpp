#pragma once

#include <vector>

#include "bytes.hpp"
#include "mcap/format.hpp"

namespace tools::recording::mcap {

/// Some messages as records, ready for any file.
struct Chunk {
    /// Where the messages of one channel are.
    struct Index {
        struct Entry {
            std::uint64_t log_time;
            std::uint64_t offset;
        };

        std::shared_ptr<const Channel> channel;
        std::vector<Entry> entries;
    };

    Buffer records;
    std::uint32_t crc = 0;
    std::uint64_t start_time = 0;
    std::uint64_t end_time = 0;
    std::vector<Index> indexes;
};

/// Gathers messages, whose log times must not fall, and whose channels must differ in their ids.
class ChunkBuilder {
public:
    bool empty() const { return chunk_.indexes.empty(); }
    std::size_t size() const { return chunk_.records.size(); }

    /// `fill(buffer)` appends the message's data.
    template <class Fill>
    void add(const std::shared_ptr<const Channel>& channel, std::uint32_t sequence,
             std::uint64_t log_time, std::uint64_t publish_time, Fill fill) {
        if (empty()) chunk_.start_time = log_time;
        chunk_.end_time = log_time;
        std::uint32_t& place = places_[channel->id];
        if (place >= chunk_.indexes.size() || chunk_.indexes[place].channel != channel) {
            place = static_cast<std::uint32_t>(chunk_.indexes.size());
            chunk_.indexes.push_back({channel, {}});
        }
        Buffer& out = chunk_.records;
        const std::size_t start = out.size();
        chunk_.indexes[place].entries.push_back({log_time, start});
        out.put(Op::message);
        out.put(std::uint64_t{0});
        out.put(channel->id);
        out.put(sequence);
        out.put(log_time);
        out.put(publish_time);
        fill(out);
        out.overwrite(start + sizeof(Op), std::uint64_t{out.size() - start - prefix_size});
    }

    /// Gives the chunk, and starts the next. It calls `spare()` if it needs another buffer.
    template <class Spare>
    Chunk seal(Spare spare) {
        Chunk sealed = std::exchange(chunk_, {});
        sealed.crc = checksum(sealed.records.view());
        // A few messages must not keep a large buffer for as long as they wait.
        if (sealed.records.size() < sealed.records.capacity() / 2) {
            chunk_.records = std::exchange(sealed.records, {});
            sealed.records.append(chunk_.records.view());
        } else {
            chunk_.records = spare();
        }
        chunk_.records.truncate(0);
        return sealed;
    }

private:
    Chunk chunk_;
    /// By channel id: its place in `indexes`, if it has one.
    std::vector<std::uint32_t> places_ = std::vector<std::uint32_t>(channel_ids);
};

}  // namespace tools::recording::mcap
