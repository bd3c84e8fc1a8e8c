#pragma once

// Every JSON key that shm-inspect prints is chosen in json.cpp. Scripts depend on them: add keys,
// but never rename or remove one. Each document ends with a newline.

#include <string>
#include <vector>

#include <floe/config.hpp>
#include <floe/snapshot.hpp>

#include "domain_survey.hpp"
#include "reports.hpp"

namespace tools::shm_inspect {

struct JsonValue;

std::string to_json(const floe::Snapshot& snapshot, Part part);
std::string to_json(const floe::Config& config);
std::string to_json(const std::vector<DomainReport>& domains, const Space& space);
std::string to_json(const std::vector<Cleaning>& cleanings);
std::string to_json(const std::string& domain, const std::vector<Finding>& findings);
std::string to_json(const Verification& verification);
std::string to_json(const Graph& graph);
std::string to_json(const Receipt& receipt);
std::string to_json(const std::string& name, const std::vector<TypeRole>& types,
                    const std::string& declaration);

// Streams have one document on each line.

std::string to_json_line(const floe::Snapshot& snapshot, const std::vector<Traffic>& traffic);
std::string to_json_line(const std::vector<Latency>& latencies, std::uint64_t unseen);
std::string to_json_line(const Pulse& pulse);
std::string to_json_line(const Echo& echo, JsonValue payload, JsonValue header);

}  // namespace tools::shm_inspect
