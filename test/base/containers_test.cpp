#include <pthread.h>

#include <sstream>

#include "support/domain.hpp"

namespace floe::test {

TEST_CASE("a fixed vector reports overflow and keeps what it had") {
    FixedVector<int, 3> numbers;
    const int more[] = {2, 3, 4};
    must(numbers.push_back(1));
    expect_error(numbers.append(more, 3), Errc::too_large, {"4 elements", "capacity of 3"});
    expect_error(numbers.append(more, SIZE_MAX), Errc::too_large);
    must(numbers.append(more, 2));
    expect_error(numbers.push_back(4), Errc::too_large);
    expect_error(numbers.resize(4), Errc::too_large);
    CHECK(std::vector<int>(numbers.begin(), numbers.end()) == range(1, 4));

    must(numbers.assign(numbers.data() + 1, 2));
    numbers.pop_back();
    must(numbers.resize(2));
    CHECK(std::vector<int>(numbers.begin(), numbers.end()) == std::vector<int>{2, 0});
    numbers.clear();
    numbers.pop_back();
    CHECK(numbers == FixedVector<int, 3>());
}

TEST_CASE("a fixed string reports overflow and is never cut") {
    FixedString<5> text = "abc";
    expect_error(text.append("def"), Errc::too_large, {"6 elements", "capacity of 5"});
    expect_error(text.assign("abcdef"), Errc::too_large);
    CHECK(text.view() == "abc");
    must(text.append(std::string_view("\0e", 2)));
    CHECK(text.size() == 5);
    CHECK((text != "abc" && text == FixedString<5>(text)));
}

TEST_CASE("a fixed vector has the everyday members of std::vector") {
    struct Point {
        int x;
        int y;
    };
    FixedVector<Point, 2> points = {{1, 2}};
    must(points.emplace_back(3, 4));
    expect_error(points.emplace_back(5, 6), Errc::too_large);
    CHECK((points.front().y == 2 && points.back().x == 3 && points.full()));

    FixedVector<int, 6> numbers{0, 1, 2, 3};
    const auto is = [&](const std::vector<int>& wanted) {
        return std::vector<int>(numbers.begin(), numbers.end()) == wanted;
    };
    CHECK((*numbers.erase(numbers.begin() + 1) == 2 && is({0, 2, 3})));
    must(numbers.insert(numbers.begin(), numbers.back()));
    must(numbers.resize(6, 9));
    expect_error(numbers.insert(numbers.begin(), 1), Errc::too_large);
    CHECK((is({3, 0, 2, 3, 9, 9}) && *numbers.rbegin() == 9));
    numbers.erase(std::remove(numbers.begin(), numbers.end(), 3), numbers.end());
    CHECK((is({0, 2, 9, 9}) && numbers < FixedVector<int, 6>{1}));
    numbers = {};
    CHECK(numbers.empty());
    CHECK_FALSE(Child([&] { numbers.back(); }).succeeds());
    CHECK_FALSE(Child([&] { numbers.erase(numbers.end()); }).succeeds());
    CHECK_FALSE(Child([&] { numbers = {1, 2, 3, 4, 5, 6, 7}; }).succeeds());
}

TEST_CASE("a fixed string has the everyday members of std::string") {
    FixedString<4> text{"abc"};
    must(text.push_back('d'));
    CHECK((std::string(text.c_str()) == "abcd" && text.back() == 'd' && text.find("cd") == 2));
    CHECK(("abcd" == text && std::string("abcd") == text && std::string_view("abcd") == text));
    CHECK((text == std::string_view("abcd") && text > "abc" && text <= FixedString<9>("abcd")));
    CHECK(std::hash<FixedString<4>>()(text) == std::hash<std::string>()("abcd"));
    const char unterminated[] = {'a', 'b', 'c', 'd'};
    CHECK(FixedString<4>(unterminated) == text);
    std::ostringstream stream;
    stream << text.erase(1, 2) << '.';
    must(text.resize(3, 'x'));
    text.pop_back();
    text[0] = 'z';
    CHECK((stream.str() == "ad." && std::string(text.c_str()) == "zd"));
    CHECK((text.erase().empty() && *text.c_str() == '\0'));
    std::memset(static_cast<void*>(&text), 0xff, sizeof text);
    CHECK(*text.c_str() == '\0');
}

TEST_CASE("containers put nothing large on the stack, and leave their unused room alone") {
    constexpr std::size_t room = 1 << 20;
    using Text = FixedString<room>;
    using Texts = FixedVector<Text, 4>;
    const TestDomain domain;
    const auto self = domain.join();
    auto in = must(self.subscriber<Texts>("t", lossless(1)));
    auto out = must(self.publisher<Texts>("t"));
    const auto bytes = std::make_unique<unsigned char[]>(sizeof(Texts));
    std::memset(bytes.get(), 0xee, sizeof(Texts));
    auto work = [&] {
        Texts& texts = *::new (bytes.get()) Texts{};
        texts.resize(2).value();
        texts[1] = "one";
        texts.push_back(texts[1]).value();
        texts.emplace_back(texts[1]).value();
        texts[2] = {};
        texts.erase(texts.begin());
        out.publish(texts).value();
    };
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, sanitized ? 8 * room : room / 4);
    pthread_t thread{};
    const auto run = [](void* call) -> void* {
        return (*static_cast<decltype(work)*>(call))(), nullptr;
    };
    REQUIRE(pthread_create(&thread, &small_stack, run, &work) == 0);
    pthread_join(thread, nullptr);

    const auto sample = must(in.take());
    CHECK((sample->size() == 3 && sample->at(0) == "one" && sample->at(1).empty()));
    const auto count = [](const void* start, unsigned char value) {
        const auto* first = static_cast<const unsigned char*>(start);
        return static_cast<std::size_t>(std::count(first, first + sizeof(Texts), value));
    };
    CHECK(count(bytes.get(), 0xee) > sizeof(Texts) - 64);
    CHECK(count(sample.data(), 0xee) == 0);
}

TEST_CASE("containers travel in a payload, and a wild size stays within the capacity") {
    struct Track {
        FixedString<8> label;
        FixedVector<float, 4> ranges;
    };
    const TestDomain domain;
    const auto participant = domain.join();
    auto in = must(participant.subscriber<Track>("t", lossless(2)));
    auto out = must(participant.publisher<Track>("t"));
    must(out.publish_with([](Track& track) {
        track.label = "cyclist";
        must(track.ranges.push_back(1.5F));
    }));
    must(out.publish_with(
        [](Track& track) { std::memset(static_cast<void*>(&track), 0xff, sizeof track); }));
    const auto sample = must(in.take());
    CHECK(sample->label.view() == "cyclist");
    CHECK((sample->ranges.size() == 1 && sample->ranges[0] == 1.5F));
    CHECK((*must(in.take())).ranges.size() == 4);
}

}  // namespace floe::test
