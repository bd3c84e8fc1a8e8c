#include "host.hpp"

namespace gateway {
namespace {

constexpr const char* participant_name = "floe-gateway";

floe::Participant join_domain(const Options& options, const Journal& journal) {
    floe::ParticipantOptions joining;
    joining.domain = options.domain;
    joining.log = [&journal](std::string_view text) { journal.tell("warning", "floe", text); };
    return must(floe::Participant::join(participant_name, joining));
}

std::string state_path(const Options& options, const std::string& domain) {
    if (!options.state.empty()) return options.state;
    return "/dev/shm/floe-gateway." + domain + '.' + std::to_string(options.network.dds_domain);
}

}  // namespace

Host::Host(const Options& settings, Journal& output)
    : options(settings),
      journal(output),
      participant(join_domain(settings, output)),
      ledger(state_path(settings, participant.domain())),
      waits(must(participant.wait_set())),
      discovery_(must(participant.discovery())) {
    // The ledger outlives the domain, whose ids start at a random number each time. A witness that
    // seems younger than this participant was in an earlier life of the domain.
    ledger.forget_witnesses_after(participant.id());
    must(waits.attach(discovery_));
    refresh();
    if (!options.segment.empty() && pools(options.segment).empty()) {
        throw std::runtime_error("domain '" + participant.domain() + "' has no segment '" +
                                 options.segment + "'; give --segment one that shm-inspect lists");
    }
}

void Host::follow() {
    bool changed = false;
    while (const auto change = discovery_.take()) {
        const floe::EndpointInfo& endpoint = change->endpoint;
        // Its own stand-ins matter too: the end of one may let in another of a different type.
        changed = changed || names(options.send, endpoint.topic) ||
                  names(options.receive, endpoint.topic);
    }
    if (changed) refresh();
}

void Host::refresh() {
    view_ = must(participant.snapshot());
    ++version_;
}

const floe::TopicInfo& Host::topic(const std::string& name) const {
    static const floe::TopicInfo none;
    const auto found = std::lower_bound(
        view_.topics.begin(), view_.topics.end(), name,
        [](const floe::TopicInfo& one, const std::string& wanted) { return one.name < wanted; });
    return found != view_.topics.end() && found->name == name ? *found : none;
}

bool Host::is_gateway(floe::Id id) const {
    return std::any_of(view_.participants.begin(), view_.participants.end(),
                       [&](const floe::ParticipantInfo& one) {
                           return one.id == id && one.name == participant_name;
                       });
}

const std::vector<floe::PoolInfo>& Host::pools(const std::string& segment) const {
    static const std::vector<floe::PoolInfo> none;
    if (segment.empty() && view_.segments.size() == 1) return view_.segments[0].pools;
    for (const floe::SegmentInfo& one : view_.segments) {
        if (one.name == (segment.empty() ? "default" : segment)) return one.pools;
    }
    return none;
}

std::shared_ptr<void> Host::reserve_stand_in() {
    if (stand_ins_ >= participant.config().limits.publishers / 2) return nullptr;
    ++stand_ins_;
    return {&stand_ins_, [](std::uint32_t* count) { --*count; }};
}

std::shared_ptr<void> Host::reserve_history(const floe::PoolInfo& pool, std::uint32_t& history) {
    std::uint64_t& kept = histories_[pool.size];
    history = static_cast<std::uint32_t>(
        std::min<std::uint64_t>({history, pool.count / 2, pool.count - 1 - kept}));
    kept += history;
    return {&kept, [history](std::uint64_t* sum) { *sum -= history; }};
}

const floe::PoolInfo* pool_for(const std::vector<floe::PoolInfo>& pools,
                               const floe::SampleType& type) {
    if (!type.has_fixed_size()) return nullptr;
    const std::uint64_t header =
        type.header.size > floe::max_free_header_size ? type.header.size : 0;
    for (const floe::PoolInfo& pool : pools) {
        if (pool.size >= header + type.payload.size) return &pool;
    }
    return nullptr;
}

}  // namespace gateway
