// Checks on a target what floe needs of its operating system, and then floe itself. It needs no
// file, and reports in TAP: each cause stands above the line of the check that it failed.

#include <glob.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <thread>

#include "group.hpp"
#include "object.hpp"
#include "selftest.hpp"

namespace selftest {

const floe::ParticipantOptions& domain() {
    static const floe::ParticipantOptions options = [] {
        floe::ParticipantOptions small;
        // Containers that share their memory may have equal process ids.
        const auto now = std::chrono::system_clock::now().time_since_epoch().count();
        small.domain =
            "selftest-" + std::to_string(getpid()) + "-" + std::to_string(now % 1'000'000'000);
        floe::Config& config = small.config.emplace();
        config.segments.emplace_back().pools = {{128, 8}};
        config.limits.registry_mib = 1;
        config.limits.participants = 8;
        config.limits.publishers = config.limits.subscribers = 8;
        config.limits.publishers_per_topic = config.limits.subscribers_per_topic = 4;
        return small;
    }();
    return options;
}

void require_success(int reason, const char* call, const char* advice) {
    require(reason == 0, std::string(call) + ": " + std::strerror(reason) + "; " + advice);
}

bool eventually(const std::function<bool()>& condition) {
    for (const auto end = std::chrono::steady_clock::now() + patience; !condition();) {
        if (std::chrono::steady_clock::now() > end) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return true;
}

namespace {

bool passes(const Check& check) {
    const int status = run_in_group(check.run);
    if (WIFSIGNALED(status) && interrupt() == 0) {
        const int signal = WTERMSIG(status);
        std::printf("# %s\n", signal == SIGALRM ? "it hung" : strsignal(signal));
    }
    return status == 0;
}

/// Some checks end with killed participants, and on a faulty system floe may fail to remove its
/// domain.
void remove_leftovers() {
    const std::string registry = SHM_DIRECTORY "/floe." + domain().domain;
    glob_t found{};
    glob((registry + ".*").c_str(), 0, nullptr, &found);
    for (std::size_t index = 0; index < found.gl_pathc; ++index) std::remove(found.gl_pathv[index]);
    globfree(&found);
    std::remove(registry.c_str());
    Object::unlink();
}

int run_all() {
    domain();                       // Named after this process, before any child asks.
    std::signal(SIGCHLD, SIG_DFL);  // A launcher that ignores it would hide every exit status.
    umask(077);
    catch_interrupts();
    std::vector<Check> checks;
    for (const auto& group : {system_probes(), backend_probes(), library_checks()}) {
        checks.insert(checks.end(), group.begin(), group.end());
    }
    std::printf("1..%zu\n", checks.size());
    int number = 0;
    int failures = 0;
    for (const Check& check : checks) {
        const bool passed = passes(check);
        remove_leftovers();
        if (interrupt() != 0) return 128 + interrupt();
        failures += passed ? 0 : 1;
        std::printf("%s %d - %s\n", passed ? "ok" : "not ok", ++number, check.name);
    }
    return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace selftest

int main(int argc, char** /*argv*/) try {
    if (argc == 1) return selftest::run_all();
    std::fprintf(stderr, "Usage: floe-selftest\nIt takes no arguments, and checks this system.\n");
    return 2;
} catch (const std::exception& failure) {
    std::printf("Bail out! %s\n", failure.what());
    return 1;
}
