#include <unistd.h>

#include <random>

#include "mcap/reader.hpp"
#include "mcap/writer.hpp"
#include "support/catch.hpp"

namespace tools::recording::mcap {
namespace {

using Numbers = std::vector<std::uint64_t>;

std::shared_ptr<const Channel> make_channel(std::uint16_t id) {
    return std::make_shared<Channel>(
        Channel{id, "t", "text", std::make_shared<Schema>(Schema{"s", "e", "d"}), {}});
}

/// Each message's data is its log time, as text.
Chunk chunk_of(const std::shared_ptr<const Channel>& channel, const Numbers& times) {
    static ChunkBuilder builder;
    for (const std::uint64_t time : times)
        builder.add(channel, 0, time, time, [&](Buffer& out) { out.append(std::to_string(time)); });
    return builder.seal([] { return Buffer(); });
}

/// A file that goes with its test.
class Sheet {
public:
    Sheet() { ::close(::mkstemp(path_.data())); }
    Sheet(const Sheet&) = delete;
    Sheet& operator=(const Sheet&) = delete;
    ~Sheet() { ::unlink(path_.c_str()); }

    /// A new one, since a file system may flush a file that is cut to nothing and written again.
    File create() const {
        ::unlink(path_.c_str());
        return File::create(path_, false).value();
    }

    std::string write(const std::vector<Numbers>& chunks, Compression compression,
                      bool finishes) const {
        Writer writer(create(), compression, "test");
        const auto channel = make_channel(1);
        for (const Numbers& times : chunks) writer.write(chunk_of(channel, times));
        if (finishes) writer.finish();
        const File file = File::open(path_);
        return std::string(Window(file).at(0, static_cast<std::size_t>(file.size())));
    }

    /// The messages on a channel that it knows. Each must be as it was written.
    Numbers read(std::uint64_t from = 0) {
        has_loss = has_damage = false;
        const DamageReport report = [this](const Damage& damage) {
            has_damage = true;
            has_loss = has_loss || damage.is_loss;
        };
        const File file = File::open(path_);
        const Catalog catalog = read_catalog(file, "", 64 << 20, report);
        Numbers times;
        for (Reader reader(file, catalog, 64 << 20, from, report);
             const auto message = reader.next();) {
            if (message->data != std::to_string(message->log_time)) FAIL(message->data);
            if (catalog.channels.count(message->channel) != 0) times.push_back(message->log_time);
        }
        return times;
    }

    Numbers read_as(std::string_view bytes) {
        create().write({bytes});
        return read();
    }

    bool has_damage = false;
    bool has_loss = false;

private:
    std::string path_ = "/tmp/floe-test-XXXXXX";
};

const std::vector<Numbers> four_chunks{{101, 102}, {103, 104}, {105, 106}, {107, 108}};
const Numbers all_eight{101, 102, 103, 104, 105, 106, 107, 108};

}  // namespace

TEST_CASE("a file that is cut anywhere gives all that came before, and says so") {
    Sheet sheet;
    const auto compression = GENERATE(Compression::none, Compression::zstd, Compression::lz4);
    const std::string whole = sheet.write(four_chunks, compression, true);
    CHECK(sheet.read() == all_eight);
    CHECK_FALSE(sheet.has_damage);
    std::size_t most = 0;
    for (std::size_t size = magic.size(); size < whole.size(); ++size) {
        CAPTURE(size);
        const Numbers read = sheet.read_as(whole.substr(0, size));
        REQUIRE(sheet.has_damage);
        REQUIRE(read.size() >= std::exchange(most, read.size()));
        REQUIRE(std::equal(read.begin(), read.end(), all_eight.begin()));
    }
    CHECK(most == 8);
}

TEST_CASE("a damaged byte anywhere costs one chunk at most, and never in silence") {
    Sheet sheet;
    const auto compression = GENERATE(Compression::none, Compression::zstd, Compression::lz4);
    const bool finishes = GENERATE(false, true);
    const std::string whole = sheet.write(four_chunks, compression, finishes);
    for (std::size_t at = finishes ? 0 : magic.size(); at < whole.size(); ++at) {
        for (const int bits : {0x01, 0x02, 0xff}) {
            CAPTURE(at, bits, finishes);
            std::string damaged = whole;
            damaged[at] = static_cast<char>(damaged[at] ^ bits);
            const Numbers read = sheet.read_as(damaged);
            REQUIRE(std::includes(all_eight.begin(), all_eight.end(), read.begin(), read.end()));
            REQUIRE((read.size() == 8 || (read.size() == 6 && sheet.has_loss)));
        }
    }
}

TEST_CASE("chunks in any order are merged by time, however many there are") {
    constexpr std::uint64_t count = 20'000;
    std::vector<Numbers> chunks;
    for (std::uint64_t at = 0; at < count; ++at) chunks.push_back({2 * at, 2 * at + 21});
    std::shuffle(chunks.begin(), chunks.end(), std::mt19937(17));
    Numbers expected;
    for (const Numbers& times : chunks) expected.insert(expected.end(), times.begin(), times.end());
    std::sort(expected.begin(), expected.end());
    Sheet sheet;
    sheet.write(chunks, Compression::none, GENERATE(false, true));
    CHECK(sheet.read() == expected);
    CHECK_FALSE(sheet.has_loss);
    CHECK(sheet.read(expected[30'000]) == Numbers(expected.begin() + 30'000, expected.end()));
}

TEST_CASE("a file does not take a second channel with one id") {
    const Sheet sheet;
    Writer writer(sheet.create(), Compression::none, "test");
    const auto first = make_channel(1);
    writer.write(chunk_of(first, {1}));
    CHECK(writer.accepts(chunk_of(first, {2})));
    CHECK(writer.accepts(chunk_of(make_channel(2), {2})));
    CHECK_FALSE(writer.accepts(chunk_of(make_channel(1), {2})));
}

}  // namespace tools::recording::mcap
