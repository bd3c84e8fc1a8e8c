// ROS topics in shm-inspect, floe-record and floe-replay.

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "messages/definition.hpp"
#include "ros/support.hpp"

namespace floe::ros {
namespace {

std::string content_of(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

/// A path that is free, and is again at the end.
struct Scratch {
    ~Scratch() { std::filesystem::remove(path); }

    std::string path = std::filesystem::temp_directory_path() /
                       ("floe-ros-" + std::to_string(std::random_device()()));
};

/// Runs the program that this variable names, in the domain.
class Tool {
public:
    Tool(const char* variable, const RosDomain& domain, std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), std::getenv(variable));
        arguments.insert(arguments.end(), {"--domain", domain.name});
        std::vector<char*> pointers(arguments.size() + 1);
        std::transform(arguments.begin(), arguments.end(), pointers.begin(),
                       [](std::string& one) { return one.data(); });
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output_.path.c_str(),
                                         O_WRONLY | O_CREAT, 0600);
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
        verify(posix_spawn(&pid_, pointers[0], &actions, nullptr, pointers.data(), environ) == 0);
        posix_spawn_file_actions_destroy(&actions);
    }
    Tool(const Tool&) = delete;
    Tool& operator=(const Tool&) = delete;
    ~Tool() {
        if (pid_ != 0 && kill(pid_, SIGKILL) == 0) waitpid(pid_, nullptr, 0);
    }

    /// Sends the signal, if any, and returns the output once it has succeeded.
    std::string finish(int signal = 0) {
        kill(pid_, signal);
        int status = -1;
        waitpid(std::exchange(pid_, 0), &status, 0);
        std::string text = content_of(output_.path);
        INFO(text);
        CHECK(status == 0);
        return text;
    }

private:
    Scratch output_;
    pid_t pid_ = 0;
};

void expect_in(const std::string& text, std::initializer_list<std::string> pieces) {
    for (const std::string& piece : pieces) {
        INFO(piece + " in " + printable(text.substr(0, 2000)));
        CHECK(text.find(piece) != std::string::npos);
    }
}

TEST_CASE("shm-inspect shows ROS topics by their names, and echo prints their fields") {
    SKIP_UNLESS(std::getenv("TEST_SHM_INSPECT") != nullptr, "built with -Dtools=false");
    RosDomain domain;
    const Node node = domain.node();
    Publisher plain(node, "/front/plain", cpp_type<Nested>(), latched({}));
    Publisher lists(node, "/front/lists", cpp_type<UnboundedSequences>(), latched({}));
    // As floe-replay does, it offers a manual lease and never renews it.
    Qos leased;
    leased.manual_liveliness = true;
    leased.lease = 1h;
    const auto played = node.context()->participant()->untyped_publisher(
        "/played", serialized_type(cpp_type<Strings>()),
        publisher_options({}, cpp_type<Strings>().name(), leased));
    Publisher live(node, "/played", cpp_type<Strings>(), leased);
    Subscription listener(node, "/played", cpp_type<Strings>(), leased);
    await_liveliness(node, listener, 2, 0);
    for (int count = 0; count < 5; ++count) live.watch().lease.renew();  // Nobody reads these.
    Nested one;
    one.basic_types_value.int16_value = -12;
    plain.publish(&one);
    UnboundedSequences many;
    many.string_values = {"left", "right"};
    many.basic_types_values = {numbered(1), numbered(77)};
    lists.publish(&many);

    const auto inspect = [&](std::vector<std::string> arguments) {
        return Tool("TEST_SHM_INSPECT", domain, std::move(arguments)).finish();
    };
    const auto echo = [&](const char* topic, const char* field) {
        return inspect({"echo", topic, "--history=1", "--count=1", "--field", field});
    };
    expect_in(inspect({"topics"}), {"/front/plain", "test_msgs::msg::Nested", "/front/lists",
                                    "test_msgs/msg/UnboundedSequences"});
    CHECK(echo("/front/plain", "basic_types_value.int16_value") == "-12\n");
    CHECK(echo("/front/lists", "basic_types_values[1].int32_value") == "77\n");
    expect_in(
        inspect({"echo", "/front/lists", "--history=1", "--count=1"}),
        {"#0 test_msgs/msg/UnboundedSequences, ", "string_values", "\"right\"", "alignment_check"});
    CHECK(inspect({"doctor"}).find(marker_prefix) == std::string::npos);
}

TEST_CASE("a recording of ROS topics is a bag, and plays into ROS nodes") {
    SKIP_UNLESS(std::getenv("TEST_RECORD") != nullptr, "built without the recording tools");
    RosDomain domain;
    const Scratch bag;
    const Node node = domain.node();
    Qos timely = keep_last(10);
    timely.deadline = timely.lease = 1h;
    timely.manual_liveliness = true;
    Strings map;
    map.string_value = "the map";
    {
        Publisher maps(node, "/map", cpp_type<Strings>(), latched({}));
        Publisher plain(node, "/plain", cpp_type<BasicTypes>(), timely);
        Publisher outer(node, "/nested", cpp_type<Nested>(), {});
        maps.publish(&map);
        Tool recorder("TEST_RECORD", domain, {"-o", bag.path, "--lossless"});
        REQUIRE(eventually([&] { return std::filesystem::exists(bag.path); }));
        publish_numbers(plain, 0, 3000);
        const Nested message;
        outer.publish(&message);
        recorder.finish(SIGINT);
    }
    expect_in(content_of(bag.path),
              {"test_msgs/msg/Strings", definition_of(cpp_type<Strings>()), "test_msgs/msg/Nested",
               definition_of(cpp_type<Nested>()), "offered_qos_profiles",
               "- history: 1\n  depth: 1\n  reliability: 1\n  durability: 1\n",
               "deadline:\n    sec: 3600\n"});
    CHECK(content_of(bag.path).find(lease_prefix) == std::string::npos);

    timely.keep_all = true;
    Subscription plain(node, "/plain", cpp_type<BasicTypes>(), timely);
    Tool("TEST_REPLAY", domain, {bag.path, "--rate=max"}).finish();
    CHECK((take_numbers(plain) == numbers(0, 3000)));

    expect_in(
        Tool("TEST_REPLAY", domain, {bag.path, "--rate=max", "--rename=/plain=flat"}).finish(),
        {"no ROS node can hear \"flat\""});

    Tool player("TEST_REPLAY", domain, {bag.path, "--rate=0.000001"});
    REQUIRE(eventually([&] {
        return !endpoints_on(node.context()->graph(), "/map", Entity::Kind::publisher).empty();
    }));
    Subscription maps(node, "/map", cpp_type<Strings>(), latched({}));
    REQUIRE(becomes_ready(node, maps.inbox()));
    Strings taken;
    CHECK((maps.take(&taken) && taken == map));
    player.finish(SIGINT);
}

/// The smallest MCAP file with one message, as another program would write a bag.
std::string foreign_bag(const std::string& type, const std::string& profiles,
                        const std::string& cdr) {
    const auto number = [](std::size_t value, std::size_t size) {
        return std::string(reinterpret_cast<const char*>(&value), size);
    };
    const auto text = [&](const std::string& bytes) { return number(bytes.size(), 4) + bytes; };
    const auto record = [&](char code, const std::string& body) {
        return code + number(body.size(), 8) + body;
    };
    const std::string magic = "\x89MCAP0\r\n";
    const std::string metadata =
        profiles.empty() ? "" : text("offered_qos_profiles") + text(profiles);
    return magic + record(1, text("ros2") + text("other")) +
           record(3, number(1, 2) + text(type) + text("ros2msg") + text("")) +
           record(4, number(1, 2) + number(1, 2) + text("/t") + text("cdr") + text(metadata)) +
           record(5, number(1, 2) + number(0, 4) + number(1, 8) + number(1, 8) + cdr) +
           record(15, number(0, 4)) + record(2, std::string(20, '\0')) + magic;
}

TEST_CASE("another program's bag plays into a subscription that takes loans") {
    SKIP_UNLESS(std::getenv("TEST_REPLAY") != nullptr, "built without the recording tools");
    const std::string profiles =
        GENERATE("", "- history: 3\n  depth: 0\n  reliability: 2\n  durability: 1\n",
                 "- history: unknown\n  depth: 0\n  durability: transient_local\n");
    const MessageType type = cpp_type<BasicTypes>();
    const BasicTypes message = numbered(9);
    std::string cdr(serialized_size(type, &message), '\0');
    serialize(type, &message, {reinterpret_cast<std::byte*>(cdr.data()), cdr.size()});
    const Scratch bag;
    std::ofstream(bag.path, std::ios::binary) << foreign_bag(type.name(), profiles, cdr);

    RosDomain domain;
    const Node node = domain.node();
    const Publisher live(node, "/t", type, {});
    Subscription in(node, "/t", type, profiles.empty() ? Qos() : latched({}));
    Tool("TEST_REPLAY", domain, {bag.path}).finish();
    void* taken = nullptr;
    REQUIRE(in.take_loaned(taken));
    CHECK(static_cast<BasicTypes*>(taken)->int32_value == 9);
}

}  // namespace
}  // namespace floe::ros
