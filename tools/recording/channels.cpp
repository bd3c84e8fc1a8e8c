#include "channels.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

#include "bytes.hpp"
#include "cdr/ros2msg.hpp"
#include "contract/announcement.hpp"
#include "ros_profiles.hpp"
#include "stored_type.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::recording {
namespace {

/// In the order of `Content`.
constexpr std::array<std::string_view, 4> content_names{"samples", "encoded", "headers", "events"};

std::shared_ptr<const mcap::Schema> schema_for(const cdr::Layout& layout,
                                               const std::string& type_name) {
    cdr::Definition definition = cdr::to_ros2msg(layout, type_name);
    return std::make_shared<mcap::Schema>(
        mcap::Schema{std::move(definition.name), "ros2msg", std::move(definition.text)});
}

cdr::Layout event_layout() {
    floe::Shape event{floe::Kind::structure, 4, 4};
    event.fields = {{"id", 0, 0}};
    return cdr::Layout({{{floe::Kind::unsigned_integer, 4, 4}, event}});
}

}  // namespace

Storage::Storage(const floe::SampleType& type, bool is_event)
    : content_(is_event                ? Content::events
               : type.encoding.empty() ? Content::samples
                                       : Content::encoded) {
    if (is_event) {
        payload_schema_ = schema_for(payload_.emplace(event_layout()), "Event");
        return;
    }
    stored_type_ = store_type(type);
    if (type.header.size != 0)
        header_schema_ =
            schema_for(header_.emplace(cdr::Layout::of_header(type)), type.header.name);
    if (content_ == Content::samples) {
        payload_schema_ =
            schema_for(payload_.emplace(cdr::Layout::of_payload(type)), type.payload.name);
        return;
    }
    const floe::Encoding& own = type.encoding;
    encoding_ = own.name;
    const mcap::Schema schema{own.schema_name, own.schema_encoding, own.schema};
    if (schema.size() != 0) payload_schema_ = std::make_shared<mcap::Schema>(schema);
}

mcap::Channel Storage::channel(std::uint16_t id, const std::string& topic, floe::Id publisher,
                               const floe::Sender& sender, bool for_headers) const {
    const Content content = for_headers ? Content::headers : content_;
    // A name in MCAP must be UTF-8.
    const std::string shown = floe::printable(topic) == topic ? topic : escaped(topic);
    mcap::Channel channel{
        id,
        shown,
        encoding_,
        payload_schema_,
        {{"floe.version", concat(format_version)},
         {"floe.content", std::string(content_names.at(static_cast<std::size_t>(content)))},
         {"floe.publisher", concat(publisher)},
         {"floe.participant", escaped(sender.participant)}}};
    if (for_headers || shown != topic) channel.metadata["floe.topic"] = escaped(topic);
    if (for_headers) {
        channel.topic += "/_header";
        channel.encoding = "cdr";
        channel.schema = header_schema_;
    } else if (content != Content::events) {
        channel.metadata["floe.type"] = stored_type_;
        channel.metadata["floe.history"] = concat(sender.history);
        if (const auto from_ros = floe::ros::Announcement::decode(sender.attributes))
            channel.metadata[ros_profiles_key] = to_ros_profiles(from_ros->qos);
    }
    return channel;
}

Label label_of(const mcap::Channel& channel) {
    const auto value = [&](const char* key) {
        const auto found = channel.metadata.find(key);
        return found != channel.metadata.end() ? std::string_view(found->second)
                                               : std::string_view();
    };
    Label label;
    label.topic = channel.topic;
    const bool is_own = channel.metadata.count("floe.version") != 0;
    // A bag that another program has written may lack the profiles.
    const bool has_ros_type =
        channel.encoding == "cdr" && channel.schema && !channel.schema->name.empty();
    if (has_ros_type && (channel.metadata.count(ros_profiles_key) != 0 ||
                         (!is_own && channel.topic.rfind('/', 0) == 0))) {
        label.ros = {channel.schema->name, offer_for(value(ros_profiles_key))};
        if (label.ros->qos.transient_local) label.history = label.ros->qos.shared_depth();
    }
    if (!is_own) return label;
    if (parse_count(value("floe.version")) != format_version) {
        throw std::runtime_error(concat("it is in version ", value("floe.version").substr(0, 20),
                                        " of floe's format, and this release reads version ",
                                        format_version, "; use a newer floe"));
    }
    const auto content =
        std::find(content_names.begin(), content_names.end(), value("floe.content"));
    if (content == content_names.end()) throw std::runtime_error("its channel is damaged");
    label.content = static_cast<Content>(content - content_names.begin());
    if (!value("floe.topic").empty()) label.topic = unescaped(value("floe.topic"));
    label.stored_type = value("floe.type");
    if (label.content == Content::samples && label.stored_type.empty())
        throw std::runtime_error("its channel has no type");
    label.publisher = parse_count(value("floe.publisher")).value_or(0);
    label.participant = unescaped(value("floe.participant").substr(0, 1024));
    label.history = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(parse_count(value("floe.history")).value_or(0), floe::max_depth));
    return label;
}

std::optional<std::uint32_t> event_id(std::string_view message) {
    Fields fields(message);
    const bool is_cdr = fields.bytes(cdr::header.size()) == cdr::header;
    const auto id = fields.number<std::uint32_t>();
    return is_cdr && fields ? std::optional(id) : std::nullopt;
}

std::string about_missed_publishers(std::uint64_t count) {
    return "There was no room to subscribe to " + counted(count, "publisher") +
           ", so more may be missing.";
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return number;
}

}  // namespace tools::recording
