// A /dev/shm that is small or full.

#include <fcntl.h>
#include <sys/mman.h>

#include <array>
#include <cstring>

#include "support/memory.hpp"

namespace floe::test {

TEST_CASE("1080p frames flow in a 64 MB /dev/shm with no configuration") {
    SKIP_UNLESS_PRIVATE_SHM("64m");
    const TestDomain domain;
    const auto participant = domain.join();
    auto stalled = must(participant.subscriber<char[]>("frames", keep_latest(100)));
    auto in = must(participant.subscriber<char[]>("frames", lossless(4)));
    Child camera([&] {
        auto out = domain.join().publisher<char[]>("frames", blocking_for(patience)).value();
        for (char number = 0; number < 40; ++number) {
            const auto paint = [&](auto& frame) {
                std::memset(frame.data(), number, frame.size());
            };
            out.publish_with(frame_bytes, paint).value();
        }
    });
    for (char number = 0; number < 40; ++number) {
        const auto frame = must(in.take(patience));
        REQUIRE((frame[0] == number && frame[frame_bytes - 1] == number));
    }
    CHECK(camera.succeeds());
    CHECK(stalled.lost() + stalled.unread() == 40);
}

TEST_CASE("a full /dev/shm gives out_of_memory with the bytes needed, and then works again") {
    SKIP_UNLESS_PRIVATE_SHM("8m");
    TestDomain domain;
    std::optional<Hog> hog(std::in_place);
    expect_error(Participant::join("p", domain.options), Errc::out_of_memory, {"more bytes"});
    hog.reset();
    {
        const auto participant = domain.join();
        auto out = must(participant.publisher<char[]>("t"));
        auto in = must(participant.subscriber<char[]>("t", lossless(1)));
        hog.emplace();
        expect_error(out.loan(1 << 20), Errc::out_of_memory, {"1048576 bytes", "--shm-size"});
        expect_error(participant.publisher<int>("u", with_history(max_depth)), Errc::out_of_memory,
                     {"more bytes"});
        expect_error(participant.subscriber<char[]>("t", lossless(max_depth)), Errc::out_of_memory);
        CHECK(must(inspect(domain.name())).participants.size() == 1);
        CHECK(Participant::join("p", domain.options).has_value());
        hog.reset();
        must(out.publish_with(1 << 20, [](auto& loan) { loan[loan.size() - 1] = 1; }));
        CHECK(must(in.take())[(1 << 20) - 1] == 1);
    }
    domain.options.config = pools({{1 << 20, 16}});
    expect_error(Participant::join("p", domain.options), Errc::out_of_memory, {"16781312 bytes"});
}

TEST_CASE("an emptied registry in a full /dev/shm raises no SIGBUS") {
    SKIP_UNLESS_PRIVATE_SHM("1m");
    const TestDomain domain;
    const int file = open(domain.registry_path().c_str(), O_CREAT | O_RDWR, 0600);
    REQUIRE((ftruncate(file, 1 << 18) == 0 && close(file) == 0));
    const Hog hog;
    expect_error(inspect(domain.name()), Errc::no_such_domain);
    expect_error(Participant::join("p", domain.options), Errc::out_of_memory);
}

TEST_CASE("mlockall commits no unused pool") {
    SKIP_UNLESS(!sanitized, "a sanitizer ignores mlockall");
    SKIP_UNLESS_PRIVATE_SHM("64m");
    const TestDomain domain;
    const bool before = GENERATE(true, false);
    Child realtime([&] {
        if (before) verify(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
        const auto self = domain.join();
        const auto unused = self.publisher<std::array<char, frame_bytes>>("frames").value();
        auto in = self.subscriber<int>("t", lossless(1)).value();
        self.publisher<int>("t").value().publish(1).value();
        if (!before) verify(mlockall(MCL_CURRENT) == 0);
        // The registry's tables are locked whole.
        verify(*in.take().value() == 1 && domain.resident_bytes() < 5'000'000);
    });
    CHECK(realtime.succeeds());
}

}  // namespace floe::test
