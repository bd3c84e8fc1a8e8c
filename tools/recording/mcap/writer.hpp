#pragma once

#include <optional>

#include "mcap/chunk.hpp"
#include "mcap/compression.hpp"

namespace tools::recording::mcap {

/// Writes one file. Until `finish` that has no summary, but every chunk in it can be read.
class Writer {
public:
    Writer(File file, Compression compression, std::string_view library);

    File& file() { return file_; }
    /// About how large the file would be, finished, with that chunk uncompressed in it too.
    std::uint64_t size_with(const Chunk& chunk) const;
    /// The log time of its first message.
    std::optional<std::uint64_t> start_time() const { return start_time_; }

    /// False if the file has another channel with an id of the chunk's, or its fill of channels.
    bool accepts(const Chunk& chunk) const;
    void write(const Chunk& chunk);
    void write_metadata(std::string_view name, const Metadata& metadata);
    void finish();

private:
    struct Used {
        std::shared_ptr<const Channel> channel;
        std::uint16_t schema_id = 0;
        std::uint64_t chunks = 0;
        std::uint64_t messages = 0;
    };

    /// Records for the summary. They grow with the file, so most of them wait on the disk.
    struct Pile {
        Buffer recent;
        std::optional<File> older;
        std::uint32_t count = 0;

        std::uint64_t size() const { return recent.size() + (older ? older->size() : 0); }
    };

    Used& use(const std::shared_ptr<const Channel>& channel);
    /// The schemas and channels that the chunk is to start with.
    Buffer definitions_for(const Chunk& chunk);
    void add_to(Pile& pile, const Buffer& record);
    Buffer statistics() const;

    File file_;
    Compressor compressor_;
    std::map<Schema, std::uint16_t> schemas_;
    std::map<std::uint16_t, Used> channels_;
    std::size_t definitions_size_ = 0;
    std::optional<std::uint64_t> start_time_;
    std::uint64_t end_time_ = 0;
    Pile chunk_indexes_;
    Pile metadata_indexes_;
};

}  // namespace tools::recording::mcap
