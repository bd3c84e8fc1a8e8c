#include "flow_types.hpp"

#include <algorithm>
#include <functional>
#include <string>

namespace gateway {

SharedType share(floe::SampleType type) {
    std::string all;
    const auto add = [&](const std::string& text) {
        all += std::to_string(text.size()) + ':' + text;
    };
    for (const floe::TypeInfo* one : {&type.payload, &type.header}) {
        add(one->name);
        add(one->description);
        for (const std::uint64_t number :
             {one->size, std::uint64_t{one->alignment}, std::uint64_t{one->version}})
            add(std::to_string(number));
    }
    const floe::Encoding& encoding = type.encoding;
    for (const std::string* text :
         {&encoding.name, &encoding.schema_name, &encoding.schema_encoding, &encoding.schema})
        add(*text);
    add({type.slice ? 's' : '-', type.variable ? 'v' : '-'});
    // Twice, since a hash may have only 32 bits.
    const std::hash<std::string> hash;
    const std::uint64_t digest = hash(all) ^ std::uint64_t{hash('+' + all)} << 32;
    return std::make_shared<const FlowType>(FlowType{digest, std::move(type)});
}

bool SentTypes::add(const FlowType& type) {
    if (std::find(digests_.begin(), digests_.end(), type.digest) != digests_.end()) return false;
    if (digests_.size() == most_flow_types) digests_.clear();
    digests_.push_back(type.digest);
    return true;
}

void ReceivedTypes::add(SharedType type) {
    const auto is_same = [&](const SharedType& one) { return one->digest == type->digest; };
    if (const auto known = std::find_if(types_.begin(), types_.end(), is_same);
        known != types_.end()) {
        return static_cast<void>(std::rotate(known, known + 1, types_.end()));
    }
    if (types_.size() == most_flow_types) {
        const auto unused = std::find_if(types_.begin(), types_.end(), [](const SharedType& one) {
            return one.use_count() == 1;
        });
        if (unused == types_.end()) return;
        types_.erase(unused);
    }
    types_.push_back(std::move(type));
}

SharedType ReceivedTypes::find(std::uint64_t digest) const {
    for (const SharedType& one : types_) {
        if (one->digest == digest) return one;
    }
    return nullptr;
}

}  // namespace gateway
