#include "api/arguments.hpp"

#include "base/guarded.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "floe/participant.hpp"
#include "types/checking.hpp"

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

Result<void> check_endpoint(const std::string& topic, const SampleType* type,
                            const std::string& attributes) {
    FLOE_TRY(check_topic(topic));
    if (const char* fault = type != nullptr ? find_fault(*type) : nullptr) {
        return Error(Errc::invalid_argument,
                     concat("topic '", topic, "' cannot carry ", to_string(*type), ": ", fault));
    }
    if (attributes.size() <= max_attributes_size) return {};
    return Error(Errc::invalid_argument,
                 concat("the attributes on topic '", topic, "' have ", attributes.size(),
                        " bytes; use at most ", max_attributes_size));
}

Result<void> check_terms(const std::string& topic, const Terms& terms) {
    const std::size_t most_levels = terms.group.empty() ? 0 : Terms::max_levels;
    if (terms.group.size() <= Terms::max_group_length && terms.levels.size() <= most_levels)
        return {};
    return Error(
        Errc::invalid_argument,
        concat("the terms on topic '", topic, "' have a group of ", terms.group.size(),
               " bytes and ", terms.levels.size(), " levels; use from 1 to ",
               Terms::max_group_length, " bytes, and at most ", Terms::max_levels, " levels"));
}

/// What servers and clients have in common.
template <class Options>
Result<void> check_call(const std::string& service, const SampleType& in, const SampleType& out,
                        const Options& options) {
    for (const SampleType* type : {&in, &out}) {
        FLOE_TRY(check_endpoint(service, type, options.attributes));
        if (type->header.size == 0) continue;
        return Error(Errc::invalid_argument,
                     concat("service '", service, "' cannot carry ", to_string(*type),
                            ", which has a user header; make that a part of the payload"));
    }
    return check_range(service, "max_loans", options.max_loans, 1, max_handles);
}

}  // namespace

Result<void> check_participant(std::string_view name) {
    return check_name("participant", name, Participant::max_name_length);
}

Result<void> check_publisher(const std::string& topic, const SampleType& type,
                             const PublisherOptions& options) {
    FLOE_TRY(check_endpoint(topic, &type, options.attributes));
    FLOE_TRY(check_terms(topic, options.terms));
    FLOE_TRY(check_range(topic, "history", options.history, 0, max_depth));
    return check_range(topic, "max_loans", options.max_loans, 1, max_handles);
}

Result<void> check_subscriber(const std::string& topic, const SampleType* type, Delivery delivery,
                              const SubscriberOptions& options) {
    FLOE_TRY(check_endpoint(topic, type, options.attributes));
    FLOE_TRY(check_terms(topic, options.terms));
    FLOE_TRY(check_range(topic, "history", options.history, 0, max_depth));
    FLOE_TRY(check_range(topic,
                         delivery.lossless ? "the depth of lossless" : "the depth of keep_latest",
                         delivery.depth, 1, max_depth));
    if (type == nullptr && !options.encoding.empty()) {
        return Error(
            Errc::invalid_argument,
            concat("a subscriber of topic '", topic,
                   "' that accepts any type cannot ask for an encoding; give it a type too"));
    }
    if (options.deadline == Timeout::zero()) {
        return Error(Errc::invalid_argument, concat("the deadline is 0 on topic '", topic,
                                                    "'; use a longer one, or floe::forever"));
    }
    return check_range(topic, "max_held", options.max_held, 1, max_handles);
}

Result<void> check_service(const std::string& service, const SampleType& in, const SampleType& out,
                           const ServerOptions& options) {
    FLOE_TRY(check_call(service, in, out, options));
    FLOE_TRY(check_range(service, "queue", options.queue, 1, max_depth));
    return check_range(service, "max_held", options.max_held, 1, max_handles);
}

Result<void> check_service(const std::string& service, const SampleType& in, const SampleType& out,
                           const ClientOptions& options) {
    FLOE_TRY(check_call(service, in, out, options));
    FLOE_TRY(check_range(service, "queue", options.queue, 1, max_depth));
    return check_range(service, "max_in_flight", options.max_in_flight, 1, max_handles);
}

Result<void> check_service(const std::string& service, const SampleType& in, const SampleType& out,
                           const QueueClientOptions& options) {
    FLOE_TRY(check_call(service, in, out, options));
    FLOE_TRY(check_range(service, "the depth of responses", options.responses.depth, 1, max_depth));
    return check_range(service, "max_held", options.max_held, 1, max_handles);
}

Result<void> check_pattern_subscriber(const TopicFilter& filter, const PatternOptions& options) {
    for (const auto* globs : {&filter.globs, &filter.except, &filter.within, &options.lossless}) {
        if (globs->size() > TopicFilter::max_globs) {
            return Error(Errc::invalid_argument,
                         concat("a list of ", globs->size(), " globs is too long; use at most ",
                                TopicFilter::max_globs, ", with wildcards"));
        }
        for (const std::string& glob : *globs) FLOE_TRY(check_pattern(glob));
    }
    const std::string first = filter.globs.empty() ? "" : filter.globs.front();
    FLOE_TRY(check_range(first, "depth", options.depth, 1, max_deepened));
    FLOE_TRY(check_range(first, "history", options.history, 0, max_depth));
    return check_range(first, "max_held", options.max_held, 1, max_handles);
}

Result<void> check_topic(const std::string& topic) {
    return check_name("topic", topic, Topic::max_length);
}

Result<void> check_pattern(const std::string& pattern) {
    return check_name("pattern", pattern, Topic::max_length);
}

}  // namespace floe::detail
