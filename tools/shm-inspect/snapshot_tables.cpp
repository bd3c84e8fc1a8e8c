#include "snapshot_tables.hpp"

#include <string>
#include <utility>

#include "lookup.hpp"
#include "memory.hpp"
#include "names.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::shm_inspect {
namespace {

/// The name and pid of an endpoint's participant.
std::pair<std::string, std::string> owner(const floe::Snapshot& snapshot, floe::Id id) {
    const auto* participant = find_participant(snapshot, id);
    if (participant == nullptr) return {"?", "?"};
    return {participant->name, concat(participant->pid)};
}

Tone tone_of(floe::Liveness state) {
    if (state == floe::Liveness::alive) return Tone::good;
    return state == floe::Liveness::unresponsive ? Tone::doubtful : Tone::bad;
}

Cell unread_cell(const floe::SubscriberInfo& queue) {
    return {concat(queue.unread), queue.full ? Tone::doubtful : Tone::plain};
}

void add_heading(Table& table, const std::string& name, const std::string& type) {
    constexpr std::size_t terminal_width = 80;
    const std::string heading = name + ": " + type;
    if (heading.size() <= terminal_width) {
        table.add_line(heading);
    } else {
        table.add_line(name + ':');
        table.add_line("      " + type);
    }
}

std::string type_heading(const floe::TopicInfo& topic) {
    if (!topic.type) return "any type";
    const floe::TypeInfo& header = topic.type->header;
    return message_name(*topic.type) + (header.size != 0 ? " with " + header.name : "");
}

std::string type_heading(const floe::ServiceInfo& service) {
    const auto type = [](const floe::SubscriberInfo& side) {
        return side.type ? message_name(*side.type) : "?";
    };
    return (service.server ? type(*service.server) : "?") + " -> " +
           (service.clients.empty() ? "?" : type(service.clients.front()));
}

void add_refusals(Table& table, const floe::SubscriberInfo& subscriber) {
    if (subscriber.refusals.empty()) return;
    table.add_line({concat("      refused: ", name_of(subscriber.refusals.front().reason),
                           "; see shm-inspect doctor"),
                    Tone::bad});
}

std::vector<Cell> pool_row(const std::string& segment, const floe::PoolInfo& pool) {
    const bool tight = is_nearly_full(pool.used.value_or(0), pool.count);
    const char* no_fill = pool.used ? "-" : "?";
    return {segment,
            exact_size(pool.size),
            {pool.used ? concat(*pool.used) : "?", tight ? Tone::bad : Tone::plain},
            concat(pool.peak),
            concat(pool.count),
            mishap_cell(pool.failed_loans),
            pool.mean_payload ? percent(*pool.mean_payload, pool.size) : no_fill,
            rounded_size(memory_of(floe::PoolConfig{pool.size, pool.committed}))};
}

}  // namespace

Cell mishap_cell(std::uint64_t count) {
    return {concat(count), count != 0 ? Tone::doubtful : Tone::plain};
}

Table participant_table(const floe::Snapshot& snapshot) {
    Table table({{"PARTICIPANT"},
                 {"PID", Align::right},
                 {"STATE"},
                 {"PUBS", Align::right},
                 {"SUBS", Align::right},
                 {"CHUNKS", Align::right}});
    for (const auto& participant : snapshot.participants) {
        const Belongings own = belongings_of(snapshot, participant.id);
        table.add_row({participant.name,
                       concat(participant.pid),
                       {floe::to_string(participant.state), tone_of(participant.state)},
                       concat(own.publishers),
                       concat(own.subscribers),
                       concat(own.chunks)});
    }
    return table;
}

Table topic_table(const floe::Snapshot& snapshot) {
    Table table({{"TOPIC"},
                 {"PID", Align::right},
                 {"DELIVERY"},
                 {"SENT", Align::right},
                 {"UNREAD", Align::right},
                 {"HELD", Align::right},
                 {"LOST", Align::right}});
    for (const auto& topic : snapshot.topics) {
        add_heading(table, topic.name, type_heading(topic));
        for (const auto& publisher : topic.publishers) {
            const auto [name, pid] = owner(snapshot, publisher.participant);
            Cell remark = publisher.history == 0 ? "" : concat("history ", publisher.history);
            if (!publisher.offered) remark = {"withdrawn", Tone::doubtful};
            table.add_row({"  pub " + name, pid, remark, concat(publisher.published), "", "", ""});
        }
        for (const auto& subscriber : topic.subscribers) {
            const auto [name, pid] = owner(snapshot, subscriber.participant);
            table.add_row({"  sub " + name, pid, name_with_depth(subscriber.delivery), "",
                           unread_cell(subscriber), concat(subscriber.held),
                           mishap_cell(subscriber.lost)});
            add_refusals(table, subscriber);
        }
    }
    return table;
}

Table event_table(const floe::Snapshot& snapshot) {
    Table table({{"EVENT"},
                 {"PID", Align::right},
                 {"SENT", Align::right},
                 {"UNREAD", Align::right},
                 {"LOST", Align::right}});
    for (const auto& event : snapshot.events) {
        table.add_line(event.name);
        for (const auto& notifier : event.publishers) {
            const auto [name, pid] = owner(snapshot, notifier.participant);
            table.add_row({"  notifier " + name, pid, concat(notifier.published), "", ""});
        }
        for (const auto& subscriber : event.subscribers) {
            const auto [name, pid] = owner(snapshot, subscriber.participant);
            table.add_row(
                {"  sub " + name, pid, "", unread_cell(subscriber), mishap_cell(subscriber.lost)});
        }
    }
    return table;
}

Table service_table(const floe::Snapshot& snapshot) {
    Table table({{"SERVICE"},
                 {"PID", Align::right},
                 {"QUEUE", Align::right},
                 {"UNREAD", Align::right},
                 {"HELD", Align::right}});
    const auto add_side = [&](const char* role, const floe::SubscriberInfo& side) {
        const auto [name, pid] = owner(snapshot, side.participant);
        table.add_row(
            {role + name, pid, concat(side.delivery.depth), unread_cell(side), concat(side.held)});
        add_refusals(table, side);
    };
    for (const auto& service : snapshot.services) {
        add_heading(table, service.name, type_heading(service));
        if (service.server) add_side("  server ", *service.server);
        for (const auto& client : service.clients) add_side("  client ", client);
    }
    return table;
}

Table pool_table(const floe::Snapshot& snapshot, bool untouched_too) {
    Table table({{"SEGMENT"},
                 {"CHUNK SIZE", Align::right},
                 {"USED", Align::right},
                 {"PEAK", Align::right},
                 {"COUNT", Align::right},
                 {"FAILED", Align::right},
                 {"FILL", Align::right},
                 {"MEMORY", Align::right}});
    std::size_t untouched = 0;
    bool unreadable = false;
    for (const auto& segment : snapshot.segments) {
        for (const auto& pool : segment.pools) {
            if (!untouched_too && pool.committed == 0 && !is_touched(pool)) {
                ++untouched;
                continue;
            }
            unreadable = unreadable || !pool.used;
            table.add_row(pool_row(segment.name, pool));
            for (const auto& holder : ranked_holders(pool)) {
                table.add_line("  " + describe_holder(snapshot, holder));
            }
        }
    }
    if (unreadable) table.add_line("?: this user may not read the pool, or its file was deleted.");
    if (untouched != 0) {
        table.add_line(
            concat("Not shown: ", counted(untouched, "untouched pool"), ". See pools --all."));
    }
    return table;
}

}  // namespace tools::shm_inspect
