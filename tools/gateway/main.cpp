// The process of floe-gateway: its signals, Cyclone's log and the exit status.

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <mutex>

#include <dds/dds.h>

#include "command_line.hpp"
#include "gateway.hpp"
#include "must.hpp"

namespace gateway {
namespace {

Requests* signalled = nullptr;

void on_signal(int number) {
    (number == SIGUSR1 ? signalled->summary : signalled->stop)
        .store(true, std::memory_order_relaxed);
    signalled->wake.fire();
}

void handle_signals(void (*handler)(int)) {
    struct sigaction action {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    for (const int number : {SIGINT, SIGTERM, SIGUSR1}) sigaction(number, &action, nullptr);
}

/// On a dead interface Cyclone complains of every packet, so only a few lines a second get through.
void on_cyclone_line(void* journal, const dds_log_data_t* line) {
    static std::mutex mutex;
    static Clock::time_point renewal;
    static int left = 0;
    const std::lock_guard lock(mutex);
    if (const auto now = Clock::now(); now >= renewal) {
        renewal = now + std::chrono::seconds(5);
        left = 5;
    }
    if (left == 0) return;
    --left;
    std::string_view text(line->message, line->size);
    while (!text.empty() && text.back() == '\n') text.remove_suffix(1);
    static_cast<const Journal*>(journal)->tell("warning", "Cyclone DDS", text);
}

/// Or the state file or a socket would get a closed stream's number, and with it the log.
void fill_standard_streams() {
    for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
    }
}

int serve(const Options& options) {
    Journal journal(options.json);
    Requests requests{must(floe::Trigger::create())};
    signalled = &requests;
    handle_signals(on_signal);
    std::signal(SIGPIPE, SIG_IGN);  // A log that is closed must not end the forwarding.
    dds_set_log_sink(on_cyclone_line, &journal);
    int status = 0;
    try {
        forward(options, journal, requests);
    } catch (const std::exception& error) {
        journal.tell("error", options.name, error.what());
        status = 1;
    }
    dds_set_log_sink(nullptr, nullptr);
    handle_signals(SIG_IGN);
    return status;
}

}  // namespace
}  // namespace gateway

int main(int argc, char** argv) {
    gateway::fill_standard_streams();
    gateway::Options options;
    if (const auto status = gateway::parse_command_line(argc, argv, options)) return *status;
    return gateway::serve(options);
}
