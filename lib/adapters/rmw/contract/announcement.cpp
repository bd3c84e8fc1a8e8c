#include "contract/announcement.hpp"

#include <cstring>

namespace floe::ros {
namespace {

/// Raise its number with any change to what nodes tell each other.
constexpr std::string_view signature = "ros2:2";

/// The one list of the fields, for both directions.
template <class Whole, class Visit>
void for_each_field(Whole& whole, Visit visit) {
    auto& qos = whole.qos;
    visit(whole.kind, whole.node.name, whole.node.space, whole.type, whole.number, whole.type_hash,
          qos.reliable, qos.transient_local, qos.keep_all, qos.depth, qos.deadline, qos.lifespan,
          qos.manual_liveliness, qos.lease, qos.avoids_conventions);
}

template <class Number>
void append_field(std::string& bytes, const Number& number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}
void append_field(std::string& bytes, const std::string& text) {
    bytes.append(text.c_str(), std::strlen(text.c_str()) + 1);
}

template <class Number>
bool extract_field(std::string_view& bytes, Number& number) {
    if (bytes.size() < sizeof number) return false;
    std::memcpy(static_cast<void*>(&number), bytes.data(), sizeof number);
    bytes.remove_prefix(sizeof number);
    return true;
}
bool extract_field(std::string_view& bytes, bool& flag) {
    char byte = 0;
    const bool found = extract_field(bytes, byte);
    flag = byte != 0;
    return found;
}
bool extract_field(std::string_view& bytes, std::string& text) {
    const std::size_t end = bytes.find('\0');
    if (end == std::string_view::npos) return false;
    text = bytes.substr(0, end);
    bytes.remove_prefix(end + 1);
    return true;
}

}  // namespace

std::string Announcement::encode() const {
    std::string bytes(signature);
    for_each_field(*this, [&](const auto&... fields) { (append_field(bytes, fields), ...); });
    return bytes;
}

std::optional<Announcement> Announcement::decode(std::string_view attributes) {
    if (attributes.substr(0, signature.size()) != signature) return std::nullopt;
    attributes.remove_prefix(signature.size());
    Announcement found;
    bool is_whole = false;
    for_each_field(found,
                   [&](auto&... fields) { is_whole = (extract_field(attributes, fields) && ...); });
    const Qos& qos = found.qos;
    if (!is_whole || !attributes.empty() || found.kind > Kind::client || qos.depth == 0 ||
        qos.deadline.count() <= 0 || qos.lifespan.count() <= 0 || qos.lease.count() <= 0) {
        return std::nullopt;
    }
    return found;
}

PublisherOptions publisher_options(const NodeName& node, const std::string& type, const Qos& qos,
                                   const std::string& type_hash) {
    PublisherOptions options;
    options.history = qos.transient_local ? qos.shared_depth() : 0;
    options.allow_lossless_readers = qos.is_strict();
    options.timestamps = true;
    options.attributes =
        Announcement{Announcement::Kind::publisher, node, type, qos, 0, type_hash}.encode();
    options.terms = offer(type, qos);
    return options;
}

}  // namespace floe::ros
