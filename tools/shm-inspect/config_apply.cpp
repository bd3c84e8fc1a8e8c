#include <iostream>

#include "commands.hpp"
#include "guest.hpp"
#include "json.hpp"
#include "memory.hpp"
#include "program.hpp"
#include "text.hpp"

namespace tools::shm_inspect {

Status apply_config(const Options& options, const std::string& path) {
    const auto wanted = floe::Config::load(
        path, [](std::string_view warning) { complain(concat("warning: ", warning)); });
    if (!wanted) return fail(wanted.error());
    const auto running = running_domain(options.domain);
    if (!running) return fail(running.error());

    floe::ParticipantOptions joining;
    joining.domain = running->domain;
    joining.config = *wanted;
    joining.wait_for_domain = std::chrono::seconds(1);
    const auto guest = floe::Participant::join("shm-inspect config", joining);
    if (!guest) return fail(guest.error());
    const auto added = guest->config().additions_to(running->config);
    if (!added) return fail(added.error());
    const auto left = wanted->additions_to(guest->config());
    if (!left) return fail(left.error());

    if (options.json) {
        std::cout << to_json(guest->config());
    } else if (!added->empty()) {
        std::cout << "Added " << floe::printable(describe_chunks(*added)) << ".\n";
    } else if (left->empty()) {
        std::cout << "Domain " << running->domain << " has all of " << floe::printable(path)
                  << " already.\n";
    }
    if (left->empty()) return Status::fine;
    complain(concat("this user may not add ", describe_chunks(*left),
                    "; run this as one who may publish there"));
    return Status::problem;
}

}  // namespace tools::shm_inspect
