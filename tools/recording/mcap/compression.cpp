#include "mcap/compression.hpp"

#include <lz4frame.h>

#include <stdexcept>

namespace tools::recording::mcap {
namespace {

/// Feeds the stored bytes to `step(in, in_size, out, out_size)`, which replaces both sizes with
/// what it has used, and returns false at a fault. Returns how much came out.
template <class Step>
std::size_t stream(const File& file, std::uint64_t offset, std::uint64_t stored, char* out,
                   std::size_t most, Step step) {
    constexpr std::uint64_t piece = 256 << 10;
    Window window(file);
    std::size_t filled = 0;
    for (std::string_view in;;) {
        if (in.empty()) {
            in = window.at(offset, static_cast<std::size_t>(std::min(stored, piece)));
            offset += in.size();
            stored -= in.size();
        }
        std::size_t used = in.size();
        std::size_t made = most - filled;
        if (!step(in.data(), used, out + filled, made) || (used == 0 && made == 0)) return filled;
        in.remove_prefix(used);
        filled += made;
    }
}

}  // namespace

std::string_view name_of(Compression compression) {
    return compression == Compression::zstd ? "zstd" : compression == Compression::lz4 ? "lz4" : "";
}

std::optional<Compression> compression_named(std::string_view name) {
    for (const Compression one : {Compression::none, Compression::zstd, Compression::lz4}) {
        if (name_of(one) == name) return one;
    }
    return std::nullopt;
}

std::string_view Compressor::compress(std::string_view bytes) {
    if (compression_ == Compression::none) return bytes;
    packed_.truncate(0);
    std::size_t size = 0;
    if (compression_ == Compression::zstd) {
        constexpr int fastest_usual_level = 1;
        if (!zstd_) zstd_.reset(ZSTD_createCCtx());
        if (!zstd_) throw std::bad_alloc();
        const std::size_t room = ZSTD_compressBound(bytes.size());
        size = ZSTD_compressCCtx(zstd_.get(), packed_.extend(room), room, bytes.data(),
                                 bytes.size(), fastest_usual_level);
        if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
    } else {
        const std::size_t room = LZ4F_compressFrameBound(bytes.size(), nullptr);
        size = LZ4F_compressFrame(packed_.extend(room), room, bytes.data(), bytes.size(), nullptr);
        if (LZ4F_isError(size) != 0) throw std::runtime_error(LZ4F_getErrorName(size));
    }
    return packed_.view().substr(0, size);
}

void expand(Compression compression, const File& file, std::uint64_t offset, std::uint64_t stored,
            std::size_t most, Buffer& out) {
    out.truncate(0);
    if (compression == Compression::none) {
        const auto size = static_cast<std::size_t>(std::min<std::uint64_t>(stored, most));
        return file.read(offset, out.extend(size), size);
    }
    char* const start = out.extend(most);
    if (compression == Compression::zstd) {
        const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                              ZSTD_freeDCtx);
        if (!context) throw std::bad_alloc();
        const auto step = [&](const char* from, std::size_t& used, char* to, std::size_t& made) {
            ZSTD_inBuffer input{from, used, 0};
            ZSTD_outBuffer output{to, made, 0};
            const std::size_t outcome = ZSTD_decompressStream(context.get(), &output, &input);
            used = input.pos;
            made = output.pos;
            return ZSTD_isError(outcome) == 0;
        };
        return out.truncate(stream(file, offset, stored, start, most, step));
    }
    LZ4F_dctx* made_context = nullptr;
    if (LZ4F_isError(LZ4F_createDecompressionContext(&made_context, LZ4F_VERSION)) != 0)
        throw std::bad_alloc();
    const std::unique_ptr<LZ4F_dctx, LZ4F_errorCode_t (*)(LZ4F_dctx*)> context(
        made_context, LZ4F_freeDecompressionContext);
    const auto step = [&](const char* from, std::size_t& used, char* to, std::size_t& made) {
        return LZ4F_isError(LZ4F_decompress(context.get(), to, &made, from, &used, nullptr)) == 0;
    };
    out.truncate(stream(file, offset, stored, start, most, step));
}

}  // namespace tools::recording::mcap
