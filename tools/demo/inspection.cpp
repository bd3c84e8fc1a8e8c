#include "inspection.hpp"

#include <cstdio>

#include <nlohmann/json.hpp>

#include "tool.hpp"

namespace demo {

Inspection inspect(const std::string& domain) {
    const auto document = nlohmann::json::parse(shm_inspect.run("--json --domain " + domain));
    Inspection inspection;
    for (const auto& participant : document.at("participants")) {
        inspection.participants.insert(participant.at("name").get<std::string>());
    }
    for (const auto& segment : document.at("segments")) {
        for (const auto& pool : segment.at("pools")) {
            inspection.used_chunks += pool.at("used").get<std::uint64_t>();
        }
    }
    return inspection;
}

void show_inspection(const std::string& domain) {
    shm_inspect.show("--domain " + domain);
    std::printf("\n");
}

}  // namespace demo
