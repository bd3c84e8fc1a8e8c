#include <iostream>

#include "commands.hpp"
#include "json.hpp"
#include "lookup.hpp"
#include "names.hpp"
#include "program.hpp"
#include "reports.hpp"
#include "text.hpp"

namespace tools::shm_inspect {
namespace {

/// Node ids are made up here, so that no name can pose as another node.
class GraphBuilder {
public:
    explicit GraphBuilder(const floe::Snapshot& snapshot) : snapshot_(snapshot) {
        graph_.domain = snapshot.domain;
        for (const auto& one : snapshot.participants) add_participant(one);
        for (const auto& topic : snapshot.topics) add_topic(topic, Graph::Kind::topic);
        for (const auto& event : snapshot.events) add_topic(event, Graph::Kind::event);
        for (const auto& service : snapshot.services) add_service(service);
    }

    const Graph& graph() const { return graph_; }

private:
    void add_participant(const floe::ParticipantInfo& one) {
        const bool faulty = one.state != floe::Liveness::alive;
        const std::string state = faulty ? concat(", ", floe::to_string(one.state)) : "";
        graph_.nodes.push_back({concat('p', one.id), Graph::Kind::participant, one.name,
                                concat("pid ", one.pid, state), faulty});
    }

    void add_topic(const floe::TopicInfo& topic, Graph::Kind kind) {
        const std::string id = concat('n', graph_.nodes.size());
        const bool event = kind == Graph::Kind::event;
        graph_.nodes.push_back({id, kind, topic.name, topic.type ? message_name(*topic.type) : "",
                                !event && topic.publishers.empty()});
        for (const auto& one : topic.publishers) {
            add_sender(one.participant, id, one.offered ? "" : "withdrawn", !one.offered);
        }
        for (const auto& one : topic.subscribers) {
            add_receiver(id, one, event ? "" : name_with_depth(one.delivery));
        }
    }

    void add_service(const floe::ServiceInfo& service) {
        const std::string id = concat('n', graph_.nodes.size());
        graph_.nodes.push_back({id, Graph::Kind::service, service.name, "", !service.server});
        for (const auto& one : service.clients) {
            add_sender(one.participant, id, "client", !one.refusals.empty());
        }
        if (service.server) add_receiver(id, *service.server, "server");
    }

    void add_sender(floe::Id sender, const std::string& to, const char* label, bool faulty) {
        if (find_participant(snapshot_, sender) == nullptr) return;
        graph_.edges.push_back({concat('p', sender), to, label, faulty});
    }

    void add_receiver(const std::string& from, const floe::SubscriberInfo& receiver,
                      const std::string& label) {
        if (find_participant(snapshot_, receiver.participant) == nullptr) return;
        const bool refused = !receiver.refusals.empty();
        graph_.edges.push_back({from, concat('p', receiver.participant),
                                refused ? name_of(receiver.refusals.front().reason) : label,
                                refused});
    }

    const floe::Snapshot& snapshot_;
    Graph graph_;
};

/// One or two lines. Graphviz reads escapes and HTML entities in a label, so both are disarmed.
std::string dot_label(const std::string& first, const std::string& second = {}) {
    const auto line = [](const std::string& text) {
        std::string safe;
        for (const char byte : floe::printable(text)) {
            safe += byte;
            if (byte == '&') safe += "amp;";
        }
        const std::string literal = string_literal(safe);
        return literal.substr(1, literal.size() - 2);
    };
    return quote(second.empty() ? line(first) : line(first) + "\\n" + line(second));
}

const char* dot_shape(Graph::Kind kind) {
    switch (kind) {
        case Graph::Kind::participant: return "box";
        case Graph::Kind::topic: return "ellipse";
        case Graph::Kind::service: return "hexagon";
        case Graph::Kind::event: break;
    }
    return "diamond";
}

void print_dot(const Graph& graph) {
    const auto ending = [](bool faulty) {
        return faulty ? ", color=red, style=dashed];\n" : "];\n";
    };
    std::cout << "digraph " << dot_label(graph.domain) << " {\n  rankdir=LR;\n";
    for (const Graph::Node& node : graph.nodes) {
        std::cout << "  " << node.id << " [label=" << dot_label(node.name, node.detail)
                  << ", shape=" << dot_shape(node.kind) << ending(node.faulty);
    }
    for (const Graph::Edge& edge : graph.edges) {
        std::cout << "  " << edge.from << " -> " << edge.to << " [label=" << dot_label(edge.label)
                  << ending(edge.faulty);
    }
    std::cout << "}\n";
}

}  // namespace

Status show_graph(const Options& options) {
    const auto snapshot = floe::inspect(options.domain);
    if (!snapshot) return fail(snapshot.error());
    const GraphBuilder builder(*snapshot);
    if (options.json) {
        std::cout << to_json(builder.graph());
    } else {
        print_dot(builder.graph());
    }
    return Status::fine;
}

}  // namespace tools::shm_inspect
