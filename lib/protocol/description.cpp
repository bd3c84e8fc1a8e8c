#include "protocol/description.hpp"

#include "floe/config.hpp"
#include "floe/topic.hpp"

namespace floe::detail {
namespace {

static_assert(text_bytes >= Topic::max_length && text_bytes >= TypeInfo::max_name_length);

// A reader that sees any of these stores also sees that the last tenant has closed.
void store(TypeRecord& record, const TypeInfo& type) noexcept {
    record.size.store(type.size, release);
    record.alignment.store(type.alignment, release);
    record.version.store(type.version, release);
    record.name.store(type.name);
}

TypeInfo load(const TypeRecord& record) {
    return {record.name.load(), record.size.load(acquire), record.alignment.load(acquire),
            record.version.load(acquire)};
}

const char* fault_in(const TypeInfo& type) noexcept {
    if (type.name.size() > TypeInfo::max_name_length || type.name.find('\0') != std::string::npos) {
        return "a type's name may have 512 bytes and no NUL; name it with floe::TypeTraits";
    }
    if (type.alignment == 0 || type.alignment > max_alignment ||
        (type.alignment & (type.alignment - 1)) != 0) {
        return "a type's alignment must be a power of two up to 4096";
    }
    return type.size > PoolConfig::max_size ? "a type's size may be 1 TiB at most" : nullptr;
}

}  // namespace

void Description::store_type(const SampleType* type) noexcept {
    typed.store(type != nullptr ? 1 : 0, release);
    if (type == nullptr) return;
    slice.store(type->slice ? 1 : 0, release);
    store(payload, type->payload);
    store(header, type->header);
}

std::optional<SampleType> Description::load_type() const {
    if (typed.load(acquire) == 0) return std::nullopt;
    return SampleType{load(payload), slice.load(acquire) != 0, load(header)};
}

const char* find_fault(const SampleType& type) noexcept {
    if (type.payload.size == 0) return "a payload's size must be at least 1";
    if (type.header.size > 0xffffffff) return "a user header must be smaller than 4 GiB";
    const char* fault = fault_in(type.payload);
    return fault != nullptr ? fault : fault_in(type.header);
}

}  // namespace floe::detail
