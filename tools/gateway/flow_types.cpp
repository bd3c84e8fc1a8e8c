#include "flow_types.hpp"

#include <algorithm>
#include <functional>
#include <string>

namespace gateway {
namespace {

constexpr std::size_t most_table_bytes = std::size_t{2} << 20;
constexpr std::size_t most_live_bytes = std::size_t{16} << 20;

/// All that the type says, in one string.
std::string flatten(const floe::SampleType& type) {
    std::string all{type.slice ? 's' : '-', type.variable ? 'v' : '-'};
    const auto add = [&](const std::string& text) {
        all += std::to_string(text.size()) + ':' + text;
    };
    for (const floe::TypeInfo* one : {&type.payload, &type.header}) {
        add(one->name);
        add(one->description);
        add(std::to_string(one->size));
        add(std::to_string(one->alignment));
        add(std::to_string(one->version));
    }
    add(type.encoding.name);
    add(type.encoding.schema_name);
    add(type.encoding.schema_encoding);
    add(type.encoding.schema);
    return all;
}

/// The constant stands for the names and the bookkeeping.
std::size_t weight_of(const FlowType& type) {
    return 4096 + type.sample.payload.description.size() + type.sample.header.description.size() +
           type.sample.encoding.schema.size();
}

}  // namespace

SharedType share(floe::SampleType type) {
    const std::string all = flatten(type);
    const std::hash<std::string> hash;
    // Twice, since a hash may have only 32 bits.
    const std::uint64_t digest = hash(all) ^ std::uint64_t{hash('+' + all)} << 32;
    return std::make_shared<const FlowType>(FlowType{digest, std::move(type)});
}

bool are_identical(const SharedType& a, const SharedType& b) {
    return a == b || flatten(a->sample) == flatten(b->sample);
}

void TypeTable::add(SharedType type) {
    const auto known = std::find_if(types_.begin(), types_.end(), [&](const SharedType& one) {
        return one->digest == type->digest;
    });
    if (known != types_.end()) {
        bytes_ -= weight_of(**known);
        if (are_identical(*known, type)) type = *known;
        types_.erase(known);
    }
    bytes_ += weight_of(*type);
    types_.push_back(std::move(type));
    for (; bytes_ > most_table_bytes; types_.pop_front()) bytes_ -= weight_of(*types_.front());
}

SharedType TypeTable::find(std::uint64_t digest) const {
    const auto found = std::find_if(types_.rbegin(), types_.rend(),
                                    [&](const SharedType& one) { return one->digest == digest; });
    return found != types_.rend() ? *found : nullptr;
}

void ReceivedTypes::add(const FlowType& type) {
    if (*live_bytes_ + weight_of(type) > most_live_bytes) return;
    *live_bytes_ += weight_of(type);
    table_.add({new FlowType(type), [live = live_bytes_](const FlowType* ended) {
                    *live -= weight_of(*ended);
                    delete ended;
                }});
}

bool ReceivedTypes::match(const FlowType& a, const FlowType& b) {
    if (&a == &b) return true;
    constexpr std::size_t most_pairs = 4096;
    if (matches_.size() == most_pairs) matches_.clear();
    const auto [entry, is_new] = matches_.try_emplace({a.digest, b.digest});
    if (is_new) entry->second = a.sample == b.sample;
    return entry->second;
}

}  // namespace gateway
