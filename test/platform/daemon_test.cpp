// What a daemon does to itself: closing descriptors, changing its user and changing its root.

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "platform/private_descriptor.hpp"
#include "support/domain.hpp"

namespace floe::test {
namespace {

constexpr int most_descriptors = 64;
constexpr uid_t nobody = 61'009;

void close_from(int first) {
    for (int descriptor = first; descriptor < 1024; ++descriptor) close(descriptor);
}

/// A directory that goes with the test.
struct Scratch {
    Scratch() { verify(mkdtemp(path.data()) != nullptr && chmod(path.c_str(), 0755) == 0); }
    ~Scratch() { std::filesystem::remove_all(path); }

    std::string path = std::filesystem::temp_directory_path() / "floe-test-XXXXXX";
};

/// Gives every free number below `most_descriptors` to a file of this process's own, which floe
/// must neither change, lock nor close.
class OwnFiles {
public:
    explicit OwnFiles(const Scratch& scratch) : path_(scratch.path + "/own") {
        std::ofstream(path_) << "mine";
        do {
            descriptors_.push_back(open(path_.c_str(), O_RDWR));
        } while (descriptors_.back() < most_descriptors);
        verify(flock(descriptors_.back(), LOCK_EX) == 0);
    }

    bool are_untouched() const {
        std::string text;
        std::getline(std::ifstream(path_), text);
        return text == "mine" && std::filesystem::file_size(path_) == text.size() &&
               std::all_of(descriptors_.begin(), descriptors_.end(),
                           [](int one) { return lseek(one, 0, SEEK_CUR) == 0; });
    }

private:
    std::string path_;
    std::vector<int> descriptors_;
};

/// Whether a sample of `bytes` gets through on a new topic.
bool carries(const Participant& self, std::size_t bytes) {
    auto in = self.subscriber<char[]>("probe", lossless(1)).value();
    auto out = self.publisher<char[]>("probe").value();
    out.publish(out.loan(bytes).value()).value();
    return in.take().value().size() == bytes;
}

std::size_t open_descriptors() {
    const std::filesystem::directory_iterator entries("/proc/self/fd");
    return static_cast<std::size_t>(std::distance(begin(entries), end(entries)));
}

}  // namespace

TEST_CASE("with the standard streams closed, no write to them reaches floe's objects") {
    SKIP_UNLESS(!sanitized, "a sanitizer's own pipes take the closed streams' numbers");
    const TestDomain domain;
    const auto keeper = domain.join();
    CHECK(Child([&] {
              close_from(0);
              std::atomic<bool> done{false};
              std::thread printer([&] {
                  for (int stream = 0; !done; stream = (stream + 1) % 3) {
                      verify(write(stream, "daemon: started\n", 16) < 0);
                  }
              });
              for (std::size_t bytes = 1; bytes < 1'000'000; bytes *= 4) {
                  const auto self = domain.join();
                  verify(carries(self, bytes) && self.wait_set().value().descriptor().value() > 2);
              }
              done = true;
              printer.join();
              verify(open("/dev/null", O_RDWR) == 0);
          }).succeeds());
    CHECK(carries(domain.join(), 5000));
}

TEST_CASE("a stream that is closed while floe opens an object does not keep that object") {
    CHECK(Child([] {
              detail::PrivateDescriptor kept;
              const detail::Opening opening;
              close(STDOUT_FILENO);
              verify(kept.adopt(opening, open("/dev/null", O_RDWR)) && kept.get() > STDERR_FILENO);
              verify(write(STDOUT_FILENO, "x", 1) < 0);
          }).succeeds());
}

TEST_CASE(
    "a participant that closes every descriptor works on, and leaves their next users alone") {
    const TestDomain domain;
    const Scratch scratch;
    CHECK(Child([&] {
              std::optional self = domain.join();
              std::optional in = self->subscriber<int>("t", lossless(1024)).value();
              std::optional out = self->publisher<int>("t").value();
              std::optional set = self->wait_set().value();
              set->attach(*in).value();
              set->descriptor().value();
              close_from(3);
              const OwnFiles own(scratch);
              verify(Child([&] { verify(own.are_untouched()); }).succeeds());

              publish_range(*out, 0, 1000);  // The pool grows.
              verify(set->wait().has_value() && take_all(*in) == range(0, 1000));
              verify_error(set->wait(1ms), Errc::timed_out);
              verify(carries(*self, 5000) && self->health());
              pollfd request{set->descriptor().value(), POLLIN, 0};
              verify(request.fd > most_descriptors && out->publish(1) &&
                     poll(&request, 1, -1) == 1);
              set.reset();
              out.reset();
              in.reset();
              self.reset();
              verify(own.are_untouched());
          }).succeeds());
    CHECK(domain.files().empty());
}

TEST_CASE(
    "a participant does not take a later participant's descriptor for the one that it has lost") {
    const QuietDomain domain(Config::builtin());  // A heartbeat might open its own again.
    const auto keeper = domain.join();
    CHECK(Child([&] {
              close_from(3);
              std::optional first = domain.join();
              close_from(3);
              const auto second = domain.join();
              const std::size_t before = open_descriptors();
              first.reset();
              verify(open_descriptors() == before);
          }).succeeds());
}

TEST_CASE("a participant has two descriptors, and one for each pool that it has mapped") {
    const QuietDomain domain(Config::builtin());
    const std::size_t before = open_descriptors();
    const auto self = domain.join();
    CHECK(open_descriptors() == before + 2);
    CHECK((carries(self, 1) && carries(self, 100) && carries(self, 5000)));
    CHECK(open_descriptors() == before + 4);
    auto set = must(self.wait_set());
    must(set.descriptor());
    CHECK(open_descriptors() == before + 6);
}

TEST_CASE("a participant that changes its user or root keeps what it has, and spoils nothing") {
    SKIP_UNLESS(geteuid() == 0, "needs root, to change user and root");
    enum class Change { user, root, root_with_own_shm };
    const Change change = GENERATE(Change::user, Change::root, Change::root_with_own_shm);
    const TestDomain domain;
    const Scratch jail;
    const std::string namesake = jail.path + domain.registry_path();
    if (change == Change::root_with_own_shm) {
        std::filesystem::create_directories(jail.path + "/dev/shm");
        std::ofstream(namesake + ".1.0.1") << "another domain's";
    }
    std::optional other = domain.join();
    const Steps steps;
    Child daemon([&] {
        const auto self = domain.join();
        auto out = self.publisher<char[]>("out").value();
        auto in = self.subscriber<char[]>("in", lossless(1)).value();
        verify(carries(self, 1));
        verify((change == Change::user ? setuid(nobody) : chroot(jail.path.c_str())) == 0);
        const char* cause = change == Change::user ? "uid 61009" : "chroot";
        const auto is_explained = [&](const auto& result) {
            verify_error(result, Errc::permission_denied);
            return result.error().message().find(cause) != std::string::npos;
        };
        verify(self.health() && carries(self, 1) && is_explained(out.loan(5000)));
        steps.reach(1);
        verify(is_explained(in.take(patience)) && in.lost() == 1);
        verify(in.take(patience).value().size() == 1 && self.health());
        steps.await(2);
    });
    steps.await(1);
    {
        CHECK(carries(*other, 5000));
        auto out = must(other->publisher<char[]>("in", blocking_for(patience)));
        must(out.publish(must(out.loan(70'000))));
        must(out.publish("a", 1));
    }
    other.reset();
    steps.reach(2);
    CHECK(daemon.succeeds());
    if (change == Change::root_with_own_shm) {
        const std::filesystem::directory_iterator files(jail.path + "/dev/shm");
        CHECK(std::distance(begin(files), end(files)) == 1);
    }
    domain.tidy();
}

TEST_CASE(
    "in another root a participant still learns of a real deletion, and of lost descriptors") {
    SKIP_UNLESS(geteuid() == 0, "needs root, to change root");
    SKIP_UNLESS(linux_backend(), "on posix an object never grows");
    const TestDomain domain;
    const Scratch jail;
    const bool closes = GENERATE(false, true);
    const Steps steps;
    Child daemon([&] {
        const auto self = domain.join();
        auto out = self.publisher<Large>("t").value();
        verify(chroot(jail.path.c_str()) == 0);
        if (closes) {
            close_from(3);
            verify_error(out.loan(), Errc::system_error);
            verify(self.notifier("e").error().message().find("closed") != std::string::npos);
            verify(self.health().has_value());
        }
        steps.reach(1);
        steps.await(2);
        if (!closes) verify_error(self.health(), Errc::domain_deleted);
    });
    steps.await(1);
    for (const std::string& path : domain.files()) std::remove(path.c_str());
    steps.reach(2);
    CHECK(daemon.succeeds());
}

}  // namespace floe::test
