#include "runtime/context.hpp"

#include <cstdlib>

namespace floe::ros {
namespace {

/// A node has some ten endpoints before it has any of its own, and a map or a point cloud may pass
/// the built-in pools. What is not used takes no memory.
Config roomy_config() {
    Config config = Config::builtin();
    config.limits.participants = 2048;
    config.limits.publishers = 16'384;
    config.limits.subscribers = 32'768;
    config.limits.publishers_per_topic = config.limits.subscribers_per_topic = 2048;
    if constexpr (sizeof(std::size_t) >= sizeof(std::uint64_t)) {
        for (const std::uint64_t mib : {128U, 256U, 512U, 1024U})
            config.segments.at(0).pools.push_back({mib << 20, 16});
    }
    return config;
}

/// A configuration file and a running domain both come before `roomy_config`.
Participant join_domain(const Context::Options& options) {
    const std::string name = options.program.substr(0, Participant::max_name_length);
    ParticipantOptions as_usual;
    as_usual.domain = options.domain;
    as_usual.log = options.log;
    // Among hundreds of busy nodes the registry's holder may lack a core for seconds, and ROS has
    // no way to try again.
    as_usual.registry_timeout = std::chrono::minutes(1);
    if (checked(Config::default_path(options.domain)).empty()) {
        ParticipantOptions if_running = as_usual;
        if_running.wait_for_domain = Timeout::zero();
        if (auto joined = Participant::join(name, if_running)) return std::move(*joined);
        ParticipantOptions creating = as_usual;
        creating.config = roomy_config();
        auto created = Participant::join(name, creating);
        if (created || created.error().code() != Errc::config_mismatch)
            return checked(std::move(created));
    }
    return checked(Participant::join(name, as_usual));
}

EventSubscriber announce_node(const Context& context, const NodeName& node) {
    const std::string whole = (node.space == "/" ? "" : node.space) + '/' + node.name;
    const Announcement announcement{Announcement::Kind::node, node, context.options().enclave};
    return checked(context.participant()->event_subscriber(
        (std::string(marker_prefix) + whole).substr(0, Topic::max_length), announcement.encode()));
}

}  // namespace

std::string domain_for(std::size_t ros_domain) {
    const char* given = std::getenv("FLOE_DOMAIN");
    const std::string usual = given != nullptr && *given != '\0' ? given : "default";
    return ros_domain == 0 ? usual : usual + '-' + std::to_string(ros_domain);
}

Context::Context(Options options)
    : options_(std::move(options)),
      participant_(std::make_shared<const Participant>(join_domain(options_))),
      relays_(std::make_shared<Relays>(participant_)),
      monitor_(*participant_, options_.log) {}

std::shared_ptr<WaitSet> Context::borrow_wait_set() {
    // In a list of its own, so that giving it back allocates nothing.
    struct Borrowed {
        ~Borrowed() {
            const auto context = lender.lock();
            if (!context) return;
            const std::lock_guard lock(context->spares_mutex_);
            context->spare_sets_.splice(context->spare_sets_.begin(), set);
        }

        std::weak_ptr<Context> lender;
        std::list<WaitSet> set;
    };
    const auto borrowed = std::make_shared<Borrowed>();
    borrowed->lender = weak_from_this();
    if (const std::lock_guard lock(spares_mutex_); !spare_sets_.empty())
        borrowed->set.splice(borrowed->set.end(), spare_sets_, spare_sets_.begin());
    if (borrowed->set.empty()) borrowed->set.emplace_back(*participant_);
    return {borrowed, &borrowed->set.front()};
}

Node::Node(std::shared_ptr<Context> context, NodeName name)
    : context_(std::move(context)),
      name_(std::move(name)),
      // Before the node appears, so that it is told of that too.
      graph_guard_(context_->monitor().graph_guard()),
      presence_(announce_node(*context_, name_)) {}

}  // namespace floe::ros
