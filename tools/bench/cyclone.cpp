// Cyclone DDS over UDP or, with `zero_copy=1`, over whichever libiceoryx_binding_c the loader
// finds. It loans and takes as ROS 2 does for loaned messages, so shared memory copies nothing.

#include <glob.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include <dds/dds.h>
#include <dds/ddsc/dds_loan_api.h>
#include <dds/ddsi/ddsi_serdata.h>

#include "harness.hpp"

namespace bench {
namespace {

/// Loopback only, with the largest datagrams, and room for a whole large sample in flight.
constexpr const char* network_settings = R"(
    <General>
        <Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces>
        <AllowMulticast>false</AllowMulticast>
        <MaxMessageSize>65500B</MaxMessageSize>
        <FragmentSize>65000B</FragmentSize>
    </General>
    <Discovery>
        <ParticipantIndex>auto</ParticipantIndex>
        <Peers><Peer address="127.0.0.1"/></Peers>
    </Discovery>
    <Internal>
        <SocketReceiveBufferSize max="16MB"/>
        <Watermarks><WhcHigh>16MB</WhcHigh></Watermarks>
    </Internal>)";

constexpr const char* shared_memory_settings =
    "<SharedMemory><Enable>true</Enable><LogLevel>error</LogLevel></SharedMemory>";

constexpr std::uint32_t array_of_octets =
    std::uint32_t{DDS_OP_ADR} | std::uint32_t{DDS_OP_TYPE_ARR} | std::uint32_t{DDS_OP_SUBTYPE_1BY};

dds_return_t checked(dds_return_t result, const char* call) {
    if (result < 0) fail(std::string(call) + ": " + dds_strretcode(result));
    return result;
}

bool floe_is_running() {
    glob_t found = {};
    const bool any = glob("/dev/shm/floe.*", 0, nullptr, &found) == 0;
    globfree(&found);
    return any;
}

class Cyclone {
public:
    explicit Cyclone(const Settings& settings)
        : settings_(settings),
          // What idlc makes of `@final struct Bytes { octet data[N]; }`, for any N.
          operations_{array_of_octets, 0, bytes(), DDS_OP_RTS},
          type_{bytes(), 1, DDS_TOPIC_FIXED_SIZE, 0,  "Bytes",
                nullptr, 2, operations_.data(),   "", {},
                {},      0} {
        dds_qset_reliability(qos_, DDS_RELIABILITY_RELIABLE, DDS_SECS(10));
        dds_qset_history(qos_, DDS_HISTORY_KEEP_LAST, static_cast<std::int32_t>(settings.depth));
    }

    Cyclone(const Cyclone&) = delete;
    Cyclone& operator=(const Cyclone&) = delete;

    ~Cyclone() {
        if (domain_ > 0) dds_delete(domain_);
        dds_delete_qos(qos_);
    }

    void join(Side /*side*/) {
        const std::string configuration =
            std::string("<CycloneDDS><Domain id=\"any\">") + network_settings +
            (settings_.zero_copy ? shared_memory_settings : "") + "</Domain></CycloneDDS>";
        domain_ = checked(dds_create_domain(0, configuration.c_str()), "dds_create_domain");
        participant_ =
            checked(dds_create_participant(0, nullptr, nullptr), "dds_create_participant");
    }

    class Writer {
    public:
        Writer(Cyclone& owner, Route route)
            : writer_(checked(
                  dds_create_writer(owner.participant_, owner.topic(route), owner.qos_, nullptr),
                  "dds_create_writer")),
              own_sample_(owner.settings_.zero_copy ? 0 : owner.bytes()) {
            if (floe_is_running() != owner.settings_.on_floe) {
                fail("the loader chose the wrong libiceoryx_binding_c");
            }
        }

        bool connected() const {
            return checked(dds_get_matched_subscriptions(writer_, nullptr, 0), "matching") > 0;
        }

        void send(std::uint64_t counter) {
            void* sample = own_sample_.data();
            if (own_sample_.empty()) checked(dds_loan_sample(writer_, &sample), "dds_loan_sample");
            fill(sample, counter);
            checked(dds_write(writer_, sample), "dds_write");
        }

    private:
        dds_entity_t writer_;
        std::vector<std::byte> own_sample_;
    };

    class Reader {
    public:
        Reader(Cyclone& owner, Route route)
            : reader_(checked(
                  dds_create_reader(owner.participant_, owner.topic(route), owner.qos_, nullptr),
                  "dds_create_reader")),
              wait_set_(checked(dds_create_waitset(owner.participant_), "dds_create_waitset")),
              zero_copy_(owner.settings_.zero_copy) {
            // A condition costs each delivery a notification, so a poller has none.
            if (!owner.settings_.sleeping) return;
            const dds_entity_t has_data =
                checked(dds_create_readcondition(reader_, DDS_ANY_STATE), "readcondition");
            checked(dds_waitset_attach(wait_set_, has_data, 0), "dds_waitset_attach");
        }

        bool connected() const {
            return checked(dds_get_matched_publications(reader_, nullptr, 0), "matching") > 0;
        }

        bool poll(std::uint64_t& counter) { return yield_unless(take(counter)); }

        std::uint64_t wait() {
            std::uint64_t counter = 0;
            while (!take(counter)) {
                checked(dds_waitset_wait(wait_set_, nullptr, 0, DDS_INFINITY), "dds_waitset_wait");
            }
            return counter;
        }

    private:
        bool take(std::uint64_t& counter) {
            constexpr std::size_t cdr_header = 4;
            ddsi_serdata* sample = nullptr;
            dds_sample_info_t info;
            if (checked(dds_takecdr(reader_, &sample, 1, &info, DDS_ANY_STATE), "takecdr") == 0) {
                return false;
            }
            if (!info.valid_data) fail("the writer is gone");
            // Cyclone falls back to UDP without a word, so each sample must show how it came.
            if ((sample->iox_chunk != nullptr) != zero_copy_) fail("a sample came the wrong way");
            if (zero_copy_) {
                counter = counter_in(sample->iox_chunk);
            } else {
                Message start{};
                ddsi_serdata_to_ser(sample, cdr_header, sizeof start, &start);
                counter = counter_in(&start);
            }
            ddsi_serdata_unref(sample);
            return true;
        }

        dds_entity_t reader_;
        dds_entity_t wait_set_;
        bool zero_copy_;
    };

private:
    std::uint32_t bytes() const { return static_cast<std::uint32_t>(settings_.bytes); }

    dds_entity_t topic(Route route) const {
        return checked(
            dds_create_topic(participant_, &type_, name_of(route).c_str(), qos_, nullptr),
            "dds_create_topic");
    }

    Settings settings_;
    std::array<std::uint32_t, 4> operations_;
    dds_topic_descriptor_t type_;
    dds_qos_t* qos_ = dds_create_qos();
    dds_entity_t domain_ = 0;
    dds_entity_t participant_ = 0;
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    return bench::run<bench::Cyclone>(argc, argv);
}
