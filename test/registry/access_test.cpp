#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "support/insides.hpp"

namespace floe::test {
namespace {

// Numeric ids need no entry in the machine's user database.
constexpr gid_t sensors = 61001;
constexpr gid_t planning = 61002;
constexpr gid_t strangers = 61003;

void become(uid_t user, gid_t group) {
    verify(setgroups(1, &group) == 0 && setgid(user + 100) == 0 && setuid(user) == 0);
    die_with_parent();
}

/// Runs `body` as the user whose id is that of their only group.
Child as_user(gid_t id, const std::function<void()>& body) {
    return Child([&] {
        become(id, id);
        body();
    });
}

template <class T>
void verify_denied(const Result<T>& result, const std::string& word) {
    verify_error(result, Errc::permission_denied);
    if (result.error().message().find(word) == std::string::npos) detail::abort_on(result.error());
}

Config shared_segment() {
    Config config = pools({{64, 8}});
    config.segments[0].writer = std::to_string(sensors);
    config.segments[0].reader = std::to_string(planning);
    return config;
}

#define SKIP_UNLESS_ROOT() SKIP_UNLESS(geteuid() == 0, "needs root, to act as other users")

}  // namespace

TEST_CASE("by default only the creating user gets in, whatever the umask") {
    SKIP_UNLESS_ROOT();
    const TestDomain domain;
    const Steps steps;
    umask(GENERATE(mode_t{0}, mode_t{0777}));
    Child owner = as_user(sensors, [&] {
        const auto out = domain.join().publisher<int>("t").value();
        domain.join();
        steps.reach(1);
        steps.await(2);
    });
    steps.await(1);
    for (const std::string& path : domain.files()) {
        struct stat status {};
        REQUIRE(stat(path.c_str(), &status) == 0);
        CHECK((status.st_mode & 0777) == 0600);
    }
    const auto knock = [&] { verify_denied(Participant::join("p", domain.options), "uid 61001"); };
    CHECK(as_user(strangers, knock).succeeds());
    CHECK(Child(knock).succeeds());
    steps.reach(2);
    CHECK(owner.succeeds());
}

TEST_CASE("only a writer adds to a segment, and old subscribers get their rights to a new one") {
    SKIP_UNLESS_ROOT();
    TestDomain domain(shared_segment());
    const ParticipantOptions before = domain.options;
    Config& more = *domain.options.config;
    more.segments[0].name = "default";
    more.segments[0].pools[0].count = 9;
    more.segments.push_back(
        {"open", std::to_string(planning), std::to_string(sensors), Commit::eager, {{64, 2}}});
    more.segments.push_back({"secret", "", std::to_string(sensors), Commit::eager, {{64, 2}}});
    const Steps steps;
    Child reader = as_user(planning, [&] {
        const auto self = Participant::join("reader", before).value();
        auto open = self.subscriber<int>("open", keep_latest(1)).value();
        auto secret = self.subscriber<int>("secret", keep_latest(1)).value();
        std::string log;
        domain.options.log = [&](std::string_view line) { log += line; };
        domain.join("restarted");
        verify(log.find("did not add 1 chunk of 64 bytes") != std::string::npos);
        verify(self.config().segments.size() == 1 && self.config().segments[0].pools[0].count == 8);
        steps.reach(1);
        steps.await(2);
        verify(*open.take().value() == 7);
        verify_denied(secret.take(), "'secret'");
        steps.reach(3);
    });
    steps.await(1);
    Child writer = as_user(sensors, [&] {
        const auto self = domain.join();
        std::vector<Publisher<int>> publishers;
        for (const char* name : {"open", "secret"}) {
            PublisherOptions options;
            options.segment = name;
            publishers.emplace_back(self.publisher<int>(name, options).value()).publish(7).value();
        }
        steps.reach(2);
        steps.await(3);
    });
    CHECK(reader.succeeds());
    CHECK(writer.succeeds());
    domain.tidy();
}

TEST_CASE("a reader that comes while a lazy pool has no memory yet gets its samples later") {
    SKIP_UNLESS_ROOT();
    Config config = shared_segment();
    config.segments[0].commit = Commit::lazy;
    const TestDomain domain(config);
    const auto writer = domain.join();
    auto out = must(writer.publisher<int>("t"));
    // As a writer leaves it who has died just after making it.
    const std::string pool = must(writer.snapshot()).segments[0].pools[0].object;
    const auto bytes = static_cast<off_t>(detail::facts_at(pool).value().size);
    REQUIRE(truncate(pool.c_str(), 0) == 0);
    const Steps steps;
    Child reader = as_user(planning, [&] {
        auto in = domain.join().subscriber<int>("t", keep_latest(1)).value();
        steps.reach(1);
        verify(*in.take(patience).value() == 7);
    });
    steps.await(1);
    REQUIRE(truncate(pool.c_str(), bytes) == 0);
    must(out.publish(7));
    CHECK(reader.succeeds());
}

TEST_CASE("a reader gets samples read-only, and can neither publish nor hold a publisher back") {
    SKIP_UNLESS_ROOT();
    const TestDomain domain(shared_segment());
    const Steps steps;
    Child reader = as_user(planning, [&] {
        const auto self = domain.join();
        verify_denied(self.publisher<int>("t"), "61001");
        auto in = self.subscriber<int>("t", keep_latest(1)).value();
        auto early = self.subscriber<int>("t", lossless(1)).value();
        auto allowed = self.subscriber<int>("open", lossless(1)).value();
        steps.reach(1);
        const auto sample = in.take(patience).value();
        verify(*sample == 7 && *allowed.take(patience).value() == 8);
        void* page = reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(&*sample) & ~4095UL);
        verify(mprotect(page, 1, PROT_READ | PROT_WRITE) != 0);
        verify_denied(early.take(), "allow_lossless_readers");
        verify_denied(self.subscriber<int>("t", lossless(1)), "allow_lossless_readers");
        steps.reach(2);
    });
    steps.await(1);
    Child writer = as_user(sensors, [&] {
        const auto self = domain.join();
        auto out = self.publisher<int>("t").value();
        PublisherOptions options;
        options.allow_lossless_readers = true;
        self.publisher<int>("open", options).value().publish(8).value();
        out.publish(7).value();
        steps.await(2);
    });
    CHECK(reader.succeeds());
    CHECK(writer.succeeds());
    domain.tidy();
}

TEST_CASE("a participant that may not read a segment is told so, in either start order") {
    SKIP_UNLESS_ROOT();
    Config config = shared_segment();
    config.segments.push_back({"other", "", std::to_string(strangers), Commit::lazy, {{64, 1}}});
    const TestDomain domain(config);
    const Steps steps;
    const auto root = domain.join();
    Child outsider = as_user(strangers, [&] {
        const auto self = domain.join();
        auto in = self.subscriber<int>("t", keep_latest(1)).value();
        steps.reach(1);
        verify_denied(in.take(patience), "may not read segment 'default'");
        verify_denied(self.subscriber<int>("t", keep_latest(1)), "61002");
        verify(self.publisher<int>("own").has_value());  // In the only segment that it may write.
    });
    steps.await(1);
    const auto out = must(root.publisher<int>("t"));
    CHECK(outsider.succeeds());
}

TEST_CASE("three users start, crash, leave and restart in every order, and block nobody") {
    SKIP_UNLESS_ROOT();
    constexpr uid_t second_writer = 61004;
    const std::array<std::pair<uid_t, gid_t>, 3> users{
        {{sensors, sensors}, {second_writer, sensors}, {planning, planning}}};
    const bool with_root = GENERATE(false, true);
    // One domain throughout, so that each round starts on what the last one left.
    const TestDomain domain(shared_segment());
    std::array<std::size_t, 3> starts{0, 1, 2};
    std::array<std::size_t, 3> ends{0, 1, 2};
    do {
        do {
            for (unsigned crashes = 0; crashes < 8; crashes += with_root || slow ? 5 : 1) {
                CAPTURE(starts[0], starts[1], ends[0], ends[1], crashes);
                const std::array<Steps, 3> steps;
                std::array<std::optional<Child>, 3> members;
                for (const std::size_t who : starts) {
                    members[who].emplace([&] {
                        const auto [user, group] = users[who];
                        if (!with_root || who != 1) become(user, group);
                        const auto self = domain.join();
                        auto in = self.subscriber<int>("t", keep_latest(2), {1, 8}).value();
                        std::optional<Publisher<int>> out;
                        if (group == sensors) {
                            out = self.publisher<int>("t", with_history(1)).value();
                            out->publish(1).value();
                        }
                        steps[who].reach(1);
                        const auto held =
                            std::pair(in.take(patience).value(), in.take(patience).value());
                        steps[who].reach(2);
                        steps[who].await(3);
                    });
                    steps[who].await(1);
                }
                for (const Steps& one : steps) one.await(2);
                for (const std::size_t who : ends) {
                    if ((crashes >> who & 1) != 0) {
                        members[who]->kill();
                    } else {
                        steps[who].reach(3);
                        REQUIRE(members[who]->succeeds());
                    }
                }
            }
        } while (std::next_permutation(ends.begin(), ends.end()));
    } while (std::next_permutation(starts.begin(), starts.end()));
    domain.tidy();
}

TEST_CASE("a reader that creates the domain owns no pool, and cannot plant one") {
    SKIP_UNLESS_ROOT();
    const TestDomain domain(shared_segment());
    const Steps steps;
    Child reader = as_user(planning, [&] {
        const auto in = domain.join().subscriber<int>("t", keep_latest(1)).value();
        steps.reach(1);
        steps.await(2);
        // It may write the registry, so it can name an object of its own as the pool.
        const Insides insides(domain);
        const detail::Segment& segment = insides.segment(0);
        segment.record(0).token = 1;
        std::ofstream(segment.path(0)) << "planted";
        verify(chmod(segment.path(0).c_str(), 0660) == 0);
        steps.reach(3);
        steps.await(4);
    });
    steps.await(1);
    CHECK(must(inspect(domain.name())).segments.at(0).pools.at(0).object.empty());
    steps.reach(2);
    steps.await(3);
    expect_error(Participant::join("p", domain.options), Errc::permission_denied, {"uid 61002"});
    steps.reach(4);
    CHECK(reader.succeeds());
    domain.tidy();
}

TEST_CASE("a client and a server are told when one may not read the other's segment") {
    SKIP_UNLESS_ROOT();
    Config config = shared_segment();
    config.segments.push_back({"plans", "", std::to_string(planning), Commit::lazy, {{64, 1}}});
    const TestDomain domain(config);
    const auto root = domain.join();
    const Steps steps;
    Child sensor = as_user(sensors, [&] {
        const auto self = domain.join();
        const auto server = self.server<int, int>("sensing").value();
        steps.reach(1);
        steps.await(2);
        verify_denied(self.client<int, int>("planning"), "may not read segment 'plans'");
        steps.reach(3);
    });
    Child planner = as_user(planning, [&] {
        const auto self = domain.join();
        const auto server = self.server<int, int>("planning").value();
        steps.await(1);
        verify_denied(self.client<int, int>("sensing"), "may not read segment 'plans'");
        steps.reach(2);
        steps.await(3);
    });
    CHECK(sensor.succeeds());
    CHECK(planner.succeeds());
}

TEST_CASE("only its owner or root can remove a dead domain") {
    SKIP_UNLESS_ROOT();
    const TestDomain domain;
    as_user(sensors, [&] {
        const auto out = domain.join().publisher<int>("t").value();
        _exit(0);
    }).wait();
    CHECK(as_user(strangers, [&] {
              verify_denied(remove_dead_domain(domain.name()), "uid 61001");
          }).succeeds());
    CHECK(must(remove_dead_domain(domain.name())));
}

TEST_CASE("a new domain leaves alone another user's pools whose registry was deleted") {
    SKIP_UNLESS_ROOT();
    Config config = pools({{64, 8}});
    config.group = std::to_string(sensors);
    const TestDomain domain(config);
    const Steps steps;
    Child member = as_user(sensors, [&] {
        const auto self = domain.join();
        auto in = self.subscriber<int>("t", lossless(1)).value();
        self.publisher<int>("t").value().publish(7).value();
        const auto held = in.take().value();
        steps.reach(1);
        steps.await(2);
        verify(*held == 7);
    });
    steps.await(1);
    std::remove(domain.registry_path().c_str());
    std::remove((domain.registry_path() + ".locks").c_str());
    CHECK(Child([&] {
              become(strangers, sensors);
              domain.join();
          }).succeeds());
    steps.reach(2);
    CHECK(member.succeeds());
}

TEST_CASE("an object planted under the domain's name is refused and never written to") {
    SKIP_UNLESS_ROOT();
    const TestDomain domain(shared_segment());
    const std::string path = domain.registry_path();
    const std::string target = path + "-target";
    const bool link = GENERATE(false, true);
    REQUIRE(as_user(strangers, [&] {
                umask(0);
                std::ofstream(target) << "planted";
                verify((link ? symlink : rename)(target.c_str(), path.c_str()) == 0);
            }).succeeds());
    CHECK(as_user(sensors, [&] {
              verify_denied(Participant::join("p", domain.options), "uid 61003");
          }).succeeds());
    std::string content;
    std::getline(std::ifstream(link ? target : path), content);
    CHECK(content == "planted");
    std::remove(path.c_str());
    std::remove(target.c_str());
    domain.tidy();
}

}  // namespace floe::test
