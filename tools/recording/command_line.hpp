#pragma once

// What the command lines of floe-record and floe-replay share.

#include <optional>

#include "stop.hpp"
#include "validators.hpp"

namespace tools::recording {

inline void add_common(CLI::App& app, std::string& domain, bool& json, std::uint64_t& buffer,
                       const char* buffer_help) {
    constexpr std::uint64_t least_buffer = 1 << 20;
    app.set_version_flag("--version", app.get_name() + " " FLOE_VERSION);
    app.get_formatter()->column_width(28);
    app.add_option("-d,--domain", domain, "Default: $FLOE_DOMAIN, else \"default\"")
        ->type_name("NAME")
        ->check(not_empty());
    app.add_flag("--json", json, "Print the summary as JSON");
    app.add_option("--buffer", buffer, buffer_help)
        ->type_name("SIZE")
        ->transform(size_from(least_buffer));
}

/// An option of seconds, from `least` on.
inline CLI::Option* add_seconds(CLI::App& app, const char* name,
                                std::optional<Clock::duration>& value, const char* help,
                                double least) {
    constexpr double ten_years = 3.2e8;
    return app
        .add_option_function<double>(
            name, [&value](double seconds) { value = from_seconds(seconds); }, help)
        ->type_name("SECONDS")
        ->check(between(least, ten_years));
}

/// An option that takes one value each time, and may be repeated.
inline CLI::Option* add_list(CLI::App& app, const char* name, std::vector<std::string>& values,
                             const char* kind, const char* help) {
    return app.add_option(name, values, help)
        ->type_name(kind)
        ->allow_extra_args(false)
        ->check(not_empty());
}

/// False if it has printed the help or the version. Throws `std::invalid_argument`.
inline bool parse(CLI::App& app, int argc, char** argv) {
    try {
        app.parse(argc, argv);
        return true;
    } catch (const CLI::Success& help_or_version) {
        app.exit(help_or_version);
        return false;
    } catch (const CLI::ParseError& error) {
        throw std::invalid_argument(error.what());
    }
}

}  // namespace tools::recording
