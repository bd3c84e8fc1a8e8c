#include "replay/conversion.hpp"

#include "cdr/decoder.hpp"
#include "text.hpp"

namespace tools::recording {

template <class Work>
auto Conversion::explaining(bool is_header, Work work) const {
    try {
        return work();
    } catch (const cdr::Unconvertible& error) {
        const char* whole = is_header ? "the user header" : "the payload";
        throw std::runtime_error(concat(
            "cannot replay ", quote(topic_), " to its subscribers: ",
            error.path.empty()
                ? whole
                : concat("field ", error.path, is_header ? " of the user header" : ""),
            ' ', error.what(), "; give its value with ", is_header ? "--set-header '" : "--set '",
            topic_, ':', error.path, "=JSON', or leave the topic out with --exclude"));
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(concat("topic ", quote(topic_), ": ", error.what()));
    }
}

Conversion::Conversion(const Form& form, const std::string& topic, const Route& route,
                       const std::optional<floe::SampleType>& wanted)
    : form_(form), topic_(topic) {
    const floe::SampleType recorded = form.sample_type();
    if (wanted && *wanted != recorded) changed_type_ = wanted;
    if (form.content == Content::encoded && changed_type_) {
        floe::SampleType as_bytes = *wanted;
        as_bytes.encoding = recorded.encoding;
        if (!wanted->slice || wanted->payload.size != 1 || as_bytes != *wanted) {
            throw std::runtime_error(concat(
                "cannot replay ", quote(topic), " to its subscribers: it was recorded as ",
                floe::to_string(recorded), ", and they have ", floe::to_string(*wanted),
                "; subscribe to bytes of that encoding, or leave the topic out with --exclude"));
        }
        changed_type_ = as_bytes;
    }
    const floe::SampleType target = type();
    if (form.content == Content::samples) {
        explaining(false, [&] {
            payload_.emplace(cdr::Layout::of_payload(recorded), cdr::Layout::of_payload(target),
                             route.payload);
        });
    }
    if (target.header.size != 0) {
        const auto from = recorded.header.size != 0
                              ? std::optional(cdr::Layout::of_header(recorded))
                              : std::nullopt;
        explaining(true,
                   [&] { header_.emplace(from, cdr::Layout::of_header(target), route.header); });
    }
    if ((!payload_ && !route.payload.empty()) || (!header_ && !route.header.empty()))
        throw std::invalid_argument(concat("topic ", quote(topic), " has no such fields to set"));
}

std::optional<std::uint64_t> Conversion::size_of(const Entry& entry) const {
    if (!payload_) return entry.payload.size();
    return explaining(false, [&] { return cdr::measure(*payload_, entry.payload); });
}

bool Conversion::fill(const Entry& entry, floe::UntypedLoan& loan) const {
    if (header_) {
        const auto stored = form_.type.header.size != 0 ? entry.header : cdr::nothing;
        if (!stored ||
            !explaining(true, [&] { return cdr::decode(*header_, *stored, loan.header()); }))
            return false;
    }
    if (payload_)
        return explaining(false,
                          [&] { return cdr::decode(*payload_, entry.payload, loan.data()); });
    entry.payload.copy(reinterpret_cast<char*>(loan.data()), entry.payload.size());
    return true;
}

}  // namespace tools::recording
