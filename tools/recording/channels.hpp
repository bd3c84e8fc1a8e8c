#pragma once

// What floe puts into an MCAP file, and how it knows that again. docs/recording-format.md is the
// definition. Every later release must read each version that was ever written.

#include <optional>

#include <floe/untyped.hpp>

#include "cdr/layout.hpp"
#include "contract/qos.hpp"
#include "mcap/format.hpp"

namespace tools::recording {

inline constexpr std::uint64_t format_version = 1;

/// What starts the names of floe's metadata records, and the keys in its channels.
inline constexpr const char* own_prefix = "floe.";
inline constexpr const char* about_record = "floe.recording";
/// For each topic, how many of its samples the file lacks.
inline constexpr const char* missed_record = "floe.missed";
inline constexpr const char* missed_events_record = "floe.missed_events";
/// Its `count` is how many publishers the recorder had no subscriber for when they started.
inline constexpr const char* missed_publishers_record = "floe.missed_publishers";

/// What a channel's messages are.
enum class Content : std::uint8_t {
    samples,  ///< Payloads as CDR.
    encoded,  ///< Payloads as they were.
    headers,  ///< User headers as CDR. Each comes just before its payload.
    events,   ///< Their ids as CDR.
};

/// A topic or an event. Each has names of its own.
struct Name {
    std::string text;
    bool is_event = false;

    bool operator<(const Name& other) const {
        return std::tie(text, is_event) < std::tie(other.text, other.is_event);
    }
    std::string label() const { return is_event ? text + " (event)" : text; }
};

/// How the samples of one type are stored.
class Storage {
public:
    /// Throws if the type's description is faulty.
    Storage(const floe::SampleType& type, bool is_event);

    /// None if payloads are stored as they are.
    const std::optional<cdr::Layout>& payload() const { return payload_; }
    /// None if there is no user header.
    const std::optional<cdr::Layout>& header() const { return header_; }

    /// For one publisher's payloads, or user headers.
    mcap::Channel channel(std::uint16_t id, const std::string& topic, floe::Id publisher,
                          const floe::Sender& sender, bool for_headers) const;

private:
    Content content_;
    std::string encoding_ = "cdr";
    std::string stored_type_;
    std::optional<cdr::Layout> payload_;
    std::optional<cdr::Layout> header_;
    std::shared_ptr<const mcap::Schema> payload_schema_;
    std::shared_ptr<const mcap::Schema> header_schema_;
};

/// What ROS 2's nodes are to see of a channel's replay.
struct RosTopic {
    std::string type;
    floe::ros::Qos qos;
};

/// What a channel says of itself. One of another maker's counts as `encoded`.
struct Label {
    Content content = Content::encoded;
    std::string topic;
    std::string_view stored_type;  ///< Empty for a slice of bytes.
    floe::Id publisher = 0;
    std::string participant;
    std::uint32_t history = 0;
    std::optional<RosTopic> ros;
};

/// It refers to the channel. Throws `std::runtime_error` if that is floe's, but cannot be read.
Label label_of(const mcap::Channel& channel);

/// The id in a message of an event's channel. None if it is not of that form.
std::optional<std::uint32_t> event_id(std::string_view message);

/// For people, of that `count`.
std::string about_missed_publishers(std::uint64_t count);

/// A number in metadata. None if the text is anything else.
std::optional<std::uint64_t> parse_count(std::string_view text);

}  // namespace tools::recording
