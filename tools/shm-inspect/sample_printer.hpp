#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include <floe/call.hpp>

#include "commands.hpp"
#include "field_path.hpp"
#include "reports.hpp"
#include "ros_message.hpp"
#include "stop.hpp"

namespace tools::shm_inspect {

/// Turns samples and responses into what `echo` and `call` print.
class SamplePrinter {
public:
    /// Throws `std::invalid_argument` if the options name a field in no known form.
    SamplePrinter(const EchoOptions& options, bool as_json);

    /// It releases the sample, so that a stuck reader of the output pins no chunk. `lost` counts
    /// those that were skipped before it. Throws if the type lacks the field that was asked for.
    template <class Header>
    std::string print(floe::Sample<std::byte[], Header> sample, const floe::SampleType& type,
                      std::uint64_t lost) {
        Echo echo{sample.origin(), sample.publisher(), sample.sequence(), sample.size(), lost};
        if (const auto published = sample.timestamp())
            echo.age = std::max(in_seconds(Clock::now() - *published), 0.0);
        if constexpr (!std::is_same_v<Header, floe::Call>) {
            if (sample.header_size() != 0)
                echo.header.assign(reinterpret_cast<const char*>(sample.header()),
                                   sample.header_size());
        }
        return print(std::move(echo), {reinterpret_cast<const char*>(sample.data()), sample.size()},
                     type);
    }

private:
    /// A description, decoded only when the type changes.
    struct Decoded {
        const floe::Description& of(const floe::TypeInfo& type);

        floe::TypeInfo source;
        floe::Description description;
    };

    std::string print(Echo echo, std::string_view payload, const floe::SampleType& type);
    std::string as_json(const Echo& echo, const std::optional<Value>& value,
                        const floe::SampleType& type);
    std::string as_fields(const Echo& echo, const Value& value, const floe::SampleType& type);

    EchoOptions options_;
    bool as_json_;
    FieldPath path_;
    Decoded payload_;
    Decoded header_;
    RosMessageReader ros_;
};

}  // namespace tools::shm_inspect
