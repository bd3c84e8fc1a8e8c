// One side of a measurement, in plain rclcpp: floe-ros-peer lead|follow|copy CASE SECONDS
//
// The side that measures prints its median in nanoseconds. The other runs until it is ended.

#include <algorithm>
#include <cstring>
#include <iostream>
#include <map>

#include <floe_ros_bench/msg/frame1080.hpp>
#include <floe_ros_bench/msg/frame4k.hpp>
#include <floe_ros_bench/msg/small.hpp>
#include <rclcpp/rclcpp.hpp>
#include <sensor_msgs/msg/image.hpp>
#include <std_msgs/msg/string.hpp>
#include <std_srvs/srv/set_bool.hpp>

namespace {

using namespace std::chrono_literals;
using floe_ros_bench::msg::Frame1080;
using floe_ros_bench::msg::Frame4k;
using floe_ros_bench::msg::Small;
using Clock = std::chrono::steady_clock;
using Nanoseconds = std::int64_t;

Nanoseconds now() {
    return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

/// Prints the median of what `trial` returns, less the first quarter.
template <class Trial>
void report(double seconds, Trial trial) {
    std::vector<Nanoseconds> times;
    for (const auto end = Clock::now() + std::chrono::duration<double>(seconds);
         times.size() < 16 || Clock::now() < end;)
        times.push_back(trial());
    times.erase(times.begin(), times.begin() + static_cast<std::ptrdiff_t>(times.size() / 4));
    std::sort(times.begin(), times.end());
    std::cout << times[times.size() / 2] << std::endl;
}

class Peer {
public:
    Peer(bool leads, double seconds)
        : leads_(leads),
          seconds_(seconds),
          node_(rclcpp::Node::make_shared(leads ? "leader" : "follower")) {
        executor_.add_node(node_);
    }

    /// Half the time that a message takes there and back.
    template <class Message>
    void ping_pong(const Message& message) {
        const auto out = node_->create_publisher<Message>(leads_ ? "there" : "back", 10);
        const auto in = node_->create_subscription<Message>(leads_ ? "back" : "there", 10,
                                                            [&](const Message& taken) {
                                                                if (!leads_) out->publish(taken);
                                                                answered_at_ = now();
                                                            });
        exchange([&] { out->publish(message); }, 2);
    }

    /// From the start of `send` to the follower's callback, whose time comes back in a small
    /// message.
    template <class Message, class Send>
    void one_way(Send send) {
        if (!leads_) {
            const auto out = node_->create_publisher<Small>("back", 10);
            const auto in = node_->create_subscription<Message>(
                "there", 1, [&](const std::shared_ptr<const Message> /*taken*/) {
                    Small answer;
                    answer.sent_at = now();
                    out->publish(answer);
                });
            return executor_.spin();
        }
        const auto out = node_->create_publisher<Message>("there", 1);
        const auto in = node_->create_subscription<Small>(
            "back", 10, [&](const Small& answer) { answered_at_ = answer.sent_at; });
        exchange([&] { send(*out); }, 1);
    }

    void image(std::uint32_t width, std::uint32_t height) {
        sensor_msgs::msg::Image image;
        image.width = width;
        image.height = height;
        image.step = 3 * width;
        image.encoding = "rgb8";
        if (leads_) image.data.assign(std::size_t{image.step} * height, 1);
        one_way<sensor_msgs::msg::Image>([&](auto& out) { out.publish(image); });
    }

    /// Only the stamp is written.
    template <class Message>
    void loan() {
        one_way<Message>([](auto& out) {
            auto loaned = out.borrow_loaned_message();
            loaned.get().sent_at = now();
            out.publish(std::move(loaned));
        });
    }

    /// A whole call.
    void call() {
        using Service = std_srvs::srv::SetBool;
        if (!leads_) {
            const auto service = node_->create_service<Service>(
                "call", [](const Service::Request::SharedPtr request,
                           const Service::Response::SharedPtr response) {
                    response->success = request->data;
                });
            return executor_.spin();
        }
        const auto client = node_->create_client<Service>("call");
        const auto request = std::make_shared<Service::Request>();
        exchange(
            [&] {
                client->async_send_request(
                    request, [&](rclcpp::Client<Service>::SharedFuture) { answered_at_ = now(); });
            },
            1);
    }

    /// The follower talks once a millisecond. The leader prints how long after `since` it
    /// hears the first.
    void start(Nanoseconds since) {
        if (!leads_) {
            const auto out = node_->create_publisher<Small>("there", 10);
            const auto timer = node_->create_wall_timer(1ms, [&] { out->publish(Small()); });
            std::cout << "talking" << std::endl;
            return executor_.spin();
        }
        const auto in = node_->create_subscription<Small>(
            "there", 10, [&](const Small& /*taken*/) { answered_at_ = now(); });
        while (answered_at_ == 0) executor_.spin_once();
        std::cout << answered_at_ - since << std::endl;
    }

private:
    template <class Send>
    void exchange(Send send, Nanoseconds legs) {
        if (!leads_) return executor_.spin();
        // Until the two have met, and then until the answers to those tries have come.
        for (; answered_at_ == 0; spin_for(200ms)) send();
        spin_for(300ms);
        report(seconds_, [&] {
            answered_at_ = 0;
            const Nanoseconds start = now();
            for (send(); answered_at_ == 0;) executor_.spin_once();
            return (answered_at_ - start) / legs;
        });
    }

    void spin_for(Clock::duration length) {
        for (const auto end = Clock::now() + length; Clock::now() < end;) executor_.spin_once(10ms);
    }

    bool leads_;
    double seconds_;
    rclcpp::Node::SharedPtr node_;
    rclcpp::executors::SingleThreadedExecutor executor_;
    Nanoseconds answered_at_ = 0;
};

/// The floor for an image: two copies between buffers that are in memory already.
void copy_twice(std::size_t size, double seconds) {
    std::vector<char> first(size, 1);
    std::vector<char> second(size, 2);
    std::vector<char> third(size, 3);
    report(seconds, [&] {
        const Nanoseconds start = now();
        std::memcpy(second.data(), first.data(), size);
        asm volatile("" : : "r"(second.data()) : "memory");
        std::memcpy(third.data(), second.data(), size);
        asm volatile("" : : "r"(third.data()) : "memory");
        return now() - start;
    });
}

}  // namespace

int main(int count, char** arguments) {
    static const Nanoseconds before_init = now();
    const std::map<std::string, void (*)(Peer&)> cases{
        {"fixed", [](Peer& peer) { peer.ping_pong(Small()); }},
        {"string",
         [](Peer& peer) {
             peer.ping_pong(std_msgs::msg::String().set__data(std::string(64, 's')));
         }},
        {"call", [](Peer& peer) { peer.call(); }},
        {"image-1080", [](Peer& peer) { peer.image(1920, 1080); }},
        {"image-4k", [](Peer& peer) { peer.image(4096, 2160); }},
        {"loan-64", [](Peer& peer) { peer.loan<Small>(); }},
        {"loan-1080", [](Peer& peer) { peer.loan<Frame1080>(); }},
        {"loan-4k", [](Peer& peer) { peer.loan<Frame4k>(); }},
        {"start", [](Peer& peer) { peer.start(0); }},
        {"init", [](Peer& peer) { peer.start(before_init); }},
    };
    if (count != 4) return std::cerr << "usage: floe-ros-peer lead|follow|copy CASE SECONDS\n", 2;
    const std::string role = arguments[1];
    const std::string name = arguments[2];
    const double seconds = std::stod(arguments[3]);
    if (role == "copy") {
        copy_twice(name == "image-4k" ? sizeof Frame4k::data : sizeof Frame1080::data, seconds);
        return 0;
    }
    rclcpp::init(1, arguments);
    {
        Peer peer(role == "lead", seconds);
        cases.at(name)(peer);
    }
    rclcpp::shutdown();
}
