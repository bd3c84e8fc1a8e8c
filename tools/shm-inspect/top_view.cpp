#include "top_view.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "lookup.hpp"
#include "snapshot_tables.hpp"
#include "table.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::shm_inspect {
namespace {

struct PoolRow {
    const std::string* segment;
    const floe::PoolInfo* pool;
};

/// Makes `rows` fit `room` lines, with one to spare for saying so. It keeps those of most `weight`,
/// in their order, and returns how many it dropped.
template <class Row, class Weight>
std::size_t keep_heaviest(std::vector<Row>& rows, std::size_t room, Weight weight) {
    if (rows.size() <= room) return 0;
    std::vector<std::size_t> order(rows.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
        return weight(rows[a]) > weight(rows[b]);
    });
    order.resize(room == 0 ? 0 : room - 1);
    std::sort(order.begin(), order.end());
    std::vector<Row> kept;
    kept.reserve(order.size());
    for (const std::size_t index : order) kept.push_back(std::move(rows[index]));
    return std::exchange(rows, std::move(kept)).size() - order.size();
}

Table traffic_table(std::vector<Traffic> traffic, std::size_t room) {
    const std::size_t hidden = keep_heaviest(traffic, room, [](const Traffic& one) {
        return std::make_pair(one.loss_rate + one.timeout_rate, one.rate);
    });
    Table table({{"TOPIC"},
                 {"PUB", Align::right},
                 {"SUB", Align::right},
                 {"RATE", Align::right},
                 {"BANDWIDTH", Align::right},
                 {"QUEUE", Align::right},
                 {"LOST", Align::right},
                 {"TIMEOUTS", Align::right}});
    for (const Traffic& one : traffic) {
        const bool full = one.capacity != 0 && one.unread >= one.capacity;
        table.add_row({one.name + (one.event ? " (event)" : ""),
                       {concat(one.publishers), one.publishers == 0 ? Tone::bad : Tone::plain},
                       concat(one.subscribers),
                       frequency(one.rate),
                       one.event ? "-" : bandwidth(one.bandwidth),
                       {one.capacity == 0 ? "-" : concat(one.unread, '/', one.capacity),
                        full ? Tone::doubtful : Tone::plain},
                       {concat(one.lost), one.loss_rate > 0 ? Tone::bad : Tone::plain},
                       {concat(one.timeouts), one.timeout_rate > 0 ? Tone::bad : Tone::plain}});
    }
    if (hidden != 0) table.add_line(concat("... ", counted(hidden, "quieter topic")));
    if (table.empty()) table.add_line("No topics.");
    return table;
}

/// `#` for what is in use and `-` up to the peak. Any use at all shows.
Cell use_bar(const floe::PoolInfo& pool, std::size_t width) {
    const auto cells = [&](std::uint64_t chunks) {
        const std::uint64_t share = std::min(chunks, pool.count) * width / pool.count;
        return static_cast<std::size_t>(chunks == 0 ? 0 : std::max<std::uint64_t>(share, 1));
    };
    const std::uint64_t used = pool.used.value_or(0);
    std::string bar(cells(used), '#');
    bar.resize(cells(std::max(used, pool.peak)), '-');
    bar.resize(width, ' ');
    return {'[' + bar + ']', is_nearly_full(used, pool.count) ? Tone::bad : Tone::good};
}

Table bar_table(std::vector<PoolRow> rows, std::size_t room, std::size_t bar_width) {
    const std::size_t hidden = keep_heaviest(rows, room, [](const PoolRow& row) {
        return static_cast<double>(row.pool->used.value_or(0)) /
               static_cast<double>(row.pool->count);
    });
    Table table({{"SEGMENT"},
                 {"CHUNK", Align::right},
                 {"USE"},
                 {"USED", Align::right},
                 {"PEAK", Align::right},
                 {"FAILED", Align::right}});
    for (const auto& [segment, pool] : rows) {
        table.add_row({*segment, exact_size(pool->size), use_bar(*pool, bar_width),
                       concat(pool->used ? concat(*pool->used) : "?", '/', pool->count),
                       concat(pool->peak), mishap_cell(pool->failed_loans)});
    }
    if (hidden != 0) table.add_line(concat("... ", counted(hidden, "emptier pool")));
    return table;
}

std::vector<PoolRow> touched_pools(const floe::Snapshot& snapshot) {
    std::vector<PoolRow> rows;
    for (const auto& segment : snapshot.segments) {
        for (const auto& pool : segment.pools) {
            if (is_touched(pool)) rows.push_back({&segment.name, &pool});
        }
    }
    return rows;
}

/// Two lines. The second names the participants that are not alive, and is empty otherwise.
Table top_heading(const floe::Snapshot& snapshot, bool with_hint) {
    std::vector<std::string> troubled;
    for (const auto& one : snapshot.participants) {
        if (one.state == floe::Liveness::alive) continue;
        troubled.push_back(
            concat(describe_participant(snapshot, one.id), " is ", floe::to_string(one.state)));
    }
    Table heading(std::vector<Column>(1));
    heading.add_line(
        {concat("Domain ", snapshot.domain, ": ",
                counted(snapshot.participants.size(), "participant"), ", ",
                counted(snapshot.topics.size(), "topic"), with_hint ? "  (q quits)" : ""),
         Tone::strong});
    heading.add_line({listed(troubled, 2), Tone::bad});
    return heading;
}

}  // namespace

std::string render_top(const floe::Snapshot& snapshot, std::vector<Traffic> traffic,
                       const std::optional<ScreenSize>& limit) {
    std::vector<PoolRow> pools = touched_pools(snapshot);
    std::size_t topic_room = traffic.size();
    std::size_t pool_room = pools.size();
    if (limit) {
        // The heading and the titles take the rest. Pools get a third, or all that topics leave.
        const std::size_t fixed_rows = pools.empty() ? 3 : 5;
        const std::size_t room = limit->rows - std::min(limit->rows, fixed_rows);
        const std::size_t spare = room - std::min(room, std::max<std::size_t>(traffic.size(), 1));
        pool_room = std::min(pools.size(), std::max((room + 2) / 3, spare));
        topic_room = room - pool_room;
    }
    const std::size_t bar_width = limit ? std::clamp<std::size_t>(limit->columns / 4, 5, 50) : 20;
    Table heading = top_heading(snapshot, limit && limit->columns >= 70);
    Table topics = traffic_table(std::move(traffic), topic_room);
    Table bars = bar_table(std::move(pools), pool_room, bar_width);
    if (limit) {
        for (Table* table : {&heading, &topics, &bars}) table->fit(limit->columns);
    }
    return concat(heading, topics, bars.empty() ? "" : "\n", bars);
}

}  // namespace tools::shm_inspect
