// A participant for the tests to look at. It takes its steps in order, says "ready", and leaves
// when its input ends. Until then each line of input holds more steps, and is answered "done".
//
//     member NAME [STEP...]
//
//     publish TOPIC TYPE          publishes 3 slices of 100 bytes, with a history of 2
//     subscribe TOPIC             starts with that history, and holds the first sample
//
//     offer TOPIC KIND            a publisher of bytes; KIND is plain, never_block or withdrawn
//     offer-reading TOPIC         a publisher of `Reading` with a `Stamp` header
//     segment NAME                where the publishers after this step loan from
//     send COUNT SIZE             publishes on the last publisher; each byte is its offset
//     loan COUNT SIZE             tries that many loans on it, and keeps them
//     await TOPIC KIND DEPTH      a subscriber of bytes; KIND is keep_latest or lossless
//     expect TOPIC MS             a subscriber with that deadline, which waits until it is missed
//     await-reading TOPIC         a subscriber of `Reading`
//     take                        holds the last subscriber's next sample, and prints its address
//     overtake                    tries to take one more
//     overflow                    publishes until that times out
//     relay MS                    takes the next sample, holds it that long, and releases it
//     serve NAME                  a server
//     call NAME                   a client, which fills the server's queue if there is one
//     notify NAME                 a notifier, which sends one event
//     listen NAME                 an event subscriber
//     churn                       says "ready", then creates and closes endpoints for ever

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <iterator>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <floe/floe.hpp>

struct Reading {
    std::uint32_t values[2];
};

struct Stamp {
    std::uint32_t time;
};

namespace {

using Words = std::vector<std::string>;

class Member {
public:
    explicit Member(const std::string& name) : self_(floe::Participant::join(name).value()) {}

    void perform(Words words) {
        words_ = std::move(words);
        for (next_ = 0; next_ < words_.size();) step(word());
    }

private:
    std::string word() { return words_.at(next_++); }
    std::uint32_t number() { return static_cast<std::uint32_t>(std::stoul(word())); }

    template <class Handle>
    Handle& keep(floe::Result<Handle> made) {
        const auto handle = std::make_shared<Handle>(std::move(made).value());
        kept_.push_back(handle);
        return *handle;
    }

    void step(const std::string& verb) {
        if (verb == "publish") return publish();
        if (verb == "subscribe") return subscribe();
        if (verb == "offer") return offer();
        if (verb == "send") return send();
        if (verb == "loan") return loan();
        if (verb == "await") return await();
        if (verb == "take") return take();
        if (verb == "call") return call();
        if (verb == "churn") return churn();
        if (verb == "segment") {
            segment_ = word();
        } else if (verb == "offer-reading") {
            out_ = &keep(self_.untyped_publisher(word(), floe::sample_type<Reading, Stamp>()));
        } else if (verb == "await-reading") {
            keep(self_.subscriber<Reading, Stamp>(word(), floe::keep_latest(4)));
        } else if (verb == "expect") {
            const std::string topic = word();
            in_ = &keep(self_.untyped_subscriber(topic, floe::keep_latest(1),
                                                 {0, 8, std::chrono::milliseconds(number())}));
            while (in_->take(floe::forever)) {
            }
        } else if (verb == "overtake") {
            static_cast<void>(in_->take());
        } else if (verb == "overflow") {
            while (out_->publish(nullptr, 0)) {
            }
        } else if (verb == "relay") {
            const auto sample = in_->take(floe::forever).value();
            std::this_thread::sleep_for(std::chrono::milliseconds(number()));
        } else if (verb == "serve") {
            keep(self_.server<Stamp, Reading>(word(), {queue, 16, 8, {}}));
        } else if (verb == "notify") {
            keep(self_.notifier(word())).notify();
        } else if (verb == "listen") {
            keep(self_.event_subscriber(word()));
        } else {
            throw std::invalid_argument("no such step: " + verb);
        }
    }

    void publish() {
        floe::PublisherOptions options;
        options.history = 2;
        const std::string topic = word();
        out_ = &keep(self_.untyped_publisher(topic, {{word(), 4, 4, 7}, true, {}}, options));
        const std::byte payload[100] = {};
        for (int i = 0; i < 3; ++i) out_->publish(payload, sizeof payload).value();
    }

    void subscribe() {
        floe::SubscriberOptions options;
        options.history = 2;
        in_ = &keep(self_.untyped_subscriber(word(), floe::keep_latest(4), options));
        if (auto sample = in_->take()) keep(std::move(sample));
    }

    void offer() {
        const std::string topic = word();
        const std::string kind = word();
        floe::PublisherOptions options;
        options.max_loans = floe::max_handles;
        options.never_block = kind == "never_block";
        options.offered = kind != "withdrawn";
        options.segment = segment_;
        out_ = &keep(self_.untyped_publisher(topic, floe::sample_type<std::byte[]>(), options));
    }

    void send() {
        const std::uint32_t count = number();
        std::vector<std::byte> payload(number());
        for (std::size_t i = 0; i < payload.size(); ++i) payload[i] = static_cast<std::byte>(i);
        for (std::uint32_t i = 0; i < count; ++i) {
            out_->publish(payload.data(), payload.size()).value();
        }
    }

    void loan() {
        const std::uint32_t count = number();
        const std::uint32_t size = number();
        for (std::uint32_t i = 0; i < count; ++i) {
            if (auto loaned = out_->loan(size)) keep(std::move(loaned));
        }
    }

    void await() {
        const std::string topic = word();
        const bool lossless = word() == "lossless";
        in_ = &keep(self_.untyped_subscriber(topic, {lossless, number()}));
    }

    void take() {
        const auto& sample = keep(in_->take(floe::forever));
        std::cout << "address " << reinterpret_cast<std::uintptr_t>(sample.data()) << '\n';
    }

    void call() {
        auto& client = keep(self_.client<Stamp, Reading>(word()));
        for (std::uint32_t i = 0; i < queue; ++i) {
            if (auto pending = client.send(Stamp{i})) keep(std::move(pending));
        }
    }

    // A stop mostly lands at a system call. With another participant's notifier on the name there
    // is one inside the registry mutex, to ask whether that participant lives.
    [[noreturn]] void churn() {
        const auto notifier = floe::Participant::join("notifier").value().notifier("churn").value();
        std::cout << "ready" << std::endl;
        for (;;) static_cast<void>(self_.event_subscriber("churn"));
    }

    static constexpr std::uint32_t queue = 2;

    floe::Participant self_;
    std::vector<std::shared_ptr<void>> kept_;
    floe::UntypedPublisher* out_ = nullptr;
    floe::UntypedSubscriber* in_ = nullptr;
    std::string segment_;
    Words words_;
    std::size_t next_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
    const Words words(argv + 1, argv + argc);
    Member member(words.at(0));
    member.perform(Words(words.begin() + 1, words.end()));
    std::cout << "ready" << std::endl;
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream in(line);
        member.perform(Words(std::istream_iterator<std::string>(in), {}));
        std::cout << "done" << std::endl;
    }
}
