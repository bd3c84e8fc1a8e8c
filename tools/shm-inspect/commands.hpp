#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "program.hpp"

namespace tools::shm_inspect {

/// The options that every command accepts.
struct Options {
    std::string domain;  ///< Empty: the library's choice.
    bool json = false;
};

/// For the commands that repeat until they are stopped.
struct Pace {
    double interval = 1;      ///< Seconds.
    std::uint64_t count = 0;  ///< 0: no limit.
};

/// For the commands that join the domain.
struct Visit {
    std::string topic;
    bool wait = false;  ///< Whether to wait for a domain that is not there yet.
};

struct EchoOptions {
    bool text = false;
    bool hex = false;
    std::uint64_t count = 0;    ///< 0: no limit.
    std::uint64_t bytes = 256;  ///< Shown of each payload. 0: all.
    std::uint32_t depth = 64;
    std::uint32_t history = 0;
    std::optional<std::uint64_t> items;  ///< Shown of each list. 0: all.
    std::optional<std::string> field;    ///< The only one to show.
};

struct LatencyOptions {
    std::string trace;  ///< A file's name, or empty.
    bool force = false;
};

struct PubOptions {
    std::string data;
    bool hex = false;
    bool pad = false;
    std::uint64_t count = 1;  ///< 0: no limit.
    double rate = 10;
    std::string segment;
    std::optional<std::string> value;   ///< JSON, in place of `data`.
    std::optional<std::string> header;  ///< JSON.
};

struct CallOptions {
    std::string value = "{}";  ///< JSON.
    double timeout = 5;        ///< Seconds, for each response.
    std::string segment;
};

enum class Language : std::uint8_t { c, cpp };

struct TypeOptions {
    std::string as;        ///< "c", "cpp" or "schema". Empty: a table.
    bool service = false;  ///< Even if a topic has the name.
};

Status show_overview(const Options& options);
Status show_participants(const Options& options);
Status show_topics(const Options& options, const std::string& pattern);
Status show_pools(const Options& options, bool untouched_too);
Status show_domains(const Options& options);
Status show_graph(const Options& options);
Status run_top(const Options& options, const std::string& pattern, const Pace& pace);

Status run_echo(const Options& options, const Visit& visit, const EchoOptions& echo);
Status run_hz(const Options& options, const Visit& visit, const Pace& pace);
Status run_latency(const Options& options, const Visit& visit, const std::string& pattern,
                   const Pace& pace, const LatencyOptions& latency);
Status run_pub(const Options& options, const Visit& visit, const PubOptions& pub);
Status run_call(const Options& options, const Visit& visit, const CallOptions& call,
                const EchoOptions& echo);
Status show_type(const Options& options, const std::string& name, const TypeOptions& type);

Status run_verify(const Options& options, const std::string& topic);
Status run_doctor(const Options& options);
Status run_clean(const Options& options, bool dry_run);

/// Checks a configuration file and totals its memory.
Status check_config(const Options& options, const std::string& path);

/// Adds to the running domain the chunks, pools and segments of a file that it lacks.
Status apply_config(const Options& options, const std::string& path);

/// Writes a configuration sized from the domain's peaks to a new file or, with no path, to stdout.
Status suggest_config(const Options& options, const std::string& path, unsigned headroom_percent);

}  // namespace tools::shm_inspect
