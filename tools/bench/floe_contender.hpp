#pragma once

// floe as a user gets it: the public API of the shared library, with default options.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "floe/floe.hpp"
#include "harness.hpp"

namespace bench {

inline void expect(const floe::Error& error, floe::Errc harmless) {
    if (error.code() != harmless) fail(error.message());
}

class Floe {
public:
    explicit Floe(const Settings& settings)
        : bytes_(settings.bytes),
          delivery_(settings.lossless ? floe::lossless(settings.depth)
                                      : floe::keep_latest(settings.depth)) {
        publisher_options_.history = settings.history;
        subscriber_options_.history = settings.history;
    }

    void join(Side side) { participant_ = floe::Participant::join(name_of(side)).value(); }

    class Writer {
    public:
        Writer(Floe& owner, Route route, std::uint32_t lane = 0)
            : publisher_(owner.participant()
                             .publisher<std::byte[]>(name_of(route, lane), owner.publisher_options_)
                             .value()),
              bytes_(owner.bytes_) {}

        bool connected() const { return publisher_.subscriber_count() > 0; }

        void send(std::uint64_t counter) {
            auto loan = publisher_.loan(bytes_);
            fill(loan->data(), counter);
            // A busy machine can hold the reader up for longer than the default `max_block`.
            while (true) {
                // NOLINTNEXTLINE(bugprone-use-after-move): a failed publish leaves the loan here.
                const auto published = publisher_.publish(std::move(*loan));
                if (published) return;
                expect(published.error(), floe::Errc::timed_out);
            }
        }

    private:
        floe::Publisher<std::byte[]> publisher_;
        std::size_t bytes_;
    };

    class Reader {
    public:
        Reader(Floe& owner, Route route) : subscriber_(owner.subscribe(route, 0)) {}

        bool connected() const { return subscriber_.publisher_count() > 0; }

        bool poll(std::uint64_t& counter) {
            const auto sample = subscriber_.take();
            if (!sample) {
                expect(sample.error(), floe::Errc::empty);
                return false;
            }
            counter = counter_in(sample->data());
            return true;
        }

        std::uint64_t wait() {
            const auto sample = subscriber_.take(floe::forever);
            return counter_in(sample->data());
        }

    private:
        floe::Subscriber<std::byte[]> subscriber_;
    };

    class Selector {
    public:
        Selector(Floe& owner, Route route, std::uint32_t sources)
            : wait_set_(owner.participant().wait_set().value()) {
            for (std::uint32_t lane = sources; lane-- > 0;) {
                subscribers_.push_back(owner.subscribe(lane == 0 ? route : Route::out, lane));
                wait_set_.attach(subscribers_.back(), lane).value();
            }
        }

        void await() {
            const auto ready = wait_set_.wait();
            if (ready->size() != 1 || ready->begin()->tag != 0) fail("a wrong source was ready");
        }

        std::uint64_t wait() {
            await();
            const auto sample = subscribers_.back().take();
            return counter_in(sample->data());
        }

    private:
        std::vector<floe::Subscriber<std::byte[]>> subscribers_;
        floe::WaitSet wait_set_;
    };

    class Client {
    public:
        explicit Client(Floe& owner)
            : client_(owner.participant().client<Message, Message>("echo").value()) {}

        bool connected() { return client_.wait_for_server(std::chrono::seconds(0)).has_value(); }

        std::uint64_t call(std::uint64_t counter) {
            auto loan = client_.loan();
            fill(loan->data(), counter);
            auto pending = client_.send(std::move(*loan));
            for (;; relax()) {
                const auto response = pending->take();
                if (response) return counter_in(response->data());
                expect(response.error(), floe::Errc::empty);
            }
        }

    private:
        floe::Client<Message, Message> client_;
    };

    class Server {
    public:
        explicit Server(Floe& owner)
            : server_(owner.participant().server<Message, Message>("echo").value()) {}

        std::uint64_t serve() {
            for (;; relax()) {
                const auto request = server_.take();
                if (!request) {
                    expect(request.error(), floe::Errc::empty);
                    continue;
                }
                const std::uint64_t counter = counter_in(request->data());
                auto loan = server_.loan(*request);
                fill(loan->data(), counter);
                server_.respond(std::move(*loan)).value();
                return counter;
            }
        }

    private:
        floe::Server<Message, Message> server_;
    };

    const floe::Participant& participant() const {
        if (!participant_) fail("an endpoint needs join() first");
        return *participant_;
    }

private:
    floe::Subscriber<std::byte[]> subscribe(Route route, std::uint32_t lane) const {
        return participant()
            .subscriber<std::byte[]>(name_of(route, lane), delivery_, subscriber_options_)
            .value();
    }

    std::size_t bytes_;
    floe::Delivery delivery_;
    floe::PublisherOptions publisher_options_;
    floe::SubscriberOptions subscriber_options_;
    std::optional<floe::Participant> participant_;
};

}  // namespace bench
