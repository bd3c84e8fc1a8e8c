#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "support/catch.hpp"
#include "support/configs.hpp"
#include "support/expect.hpp"

using namespace floe;
using test::expect_error;
using test::must;
using test::text_of;

namespace {

constexpr std::size_t mib = std::size_t{1} << 20;

/// A configuration file in a directory of its own, and the warnings from loading it.
class File {
public:
    File() {
        const char* base = std::getenv("TMPDIR");
        directory = std::string(base != nullptr ? base : "/tmp") + "/floe-config-XXXXXX";
        REQUIRE(::mkdtemp(directory.data()) != nullptr);
        path = directory + "/floe.toml";
    }
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() {
        ::unlink(path.c_str());
        ::rmdir(directory.c_str());
    }

    Result<Config> load(const std::string& text) {
        std::ofstream(path, std::ios::binary) << text;
        warnings.clear();
        return Config::load(path, [this](std::string_view line) { warnings.emplace_back(line); });
    }

    /// The first segment's pools, such as "128x10 1024x2".
    std::string pools(const std::string& text) {
        const Config config = must(load(text));
        std::string list;
        for (const PoolConfig& pool : config.segments.at(0).pools) {
            if (!list.empty()) list += ' ';
            list += std::to_string(pool.size) + 'x' + std::to_string(pool.count);
        }
        return list;
    }

    /// Checks that `text` is refused at `line`, in a one-line message that holds `words`.
    void refuses(const std::string& text, int line, std::initializer_list<std::string> words) {
        INFO(text.substr(0, 200));
        const Result<Config> result = load(text);
        expect_error(result, Errc::bad_config, {path + ':' + std::to_string(line) + ": "});
        expect_error(result, Errc::bad_config, words);
        CHECK(result.error().message().find("\\x0a") == std::string::npos);
    }

    std::string directory;
    std::string path;
    std::vector<std::string> warnings;
};

/// Four lines: the segment, the pool, its size and its count.
std::string one_pool(const std::string& size = "128", const std::string& count = "10") {
    return "[[segment]]\n[[segment.mempool]]\nsize = " + size + "\ncount = " + count + "\n";
}

std::string repeat(const std::string& text, std::size_t times) {
    std::string all;
    while (times-- != 0) all += text;
    return all;
}

}  // namespace

TEST_CASE_METHOD(File, "every key of a file reaches the configuration") {
    const Config config = must(load(R"(
        [general]
        version = 1
        group = 4001
        heartbeat_ms = 25
        [limits]
        participants = 11
        publishers = 12
        subscribers = 13
        publishers_per_topic = 14
        subscribers_per_topic = 15
        registry_mib = 16
        [[segment]]
        name = "safety # [1]"
        reader = "4002"
        writer = '4003'
        commit = "lazy"
        [[segment.mempool]]
        size = "6 MiB"
        count = 4
        [[segment.mempool]]
        size = 256
        count = 1_000
        [[segment]]
        mempool = [{size = 64, count = 2}, {size = 64, count = 3}]
    )"));
    const Config expected{
        "4001",
        std::chrono::milliseconds(25),
        {11, 12, 13, 14, 15, 16},
        {{"safety # [1]", "4002", "4003", Commit::lazy, {{256, 1000}, {6 * mib, 4}}},
         {"default", "", "", Commit::eager, {{64, 5}}}}};
    CHECK(text_of(config) == text_of(expected));
    CHECK(warnings.empty());
}

TEST_CASE_METHOD(File, "sizes have 64 bits and binary units") {
    CHECK(pools(one_pool("5000000000")) == "5000000000x10");
    CHECK(pools(one_pool("0x400")) == "1024x10");
    CHECK(pools(one_pool("'100'")) == "100x10");
    CHECK(pools(one_pool("'100 B'")) == "100x10");
    CHECK(pools(one_pool("'2KiB'")) == "2048x10");
    CHECK(pools(one_pool("'1.5 MiB'")) == "1572864x10");
    CHECK(pools(one_pool("'5 GiB'")) == "5368709120x10");
    CHECK(pools(one_pool("'1 TiB'")) == "1099511627776x10");
}

TEST_CASE_METHOD(File, "a size that would need a guess is refused") {
    for (const char* size : {"'6 MB'", "'6M'", "'1.000'", "'1,5 MiB'", "'0.3 KiB'", "'-1 KiB'",
                             "'MiB'", "''", "1.5", "true"}) {
        refuses(one_pool(size), 3, {"size is", "KiB, MiB"});
    }
}

TEST_CASE_METHOD(File, "zero, negative and overflowing numbers are refused") {
    refuses(one_pool("0"), 3, {"size is 0", "from 1 to 1099511627776"});
    refuses(one_pool("-8"), 3, {"size is -8"});
    refuses(one_pool("'16777217 TiB'"), 3, {"16777217 TiB", "from 1 to"});
    refuses(one_pool("'18446744073709551744'"), 3, {"from 1 to"});
    refuses(one_pool("18446744073709551744"), 3, {"too large"});
    refuses(one_pool("0x10000000000000080"), 3, {"too large"});
    refuses(one_pool("0b1" + repeat("0", 63) + "1"), 3, {"too large"});
    refuses(one_pool("128", "0"), 4, {"count is 0", "from 1 to 67108864"});
    refuses(one_pool("128", "'10'"), 4, {"without quotes"});
    refuses(one_pool("'1 TiB'", "16777216"), 4, {"past 2^60 bytes"});
    refuses("[limits]\npublishers = 4294967297", 2, {"publishers is 4294967297", "65535"});
    refuses("[general]\nheartbeat_ms = 10001", 2, {"heartbeat_ms is 10001", "10000"});
    refuses("[general]\nversion = 2", 2, {"version is 2; use 1"});
}

TEST_CASE_METHOD(File, "the short form counts the chunk header and bounds the total") {
    const std::string head = "[general]\nprocessName = 'daemon'\n[[segment]]\n";
    CHECK(pools(head + "size = 8192\nchunkCount = 8\nchunkSize = 1024") == "960x8");
    CHECK(pools(head + "chunkCount = 8\nchunkSize = '1 KiB'") == "960x8");
    CHECK(warnings.empty());
    refuses(head + "size = 8191\nchunkCount = 8\nchunkSize = 1024", 4, {"only 7 of the 8 chunks"});
    refuses(head + "chunkCount = 8\nchunkSize = 64", 5, {"64-byte chunk header"});
    refuses(head + "chunkSize = 1024", 3, {"no chunkCount"});
    refuses(head + "size = 1024", 3, {"no pool", "[[segment.mempool]]"});
}

TEST_CASE_METHOD(File, "beside mempool tables the short form's keys are ignored") {
    const std::string pool = "[[segment.mempool]]\nsize = 128\ncount = 10\n";
    CHECK(pools("[[segment]]\nsize = 1\n" + pool) == "128x10");
    CHECK(warnings.empty());
    CHECK(pools("[[segment]]\nchunkCount = 3\n" + pool) == "128x10");
    CHECK(warnings ==
          std::vector<std::string>{
              path + ":2: chunkCount is ignored beside [[segment.mempool]]; remove it"});
}

TEST_CASE_METHOD(File, "a BOM, CRLF, any comment and no final newline all load") {
    CHECK(pools("\xef\xbb\xbf[[segment]] # 雷达, радар\r\n\t[[segment.mempool]]\r\n"
                "# Gr\xf6\xdf, in Latin-1, and a lone \" [[[[[[[[[[\r\n"
                "size = 128\r\ncount = 10") == "128x10");
    refuses("\xef\xbb\xbf# one\r\n\r\n[limits]\r\npublishers = 0", 4, {"publishers is 0"});
}

TEST_CASE_METHOD(File, "strings keep what looks like comments and brackets") {
    const auto name = [this](const std::string& written) {
        return must(load("[[segment]]\nname = " + written + " # x\nchunkSize = 99\nchunkCount = 1"))
            .segments[0]
            .name;
    };
    CHECK(name(R"("a\"  #[]")") == "a\"  #[]");
    CHECK(name(R"('a\')") == "a\\");
    CHECK(name("'''\n#.........\n '''") == "#.........\n ");
    CHECK(name(R"("""a"#"""")") == "a\"#\"");
    CHECK(name("'雷达'") == "雷达");
}

TEST_CASE_METHOD(File, "settings without a segment use the built-in one") {
    Config expected = Config::builtin();
    expected.limits.participants = 9;
    CHECK(text_of(must(load("[limits]\nparticipants = 9"))) == text_of(expected));
}

TEST_CASE_METHOD(File, "a file that sets nothing is refused") {
    for (const char* text : {"", "\xef\xbb\xbf", "# later\n\n", "[general]", "[tool]\nx = 1"}) {
        expect_error(load(text), Errc::bad_config, {path + ": the file sets nothing"});
    }
}

TEST_CASE_METHOD(File, "a near miss of a key is an error with the suggestion") {
    refuses("[[segment]]\nwritter = 'x'", 2, {"'writter'", "did you mean 'writer'?"});
    refuses("[[segment]]\nraeder = 'x'", 2, {"did you mean 'reader'?"});
    refuses("[[segment]]\nchunk_size = 99", 2, {"did you mean 'chunkSize'?"});
    refuses("[[segment]]\n[[segment.mempool]]\nCount = 1", 3, {"did you mean 'count'?"});
    refuses("[[segment]]\n[[segment.mempools]]", 2, {"did you mean 'mempool'?"});
    refuses("\n[[segments]]", 2, {"did you mean 'segment'?"});
    refuses("[general]\nheartbeat = 5", 2, {"did you mean 'heartbeat_ms'?"});
    refuses("[limits]\npublisher = 5", 2, {"did you mean 'publishers'?"});
}

TEST_CASE_METHOD(File, "any other unknown key is a printable warning") {
    CHECK(pools(one_pool() + "\"id\\u001b\" = []\nreader = 'planning'") == "128x10");
    const std::string ignored = " in [[segment.mempool]] is ignored; ";
    CHECK(warnings ==
          std::vector<std::string>{
              path + ":5: unknown key 'id\\x1b'" + ignored + "remove it if nothing else reads it",
              path + ":6: unknown key 'reader'" + ignored + "it belongs in [[segment]]"});
    CHECK(Config::load(path));
    expect_error(Config::load(path, [](std::string_view) { throw std::runtime_error("log"); }),
                 Errc::system_error, {"exception 'log'", "catch it"});
}

TEST_CASE_METHOD(File, "unknown keys cannot flood the log") {
    std::string text = one_pool();
    for (int i = 0; i < 100; ++i) text += "extra" + std::to_string(i) + " = 1\n";
    CHECK(pools(text) == "128x10");
    REQUIRE(warnings.size() == 21);
    CHECK(warnings.back() == path + ": 80 more unknown keys are ignored");
}

TEST_CASE_METHOD(File, "a group must exist on this system") {
    refuses("[general]\ngroup = 'floe-nobody'", 2, {"'floe-nobody'", "create the group"});
    refuses("[[segment]]\n\nwriter = 'floe-nobody'", 3, {"writer names the group"});
    refuses("[general]\ngroup = -1", 2, {"group is -1"});
    if (const group* own = ::getgrgid(::getegid())) {
        const std::string name = own->gr_name;
        CHECK(must(load("[general]\ngroup = '" + name + "'")).group == name);
        refuses("[general]\ngroup = \"" + name + "\\u0000x\"", 2, {"group holds a NUL"});
    }
}

TEST_CASE_METHOD(File, "a wrong shape or a broken rule is refused at its line") {
    refuses("\n[segment]", 2, {"[[segment]]", "double brackets"});
    refuses("segment = [1]", 1, {"must list tables"});
    refuses("[[general]]", 1, {"single brackets"});
    refuses("[[segment]]\nname = 7", 2, {"name is 7", "quotes"});
    refuses("[[segment]]\ncommit = 'late'", 2, {"'late'", "\"lazy\""});
    refuses("[[segment]]\n[[segment.mempool]]\nsize = 1", 2, {"no count"});
    refuses(repeat("[[segment]]\nname = 'a'\nchunkSize = 99\nchunkCount = 1\n", 2), 6,
            {"same name"});
    refuses(repeat(one_pool(), 150), 401, {"at most 100 segments"});
}

TEST_CASE_METHOD(File, "a syntax error quotes its line and gives a fix") {
    refuses(one_pool("6 MiB"), 3, {"'size = 6 MiB' is not valid TOML", "\"6 MiB\""});
    refuses(one_pool("0128"), 3, {"not valid TOML"});
    refuses(one_pool("“128”"), 3, {"plain ASCII quotes"});
    refuses(one_pool() + "size = 256", 5, {"each key and [table] once"});
    refuses(one_pool() + "note = 'open\nx = 1", 5, {"not valid TOML"});
    refuses(one_pool() + "list = [1,\n\n", 5, {"not valid TOML"});
}

TEST_CASE_METHOD(File, "what would crash or stall toml11 is refused first") {
    refuses("\na = " + repeat("[", 100000), 2, {"nested more than 8 deep"});
    refuses("\na = " + repeat("{a=", 100000), 2, {"nested"});
    refuses("\n" + repeat("a.", 100000) + "a = 1", 2, {"nested"});
    refuses("\n[" + repeat("'a' . ", 100000) + "a]", 2, {"nested"});
    refuses("\na = [" + repeat("1,", 100000) + "]", 2, {"longer than 4096 bytes"});
    refuses("a = [" + repeat("1,\n", 100000) + "]", 65536, {"more than 65536 array elements"});
    refuses("segment = [ ]\n[[segment.mempool]]", 2, {"not valid TOML"});
    refuses("[[segment]]\nname = 'Gr\xf6\xdf'", 2, {"not UTF-8"});
}

TEST_CASE_METHOD(File, "other encodings and line ends are refused by name") {
    refuses({"\xff\xfe[\0g\0", 6}, 1, {"UTF-16", "save it as UTF-8"});
    refuses({"\0[\0g", 4}, 1, {"UTF-16", "save it as UTF-8"});
    refuses("# old\r[general]\rversion = 1", 1, {"CR alone"});
}

TEST_CASE_METHOD(File, "a file of 1 MiB loads and a larger one does not") {
    std::string text = one_pool();
    text.resize(mib, '#');
    CHECK(pools(text) == "128x10");
    expect_error(load(text + '#'), Errc::bad_config, {path, "larger than 1 MiB"});
}

TEST_CASE_METHOD(File, "only a regular file that can be read is loaded") {
    expect_error(Config::load(path), Errc::bad_config, {path, "No such file", "check the path"});
    expect_error(Config::load(""), Errc::bad_config, {"path is empty"});
    expect_error(Config::load(directory), Errc::bad_config, {directory, "is a directory"});
    REQUIRE(::mkfifo(path.c_str(), 0600) == 0);
    expect_error(Config::load(path), Errc::bad_config, {path, "FIFO"});
    REQUIRE(::chmod(path.c_str(), 0) == 0);
    const uid_t user = ::geteuid();
    if (user == 0) REQUIRE(::seteuid(65534) == 0);  // Root may read anything.
    expect_error(Config::load(path), Errc::bad_config, {"let this user read"});
    REQUIRE(::seteuid(user) == 0);
}
