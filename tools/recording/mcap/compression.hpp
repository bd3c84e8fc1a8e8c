#pragma once

#include <zstd.h>

#include <optional>

#include "bytes.hpp"
#include "file.hpp"

namespace tools::recording::mcap {

enum class Compression : std::uint8_t { none, zstd, lz4 };

/// As a chunk names it, which is "" for none.
std::string_view name_of(Compression compression);
std::optional<Compression> compression_named(std::string_view name);

class Compressor {
public:
    explicit Compressor(Compression compression) : compression_(compression) {}

    Compression compression() const { return compression_; }
    /// The result lasts until the next call. With no compression it is the argument.
    std::string_view compress(std::string_view bytes);

private:
    Compression compression_;
    std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> zstd_{nullptr, ZSTD_freeCCtx};
    Buffer packed_;
};

/// Puts into `out` what the `stored` bytes at `offset` expand to, up to `most` bytes. It stops
/// where they are faulty.
void expand(Compression compression, const File& file, std::uint64_t offset, std::uint64_t stored,
            std::size_t most, Buffer& out);

}  // namespace tools::recording::mcap
