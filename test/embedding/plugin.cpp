// A plug-in that joins a domain and never leaves it.

#include <floe/floe.hpp>

extern "C" void join_for_good() {
    floe::ParticipantOptions options;
    options.config.emplace().heartbeat = std::chrono::milliseconds(1);
    new floe::Participant(floe::Participant::join("plugin", options).value());
}
