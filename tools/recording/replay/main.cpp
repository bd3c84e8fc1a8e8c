// The command line of floe-replay.

#include <glob.h>

#include <iostream>

#include "command_line.hpp"
#include "program.hpp"
#include "replay/reports.hpp"

namespace tools::recording {
namespace {

std::optional<ReplayOptions> read_options(int argc, char** argv) {
    ReplayOptions options;
    std::string rate = "1";
    CLI::App app("Publishes the samples and events of MCAP files again.", "floe-replay");
    app.add_option("FILE", options.paths, "One, the parts of one, or a ROS 2 bag's directory")
        ->required()
        ->type_name("")
        ->check(not_empty());
    app.add_flag("-i,--info", options.info, "Only describe the recording");
    app.add_flag("--check", options.check, "The same, after reading all of it");
    const CLI::Validator number = between(1e-6, 1e6);
    app.add_option("-r,--rate", rate, "A factor, or max. Default: 1")
        ->type_name("RATE")
        ->check([&](const std::string& text) { return text == "max" ? "" : number(text); });
    add_seconds(app, "-s,--start", options.start, "Start this far into the recording", 0);
    add_seconds(app, "--duration", options.duration, "Play this much of it", 1e-9);
    app.add_flag("-l,--loop", options.loop, "Play it again and again");
    add_list(app, "-t,--topics", options.filter.globs, "GLOB", "What to play. Default: everything");
    add_list(app, "-x,--exclude", options.filter.except, "GLOB", "What to leave out");
    add_list(app, "--rename", options.renamings, "OLD=NEW", "Publish a topic under another name");
    add_list(app, "--set", options.settings, "TOPIC:FIELD=JSON", "Give a field's value");
    add_list(app, "--set-header", options.header_settings, "TOPIC:FIELD=JSON",
             "The same in the user header");
    app.add_flag("-w,--wait-for-subscribers", options.waits_for_subscribers,
                 "Start once they are there");
    app.add_option("--segment", options.segment, "Where the chunks come from")->type_name("NAME");
    add_common(app, options.domain, options.json, options.buffer,
               "The largest chunk to read. Default: 256MiB");
    app.footer(
        "Examples:\n"
        "  floe-replay drive.mcap --start 60 --duration 10 --loop\n"
        "  floe-replay drive.mcap --rate max --wait-for-subscribers --set ego:yaw=0\n\n"
        "Exit status: 0 fine, 1 something could not be replayed, 2 wrong usage.");
    if (!parse(app, argc, argv)) return std::nullopt;
    options.rate = rate == "max" ? std::nullopt : std::optional(std::stod(rate));
    if (options.filter.globs.empty()) options.filter.globs = {"*"};
    return options;
}

/// With each directory replaced by the MCAP files in it.
std::vector<std::string> files_among(const std::vector<std::string>& paths) {
    std::vector<std::string> files;
    for (const std::string& path : paths) {
        std::string pattern;
        for (const char byte : path)
            pattern += byte == '/' ? std::string("/") : std::string{'\\', byte};
        glob_t found{};
        if (::glob((pattern + "/*.mcap").c_str(), 0, nullptr, &found) != 0) files.push_back(path);
        files.insert(files.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
        ::globfree(&found);
    }
    return files;
}

/// Says what is wrong with the files, each thing once, and only so much of it.
class DamageLog {
public:
    explicit DamageLog(StatusLine& line) : line_(line) {}

    void add(const std::string& text, bool is_loss) {
        constexpr std::size_t most = 20;
        has_loss_ = has_loss_ || is_loss;
        if (texts_.size() > most || std::count(texts_.begin(), texts_.end(), text) != 0) return;
        texts_.push_back(texts_.size() < most ? text : "there is more damage, which is not listed");
        line_.clear();
        complain(texts_.back());
    }

    const std::vector<std::string>& texts() const { return texts_; }
    bool has_loss() const { return has_loss_; }

private:
    StatusLine& line_;
    std::vector<std::string> texts_;
    bool has_loss_ = false;
};

Status run(int argc, char** argv) {
    const auto options = read_options(argc, argv);
    if (!options) return Status::fine;
    StatusLine line;
    DamageLog damage(line);
    Recording recording(files_among(options->paths), options->buffer,
                        [&](const std::string& path, const mcap::Damage& one) {
                            damage.add(concat(quote(path), ": ", one.what), one.is_loss);
                        });
    if (options->info || options->check) {
        while (options->check && recording.next()) {
        }
        std::cout << describe(recording, damage.texts(), options->json);
    } else {
        catch_stop_signals();
        const auto played = play(recording, *options, line);
        for (const auto& [name, one] : played) {
            for (const auto& [count, why] :
                 {std::pair{one.malformed, "did not fit the recorded type"},
                  std::pair{one.unconvertible, "could not be converted"}}) {
                if (count != 0)
                    damage.add(concat("left out ", counted(count, "message"), " of ",
                                      quote(name.text), " that ", why),
                               true);
            }
        }
        std::cout << summarise(played, damage.texts(), options->json);
    }
    return damage.has_loss() ? Status::problem : Status::fine;
}

}  // namespace
}  // namespace tools::recording

int main(int argc, char** argv) {
    return tools::run_program("floe-replay", [&] { return tools::recording::run(argc, argv); });
}
