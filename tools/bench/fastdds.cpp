// Fast DDS, with data-sharing (`zero_copy=1`) or through its shared-memory transport. Both loan
// samples of a plain type, so nothing is serialised, and discover each other without the network.

#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>

#include <fastdds/rtps/transport/shared_mem/SharedMemTransportDescriptor.h>
#include <fastdds/dds/core/LoanableSequence.hpp>
#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/dds/subscriber/DataReader.hpp>
#include <fastdds/dds/subscriber/SampleInfo.hpp>
#include <fastdds/dds/subscriber/Subscriber.hpp>

#include "measures.hpp"

namespace bench {
namespace {

namespace dds = eprosima::fastdds::dds;
namespace rtps = eprosima::fastrtps::rtps;
using Code = eprosima::fastrtps::types::ReturnCode_t;

/// What Fast DDS-Gen makes of a struct that holds one array, for a size that is chosen at run time.
class PlainBytes : public dds::TopicDataType {
public:
    explicit PlainBytes(std::uint32_t bytes) : bytes_(bytes) {
        setName("PlainBytes");
        m_typeSize = bytes + rtps::SerializedPayload_t::representation_header_size;
        auto_fill_type_object(false);
        auto_fill_type_information(false);
    }

    bool is_bounded() const override { return true; }
    bool is_plain() const override { return true; }

    bool serialize(void* /*data*/, rtps::SerializedPayload_t* /*payload*/) override {
        fail("a loaned sample was serialised");
    }
    bool deserialize(rtps::SerializedPayload_t* /*payload*/, void* /*data*/) override {
        fail("a loaned sample was deserialised");
    }
    std::function<std::uint32_t()> getSerializedSizeProvider(void* /*data*/) override {
        return [size = m_typeSize] { return size; };
    }
    void* createData() override { return new char[bytes_]; }
    void deleteData(void* data) override { delete[] static_cast<char*>(data); }
    bool getKey(void* /*data*/, rtps::InstanceHandle_t* /*handle*/, bool /*md5*/) override {
        return false;
    }

private:
    std::uint32_t bytes_;
};

template <class Entity>
Entity& created(Entity* entity, const char* what) {
    if (entity == nullptr) fail(std::string("cannot create a ") + what);
    return *entity;
}

void check(const Code& code, const char* call) {
    if (code != Code::RETCODE_OK) fail(std::string(call) + " gave " + std::to_string(code()));
}

class FastDds {
public:
    explicit FastDds(const Settings& settings) : settings_(settings) {}

    FastDds(const FastDds&) = delete;
    FastDds& operator=(const FastDds&) = delete;

    ~FastDds() {
        if (participant_ == nullptr) return;
        participant_->delete_contained_entities();
        dds::DomainParticipantFactory::get_instance()->delete_participant(participant_);
    }

    void join(Side /*side*/) {
        const auto bytes = static_cast<std::uint32_t>(settings_.bytes);
        auto transport = std::make_shared<eprosima::fastdds::rtps::SharedMemTransportDescriptor>();
        if (!settings_.zero_copy) {
            // The defaults, 512 kB and 512 messages, would drop most fragments of a frame.
            transport->segment_size(3 * bytes + (4U << 20));
            transport->port_queue_capacity(4096);
            // Faster for frames than the default of 64 kB, and than one message for all of it.
            if (bytes > transport->max_message_size()) transport->max_message_size(512U << 10);
        }
        dds::DomainParticipantQos qos;
        qos.transport().use_builtin_transports = false;
        qos.transport().user_transports.push_back(transport);
        participant_ =
            &created(dds::DomainParticipantFactory::get_instance()->create_participant(0, qos),
                     "participant");
        check(dds::TypeSupport(new PlainBytes(bytes)).register_type(participant_), "register_type");
    }

    class Writer {
    public:
        Writer(FastDds& owner, Route route) : writer_(owner.make_writer(route)) {}

        bool connected() const {
            dds::PublicationMatchedStatus status;
            check(writer_.get_publication_matched_status(status), "get_publication_matched_status");
            return status.current_count > 0;
        }

        void send(std::uint64_t counter) {
            void* sample = nullptr;
            check(writer_.loan_sample(sample), "loan_sample");
            fill(sample, counter);
            // A full history refuses the sample, which stays on loan.
            Code code = Code::RETCODE_TIMEOUT;
            while (code == Code::RETCODE_TIMEOUT) code = writer_.write(sample, dds::HANDLE_NIL);
            check(code, "write");
        }

    private:
        dds::DataWriter& writer_;
    };

    class Reader {
    public:
        Reader(FastDds& owner, Route route) : reader_(owner.make_reader(route)) {}

        bool connected() const {
            dds::SubscriptionMatchedStatus status;
            check(reader_.get_subscription_matched_status(status),
                  "get_subscription_matched_status");
            return status.current_count > 0;
        }

        bool poll(std::uint64_t& counter) { return yield_unless(take(counter)); }

        std::uint64_t wait() {
            std::uint64_t counter = 0;
            while (!take(counter)) reader_.wait_for_unread_message({1, 0});
            return counter;
        }

    private:
        bool take(std::uint64_t& counter) {
            const Code code = reader_.take(samples_, infos_, 1);
            if (code == Code::RETCODE_NO_DATA) return false;
            check(code, "take");
            const bool valid = infos_[0].valid_data;
            if (valid) counter = counter_in(samples_.buffer()[0]);
            check(reader_.return_loan(samples_, infos_), "return_loan");
            return valid;
        }

        dds::DataReader& reader_;
        dds::LoanableSequence<char> samples_;
        dds::SampleInfoSeq infos_;
    };

private:
    /// Best effort needs no acknowledgements, and loses nothing while the queue has room.
    template <class Qos>
    Qos endpoint_qos() const {
        const bool reliable = settings_.lossless || settings_.history > 0;
        const auto depth = static_cast<std::int32_t>(settings_.depth);
        Qos qos;
        qos.reliability().kind =
            reliable ? dds::RELIABLE_RELIABILITY_QOS : dds::BEST_EFFORT_RELIABILITY_QOS;
        qos.reliability().max_blocking_time = {10, 0};
        qos.durability().kind = settings_.history > 0 ? dds::TRANSIENT_LOCAL_DURABILITY_QOS
                                                      : dds::VOLATILE_DURABILITY_QOS;
        qos.history().kind =
            settings_.lossless ? dds::KEEP_ALL_HISTORY_QOS : dds::KEEP_LAST_HISTORY_QOS;
        qos.history().depth = depth;
        qos.resource_limits().max_instances = 1;
        qos.resource_limits().max_samples = depth;
        qos.resource_limits().max_samples_per_instance = depth;
        qos.resource_limits().allocated_samples = depth;
        // A take acknowledges a sample that is still on loan. Spares keep it from early reuse.
        if (settings_.lossless) qos.resource_limits().extra_samples = depth;
        qos.endpoint().history_memory_policy = rtps::PREALLOCATED_MEMORY_MODE;
        // `on` fails where the default would fall back to the transport.
        if (settings_.zero_copy) {
            qos.data_sharing().on("");
        } else {
            qos.data_sharing().off();
        }
        return qos;
    }

    dds::Topic* make_topic(Route route) {
        return &created(
            participant_->create_topic(name_of(route), "PlainBytes", dds::TOPIC_QOS_DEFAULT),
            "topic");
    }

    dds::DataWriter& make_writer(Route route) {
        auto qos = endpoint_qos<dds::DataWriterQos>();
        qos.publish_mode().kind = dds::SYNCHRONOUS_PUBLISH_MODE;
        // The default delays, of up to seconds, suit a network.
        qos.reliable_writer_qos().times.initialHeartbeatDelay = {0, 0};
        qos.reliable_writer_qos().times.heartbeatPeriod = {0, 1'000'000};
        qos.reliable_writer_qos().times.nackResponseDelay = {0, 0};
        auto& publisher =
            created(participant_->create_publisher(dds::PUBLISHER_QOS_DEFAULT), "publisher");
        return created(publisher.create_datawriter(make_topic(route), qos), "writer");
    }

    dds::DataReader& make_reader(Route route) {
        auto qos = endpoint_qos<dds::DataReaderQos>();
        qos.reliable_reader_qos().times.initialAcknackDelay = {0, 0};
        qos.reliable_reader_qos().times.heartbeatResponseDelay = {0, 0};
        auto& subscriber =
            created(participant_->create_subscriber(dds::SUBSCRIBER_QOS_DEFAULT), "subscriber");
        return created(subscriber.create_datareader(make_topic(route), qos), "reader");
    }

    Settings settings_;
    dds::DomainParticipant* participant_ = nullptr;
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    using namespace bench;
    return run<FastDds>(
        argc, argv,
        {{"start-up", measure_start_up<FastDds>}, {"newcomer", play_newcomer<FastDds>}});
}
