// The command line of shm-inspect. Each command lives in a file of its own.

#include <functional>
#include <iostream>
#include <stdexcept>
#include <string>

#include <CLI/CLI.hpp>
#include <floe/options.hpp>

#include "commands.hpp"
#include "program.hpp"
#include "text.hpp"
#include "validators.hpp"

namespace tools::shm_inspect {
namespace {

class CommandLine {
public:
    CommandLine() {
        app_.set_version_flag("--version", "shm-inspect " FLOE_VERSION);
        app_.require_subcommand(0, 1);
        app_.get_formatter()->column_width(28);
        add_common(app_, one_domain);
        app_.footer(
            "Examples:\n"
            "  shm-inspect --domain lab\n"
            "  shm-inspect doctor\n"
            "  shm-inspect COMMAND --help\n\n"
            "Exit status: 0 fine, 1 a problem found or no such domain, 2 wrong usage.");
        add_listings();
        add_top();
        add_echo();
        add_hz();
        add_latency();
        add_pub();
        add_call();
        add_type();
        add_checks();
        add_config();
        add_clean();
    }

    Status run(int argc, char** argv) {
        try {
            app_.parse(argc, argv);
        } catch (const CLI::Success& help_or_version) {
            app_.exit(help_or_version);
            return Status::fine;
        } catch (const CLI::ParseError& error) {
            return wrong_usage(error.what());
        }
        try {
            return chosen_ ? chosen_() : show_overview(options_);
        } catch (const std::invalid_argument& malformed) {
            return wrong_usage(malformed.what());
        }
    }

private:
    using Command = std::function<Status()>;

    static constexpr const char* one_domain = "Default: $FLOE_DOMAIN, else \"default\"";
    static constexpr const char* every_domain = "Only this one. $FLOE_DOMAIN has no effect";
    static constexpr double largest_count = 1e15;

    Status wrong_usage(const char* message) const {
        const auto commands = app_.get_subcommands();
        complain(message);
        std::cerr << "Run shm-inspect " << (commands.empty() ? "" : commands[0]->get_name() + ' ')
                  << "--help for the usage.\n";
        return Status::wrong_usage;
    }

    /// Called for each command too, so that the options work on either side of its name.
    void add_common(CLI::App& command, const char* domain_help) {
        command.add_option("-d,--domain", options_.domain, domain_help)
            ->type_name("NAME")
            ->check(not_empty());
        command.add_flag("--json", options_.json, "Print JSON");
    }

    CLI::App& add_command(const char* name, const char* summary, const char* example,
                          const Command& action, const char* domain_help = one_domain) {
        CLI::App& command = *app_.add_subcommand(name, summary);
        add_common(command, domain_help);
        command.footer(concat("Example:\n  shm-inspect ", example));
        command.callback([this, action] { chosen_ = action; });
        return command;
    }

    template <class Number>
    static CLI::Option* add_number(CLI::App& command, const char* name, Number& value,
                                   const char* help, double least, double most) {
        return command.add_option(name, value, help)->type_name("N")->check(between(least, most));
    }

    void add_pattern(CLI::App& command) {
        command.add_option("GLOB", pattern_, "Only names that match, as in a shell")->type_name("");
    }

    void add_topic(CLI::App& command, const char* name = "TOPIC",
                   const char* help = "The topic's exact name") {
        command.add_option(name, visit_.topic, help)->required()->type_name("")->check(not_empty());
    }

    void add_wait(CLI::App& command) {
        command.add_flag("-w,--wait", visit_.wait, "Wait for the domain if it is not there");
    }

    void add_visit(CLI::App& command) {
        add_topic(command);
        add_wait(command);
    }

    void add_pace(CLI::App& command) {
        add_number(command, "-i,--interval", pace_.interval, "Seconds between reports. Default: 1",
                   0.01, 3600);
        add_number(command, "-n,--count", pace_.count, "Print N reports, then exit", 0,
                   largest_count);
    }

    void add_listings() {
        add_command(
            "domains", "List the domains and their memory", "domains",
            [this] { return show_domains(options_); }, every_domain);
        add_command("participants", "List the participants and their state",
                    "participants --domain lab", [this] { return show_participants(options_); });
        add_pattern(add_command("topics", "List the topics, services and events",
                                "topics 'Radar/*'",
                                [this] { return show_topics(options_, pattern_); }));
        add_command("pools", "Show pool use, and who holds the chunks", "pools --all", [this] {
            return show_pools(options_, all_pools_);
        }).add_flag("-a,--all", all_pools_, "Also the pools that have no memory yet");
        add_command("graph", "Print who talks to whom, for Graphviz",
                    "graph | dot -Tsvg > floe.svg", [this] { return show_graph(options_); });
    }

    void add_top() {
        CLI::App& top = add_command("top", "Watch rates, queues, losses and pools",
                                    "top 'camera/*' --interval 0.5",
                                    [this] { return run_top(options_, pattern_, pace_); });
        add_pattern(top);
        add_pace(top);
    }

    /// Returns the option that picks one field.
    CLI::Option* add_fields(CLI::App& command) {
        command.add_option("--items", echo_.items, "Elements of each list; 0 is all")
            ->type_name("N")
            ->check(between(0, largest_count));
        return command.add_option("-f,--field", echo_.field, "Only this one, such as a.b[2]")
            ->type_name("PATH");
    }

    void add_echo() {
        CLI::App& echo = add_command("echo", "Print a topic's samples",
                                     "echo ego --field 'wheels[2].slip' --count 1",
                                     [this] { return run_echo(options_, visit_, echo_); });
        add_visit(echo);
        CLI::Option* text = echo.add_flag("-t,--text", echo_.text, "As text, whatever they hold");
        CLI::Option* hex = echo.add_flag("-x,--hex", echo_.hex, "As hex")->excludes(text);
        add_fields(echo)->excludes(text)->excludes(hex);
        add_number(echo, "-n,--count", echo_.count, "Print N samples, then exit", 0, largest_count);
        add_number(echo, "-b,--bytes", echo_.bytes, "Bytes of each; 0 is all. Default: 256", 0,
                   largest_count);
        add_number(echo, "--history", echo_.history, "Start with up to N past samples", 0,
                   floe::max_depth);
        add_number(echo, "--depth", echo_.depth, "Unread samples to keep. Default: 64", 1,
                   floe::max_depth);
    }

    void add_hz() {
        CLI::App& hz =
            add_command("hz", "Measure a topic's rate and jitter", "hz camera/front --count 5",
                        [this] { return run_hz(options_, visit_, pace_); });
        add_visit(hz);
        add_pace(hz);
    }

    void add_latency() {
        CLI::App& latency = add_command(
            "latency", "Measure how long samples wait and are held",
            "latency 'camera/*' --count 5 --trace camera.json",
            [this] { return run_latency(options_, visit_, pattern_, pace_, latency_); });
        add_pattern(latency);
        add_pace(latency);
        add_wait(latency);
        CLI::Option* trace =
            latency
                .add_option("--trace", latency_.trace, "Write each hand-over there, for Perfetto")
                ->type_name("FILE")
                ->check(not_empty());
        latency.add_flag("--force", latency_.force, "Replace that file if it exists")->needs(trace);
    }

    void add_pub() {
        CLI::App& pub =
            add_command("pub", "Publish JSON, text or bytes under the topic's type",
                        "pub ego --value '{\"speed\": 13.9}' --count 3 --rate 2", [this] {
                            if (app_.get_subcommand("pub")->count("DATA") == 0 && !pub_.value)
                                return wrong_usage("pub needs DATA, or --value");
                            return run_pub(options_, visit_, pub_);
                        });
        add_visit(pub);
        CLI::Option* value =
            pub.add_option("--value", pub_.value, "The payload as JSON; - reads stdin")
                ->type_name("JSON");
        pub.add_option("--header", pub_.header, "The user header as JSON")->type_name("JSON");
        pub.add_option("DATA", pub_.data, "The payload as text")->type_name("")->excludes(value);
        pub.add_flag("-x,--hex", pub_.hex, "DATA is hex, such as \"01 ff\"")->excludes(value);
        pub.add_flag("--pad", pub_.pad, "Add zeros up to the size of the type")->excludes(value);
        add_number(pub, "-n,--count", pub_.count, "Samples; 0 is no limit. Default: 1", 0,
                   largest_count);
        add_number(pub, "-r,--rate", pub_.rate, "Samples in a second. Default: 10", 0.001, 1e6);
        pub.add_option("--segment", pub_.segment, "Where the chunks come from")->type_name("NAME");
    }

    void add_call() {
        CLI::App& call = add_command("call", "Call a service, and print its responses",
                                     "call map/route '{\"goal\": 7}'",
                                     [this] { return run_call(options_, visit_, call_, echo_); });
        add_topic(call, "SERVICE", "The service's exact name");
        CLI::Option* value =
            call.add_option("JSON", call_.value, "The request; - reads stdin. Default: {}")
                ->type_name("");
        call.add_option("--value", call_.value, "The same")->type_name("JSON")->excludes(value);
        call.add_flag("-w,--wait", visit_.wait, "Wait for the domain and the server");
        add_number(call, "--timeout", call_.timeout, "Seconds for each response. Default: 5", 0.001,
                   1e6);
        add_fields(call);
        call.add_option("--segment", call_.segment, "Where the chunk comes from")
            ->type_name("NAME");
    }

    void add_type() {
        CLI::App& type = add_command("type", "Print the fields of a topic or service",
                                     "type ego --as cpp > ego.hpp",
                                     [this] { return show_type(options_, visit_.topic, type_); });
        add_topic(type, "TOPIC", "Or a service's name");
        type.add_option("--as", type_.as, "c, cpp: a declaration. schema: the topic's")
            ->type_name("FORM")
            ->check(CLI::IsMember({"c", "cpp", "schema"}).description(""));
        type.add_flag("--service", type_.service, "The service, even if a topic has its name");
    }

    void add_checks() {
        add_topic(add_command("verify", "Show that a topic is zero-copy", "verify camera/front",
                              [this] { return run_verify(options_, visit_.topic); }));
        add_command("doctor", "Find faults, and name their cause and fix", "doctor --domain lab",
                    [this] { return run_doctor(options_); });
    }

    void add_config() {
        CLI::App& config = add_command(
            "config", "Check a TOML file, apply it, or suggest one",
            "config /etc/floe/default.toml --apply\n  shm-inspect config --suggest sized.toml",
            [this] {
                if (suggest_) return suggest_config(options_, path_, headroom_);
                if (path_.empty()) return wrong_usage("config needs a FILE, or --suggest");
                return apply_ ? apply_config(options_, path_) : check_config(options_, path_);
            });
        config.add_option("FILE", path_, "The file to check or, with --suggest, to create")
            ->type_name("");
        CLI::Option* suggest =
            config.add_flag("--suggest", suggest_, "Size the pools from the domain's peaks");
        config.add_flag("--apply", apply_, "Add its pools to the running domain")
            ->excludes(suggest);
        add_number(config, "--headroom", headroom_, "Percent to add to each peak. Default: 50", 0,
                   10'000)
            ->needs(suggest);
    }

    void add_clean() {
        add_command(
            "clean", "Remove the files of dead domains", "clean --dry-run",
            [this] { return run_clean(options_, dry_run_); }, every_domain)
            .add_flag("--dry-run", dry_run_, "Only say what would be removed");
    }

    CLI::App app_{
        "Shows and diagnoses floe domains. With no command, it prints an overview.\n"
        "Only echo, hz, latency, pub, call and config --apply join a domain, and none\n"
        "creates one.",
        "shm-inspect"};
    Command chosen_;
    Options options_;
    Visit visit_;
    Pace pace_;
    EchoOptions echo_;
    LatencyOptions latency_;
    PubOptions pub_;
    CallOptions call_;
    TypeOptions type_;
    std::string pattern_ = "*";
    std::string path_;
    unsigned headroom_ = 50;
    bool all_pools_ = false;
    bool suggest_ = false;
    bool apply_ = false;
    bool dry_run_ = false;
};

}  // namespace
}  // namespace tools::shm_inspect

int main(int argc, char** argv) {
    return tools::run_program("shm-inspect",
                              [&] { return tools::shm_inspect::CommandLine().run(argc, argv); });
}
