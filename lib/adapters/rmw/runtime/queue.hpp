#pragma once

#include <cstring>
#include <memory>

#include <floe/participant.hpp>

#include "messages/cdr.hpp"
#include "runtime/deadline.hpp"

namespace floe::ros {

/// A message, a request or a response that has been received.
struct Message {
    /// How the bytes are to be read.
    enum class Form : std::uint8_t { serialized, plain, foreign };

    Bytes bytes;  ///< They lie in one of the last three, and stay where they are.
    Form form = Form::serialized;
    Id publisher = 0;
    std::uint64_t sequence = 0;
    Time sent;
    Time expiry = never;
    Skipped skipped;
    Call call{};

    UntypedSample sample;
    Request<std::byte[]> call_sample;
    std::unique_ptr<std::byte[]> copy;

    /// Moves the bytes to the heap, and gives the chunk back.
    void detach() {
        copy.reset(new std::byte[bytes.size()]);  // Not zeroed first.
        std::memcpy(copy.get(), bytes.data(), bytes.size());
        bytes = {copy.get(), bytes.size()};
        sample.reset();
        call_sample.reset();
    }
};

/// One of floe's receiving endpoints. One thread uses it at a time.
class Queue {
public:
    virtual ~Queue() = default;

    virtual Result<void> take(Message& message) = 0;
    virtual std::size_t unread() const = 0;
    virtual std::uint64_t lost() const = 0;
    /// How many more messages it has found to be missing, though floe has skipped none.
    virtual std::uint64_t take_shortfall() { return 0; }

    virtual Result<void> attach(floe::WaitSet& set, std::uint64_t tag) = 0;
    virtual Result<void> attach(Listener& listener, const std::function<void()>& on_arrival) = 0;
    virtual void detach(floe::WaitSet& set) = 0;
};

/// What is the same for a subscriber, a server and a client.
template <class Endpoint>
class QueueOf : public Queue {
public:
    explicit QueueOf(Endpoint opened) : endpoint(std::move(opened)) {}

    std::size_t unread() const override { return endpoint.unread(); }
    std::uint64_t lost() const override { return endpoint.lost(); }

    Result<void> attach(floe::WaitSet& set, std::uint64_t tag) override {
        return set.attach(endpoint, tag);
    }
    Result<void> attach(Listener& listener, const std::function<void()>& on_arrival) override {
        return listener.attach(endpoint, on_arrival, Report::on_arrival);
    }
    void detach(floe::WaitSet& set) override { set.detach(endpoint); }

    Endpoint endpoint;
};

/// Of a server or a client.
template <class Endpoint>
class CallQueue final : public QueueOf<Endpoint> {
public:
    using QueueOf<Endpoint>::QueueOf;

    Result<void> take(Message& message) override {
        auto taken = this->endpoint.take();
        if (!taken) return taken.error();
        message.call_sample = std::move(*taken);
        message.bytes = {message.call_sample.data(), message.call_sample.size()};
        message.publisher = message.call_sample.publisher();
        message.call = message.call_sample.header();
        return {};
    }
};

}  // namespace floe::ros
