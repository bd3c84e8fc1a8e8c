#include "join.hpp"

#include <algorithm>

#include "program.hpp"
#include "stop.hpp"
#include "text.hpp"

namespace tools::recording {
namespace {

std::optional<floe::Config> running_config(const std::string& domain) {
    auto snapshot = floe::Monitor(domain).snapshot();
    if (!snapshot && snapshot.error().code() == floe::Errc::no_such_domain) return std::nullopt;
    const floe::Snapshot seen = must(std::move(snapshot));
    const auto is_dead = [](const auto& one) { return one.state == floe::Liveness::dead; };
    if (std::all_of(seen.participants.begin(), seen.participants.end(), is_dead))
        return std::nullopt;
    return seen.config;
}

}  // namespace

std::optional<floe::Participant> join(const char* name, const std::string& domain, bool waits) {
    floe::ParticipantOptions options;
    options.domain = domain;
    options.log = [](std::string_view warning) { complain(concat("warning: ", warning)); };
    options.config = running_config(domain);
    if (waits && !options.config) complain("waiting for the domain");
    while (waits && !options.config) {
        if (!sleep_until(Clock::now() + std::chrono::milliseconds(10))) return std::nullopt;
        options.config = running_config(domain);
    }
    return must(floe::Participant::join(name, options));
}

}  // namespace tools::recording
