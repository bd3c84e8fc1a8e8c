#include "replay/routes.hpp"

#include "text.hpp"
#include "value_input.hpp"

namespace tools::recording {
namespace {

using Routes = std::map<Name, Route>;

[[noreturn]] void refuse_option(const char* option, const std::string& value, const char* form) {
    throw std::invalid_argument(concat(option, ' ', quote(value), " is not ", form,
                                       " with a topic that is replayed; --info lists them"));
}

// A name may hold any byte, so each of these two tries every place at which one could end.

void rename(Routes& routes, const std::string& renaming) {
    bool is_known = false;
    for (auto at = renaming.find('='); at != std::string::npos && !is_known;
         at = renaming.find('=', at + 1)) {
        for (const bool is_event : {false, true}) {
            const auto route = routes.find({renaming.substr(0, at), is_event});
            if (route == routes.end()) continue;
            if (route->second.to.text != route->first.text)
                throw std::invalid_argument(quote(route->first.text) +
                                            " is renamed twice; drop one");
            route->second.to.text = renaming.substr(at + 1);
            is_known = true;
        }
    }
    if (!is_known) refuse_option("--rename", renaming, "OLD=NEW");
}

void set_field(Routes& routes, const std::string& setting, cdr::Settings Route::*part,
               const char* option) {
    for (auto at = setting.find(':'); at != std::string::npos; at = setting.find(':', at + 1)) {
        const std::size_t end = setting.find_first_of(":=", at + 1);
        if (end == std::string::npos || setting[end] != '=') continue;
        std::string path = setting.substr(at + 1, end - at - 1);
        for (std::size_t brackets = 0; (brackets = path.find("[]")) != std::string::npos;)
            path.erase(brackets, 2);
        bool is_known = false;
        for (auto& [from, route] : routes) {
            const std::string topic = setting.substr(0, at);
            if (from.is_event || (from.text != topic && route.to.text != topic)) continue;
            (route.*part)[path] = parse_json_argument(setting.substr(end + 1));
            is_known = true;
        }
        if (is_known) return;
    }
    refuse_option(option, setting, "TOPIC:FIELD=JSON");
}

}  // namespace

Routes choose_routes(const Recording& recording, const ReplayOptions& options) {
    Routes routes;
    for (const auto& [name, topic] : recording.topics()) {
        if (topic.count != 0 && options.filter.selects(name.text)) routes[name].to = name;
    }
    for (const std::string& glob : options.filter.globs) {
        const auto matches = [&](const auto& one) { return floe::matches(glob, one.first.text); };
        if (glob == "*" ||
            std::any_of(recording.topics().begin(), recording.topics().end(), matches))
            continue;
        throw std::runtime_error(
            concat("the recording has no topic that matches ", quote(glob), "; --info lists them"));
    }
    if (routes.empty() && !options.filter.except.empty())
        throw std::runtime_error("--exclude leaves no topic to replay");
    for (const std::string& one : options.renamings) rename(routes, one);
    for (const std::string& one : options.settings)
        set_field(routes, one, &Route::payload, "--set");
    for (const std::string& one : options.header_settings)
        set_field(routes, one, &Route::header, "--set-header");
    return routes;
}

}  // namespace tools::recording
