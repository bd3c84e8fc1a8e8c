#include "sample_printer.hpp"

#include <algorithm>
#include <iomanip>
#include <stdexcept>
#include <utility>

#include "json.hpp"
#include "names.hpp"
#include "program.hpp"
#include "text.hpp"
#include "units.hpp"
#include "value_output.hpp"

namespace tools::shm_inspect {
namespace {

/// Whether a person would take it for text. The `cut` may have split its last character.
bool reads_as_text(std::string text, bool cut) {
    const auto is_space = [](char byte) { return byte == '\n' || byte == '\r' || byte == '\t'; };
    std::replace_if(text.begin(), text.end(), is_space, ' ');
    for (int trimmed = 0; floe::printable(text) != text; ++trimmed) {
        if (!cut || trimmed == 3 || static_cast<unsigned char>(text.back()) < 0x80) return false;
        text.pop_back();
    }
    return !text.empty();
}

/// Gives it the payload's first bytes, and those as text if they seem to be.
void copy_bytes(Echo& echo, std::string_view payload, const floe::SampleType& type,
                const EchoOptions& options) {
    const std::uint64_t shown = options.bytes == 0 ? echo.size : std::min(echo.size, options.bytes);
    echo.payload = payload.substr(0, static_cast<std::size_t>(shown));

    // A string in an array of fixed size ends in NULs.
    std::string text = echo.payload.substr(0, echo.payload.find_last_not_of('\0') + 1);
    // So does a small integer, whose first byte may happen to be a letter.
    const bool may_be_number = !type.slice && text.size() < 4;
    if (options.text ||
        (!options.hex && !may_be_number && reads_as_text(text, shown < echo.size))) {
        echo.text = std::move(text);
    }
}

std::string hex_dump(std::string_view bytes) {
    constexpr std::size_t per_line = 16;
    std::ostringstream out;
    for (std::size_t at = 0; at < bytes.size(); at += per_line) {
        std::string digits;
        std::string letters;
        for (const char byte : bytes.substr(at, per_line)) {
            digits += to_hex({&byte, 1}) + ' ';
            letters += byte >= ' ' && byte <= '~' ? byte : '.';
        }
        digits.resize(3 * per_line, ' ');
        out << "  " << std::hex << std::setfill('0') << std::setw(6) << at << "  " << digits << " |"
            << letters << "|\n";
    }
    return out.str();
}

std::string heading_of(const Echo& echo) {
    return concat('#', echo.sequence, ' ', floe::printable(echo.type), ", ",
                  counted(echo.size, "byte"), echo.age ? ", age " + time_span(*echo.age) : "",
                  '\n');
}

std::string render_bytes(const Echo& echo) {
    const std::uint64_t omitted = echo.size - echo.payload.size();
    const std::string rest = omitted == 0 ? "" : concat("... ", counted(omitted, "more byte"));
    if (echo.text) return concat(floe::printable(*echo.text), rest, '\n');
    return concat(heading_of(echo),
                  echo.header.empty() ? "" : concat("  header  ", to_hex(echo.header), '\n'),
                  hex_dump(echo.payload), rest.empty() ? "" : concat("  ", rest, '\n'));
}

/// Whether there is nothing to show of it but its bytes.
bool is_just_bytes(const floe::Shape& root, bool is_slice) {
    using floe::Kind;
    return root.kind == Kind::opaque ||
           (is_slice && root.size == 1 &&
            (root.kind == Kind::character || root.kind == Kind::unsigned_integer));
}

}  // namespace

SamplePrinter::SamplePrinter(const EchoOptions& options, bool as_json)
    : options_(options), as_json_(as_json) {
    if (options.bytes == 0 && !options.items) options_.items = 0;
    if (!options.field) return;
    auto path = parse_field_path(*options.field);
    if (!path)
        throw std::invalid_argument(
            concat(quote(*options.field), " is not a field, such as wheels[2].slip"));
    path_ = std::move(*path);
}

const floe::Description& SamplePrinter::Decoded::of(const floe::TypeInfo& type) {
    if (description.shapes.empty() || type.size != source.size ||
        type.description != source.description) {
        description = describe(type);
        source = type;
    }
    return description;
}

std::string SamplePrinter::print(Echo echo, std::string_view payload,
                                 const floe::SampleType& type) {
    echo.type = as_json_ ? name_of(type) : message_name(type);
    copy_bytes(echo, payload, type, options_);
    if (!as_json_ && (options_.text || options_.hex)) return render_bytes(echo);

    const auto fields = ros_.read(type.encoding, payload);
    const floe::Description& description = fields ? ros_.description() : payload_.of(type.payload);
    const bool is_slice = type.slice && !fields;
    Message message(description, fields ? *fields : payload, is_slice);
    const std::optional<Value> value = pick(message.root(), path_);
    if (as_json_) return as_json(echo, value, type);
    if (!value) {
        complain(concat("sample ", echo.sequence, " has no ", *options_.field));
        return "\n";
    }
    if (options_.field) return to_line(*value, options_.items) + '\n';
    return is_just_bytes(description.root(), is_slice) ? render_bytes(echo)
                                                       : as_fields(echo, *value, type);
}

std::string SamplePrinter::as_json(const Echo& echo, const std::optional<Value>& value,
                                   const floe::SampleType& type) {
    JsonValue payload;
    JsonValue header;
    if (value) payload = to_json_value(*value, options_.items, options_.field.value_or(""));
    if (!echo.header.empty())
        header = to_json_value(Message(header_.of(type.header), echo.header, false).root(), 0);
    return to_json_line(echo, std::move(payload), std::move(header));
}

std::string SamplePrinter::as_fields(const Echo& echo, const Value& value,
                                     const floe::SampleType& type) {
    std::string text = heading_of(echo);
    if (!echo.header.empty()) {
        text +=
            "  header " +
            to_line(Message(header_.of(type.header), echo.header, false).root(), options_.items) +
            '\n';
    }
    return text + to_lines(value, options_.items);
}

}  // namespace tools::shm_inspect
