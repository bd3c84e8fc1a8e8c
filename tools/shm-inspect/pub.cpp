#include <algorithm>
#include <optional>

#include "commands.hpp"
#include "guest.hpp"
#include "json.hpp"
#include "lookup.hpp"
#include "names.hpp"
#include "program.hpp"
#include "reports.hpp"
#include "stop.hpp"
#include "text.hpp"
#include "typeset.hpp"
#include "units.hpp"
#include "value.hpp"
#include "value_input.hpp"

namespace tools::shm_inspect {
namespace {

floe::Result<std::optional<floe::SampleType>> type_in_use(const floe::Participant& self,
                                                          const std::string& name) {
    const auto snapshot = self.snapshot();
    if (!snapshot) return snapshot.error();
    const floe::TopicInfo* topic = find_topic(*snapshot, name);
    return topic != nullptr ? best_type(*topic) : std::nullopt;
}

/// The smallest payload of the type that holds `bytes`, or its only size.
std::uint64_t size_for(const floe::SampleType& type, std::uint64_t bytes) {
    const std::uint64_t element = std::max<std::uint64_t>(type.payload.size, 1);
    if (type.variable) return std::max(bytes, element);
    return type.slice ? (bytes + element - 1) / element * element : element;
}

floe::Result<void> publish_padded(floe::UntypedPublisher& out, const std::string& data,
                                  const std::string& header, std::uint64_t size) {
    return out.publish_with(static_cast<std::size_t>(size), [&](floe::UntypedLoan& loan) {
        const std::size_t copied = data.copy(reinterpret_cast<char*>(loan.data()), loan.size());
        std::fill(loan.begin() + copied, loan.end(), std::byte{0});
        header.copy(reinterpret_cast<char*>(loan.header()), loan.header_size());
    });
}

std::string header_from_json(const nlohmann::json& value, const floe::SampleType& type) try {
    if (type.header.size == 0) throw std::runtime_error("the topic has none");
    return bytes_from_json(value, describe(type.header), false);
} catch (const std::runtime_error& error) {
    throw std::runtime_error(concat("in the user header: ", error.what()));
}

std::string render_receipt(const Receipt& receipt) {
    return paragraph("", concat("Published ", counted(receipt.published, "sample"), " of ",
                                receipt.type, " (", counted(receipt.size, "byte"), ") to ",
                                counted(receipt.subscribers, "subscriber"), '.'));
}

}  // namespace

Status run_pub(const Options& options, const Visit& visit, const PubOptions& pub) {
    std::optional<std::string> data = pub.hex ? from_hex(pub.data) : pub.data;
    if (!data) {
        complain(concat(quote(pub.data), " is not hex; give two digits for each byte: \"01 ff\""));
        return Status::wrong_usage;
    }
    const auto value = pub.value ? parse_json_argument(*pub.value) : nlohmann::json();
    const auto header_value = pub.header ? parse_json_argument(*pub.header) : nlohmann::json();
    catch_stop_signals();
    const auto self = join_as_guest("pub", options, visit);
    if (!self) return fail_unless_stopped(self.error());
    auto found = type_in_use(*self, visit.topic);
    if (!found) return fail(found.error());
    if (pub.value && !*found) {
        complain(concat(quote(visit.topic),
                        " has no publisher or typed subscriber to take its type from; start one"));
        return Status::problem;
    }
    const floe::SampleType type = found->value_or(floe::sample_type<std::byte[]>());
    if (pub.value) data = bytes_from_json(value, describe(type.payload), type.slice);
    const std::string header = pub.header ? header_from_json(header_value, type) : "";

    Receipt receipt{visit.topic, name_of(type), 0, size_for(type, data->size()), 0};
    if (data->size() > receipt.size || (data->size() < receipt.size && !pub.pad)) {
        complain(concat(quote(visit.topic), " carries ", floe::to_string(type),
                        ", and the data has ", counted(data->size(), "byte"),
                        "; use --value for JSON, or give ", receipt.size,
                        data->size() < receipt.size ? ", or add --pad" : ""));
        return Status::problem;
    }
    floe::PublisherOptions publishing;
    publishing.segment = pub.segment;
    publishing.max_loans = 1;
    auto out = self->untyped_publisher(visit.topic, type, publishing);
    if (!out) return fail(out.error());

    const auto period = from_seconds(1 / pub.rate);
    for (auto next = Clock::now(); pub.count == 0 || receipt.published < pub.count;) {
        if (!sleep_until(next)) break;
        receipt.subscribers = out->subscriber_count();
        if (const auto sent = publish_padded(*out, *data, header, receipt.size); !sent) {
            return fail(sent.error());
        }
        ++receipt.published;
        // It makes up for jitter, but sends no flood after it was suspended.
        next = std::max(next + period, Clock::now() - longest_nap);
    }
    emit(options.json ? to_json(receipt) : render_receipt(receipt));
    return Status::fine;
}

}  // namespace tools::shm_inspect
