// Eclipse iceoryx through its untyped API, which is its leanest. iox-roudi must be running.

#include <cstdint>
#include <cstring>
#include <deque>
#include <optional>
#include <string>

#include <iceoryx_hoofs/log/logmanager.hpp>
#include <iceoryx_posh/popo/untyped_client.hpp>
#include <iceoryx_posh/popo/untyped_publisher.hpp>
#include <iceoryx_posh/popo/untyped_server.hpp>
#include <iceoryx_posh/popo/untyped_subscriber.hpp>
#include <iceoryx_posh/popo/wait_set.hpp>
#include <iceoryx_posh/runtime/posh_runtime.hpp>

#include "measures.hpp"

namespace bench {
namespace {

class Iceoryx {
public:
    explicit Iceoryx(const Settings& settings)
        : bytes_(static_cast<std::uint32_t>(settings.bytes)), sleeping_(settings.sleeping) {
        subscriber_options_.queueCapacity = settings.depth;
        publisher_options_.historyCapacity = settings.history;
        subscriber_options_.historyRequest = settings.history;
        if (settings.lossless) {
            publisher_options_.subscriberTooSlowPolicy =
                iox::popo::ConsumerTooSlowPolicy::WAIT_FOR_CONSUMER;
            subscriber_options_.queueFullPolicy = iox::popo::QueueFullPolicy::BLOCK_PRODUCER;
        }
    }

    void join(Side side) {
        iox::log::LogManager::GetLogManager().SetDefaultLogLevel(
            iox::log::LogLevel::kError, iox::log::LogLevelOutput::kHideLogLevel);
        iox::runtime::PoshRuntime::initRuntime(
            iox::RuntimeName_t(iox::cxx::TruncateToCapacity, std::string(name_of(side))));
    }

    class Writer {
    public:
        Writer(Iceoryx& owner, Route route, std::uint32_t lane = 0)
            : publisher_(service(route, lane), owner.publisher_options_), bytes_(owner.bytes_) {}

        bool connected() const { return publisher_.hasSubscribers(); }

        void send(std::uint64_t counter) {
            auto loan = publisher_.loan(bytes_);
            if (loan.has_error()) fail_with("loan", loan.get_error());
            fill(loan.value(), counter);
            publisher_.publish(loan.value());
        }

    private:
        iox::popo::UntypedPublisher publisher_;
        std::uint32_t bytes_;
    };

    class Reader {
    public:
        Reader(Iceoryx& owner, Route route)
            : subscriber_(service(route), owner.subscriber_options_) {
            // An attached wait set costs the publisher a notification, so a poller has none.
            if (!owner.sleeping_) return;
            const auto attached = wait_set_.emplace().attachEvent(
                subscriber_, iox::popo::SubscriberEvent::DATA_RECEIVED);
            if (attached.has_error()) fail_with("attachEvent", attached.get_error());
        }

        bool connected() const {
            return subscriber_.getSubscriptionState() == iox::SubscribeState::SUBSCRIBED;
        }

        bool poll(std::uint64_t& counter) {
            auto sample = subscriber_.take();
            if (sample.has_error()) {
                if (sample.get_error() == iox::popo::ChunkReceiveResult::NO_CHUNK_AVAILABLE) {
                    return false;
                }
                fail_with("take", sample.get_error());
            }
            counter = counter_in(sample.value());
            subscriber_.release(sample.value());
            return true;
        }

        std::uint64_t wait() {
            if (!wait_set_) fail("only a sleeping reader can wait");
            std::uint64_t counter = 0;
            while (!poll(counter)) wait_set_->wait();
            return counter;
        }

    private:
        iox::popo::UntypedSubscriber subscriber_;
        std::optional<iox::popo::WaitSet<>> wait_set_;
    };

    class Selector {
    public:
        Selector(Iceoryx& owner, Route route, std::uint32_t sources) {
            for (std::uint32_t lane = sources; lane-- > 0;) {
                subscribers_.emplace_back(service(lane == 0 ? route : Route::out, lane),
                                          owner.subscriber_options_);
                // A state, not an event, so that it is level-triggered like floe's.
                const auto attached = wait_set_.attachState(
                    subscribers_.back(), iox::popo::SubscriberState::HAS_DATA, lane);
                if (attached.has_error()) fail_with("attachState", attached.get_error());
            }
        }

        void await() {
            while (true) {
                const auto ready = wait_set_.wait();
                // A notification can come after its sample was taken, and then wakes for nothing.
                if (ready.empty()) continue;
                if (ready.size() == 1 && ready[0]->getNotificationId() == 0) return;
                fail("a wrong source was ready");
            }
        }

        std::uint64_t wait() {
            await();
            auto sample = subscribers_.back().take();
            if (sample.has_error()) fail_with("take", sample.get_error());
            const std::uint64_t counter = counter_in(sample.value());
            subscribers_.back().release(sample.value());
            return counter;
        }

    private:
        std::deque<iox::popo::UntypedSubscriber> subscribers_;
        iox::popo::WaitSet<> wait_set_;
    };

    class Client {
    public:
        explicit Client(Iceoryx& owner) : client_(service(Route::out)), bytes_(owner.bytes_) {}

        bool connected() const {
            return client_.getConnectionState() == iox::ConnectionState::CONNECTED;
        }

        std::uint64_t call(std::uint64_t counter) {
            auto loan = client_.loan(bytes_, alignof(std::uint64_t));
            if (loan.has_error()) fail_with("loan", loan.get_error());
            fill(loan.value(), counter);
            const auto sent = client_.send(loan.value());
            if (sent.has_error()) fail_with("send", sent.get_error());
            const void* response =
                poll_for(client_, iox::popo::ChunkReceiveResult::NO_CHUNK_AVAILABLE);
            const std::uint64_t answer = counter_in(response);
            client_.releaseResponse(response);
            return answer;
        }

    private:
        iox::popo::UntypedClient client_;
        std::uint32_t bytes_;
    };

    class Server {
    public:
        explicit Server(Iceoryx& owner) : server_(service(Route::out)), bytes_(owner.bytes_) {}

        std::uint64_t serve() {
            const void* request =
                poll_for(server_, iox::popo::ServerRequestResult::NO_PENDING_REQUESTS);
            const std::uint64_t counter = counter_in(request);
            auto loan = server_.loan(iox::popo::RequestHeader::fromPayload(request), bytes_,
                                     alignof(std::uint64_t));
            if (loan.has_error()) fail_with("loan", loan.get_error());
            fill(loan.value(), counter);
            const auto sent = server_.send(loan.value());
            if (sent.has_error()) fail_with("send", sent.get_error());
            server_.releaseRequest(request);
            return counter;
        }

    private:
        iox::popo::UntypedServer server_;
        std::uint32_t bytes_;
    };

private:
    template <class Port, class Error>
    static const void* poll_for(Port& port, Error nothing_yet) {
        for (;; relax()) {
            auto taken = port.take();
            if (!taken.has_error()) return taken.value();
            if (taken.get_error() != nothing_yet) fail_with("take", taken.get_error());
        }
    }

    static iox::capro::ServiceDescription service(Route route, std::uint32_t lane = 0) {
        return {"bench", "pair",
                iox::capro::IdString_t(iox::cxx::TruncateToCapacity, name_of(route, lane))};
    }

    template <class Error>
    [[noreturn]] static void fail_with(const char* call, Error error) {
        fail(std::string(call) + " failed with error " + std::to_string(static_cast<int>(error)));
    }

    std::uint32_t bytes_;
    bool sleeping_;
    iox::popo::PublisherOptions publisher_options_;
    iox::popo::SubscriberOptions subscriber_options_;
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    using namespace bench;
    return run<Iceoryx>(argc, argv,
                        {{"call", in_pair<Iceoryx, measure_call<Iceoryx>>},
                         {"wait", in_pair<Iceoryx, measure_wait<Iceoryx>>},
                         {"start-up", measure_start_up<Iceoryx>},
                         {"newcomer", play_newcomer<Iceoryx>}});
}
