// For libFuzzer, through `tools/dev fuzz descriptions`. An input is two bytes with a length, a
// description of that length, and a payload. Whatever the parser admits goes to everything that
// walks one.

#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "declaration.hpp"
#include "scrubber.hpp"
#include "types/specimens.hpp"
#include "value_input.hpp"
#include "value_output.hpp"

namespace {

std::vector<floe::SampleType> seeds;

void walk(const floe::SampleType& type, const floe::Description& description,
          std::string_view payload) {
    using namespace tools;
    using namespace tools::shm_inspect;
    std::string scrubbed(payload.size(), '\0');
    gateway::Scrubber(type.payload, false)
        .copy(reinterpret_cast<const std::byte*>(payload.data()),
              reinterpret_cast<std::byte*>(scrubbed.data()), payload.size());
    try {
        declare({{"payload", type.payload, false, {}}},
                payload.size() % 2 == 0 ? Language::c : Language::cpp);
    } catch (const std::runtime_error& /*no language has such a struct*/) {
    }
    if (payload.size() < type.payload.size) return;
    Message message(description, payload, false);
    to_lines(message.root(), 0);
    const auto value = nlohmann::json(to_json_value(message.root(), 0).value);
    try {
        bytes_from_json(value, description, false);
    } catch (const std::runtime_error& /*a part was outside the payload*/) {
    }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.

/// Puts the first inputs into the directory that the last argument names.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    specimens::for_each([&](const floe::SampleType& type) {
        const std::string& bytes = type.payload.description;
        std::ofstream(std::string((*argv)[*argc - 1]) + "/seed" + std::to_string(seeds.size()))
            << static_cast<char>(bytes.size()) << static_cast<char>(bytes.size() >> 8) << bytes
            << std::string(200, '\0');
        seeds.push_back(type);
    });
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size < 2) return 0;
    const std::string_view rest(reinterpret_cast<const char*>(data) + 2, size - 2);
    const std::string_view bytes = rest.substr(0, data[0] + 256U * data[1]);
    const auto description = floe::Description::decode(bytes);
    if (!description) return 0;

    const floe::SampleType& seed = seeds[size % seeds.size()];
    floe::SampleType type = seed;
    type.payload.size = description->root().size;
    type.payload.description = bytes;
    if ((type == seed) != (seed == type)) std::abort();
    walk(type, *description, rest.substr(bytes.size()));
    return 0;
}

// NOLINTEND(readability-identifier-naming)
