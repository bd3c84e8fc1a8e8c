#pragma once

#include <glob.h>
#include <unistd.h>

#include <future>
#include <random>
#include <test_msgs.hpp>

#include <test_msgs/msg/detail/arrays__rosidl_typesupport_introspection_c.h>
#include <test_msgs/msg/detail/basic_types__rosidl_typesupport_introspection_c.h>
#include <test_msgs/msg/detail/multi_nested__rosidl_typesupport_introspection_c.h>
#include <test_msgs/msg/detail/strings__rosidl_typesupport_introspection_c.h>
#include <test_msgs/msg/detail/w_strings__rosidl_typesupport_introspection_c.h>
#include <rosidl_typesupport_introspection_cpp/message_type_support_decl.hpp>
#include <rosidl_typesupport_introspection_cpp/service_type_support_decl.hpp>

#include "runtime/client.hpp"
#include "runtime/publisher.hpp"
#include "runtime/service.hpp"
#include "runtime/subscription.hpp"
#include "runtime/wait_set.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"

#define TYPE_IN_C(name)                                                        \
    floe::ros::MessageType(*ROSIDL_TYPESUPPORT_INTERFACE__MESSAGE_SYMBOL_NAME( \
        rosidl_typesupport_introspection_c, test_msgs, msg, name)())

namespace floe::ros {

using namespace std::chrono_literals;
using namespace test_msgs::msg;
using test::Child;
using test::eventually;
using test::patience;
using test::Steps;
using test::verify;

template <class Message>
MessageType cpp_type() {
    return MessageType(*field::get_message_type_support_handle<Message>());
}

template <class Kind>
ServiceType service_type() {
    return ServiceType::of(*field::get_service_type_support_handle<Kind>());
}

inline Qos keep_last(std::uint64_t depth) {
    Qos qos;
    qos.depth = depth;
    return qos;
}

inline Qos keep_all() {
    Qos qos;
    qos.keep_all = true;
    return qos;
}

inline Qos latched(Qos qos) {
    qos.transient_local = true;
    return qos;
}

inline BasicTypes numbered(int number) {
    BasicTypes message;
    message.int32_value = number;
    return message;
}

inline void publish_numbers(Publisher& publisher, int from, int to) {
    for (int number = from; number < to; ++number) {
        const BasicTypes message = numbered(number);
        publisher.publish(&message);
    }
}

inline std::vector<int> take_numbers(Subscription& subscription) {
    std::vector<int> found;
    for (BasicTypes message; subscription.take(&message);) found.push_back(message.int32_value);
    return found;
}

inline std::vector<int> numbers(int from, int to) {
    std::vector<int> all;
    for (int number = from; number < to; ++number) all.push_back(number);
    return all;
}

/// A domain that belongs to one test. Declare it first: at its end it checks that nothing is left.
/// Start children before the first node, which starts threads.
class RosDomain {
public:
    RosDomain() = default;
    RosDomain(const RosDomain&) = delete;
    RosDomain& operator=(const RosDomain&) = delete;
    ~RosDomain() {
        context();  // It clears away what killed processes left.
        glob_t left;
        CHECK(glob(("/dev/shm/floe." + name + "*").c_str(), 0, nullptr, &left) == GLOB_NOMATCH);
        globfree(&left);
    }

    std::shared_ptr<Context> context() {
        const auto warn = [this](std::string_view text) {
            const std::lock_guard lock(mutex_);
            warnings_.append(text).append("\n");
        };
        return std::make_shared<Context>(Context::Options{name, "test", "/", warn});
    }
    /// In a context of its own.
    Node node(const std::string& label = "node") { return {context(), {label, "/"}}; }

    bool has_warned(const std::string& words) {
        const std::lock_guard lock(mutex_);
        return warnings_.find(words) != std::string::npos;
    }

    const std::string name =
        "ros-test-" + std::to_string(getpid()) + '-' + std::to_string(std::random_device()());

private:
    std::mutex mutex_;
    std::string warnings_;
};

inline bool becomes_ready(const Node& node, Waitable& waitable, Duration timeout = patience) {
    std::vector<Waitable*> all{&waitable};
    return node.context()->borrow_wait_set()->wait(all, timeout);
}

/// Holds up a context's monitor while it exists, as a busy machine or a large graph does.
class Stall {
public:
    explicit Stall(const Node& node) : watch_(std::make_shared<Blocker>()) {
        watch_->ended = end_.get_future();
        auto begun = watch_->begun.get_future();
        node.context()->monitor().add("stall", watch_);
        REQUIRE(begun.wait_for(patience) == std::future_status::ready);
    }

private:
    struct Blocker final : Watch {
        void review(const Entities&) override {
            begun.set_value();
            ended.wait();
        }
        Time check(Time, floe::WaitSet&) override { return never; }

        std::promise<void> begun;
        std::future<void> ended;
    };

    std::shared_ptr<Blocker> watch_;
    std::promise<void> end_;  ///< Its destruction ends the wait.
};

/// Waits for its next change.
inline Status::Values next_status(const Node& node, Status& status) {
    REQUIRE(becomes_ready(node, status));
    return status.take();
}

/// Waits until the subscription counts so many publishers that are alive, and so many that are not.
inline void await_liveliness(const Node& node, Subscription& subscription, int alive,
                             int not_alive) {
    for (;;) {
        const Status::Values values = next_status(node, subscription.liveliness_changed());
        if (values.count.total == alive && values.second.total == not_alive) return;
    }
}

}  // namespace floe::ros
