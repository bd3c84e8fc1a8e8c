#include "command_line.hpp"

#include <unistd.h>

#include <iostream>

#include <CLI/CLI.hpp>
#include <floe/log.hpp>
#include <floe/topic.hpp>

#include "frame.hpp"

namespace gateway {
namespace {

constexpr const char* usage_help = R"(Examples:
  floe-gateway --interface eth0 --send 'Radar/*' --receive 'Planner/*'
  floe-gateway --interface eth0 --send 'Log/*' --lossless 'Log/*' --peer 10.0.0.2

Quote the globs. SIGUSR1 prints the summary; SIGINT and SIGTERM print it and stop.
DDS is neither authenticated nor encrypted unless its security is set up in CYCLONEDDS_URI.
Exit status: 0 stopped by a signal, 1 cannot start or go on, 2 wrong usage.)";

CLI::Validator text_of_up_to(std::size_t most) {
    return {[most](const std::string& text) {
                const bool fits = !text.empty() && text.size() <= most;
                return fits ? std::string() : "use from 1 to " + std::to_string(most) + " bytes";
            },
            ""};
}

/// These values become part of Cyclone's XML configuration.
CLI::Validator network_name() {
    return {[](const std::string& text) {
                const auto is_plain = [](unsigned char c) {
                    return std::isalnum(c) != 0 ||
                           std::string_view("._-:[]").find(static_cast<char>(c)) !=
                               std::string_view::npos;
                };
                const bool fits = !text.empty() && std::all_of(text.begin(), text.end(), is_plain);
                return std::string(fits ? "" : "use only letters, digits and . _ - : [ ]");
            },
            ""};
}

std::string host_name() {
    char name[129] = {};
    return gethostname(name, sizeof name - 1) == 0 ? name : "unnamed";
}

}  // namespace

std::optional<int> parse_command_line(int argc, char** argv, Options& options) {
    CLI::App app("Forwards floe topics to and from other hosts, over Cyclone DDS.", "floe-gateway");
    app.set_version_flag("--version", "floe-gateway " FLOE_VERSION);
    app.footer(usage_help);
    const auto add_globs = [&](const char* name, Globs& globs, const char* help) {
        app.add_option(name, globs, help)
            ->type_name("GLOB")
            ->allow_extra_args(false)
            ->check(text_of_up_to(floe::Topic::max_length));
    };
    Globs both;
    double timeout = std::chrono::duration<double>(options.network.timeout).count();
    options.name = host_name();
    add_globs("-s,--send", options.send, "Topics that may leave this host");
    add_globs("-r,--receive", options.receive, "Topics that other hosts may publish here");
    add_globs("-t,--topic", both, "Both --send and --receive");
    add_globs("--lossless", options.lossless, "Sent topics whose publishers wait for the network");
    add_globs("--replay", options.replay,
              "Received topics whose history is published again after a break");
    app.add_option("-d,--domain", options.domain, "Default: $FLOE_DOMAIN, else \"default\"")
        ->type_name("NAME");
    app.add_option("--segment", options.segment, "Where received samples go")->type_name("NAME");
    app.add_option("-i,--interface", options.network.interface, "Default: Cyclone chooses one")
        ->type_name("NAME")
        ->check(network_name());
    app.add_option("--peer", options.network.peers, "Look for a gateway there, without multicast")
        ->type_name("ADDRESS")
        ->allow_extra_args(false)
        ->check(network_name());
    app.add_option("--dds-domain", options.network.dds_domain,
                   "Gateways meet within one. Default: 0")
        ->check(CLI::Range(0, 232));
    app.add_option("--peer-timeout", timeout, "Silence after which a host is gone. Default: 10")
        ->type_name("SECONDS");
    app.add_option("--name", options.name, "For the other gateways' logs. Default: the host name")
        ->type_name("NAME")
        ->check(text_of_up_to(128));
    app.add_option("--state", options.state, "Default: /dev/shm/floe-gateway.DOMAIN.DDS_DOMAIN")
        ->type_name("FILE");
    app.add_flag("--json", options.json, "Print one JSON object a line, on standard output");

    try {
        app.parse(argc, argv);
        options.send.insert(options.send.end(), both.begin(), both.end());
        options.receive.insert(options.receive.end(), both.begin(), both.end());
        if (options.send.empty() && options.receive.empty()) {
            throw CLI::ValidationError("no topic is named; give --send, --receive or --topic");
        }
        for (const auto& [name, globs] : {std::pair{"--send", &options.send},
                                          {"--receive", &options.receive},
                                          {"--lossless", &options.lossless}}) {
            if (globs->size() <= max_globs) continue;
            throw CLI::ValidationError(name, "give up to " + std::to_string(max_globs) +
                                                 " globs; a * can stand for several");
        }
        const bool in_range = timeout >= 1 && timeout <= 3600;  // False for NaN too.
        if (!in_range) throw CLI::ValidationError("--peer-timeout", "use from 1 to 3600 seconds");
    } catch (const CLI::Success& help_or_version) {
        return app.exit(help_or_version);
    } catch (const CLI::ParseError& error) {
        std::cerr << "floe-gateway: " << floe::printable(error.what())
                  << "\nRun floe-gateway --help for the usage.\n";
        return 2;
    }
    options.network.timeout =
        std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(timeout));
    return std::nullopt;
}

}  // namespace gateway
