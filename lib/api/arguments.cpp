#include "api/arguments.hpp"

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "floe/participant.hpp"
#include "protocol/description.hpp"

namespace floe::detail {
namespace {

Result<void> check_name(const char* what, std::string_view name, std::size_t max_length) {
    if (!name.empty() && name.size() <= max_length && name.find('\0') == std::string_view::npos) {
        return {};
    }
    constexpr std::size_t shown = 80;
    return Error(Errc::bad_name,
                 concat("the ", what, " name ", quote(name.substr(0, shown)),
                        name.size() > shown ? "..." : "", " has ", name.size(), " bytes",
                        name.find('\0') != std::string_view::npos ? " and a NUL" : "",
                        "; use from 1 to ", max_length, " bytes, none of them NUL"));
}

Result<void> check_range(const std::string& topic, const char* what, u32 value, u32 least,
                         u32 most) {
    if (value >= least && value <= most) return {};
    return Error(Errc::invalid_argument, concat(what, " is ", value, " on topic '", topic,
                                                "'; use a value from ", least, " to ", most));
}

Result<void> check_endpoint(const std::string& topic, const SampleType* type, u32 history) {
    FLOE_TRY(check_name("topic", topic, Topic::max_length));
    if (const char* fault = type != nullptr ? find_fault(*type) : nullptr) {
        return Error(Errc::invalid_argument,
                     concat("topic '", topic, "' cannot carry ", to_string(*type), ": ", fault));
    }
    return check_range(topic, "history", history, 0, max_depth);
}

}  // namespace

Result<void> check_participant(std::string_view name) {
    return check_name("participant", name, Participant::max_name_length);
}

Result<void> check_publisher(const std::string& topic, const SampleType& type,
                             const PublisherOptions& options) {
    FLOE_TRY(check_endpoint(topic, &type, options.history));
    return check_range(topic, "max_loans", options.max_loans, 1, max_handles);
}

Result<void> check_subscriber(const std::string& topic, const SampleType* type, Delivery delivery,
                              const SubscriberOptions& options) {
    FLOE_TRY(check_endpoint(topic, type, options.history));
    FLOE_TRY(check_range(topic,
                         delivery.lossless ? "the depth of lossless" : "the depth of keep_latest",
                         delivery.depth, 1, max_depth));
    if (options.deadline == Timeout::zero()) {
        return Error(Errc::invalid_argument, concat("the deadline is 0 on topic '", topic,
                                                    "'; use a longer one, or floe::forever"));
    }
    return check_range(topic, "max_held", options.max_held, 1, max_handles);
}

Result<void> check_service(const std::string& service, const SampleType& in, const SampleType& out,
                           u32 queue, u32 max_loans, const char* handles_name, u32 handles) {
    FLOE_TRY(check_endpoint(service, &in, 0));
    FLOE_TRY(check_endpoint(service, &out, 0));
    FLOE_TRY(check_range(service, "queue", queue, 1, max_depth));
    FLOE_TRY(check_range(service, "max_loans", max_loans, 1, max_handles));
    return check_range(service, handles_name, handles, 1, max_handles);
}

Result<void> check_pattern(const std::string& pattern) {
    return check_name("pattern", pattern, Topic::max_length);
}

}  // namespace floe::detail
