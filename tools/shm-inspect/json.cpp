#include "json.hpp"

#include <optional>
#include <vector>

#include <nlohmann/json.hpp>

#include "json_text.hpp"
#include "lookup.hpp"
#include "memory.hpp"
#include "names.hpp"
#include "text.hpp"
#include "value_output.hpp"

namespace tools::shm_inspect {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json each(const std::vector<T>& items, Json (*convert)(const T&)) {
    Json array = Json::array();
    for (const T& item : items) array.push_back(convert(item));
    return array;
}

template <class T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

Json or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json type_json(const floe::TypeInfo& type) {
    return {{"name", type.name},
            {"size", type.size},
            {"alignment", type.alignment},
            {"version", type.version}};
}

Json shape_json(const floe::Description& description, const floe::Shape& shape) {
    Json json = {{"kind", name_of(shape.kind)},
                 {"type", description.spell(shape)},
                 {"size", shape.size},
                 {"alignment", shape.alignment}};
    if (!shape.unit.empty()) json["unit"] = shape.unit;
    if (shape.length != 0) json["length"] = shape.length;
    if (shape.is_sequence() || shape.kind == floe::Kind::enumeration)
        json["element"] = shape_json(description, description.shapes[shape.element]);
    for (const floe::Enumerator& one : shape.enumerators) json["enumerators"][one.name] = one.value;
    for (std::size_t index = 0; index < shape.fields.size(); ++index) {
        const floe::Field& field = shape.fields[index];
        json["fields"].push_back(
            {{"name", floe::field_name(shape, index)},
             {"offset", field.offset},
             {"shape", shape_json(description, description.shapes[field.shape])}});
    }
    return json;
}

Json encoding_json(const floe::Encoding& encoding) {
    if (encoding.empty()) return nullptr;
    return {{"name", encoding.name},
            {"schema_name", or_null(encoding.schema_name)},
            {"schema_encoding", or_null(encoding.schema_encoding)},
            {"schema_size", encoding.schema.size()}};
}

Json type_name_json(const std::optional<floe::SampleType>& type) {
    return type ? Json(name_of(*type)) : Json();
}

Json type_detail_json(const std::optional<floe::SampleType>& type) {
    if (!type) return nullptr;
    return {{"payload", type_json(type->payload)},
            {"slice", type->slice},
            {"header", type->header.size != 0 ? type_json(type->header) : Json()},
            {"variable", type->variable},
            {"encoding", encoding_json(type->encoding)}};
}

Json participant_json(const floe::ParticipantInfo& participant) {
    return {{"id", participant.id},
            {"name", participant.name},
            {"pid", participant.pid},
            {"state", floe::to_string(participant.state)}};
}

Json participants_json(const floe::Snapshot& snapshot) {
    Json array = Json::array();
    for (const auto& participant : snapshot.participants) {
        const Belongings own = belongings_of(snapshot, participant.id);
        Json entry = participant_json(participant);
        entry["publishers"] = own.publishers;
        entry["subscribers"] = own.subscribers;
        entry["chunks"] = own.chunks;
        array.push_back(std::move(entry));
    }
    return array;
}

Json refusal_json(const floe::RefusalInfo& refusal) {
    return {{"publisher", refusal.publisher}, {"reason", name_of(refusal.reason)}};
}

Json publisher_json(const floe::PublisherInfo& publisher) {
    return {{"id", publisher.id},
            {"participant", publisher.participant},
            {"type", name_of(publisher.type)},
            {"type_detail", type_detail_json(publisher.type)},
            {"segment", publisher.segment},
            {"history", publisher.history},
            {"offered", publisher.offered},
            {"published", publisher.published},
            {"mean_size", publisher.mean_size},
            {"max_loans", publisher.max_loans},
            {"all_loans_out", publisher.all_loans_out},
            {"refused_loans", publisher.refused_loans},
            {"timeouts", publisher.timeouts}};
}

Json subscriber_json(const floe::SubscriberInfo& subscriber) {
    return {{"id", subscriber.id},
            {"participant", subscriber.participant},
            {"type", type_name_json(subscriber.type)},
            {"type_detail", type_detail_json(subscriber.type)},
            {"delivery", name_of(subscriber.delivery)},
            {"depth", subscriber.delivery.depth},
            {"unread", subscriber.unread},
            {"held", subscriber.held},
            {"lost", subscriber.lost},
            {"full", subscriber.full},
            {"taken", subscriber.taken},
            {"max_held", subscriber.max_held},
            {"refused_takes", subscriber.refused_takes},
            {"missed_deadlines", subscriber.missed_deadlines},
            {"refusals", each(subscriber.refusals, refusal_json)}};
}

Json topic_json(const floe::TopicInfo& topic) {
    return {{"name", topic.name},
            {"type", type_name_json(topic.type)},
            {"type_detail", type_detail_json(topic.type)},
            {"publishers", each(topic.publishers, publisher_json)},
            {"subscribers", each(topic.subscribers, subscriber_json)}};
}

Json notifier_json(const floe::PublisherInfo& notifier) {
    return {{"id", notifier.id},
            {"participant", notifier.participant},
            {"published", notifier.published}};
}

Json event_json(const floe::TopicInfo& event) {
    return {{"name", event.name},
            {"notifiers", each(event.publishers, notifier_json)},
            {"subscribers", each(event.subscribers, subscriber_json)}};
}

Json service_json(const floe::ServiceInfo& service) {
    return {{"name", service.name},
            {"server", service.server ? subscriber_json(*service.server) : Json()},
            {"clients", each(service.clients, subscriber_json)}};
}

Json pool_json(const floe::Snapshot& snapshot, const floe::PoolInfo& pool) {
    Json holders = Json::array();
    for (const auto& holder : ranked_holders(pool)) {
        const auto* who = find_participant(snapshot, holder.participant);
        holders.push_back({{"participant", holder.participant},
                           {"name", who != nullptr ? Json(who->name) : Json()},
                           {"pid", who != nullptr ? Json(who->pid) : Json()},
                           {"loaned", holder.loaned},
                           {"history", holder.history},
                           {"unread", holder.unread},
                           {"held", holder.held}});
    }
    return {{"size", pool.size},
            {"count", pool.count},
            {"committed", pool.committed},
            {"used", or_null(pool.used)},
            {"peak", pool.peak},
            {"failed_loans", pool.failed_loans},
            {"mean_payload", or_null(pool.mean_payload)},
            {"object", or_null(pool.object)},
            {"holders", holders}};
}

Json segments_json(const floe::Snapshot& snapshot) {
    Json array = Json::array();
    for (const auto& segment : snapshot.segments) {
        Json pools = Json::array();
        for (const auto& pool : segment.pools) pools.push_back(pool_json(snapshot, pool));
        array.push_back({{"name", segment.name}, {"pools", pools}});
    }
    return array;
}

Json pool_config_json(const floe::PoolConfig& pool) {
    return {{"size", pool.size}, {"count", pool.count}};
}

Json segment_config_json(const floe::SegmentConfig& segment) {
    return {{"name", segment.name},
            {"writer", or_null(segment.writer)},
            {"reader", or_null(segment.reader)},
            {"commit", name_of(segment.commit)},
            {"lock", segment.lock},
            {"bytes", memory_of(segment)},
            {"pools", each(segment.pools, pool_config_json)}};
}

Json limits_json(const floe::Limits& limits) {
    return {{"participants", limits.participants},
            {"publishers", limits.publishers},
            {"subscribers", limits.subscribers},
            {"publishers_per_topic", limits.publishers_per_topic},
            {"subscribers_per_topic", limits.subscribers_per_topic},
            {"registry_mib", limits.registry_mib}};
}

Json domain_json(const DomainReport& domain) {
    return {{"name", domain.name},
            {"state", name_of(domain.state)},
            {"owner", or_null(domain.footprint.owner)},
            {"participants", or_null(domain.participants)},
            {"files", domain.footprint.files},
            {"bytes", domain.footprint.bytes},
            {"error", domain.error ? Json(domain.error->message()) : Json()}};
}

Json cleaning_json(const Cleaning& cleaning) {
    return {{"name", cleaning.domain},
            {"action", name_of(cleaning.action)},
            {"bytes", cleaning.bytes},
            {"reason", or_null(cleaning.reason)}};
}

Json finding_json(const Finding& finding) {
    return {{"severity", name_of(finding.severity)},
            {"code", finding.code},
            {"cause", finding.cause},
            {"fix", finding.fix}};
}

Json witness_json(const Witness& witness) {
    return {{"role", witness.role},
            {"participant", witness.participant.id},
            {"name", witness.participant.name},
            {"pid", witness.participant.pid},
            {"verdict", name_of(witness.verdict)},
            {"address", or_null(witness.address)},
            {"writable", witness.address ? Json(witness.writable) : Json()},
            {"reason", or_null(witness.reason)}};
}

Json evidence_json(const Evidence& evidence) {
    return {{"publisher", evidence.publisher},  {"object", evidence.place.object},
            {"inode", or_null(evidence.inode)}, {"offset", evidence.place.offset},
            {"size", evidence.place.size},      {"sides", each(evidence.witnesses, witness_json)}};
}

Json node_json(const Graph::Node& node) {
    return {{"id", node.id},
            {"kind", name_of(node.kind)},
            {"name", node.name},
            {"detail", node.detail},
            {"faulty", node.faulty}};
}

Json edge_json(const Graph::Edge& edge) {
    return {{"from", edge.from}, {"to", edge.to}, {"label", edge.label}, {"faulty", edge.faulty}};
}

Json traffic_json(const Traffic& traffic) {
    return {{"name", traffic.name},
            {"kind", traffic.event ? "event" : "topic"},
            {"publishers", traffic.publishers},
            {"subscribers", traffic.subscribers},
            {"samples", traffic.samples},
            {"rate", traffic.rate},
            {"bandwidth", traffic.bandwidth},
            {"unread", traffic.unread},
            {"capacity", traffic.capacity},
            {"lost", traffic.lost},
            {"loss_rate", traffic.loss_rate},
            {"timeouts", traffic.timeouts},
            {"timeout_rate", traffic.timeout_rate}};
}

Json spread_json(const Spread& spread) {
    if (spread.count == 0) return nullptr;
    return {{"samples", spread.count},
            {"p50", spread.median},
            {"p90", spread.p90},
            {"p99", spread.p99},
            {"max", spread.max}};
}

Json latency_json(const Latency& latency) {
    return {{"topic", latency.topic},
            {"kind", latency.event ? "event" : "topic"},
            {"subscriber", latency.subscriber},
            {"participant", latency.participant.id},
            {"name", latency.participant.name},
            {"pid", latency.participant.pid},
            {"wait", spread_json(latency.wait)},
            {"hold", spread_json(latency.hold)}};
}

}  // namespace

std::string to_json(const floe::Snapshot& snapshot, Part part) {
    Json document = {{"domain", snapshot.domain}};
    if (includes(part, Part::participants)) document["participants"] = participants_json(snapshot);
    if (includes(part, Part::topics)) {
        document["topics"] = each(snapshot.topics, topic_json);
        document["services"] = each(snapshot.services, service_json);
        document["events"] = each(snapshot.events, event_json);
    }
    if (includes(part, Part::pools)) document["segments"] = segments_json(snapshot);
    return dumped(document);
}

std::string to_json(const floe::Config& config) {
    return dumped({{"group", or_null(config.group)},
                   {"heartbeat_ms", config.heartbeat.count()},
                   {"limits", limits_json(config.limits)},
                   {"bytes", memory_of(config)},
                   {"eager_bytes", eager_memory_of(config)},
                   {"segments", each(config.segments, segment_config_json)}});
}

std::string to_json(const std::vector<DomainReport>& domains, const Space& space) {
    return dumped({{"domains", each(domains, domain_json)},
                   {"shm_bytes", space.total},
                   {"shm_used", space.used}});
}

std::string to_json(const std::vector<Cleaning>& cleanings) {
    return dumped({{"domains", each(cleanings, cleaning_json)}});
}

std::string to_json(const std::string& domain, const std::vector<Finding>& findings) {
    return dumped({{"domain", domain}, {"findings", each(findings, finding_json)}});
}

std::string to_json(const Verification& verification) {
    return dumped({{"topic", verification.topic},
                   {"verified", verification.doubt.empty()},
                   {"reason", or_null(verification.doubt)},
                   {"samples", each(verification.samples, evidence_json)}});
}

std::string to_json(const Graph& graph) {
    return dumped({{"domain", graph.domain},
                   {"nodes", each(graph.nodes, node_json)},
                   {"edges", each(graph.edges, edge_json)}});
}

std::string to_json(const Receipt& receipt) {
    return dumped({{"topic", receipt.topic},
                   {"type", receipt.type},
                   {"published", receipt.published},
                   {"size", receipt.size},
                   {"subscribers", receipt.subscribers}});
}

std::string to_json_line(const floe::Snapshot& snapshot, const std::vector<Traffic>& traffic) {
    return dumped({{"domain", snapshot.domain},
                   {"participants", participants_json(snapshot)},
                   {"traffic", each(traffic, traffic_json)},
                   {"segments", segments_json(snapshot)}},
                  on_one_line);
}

std::string to_json_line(const std::vector<Latency>& latencies, std::uint64_t unseen) {
    return dumped({{"subscribers", each(latencies, latency_json)}, {"unseen", unseen}},
                  on_one_line);
}

std::string to_json_line(const Pulse& pulse) {
    return dumped({{"samples", pulse.samples},
                   {"rate", pulse.rate},
                   {"bandwidth", pulse.bandwidth},
                   {"min_gap", or_null(pulse.shortest_gap)},
                   {"max_gap", or_null(pulse.longest_gap)}},
                  on_one_line);
}

std::string to_json(const std::string& name, const std::vector<TypeRole>& types,
                    const std::string& declaration) {
    Json document = {{"name", name}};
    for (const TypeRole& one : types) {
        const floe::Description description = describe(one.type);
        Json& entry = document[one.role] = type_json(one.type);
        entry["slice"] = one.is_slice;
        entry["encoding"] = encoding_json(one.encoding);
        entry["shape"] = shape_json(description, description.root());
    }
    document["declaration"] = or_null(declaration);
    return dumped(document);
}

std::string to_json_line(const Echo& echo, JsonValue payload, JsonValue header) {
    return dumped({{"origin", echo.origin},
                   {"publisher", echo.publisher},
                   {"sequence", echo.sequence},
                   {"type", echo.type},
                   {"size", echo.size},
                   {"lost", echo.lost},
                   {"age", or_null(echo.age)},
                   {"header", or_null(to_hex(echo.header))},
                   {"hex", to_hex(echo.payload)},
                   {"text", or_null(echo.text)},
                   {"value", std::move(payload.value)},
                   {"cut", std::move(payload.cut)},
                   {"header_value", std::move(header.value)}},
                  on_one_line);
}

}  // namespace tools::shm_inspect
