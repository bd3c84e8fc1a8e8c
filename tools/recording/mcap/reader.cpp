#include "mcap/reader.hpp"

#include <queue>

namespace tools::recording::mcap {
namespace {

bool starts_earlier(const Block& a, const Block& b) {
    return std::tie(a.start_time, a.offset) < std::tie(b.start_time, b.offset);
}

constexpr auto comes_later = [](const auto& a, const auto& b) { return a.rank() > b.rank(); };

std::uint64_t memory_of(const Contents& contents) {
    constexpr std::uint64_t overhead = 1024;
    return overhead + contents.records.capacity() +
           contents.messages.capacity() * sizeof(Contents::Entry);
}

}  // namespace

Reader::Reader(const File& file, const Catalog& catalog, std::uint64_t most, std::uint64_t from,
               DamageReport report)
    : file_(file),
      catalog_(catalog),
      most_(most),
      from_(from),
      report_(catalog.index ? std::move(report) : nullptr),
      source_(start()) {}

Reader::Source Reader::start() const {
    if (!catalog_.index) return Walk(file_);
    return IndexWalk(file_, catalog_.index->first, catalog_.index->second);
}

std::optional<Block> Reader::next_of(Source& source) const {
    for (;;) {
        Walk* walk = std::get_if<Walk>(&source);
        const auto block =
            walk != nullptr ? walk->next({}, {}) : std::get<IndexWalk>(source).next();
        if (!block || block->end_time >= from_ || catalog_.has_wrong_times) return block;
    }
}

void Reader::plan() {
    if (catalog_.is_in_order) {
        const auto block = next_of(source_);
        if (block) upcoming_.push_back(*block);
        is_all_planned_ = !block;
        return;
    }
    // One pass over all blocks finds this many of them, so a list of them all is never needed.
    constexpr std::size_t most_planned = 16'384;
    std::priority_queue<Block, std::vector<Block>, decltype(&starts_earlier)> earliest(
        starts_earlier);
    for (Source source = start(); const auto block = next_of(source);) {
        if (last_planned_ && !starts_earlier(*last_planned_, *block)) continue;
        earliest.push(*block);
        if (earliest.size() > most_planned) earliest.pop();
    }
    is_all_planned_ = earliest.size() < most_planned;
    if (!earliest.empty()) last_planned_ = earliest.top();
    for (; !earliest.empty(); earliest.pop()) upcoming_.push_front(earliest.top());
}

bool Reader::is_due(const Block& block) const {
    if (open_.empty()) return true;
    return !catalog_.is_in_order && open_bytes_ < most_ &&
           std::pair(block.start_time, block.offset) < open_.front().rank();
}

void Reader::open(const Block& block) {
    Open opened{std::exchange(spare_, {}), 0, block.offset};
    load(file_, block, most_, opened.contents, report_);
    opened.contents.definitions = {};
    const auto& messages = opened.contents.messages;
    while (opened.next < messages.size() && messages[opened.next].log_time < from_) ++opened.next;
    if (opened.next == messages.size()) {
        spare_ = std::move(opened.contents);
        return;
    }
    open_bytes_ += memory_of(opened.contents);
    open_.push_back(std::move(opened));
    std::push_heap(open_.begin(), open_.end(), comes_later);
}

std::optional<Message> Reader::next() {
    for (;; upcoming_.pop_front()) {
        if (upcoming_.empty() && !is_all_planned_) plan();
        if (upcoming_.empty() || !is_due(upcoming_.front())) break;
        open(upcoming_.front());
    }
    if (open_.empty()) return std::nullopt;

    std::pop_heap(open_.begin(), open_.end(), comes_later);
    Open& block = open_.back();
    const std::size_t offset = block.contents.messages[block.next++].offset;
    Fields record(block.contents.records.view().substr(offset + sizeof(Op)));
    Fields fields(record.bytes(record.number<std::uint64_t>()));
    const Message message{fields.number<std::uint16_t>(), fields.number<std::uint32_t>(),
                          fields.number<std::uint64_t>(), fields.number<std::uint64_t>(),
                          fields.rest()};
    if (block.next < block.contents.messages.size()) {
        std::push_heap(open_.begin(), open_.end(), comes_later);
    } else {
        open_bytes_ -= memory_of(block.contents);
        spare_ = std::move(block.contents);
        open_.pop_back();
    }
    return message;
}

}  // namespace tools::recording::mcap
