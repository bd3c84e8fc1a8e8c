#pragma once

// The parts of MCAP that the writer and the reader share. https://mcap.dev/spec defines it.
//
//     magic, header
//     data: chunks, each followed by an index of its messages; metadata; data end
//     summary: schemas, channels, an index of the chunks and one of the metadata; statistics
//     summary offsets, footer, magic
//
// A record is an opcode, a 64-bit length and that many bytes. A chunk holds records in turn:
// schemas, channels and messages.

#include <libdeflate.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>

namespace tools::recording::mcap {

inline constexpr std::string_view magic("\x89MCAP0\r\n");

enum class Op : std::uint8_t {
    header = 1,
    footer,
    schema,
    channel,
    message,
    chunk,
    message_index,
    chunk_index,
    attachment,
    attachment_index,
    statistics,
    metadata,
    metadata_index,
    summary_offset,
    data_end,
};

/// In bytes: an opcode with its length, what a message has before its data, and a footer's fields.
inline constexpr std::size_t prefix_size = 9;
inline constexpr std::size_t message_fields_size = 22;
inline constexpr std::size_t footer_size = 20;

inline constexpr std::size_t channel_ids = 65'536;

using Metadata = std::map<std::string, std::string>;

struct Schema {
    std::string name;
    std::string encoding;
    std::string data;

    std::size_t size() const { return name.size() + encoding.size() + data.size(); }
    bool operator<(const Schema& other) const {
        return std::tie(name, encoding, data) < std::tie(other.name, other.encoding, other.data);
    }
};

struct Channel {
    std::uint16_t id = 0;
    std::string topic;
    std::string encoding;
    std::shared_ptr<const Schema> schema;  ///< Null if it has none.
    Metadata metadata;

    /// About the memory that it takes, without its schema.
    std::size_t size() const {
        constexpr std::size_t overhead = 128;
        std::size_t bytes = overhead + topic.size() + encoding.size();
        for (const auto& [key, value] : metadata) bytes += overhead + key.size() + value.size();
        return bytes;
    }
};

/// The most that the schemas and channels of one file may take. A reader keeps them in memory.
inline constexpr std::size_t max_definitions_size = 64 << 20;

/// The CRC-32 of `bytes`, after those whose checksum is `so_far`.
inline std::uint32_t checksum(std::string_view bytes, std::uint32_t so_far = 0) {
    return bytes.empty() ? so_far : libdeflate_crc32(so_far, bytes.data(), bytes.size());
}

}  // namespace tools::recording::mcap
