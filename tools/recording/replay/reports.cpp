#include "replay/reports.hpp"

#include <ctime>

#include "json_text.hpp"
#include "table.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::recording {
namespace {

using Json = nlohmann::ordered_json;

Json named(const Name& name) {
    return {{"name", name.text}, {"kind", name.is_event ? "event" : "topic"}};
}

std::vector<std::string> types_of(const TopicSummary& topic) {
    std::vector<std::string> types;
    for (const Form* form : topic.forms) {
        if (form->content == Content::samples) {
            types.push_back(form->type.payload.name + (form->type.slice ? "[]" : ""));
        } else if (form->content == Content::encoded) {
            const std::string encoding = form->encoding.empty() ? "bytes" : form->encoding;
            types.push_back(form->schema && !form->schema->name.empty()
                                ? concat(form->schema->name, " (", encoding, ')')
                                : encoding);
        }
    }
    return types;
}

std::string date_of(std::uint64_t nanoseconds) {
    const auto seconds = static_cast<std::time_t>(nanoseconds / 1'000'000'000);
    std::tm parts{};
    char text[64] = "";
    if (::gmtime_r(&seconds, &parts) != nullptr)
        std::strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S UTC", &parts);
    return text;
}

}  // namespace

std::string describe(const Recording& recording, const std::vector<std::string>& damage,
                     bool as_json) {
    const double seconds = static_cast<double>(recording.end_time() - recording.start_time()) / 1e9;
    if (as_json) {
        Json topics = Json::array();
        for (const auto& [name, topic] : recording.topics()) {
            topics.push_back(named(name));
            topics.back().update(Json{{"types", types_of(topic)},
                                      {"samples", topic.count},
                                      {"missed", topic.missed},
                                      {"participants", topic.participants}});
        }
        return dumped({{"writer", recording.library()},
                       {"bytes", recording.size()},
                       {"start", static_cast<double>(recording.start_time()) / 1e9},
                       {"seconds", seconds},
                       {"indexed", recording.is_indexed()},
                       {"topics", topics},
                       {"missed_publishers", recording.missed_publishers()},
                       {"damage", damage}});
    }
    Table heading(std::vector<Column>(1));
    heading.add_line(concat(decimal(seconds, 3), " s from ", date_of(recording.start_time()), ", ",
                            rounded_size(recording.size()),
                            recording.library().empty() ? "" : ", by ", recording.library()));
    Table table({{"TOPIC"},
                 {"TYPE"},
                 {"SAMPLES", Align::right},
                 {"RATE", Align::right},
                 {"MISSED", Align::right}});
    for (const auto& [name, topic] : recording.topics()) {
        table.add_row({name.label(),
                       listed(types_of(topic), 2),
                       concat(topic.count),
                       seconds > 0 && topic.count > 1
                           ? frequency(static_cast<double>(topic.count) / seconds)
                           : "-",
                       {concat(topic.missed), topic.missed != 0 ? Tone::bad : Tone::plain}});
    }
    if (table.empty()) table.add_line("No samples.");
    if (recording.missed_publishers() != 0)
        table.add_line({about_missed_publishers(recording.missed_publishers()), Tone::bad});
    return concat(heading, table);
}

std::string summarise(const std::map<Name, Played>& played, const std::vector<std::string>& damage,
                      bool as_json) {
    Json topics = Json::array();
    std::uint64_t sent = 0;
    for (const auto& [name, one] : played) {
        topics.push_back(named(name));
        topics.back()["samples"] = one.sent;
        sent += one.sent;
    }
    if (as_json) return dumped({{"topics", topics}, {"damage", damage}});
    return concat("Replayed ", counted(sent, "sample"), " on ", counted(played.size(), "topic"),
                  ".\n");
}

}  // namespace tools::recording
