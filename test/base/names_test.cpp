#include <array>
#include <csignal>
#include <set>

#include "format/stamp.hpp"
#include "support/domain.hpp"
#include "types/naming.hpp"

namespace floe::test {

struct Named {
    int value;
};

template <class T, unsigned N>
struct Box {
    T items[N];
};

}  // namespace floe::test

template <>
struct floe::TypeTraits<floe::test::Named> {
    static constexpr const char* name = "vendor.Named";
    static constexpr std::uint32_t version = 3;
};

namespace floe::test {

TEST_CASE("a triple equals its parts joined by slashes") {
    CHECK(Topic("Radar", "FrontLeft", "Objects") == Topic("Radar/FrontLeft/Objects"));
    CHECK(Topic("radar") != Topic("Radar"));
}

TEST_CASE("different triples never give the same topic") {
    const std::vector<std::string> parts = {"", "a", "/", "a/", "/a", "%", "%2F", "%25", "%252F"};
    std::set<std::string> names;
    for (const auto& service : parts) {
        for (const auto& instance : parts) {
            for (const auto& event : parts) names.insert(Topic(service, instance, event).name());
        }
    }
    CHECK(names.size() == parts.size() * parts.size() * parts.size());
}

TEST_CASE("a type's name is its qualified name, unless a trait gives another") {
    using Nested = Box<Box<unsigned long, 2>, 3>;
    struct Local {};
    CHECK(sample_type<Nested>().payload.name ==
          "floe::test::Box<floe::test::Box<unsigned long,2>,3>");
    CHECK(sample_type<std::array<short, 4>>().payload.name == "std::array<short,4>");
    CHECK(sample_type<Local>().payload.name == "Local");
    CHECK(to_string(sample_type<Named[], double>()) ==
          "vendor.Named[] (4 bytes, aligned to 4, version 3) with header double (8 bytes, aligned "
          "to 8)");
}

TEST_CASE("the spellings of GCC and Clang give one name") {
    const auto alike = [](const std::string& gcc, const std::string& clang) {
        CHECK(detail::canonical_name("const char* f() [with T = " + gcc + "]") ==
              detail::canonical_name("const char *f() [T = " + clang + "]"));
    };
    alike("long unsigned int", "unsigned long");
    alike("long long int", "long long");
    alike("A<long long unsigned int, short int>", "A<unsigned long long, short>");
    alike("short unsigned int", "unsigned short");
    alike("__int128 unsigned", "unsigned __int128");
    alike("float [3][4]", "float[3][4]");
    alike("A<B<long int, 3> >", "A<B<long, 3UL>>");
    alike("n::{anonymous}::A", "n::(anonymous namespace)::A");
    alike("A<n::f(int, B<int>)::Local>", "A<Local>");
    CHECK(detail::canonical_name("[T = unsigned int]") == "unsigned int");
    CHECK(detail::canonical_name("[T = long double]") == "long double");
}

TEST_CASE("printable keeps text and escapes what a terminal would obey") {
    CHECK(printable("Küche/温度") == "Küche/温度");
    CHECK(printable("\x1b[2J\n") == "\\x1b[2J\\x0a");
    CHECK(printable("\xc2\x9b") == "\\xc2\\x9b");
    CHECK(printable("\xff\xc0\x80\xe2") == "\\xff\\xc0\\x80\\xe2");
}

TEST_CASE("a timeout saturates instead of overflowing") {
    CHECK(Timeout(std::chrono::hours::max()) == forever);
    CHECK(Timeout(-5s) == 0ns);
    CHECK(Timeout(1.5ms) == 1500us);
}

TEST_CASE("a stamp's window test survives wrap-around") {
    using detail::Stamp;
    const std::uint64_t wrap = Stamp::number_mask + 1;
    CHECK(Stamp::sample(7, wrap + 1).within(wrap - 2, wrap + 2));
    CHECK(Stamp::sample(7, wrap - 1).within(wrap - 2, wrap + 2));
    CHECK_FALSE(Stamp::sample(7, wrap - 3).within(wrap - 2, wrap + 2));
    CHECK_FALSE(Stamp::sample(7, wrap + 2).within(wrap - 2, wrap + 2));
    CHECK(Stamp::sample(65534, wrap + 1).channel() == 65534);
}

TEST_CASE("value() on an error aborts") {
    Child child([] { Result<int>(Error(Errc::empty, std::string("as this test wants"))).value(); });
    const int status = child.wait();
    REQUIRE(WIFSIGNALED(status));
    CHECK(WTERMSIG(status) == SIGABRT);
}

}  // namespace floe::test
