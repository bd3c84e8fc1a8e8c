#include "support/domain.hpp"

namespace floe::test {
namespace {

const Error refusal(Errc::too_large, "no", nullptr);

Result<int> half(int number) {
    return number % 2 == 0 ? Result<int>(number / 2) : refusal;
}

}  // namespace

TEST_CASE("and_then and transform pass on a value, and stop at the first error") {
    const auto text = [](int number) { return std::to_string(number); };
    CHECK(must(half(8).and_then(half).transform(text)) == "2");
    expect_error(half(6).and_then(half).transform(text), Errc::too_large);

    const Result<int> kept = half(4);
    int seen = 0;
    const Result<void> noted = kept.transform([&](const int& number) { seen = number; });
    CHECK(must(noted.and_then([&] { return half(seen); })) == 1);
    CHECK(must(noted.transform([] { return 5; })) == 5);
    expect_error(Result<void>(refusal).transform([&] { seen = 0; }), Errc::too_large);
    CHECK(seen == 2);
}

TEST_CASE("or_else and value_or replace only an error") {
    const auto zero = [](const Error& error) {
        return error.code() == Errc::too_large ? Result<int>(0) : error;
    };
    CHECK((must(half(4).or_else(zero)) == 2 && must(half(3).or_else(zero)) == 0));
    CHECK((half(4).value_or(-1) == 2 && half(3).value_or(-1) == -1));
    must(Result<void>(refusal).or_else([](const Error&) { return Result<void>(); }));
    must(Result<void>().or_else([](const Error& error) { return Result<void>(error); }));
}

TEST_CASE("a chain moves a handle along, and copies what a reference into a sample gives") {
    const TestDomain domain;
    auto in = must(domain.join().subscriber<int>("t", lossless(1)));
    must(Participant::join("p", domain.options)
             .and_then([](const Participant& self) { return self.publisher<int>("t"); })
             .and_then([](Publisher<int> out) { return out.publish(7); }));
    auto value =
        in.take().transform([](const Sample<int>& sample) -> const int& { return *sample; });
    static_assert(std::is_same_v<decltype(value), Result<int>>);
    CHECK(*value == 7);
}

}  // namespace floe::test
