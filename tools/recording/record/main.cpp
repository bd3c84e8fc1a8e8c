// The command line of floe-record, and its summary.

#include <csignal>
#include <ctime>
#include <iostream>

#include "command_line.hpp"
#include "json_text.hpp"
#include "program.hpp"
#include "record/recorder.hpp"
#include "table.hpp"

namespace tools::recording {
namespace {

std::string name_by_time() {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    char name[64];
    std::strftime(name, sizeof name, "floe-%Y%m%d-%H%M%S.mcap", ::localtime_r(&now, &local));
    return name;
}

std::optional<RecordOptions> read_options(int argc, char** argv) {
    constexpr std::uint64_t least_split = 64 << 10;
    RecordOptions options;
    std::string compression = "none";
    CLI::App app("Records topics and events to an MCAP file, until Ctrl-C.", "floe-record");
    app.add_option("GLOB", options.filter.globs, "What to record. Default: everything")
        ->type_name("")
        ->check(not_empty());
    add_list(app, "-x,--exclude", options.filter.except, "GLOB", "What to leave out");
    app.add_option("-o,--output", options.output, "Default: floe-DATE-TIME.mcap")
        ->type_name("FILE")
        ->check(not_empty());
    app.add_flag("-f,--force", options.force, "Replace the file if it exists");
    app.add_flag("--lossless", options.lossless, "Hold publishers back rather than miss a sample");
    app.add_option("-c,--compression", compression, "zstd, lz4 or none, which is the default")
        ->type_name("NAME")
        ->check(CLI::IsMember({"none", "zstd", "lz4"}).description(""));
    add_seconds(app, "--duration", options.duration, "Stop after this long", 0.001);
    CLI::Option* by_size = app.add_option("--split-size", options.split_size,
                                          "Start a new file before this, such as 2GB")
                               ->type_name("SIZE")
                               ->transform(size_from(least_split));
    CLI::Option* by_time = add_seconds(app, "--split-time", options.split_time,
                                       "Start a new file after this long", 0.01);
    CLI::Option* ring =
        add_seconds(app, "--ring", options.ring, "Keep this much, and write it at SIGUSR1", 0.01)
            ->excludes(by_size)
            ->excludes(by_time);
    add_list(app, "--trigger", options.triggers, "EVENT", "Write the ring at this event too")
        ->needs(ring);
    app.add_flag("-w,--wait", options.wait, "Wait for the domain rather than create it");
    add_common(app, options.domain, options.json, options.buffer,
               "Memory for samples. Default: 256MiB");
    app.footer(
        "Examples:\n"
        "  floe-record -o drive.mcap 'camera/*' ego\n"
        "  floe-record -o incident.mcap --ring 30 --trigger brake/emergency\n\n"
        "Exit status: 0 fine, 1 it could not record or write, 2 wrong usage.");
    if (!parse(app, argc, argv)) return std::nullopt;
    if (options.filter.globs.empty()) options.filter.globs = {"*"};
    if (options.output == "-")
        throw std::invalid_argument("it does not write to standard output; name a file");
    if (options.output.empty()) options.output = name_by_time();
    options.compression = mcap::compression_named(compression).value_or(mcap::Compression::none);
    return options;
}

void print_json(const Outcome& outcome) {
    auto topics = nlohmann::ordered_json::array();
    for (const auto& [name, tally] : outcome.tallies) {
        topics.push_back({{"name", name.text},
                          {"kind", name.is_event ? "event" : "topic"},
                          {"samples", tally.recorded},
                          {"missed", tally.missed}});
    }
    std::cout << dumped({{"files", outcome.paths},
                         {"bytes", outcome.bytes},
                         {"seconds", outcome.seconds},
                         {"topics", topics},
                         {"missed_publishers", outcome.missed_publishers}});
}

void print_table(const Outcome& outcome) {
    Table table({{"TOPIC"}, {"SAMPLES", Align::right}, {"MISSED", Align::right}});
    for (const auto& [name, tally] : outcome.tallies) {
        table.add_row({name.label(),
                       concat(tally.recorded),
                       {concat(tally.missed), tally.missed != 0 ? Tone::bad : Tone::plain}});
    }
    if (table.empty()) table.add_line("Nothing was published on the chosen topics.");
    if (outcome.missed_publishers != 0)
        table.add_line({about_missed_publishers(outcome.missed_publishers), Tone::bad});
    table.add_line(outcome.paths.empty() ? "No file was written."
                                         : concat("Wrote ", rounded_size(outcome.bytes), " in ",
                                                  decimal(outcome.seconds, 1), " s to ",
                                                  listed(outcome.paths, 3), '.'));
    std::cout << table;
}

Status run(int argc, char** argv) {
    const auto options = read_options(argc, argv);
    if (!options) return Status::fine;
    catch_stop_signals();
    std::signal(SIGXFSZ, SIG_IGN);  // So that the write fails, as on a full disk.
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) { report_incident(); };
    ::sigaction(SIGUSR1, &action, nullptr);

    const Outcome outcome = record(*options);
    options->json ? print_json(outcome) : print_table(outcome);
    if (!outcome.failure) return Status::fine;
    complain(*outcome.failure + "; recording has stopped" +
             (outcome.paths.empty()
                  ? ""
                  : ". What was written replays, and floe-replay --info counts it"));
    return Status::problem;
}

}  // namespace
}  // namespace tools::recording

int main(int argc, char** argv) {
    return tools::run_program("floe-record", [&] { return tools::recording::run(argc, argv); });
}
