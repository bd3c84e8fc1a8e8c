#include "ros_profiles.hpp"

#include <algorithm>
#include <charconv>

#include "text.hpp"

namespace tools::recording {
namespace {

using floe::ros::Duration;

constexpr Duration::rep nanoseconds_per_second = 1'000'000'000;

std::string yaml_of(const char* key, Duration period) {
    return concat("\n  ", key, ":\n    sec: ", period.count() / nanoseconds_per_second,
                  "\n    nsec: ", period.count() % nanoseconds_per_second);
}

/// 0 if it is none.
std::uint64_t number_in(const std::string& text) {
    std::uint64_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

/// Both 0 and 68 years stand for no limit.
Duration period_of(std::uint64_t seconds, std::uint64_t nanoseconds) {
    if (seconds >= 0x7fffffff || nanoseconds >= nanoseconds_per_second ||
        seconds + nanoseconds == 0)
        return floe::ros::infinite;
    return Duration(static_cast<Duration::rep>(seconds * nanoseconds_per_second + nanoseconds));
}

}  // namespace

std::string to_ros_profiles(const floe::ros::Qos& qos) {
    return concat(
        "- history: ", qos.keep_all ? 2 : 1, "\n  depth: ", qos.depth,
        "\n  reliability: ", qos.reliable ? 1 : 2, "\n  durability: ", qos.transient_local ? 1 : 2,
        yaml_of("deadline", qos.deadline), yaml_of("lifespan", qos.lifespan),
        "\n  liveliness: ", qos.manual_liveliness ? 3 : 1,
        yaml_of("liveliness_lease_duration", qos.lease),
        "\n  avoid_ros_namespace_conventions: ", qos.avoids_conventions ? "true" : "false");
}

floe::ros::Qos offer_for(std::string_view profiles) {
    constexpr std::uint64_t usual_depth = 10;  // Some middlewares do not tell a recorder theirs.
    floe::ros::Qos qos;
    std::uint64_t depth = 0;
    bool keeps_all = false;
    std::string section;
    std::uint64_t seconds = 0;
    std::istringstream lines{std::string(profiles)};
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line.substr(std::min(line.find_first_not_of("- "), line.size())));
        std::string key;
        std::string value;
        words >> key >> value;
        const std::uint64_t number = number_in(value);
        if (value.empty()) section = key;
        if (key == "history:") keeps_all = keeps_all || number == 2 || value == "keep_all";
        if (key == "depth:")
            depth += number != 0 ? std::min<std::uint64_t>(number, floe::max_depth) : usual_depth;
        if (key == "durability:" && (number == 1 || value == "transient_local"))
            qos.transient_local = true;
        if (key == "liveliness:" && (number == 3 || value == "manual_by_topic"))
            qos.manual_liveliness = true;
        if (key == "avoid_ros_namespace_conventions:") qos.avoids_conventions = value == "true";
        if (key == "sec:") seconds = number;
        if (key == "nsec:" && section == "deadline:")
            qos.deadline = std::min(qos.deadline, period_of(seconds, number));
        if (key == "nsec:" && section == "liveliness_lease_duration:")
            qos.lease = std::min(qos.lease, period_of(seconds, number));
    }
    qos.depth = keeps_all ? floe::max_depth : std::clamp<std::uint64_t>(depth, 1, floe::max_depth);
    return qos;
}

}  // namespace tools::recording
