#include "runtime/graph.hpp"

#include "messages/failure.hpp"

namespace floe::ros {

Graph::Graph(const Participant& participant, std::function<void()> on_change)
    : on_change_(std::move(on_change)),
      silence_(4 * participant.config().heartbeat),
      discovery_(checked(participant.discovery())) {}

/// False if it is about an endpoint that is not ROS's.
bool Graph::apply(const Change& change) {
    const EndpointInfo& endpoint = change.endpoint;
    auto announcement = Announcement::decode(endpoint.attributes);
    if (!announcement) return false;
    Entity entity{std::move(*announcement), endpoint.id, endpoint.topic};
    const bool has_seat =
        entity.kind == Entity::Kind::service || entity.kind == Entity::Kind::client;
    if (has_seat && entity.number > 1) entity.name = entity.name.substr(0, entity.name.rfind('#'));
    if (endpoint.participant.state == Liveness::unresponsive)
        entity.stopped_at = Clock::now() - silence_;

    const std::string name = entity.name;
    auto& peers = by_name_[name];
    std::size_t& owned = entities_of_[endpoint.participant.id];
    if (peers.erase(endpoint.id) != 0) {
        --size_;
        --owned;
    }
    if (change.what != Happening::left && change.what != Happening::died) {
        peers[endpoint.id] = std::make_shared<const Entity>(std::move(entity));
        ++size_;
        ++owned;
    }
    if (owned == 0) entities_of_.erase(endpoint.participant.id);
    if (peers.empty()) by_name_.erase(name);
    changed_.insert(name);
    return true;
}

std::unique_lock<std::mutex> Graph::catch_up() {
    std::unique_lock lock(mutex_);
    bool has_changed = false;
    auto change = discovery_.take();
    for (; change; change = discovery_.take()) has_changed = apply(*change) || has_changed;
    if (has_changed) {
        ++version_;
        on_change_();
    }
    if (change.error().code() != Errc::empty) throw Failure(change.error().message());
    return lock;
}

Entities Graph::all(Announcement::Kind kind) {
    const auto lock = catch_up();
    Entities found;
    for (const auto& [name, peers] : by_name_) {
        for (const auto& [id, entity] : peers) {
            if (entity->kind == kind) found.push_back(entity);
        }
    }
    return found;
}

Entities Graph::named(const std::string& name) {
    const auto lock = catch_up();
    Entities found;
    if (const auto peers = by_name_.find(name); peers != by_name_.end()) {
        for (const auto& [id, entity] : peers->second) found.push_back(entity);
    }
    return found;
}

std::uint64_t Graph::version() {
    const auto lock = catch_up();
    return version_;
}

Graph::Size Graph::size() {
    const std::lock_guard lock(mutex_);
    return {size_, entities_of_.size()};
}

std::set<std::string> Graph::take_changes() {
    const auto lock = catch_up();
    return std::exchange(changed_, {});
}

NamesAndTypes names_and_types(Graph& graph, std::initializer_list<Announcement::Kind> kinds,
                              bool with_raw_names, const std::optional<NodeName>& owner) {
    NamesAndTypes found;
    for (const Announcement::Kind kind : kinds) {
        for (const auto& one : graph.all(kind)) {
            if ((with_raw_names || !one->qos.avoids_conventions) && (!owner || one->node == *owner))
                found[one->name].insert(one->type);
        }
    }
    return found;
}

Entities endpoints_on(Graph& graph, const std::string& name, Announcement::Kind kind,
                      bool with_raw_names) {
    Entities found = graph.named(name);
    const auto is_other = [&](const auto& one) {
        return one->kind != kind || (one->qos.avoids_conventions && !with_raw_names);
    };
    found.erase(std::remove_if(found.begin(), found.end(), is_other), found.end());
    return found;
}

}  // namespace floe::ros
