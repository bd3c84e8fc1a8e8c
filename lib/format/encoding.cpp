#include "format/encoding.hpp"

#include <algorithm>

namespace floe::detail {
namespace {

struct Encoder {
    std::string bytes;

    template <class T>
    void number(T value) {
        const auto wide = static_cast<u64>(value);
        bytes.append(reinterpret_cast<const char*>(&wide), sizeof wide);
    }
    void milliseconds(std::chrono::milliseconds value) { number(value.count()); }
    void text(const std::string& value) {
        number(value.size());
        bytes += value;
    }
    template <class T, class Each>
    void list(const std::vector<T>& items, Each each) {
        number(items.size());
        for (const T& item : items) each(item);
    }
};

/// Past the end it reads zeros.
struct Decoder {
    std::string_view bytes;

    u64 next() {
        u64 wide = 0;
        bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&wide), sizeof wide));
        return wide;
    }
    std::size_t length() { return static_cast<std::size_t>(std::min<u64>(next(), bytes.size())); }

    template <class T>
    void number(T& value) {
        value = static_cast<T>(next());
    }
    void milliseconds(std::chrono::milliseconds& value) {
        value = std::chrono::milliseconds(next());
    }
    void text(std::string& value) {
        const std::size_t size = length();
        value = bytes.substr(0, size);
        bytes.remove_prefix(value.size());
    }
    template <class T, class Each>
    void list(std::vector<T>& items, Each each) {
        items.resize(length());
        for (T& item : items) each(item);
    }
};

std::string with_checksum(Encoder encoder) {
    encoder.number(stable_hash(encoder.bytes));
    return std::move(encoder.bytes);
}

std::optional<Decoder> without_checksum(std::string_view bytes) {
    const std::string_view body =
        bytes.substr(0, bytes.size() - std::min(bytes.size(), sizeof(u64)));
    if (Decoder{bytes.substr(body.size())}.next() != stable_hash(body)) return std::nullopt;
    return Decoder{body};
}

}  // namespace

std::string encode_domain_config(const DomainConfig& domain) {
    Encoder encoder;
    transfer_domain_config(encoder, domain);
    return with_checksum(std::move(encoder));
}

std::optional<DomainConfig> decode_domain_config(std::string_view bytes) {
    auto decoder = without_checksum(bytes);
    if (!decoder) return std::nullopt;
    DomainConfig domain;
    transfer_domain_config(*decoder, domain);
    return domain;
}

std::string encode_credentials(const Credentials& credentials) {
    Encoder encoder;
    transfer_credentials(encoder, credentials);
    return with_checksum(std::move(encoder));
}

std::optional<Credentials> decode_credentials(std::string_view bytes) {
    auto decoder = without_checksum(bytes);
    if (!decoder) return std::nullopt;
    Credentials credentials;
    transfer_credentials(*decoder, credentials);
    return credentials;
}

std::string encode_types(const std::vector<SampleType>& types) {
    Encoder encoder;
    transfer_types(encoder, types);
    return with_checksum(std::move(encoder));
}

std::optional<std::vector<SampleType>> decode_types(std::string_view bytes) {
    auto decoder = without_checksum(bytes);
    if (!decoder) return std::nullopt;
    std::vector<SampleType> types;
    transfer_types(*decoder, types);
    return types;
}

std::string encode_pattern(const Pattern& pattern) {
    Encoder encoder;
    transfer_pattern(encoder, pattern);
    return with_checksum(std::move(encoder));
}

std::optional<Pattern> decode_pattern(std::string_view bytes) {
    auto decoder = without_checksum(bytes);
    if (!decoder) return std::nullopt;
    Pattern pattern;
    transfer_pattern(*decoder, pattern);
    return pattern;
}

}  // namespace floe::detail
