#include "guest.hpp"

#include "lookup.hpp"
#include "program.hpp"
#include "stop.hpp"
#include "text.hpp"

namespace tools::shm_inspect {

floe::Result<floe::Snapshot> running_domain(const std::string& domain) {
    auto snapshot = floe::Monitor(domain).snapshot();
    if (!snapshot || has_live_member(*snapshot)) return snapshot;
    return floe::Error(floe::Errc::no_such_domain,
                       concat("domain '", snapshot->domain,
                              "' has no live participant; start one of its programs"));
}

floe::Result<floe::Participant> join_as_guest(const char* command, const Options& options,
                                              const Visit& visit) {
    auto running = running_domain(options.domain);
    const auto absent = [&] {
        return !running && running.error().code() == floe::Errc::no_such_domain;
    };
    if (visit.wait && absent()) complain("waiting for the domain");
    while (visit.wait && absent() && sleep_until(Clock::now() + longest_nap)) {
        running = running_domain(options.domain);
    }
    if (!running) return running.error();

    floe::ParticipantOptions joining;
    joining.domain = running->domain;
    // Else FLOE_CONFIG, or a file that was edited since the domain started, would keep it out.
    joining.config = running->config;
    joining.wait_for_domain = std::chrono::seconds(1);
    joining.log = [](std::string_view warning) { complain(concat("warning: ", warning)); };
    return floe::Participant::join(concat("shm-inspect ", command), joining);
}

Status fail_unless_stopped(const floe::Error& error) {
    return stop_requested() ? Status::fine : fail(error);
}

void mention_silence(const floe::UntypedSubscriber& subscriber, const std::string& topic) {
    if (subscriber.publisher_count() != 0) return;
    complain(concat(quote(topic), " has no publisher yet; waiting for one"));
}

}  // namespace tools::shm_inspect
