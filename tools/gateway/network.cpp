#include "network.hpp"

#include <cstdlib>

#include <wire.h>

#include "codec.hpp"

namespace gateway {
namespace {

/// Cyclone reads a list of configurations, in which the later ones win.
std::string configuration(const NetworkOptions& options) {
    const auto lease = std::chrono::duration_cast<std::chrono::milliseconds>(options.timeout);
    // By default a link that comes back may go unnoticed for half a minute, and closing a writer
    // waits for a peer that is gone.
    std::string text = "<Discovery><SPDPInterval>500ms</SPDPInterval><LeaseDuration>" +
                       std::to_string(lease.count()) +
                       "ms</LeaseDuration></Discovery>,"
                       "<Internal><WriterLingerDuration>0s</WriterLingerDuration><MaxSampleSize>" +
                       std::to_string(largest_frame) + "B</MaxSampleSize></Internal>";
    if (const char* own = std::getenv("CYCLONEDDS_URI"); own != nullptr && *own != '\0') {
        text += std::string(",") + own;
    }
    if (!options.interface.empty()) {
        text += ",<General><Interfaces><NetworkInterface name=\"" + options.interface +
                "\"/></Interfaces></General>";
    }
    if (!options.peers.empty()) {
        text +=
            ",<General><AllowMulticast>false</AllowMulticast></General>,"
            "<Discovery><ParticipantIndex>auto</ParticipantIndex><Peers>";
        for (const std::string& peer : options.peers) text += "<Peer address=\"" + peer + "\"/>";
        text += "</Peers></Discovery>";
    }
    return text;
}

Qos hello_qos() {
    Qos qos(dds_create_qos(), dds_delete_qos);
    dds_qset_reliability(qos.get(), DDS_RELIABILITY_BEST_EFFORT, 0);
    dds_qset_history(qos.get(), DDS_HISTORY_KEEP_LAST, 2 * max_peers);
    dds_qset_ignorelocal(qos.get(), DDS_IGNORELOCAL_PARTICIPANT);
    return qos;
}

Qos inbox_qos() {
    Qos qos = reliable_qos();
    // The limit on memory if a sender ignores its window. At the limit Cyclone waits.
    dds_qset_resource_limits(qos.get(), 512, DDS_LENGTH_UNLIMITED, DDS_LENGTH_UNLIMITED);
    return qos;
}

Entity open_reader(const Entity& participant, const Entity& topic, const Qos& qos,
                   const floe::Trigger& wake) {
    const std::unique_ptr<dds_listener_t, decltype(&dds_delete_listener)> listener(
        dds_create_listener(const_cast<floe::Trigger*>(&wake)), dds_delete_listener);
    dds_lset_data_available(listener.get(), [](dds_entity_t /*reader*/, void* trigger) {
        static_cast<const floe::Trigger*>(trigger)->fire();
    });
    return {dds_create_reader(participant.get(), topic.get(), qos.get(), listener.get()),
            "create a DDS reader"};
}

}  // namespace

Network::Network(const NetworkOptions& options, std::uint64_t run, const floe::Trigger& wake)
    : domain_(dds_create_domain(options.dds_domain, configuration(options).c_str()),
              "start Cyclone DDS (check --interface, --peer and CYCLONEDDS_URI)"),
      participant_(dds_create_participant(options.dds_domain, nullptr, nullptr),
                   "join the DDS domain"),
      hello_topic_(dds_create_topic(participant(), &floe_wire_Hello_desc, "floe/gateway/hello",
                                    nullptr, nullptr),
                   "create the DDS topic floe/gateway/hello"),
      inbox_topic_(inbox_topic(participant(), run)),
      hello_writer_(
          dds_create_writer(participant(), hello_topic_.get(), hello_qos().get(), nullptr),
          "create a DDS writer"),
      hello_reader_(open_reader(participant_, hello_topic_, hello_qos(), wake)),
      inbox_(open_reader(participant_, inbox_topic_, inbox_qos(), wake)) {}

void Network::announce(const Hello& hello) {
    write(hello_writer_.get(), hello);  // If it fails, the next one does the same job.
}

std::optional<Hello> Network::take_hello() {
    return read_hello(hello_reader_.get());
}

std::optional<Frame> Network::take_frame() {
    return read_frame(inbox_.get());
}

}  // namespace gateway
