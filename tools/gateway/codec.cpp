#include "codec.hpp"

#include <type_traits>

#include <wire.h>

namespace gateway {
namespace {

/// `to` must be zeroed.
template <std::size_t Size>
void put_text(char (&to)[Size], const std::string& text) {
    text.copy(to, Size - 1);
}

/// Points `sequence` at `elements`, which Cyclone only reads.
template <class Sequence, class Elements>
void lend(Sequence& sequence, const Elements& elements) {
    using Element = typename Elements::value_type;
    sequence._maximum = sequence._length = static_cast<std::uint32_t>(elements.size());
    sequence._buffer =
        reinterpret_cast<decltype(sequence._buffer)>(const_cast<Element*>(elements.data()));
}

void put_type(floe_wire_TypeInfo& to, const floe::TypeInfo& type) {
    put_text(to.name, type.name);
    to.size = type.size;
    to.alignment = type.alignment;
    to.version = type.version;
    lend(to.description, type.description);
}

void put_type(floe_wire_Type& to, const floe::SampleType& type) {
    put_type(to.payload, type.payload);
    put_type(to.header, type.header);
    to.slice = type.slice;
    to.variable = type.variable;
    put_text(to.encoding, type.encoding.name);
    put_text(to.schema_name, type.encoding.schema_name);
    put_text(to.schema_encoding, type.encoding.schema_encoding);
    lend(to.schema, type.encoding.schema);
}

template <class Sequence>
std::string get_bytes(const Sequence& bytes) {
    return {bytes._buffer, bytes._buffer + bytes._length};
}

floe::TypeInfo get_type(const floe_wire_TypeInfo& type) {
    return {type.name, type.size, type.alignment, type.version, get_bytes(type.description)};
}

SharedType get_type(const floe_wire_Frame& in) {
    if (in.type._length == 0) return nullptr;
    const floe_wire_Type& type = in.type._buffer[0];
    return std::make_shared<const FlowType>(FlowType{
        type.digest,
        {get_type(type.payload),
         type.slice,
         get_type(type.header),
         type.variable,
         {type.encoding, type.schema_name, type.schema_encoding, get_bytes(type.schema)}}});
}

std::shared_ptr<Load> get_load(const floe_wire_Frame& in) {
    auto load = std::make_shared<Load>();
    load->roster = in.roster;
    load->lossless = in.lossless;
    load->header_size = in.header_size;
    for (std::uint32_t at = 0; at < in.sources._length; ++at) {
        const floe_wire_Source& source = in.sources._buffer[at];
        load->sources.push_back({source.id, source.history, source.offered, source.type_digest});
    }
    load->first = in.first;
    load->offset = in.offset;
    load->sizes.assign(in.sizes._buffer, in.sizes._buffer + in.sizes._length);
    const auto* bytes = reinterpret_cast<const std::byte*>(in.bytes._buffer);
    load->bytes.assign(bytes, bytes + in.bytes._length);
    return load;
}

template <class Wire, class Convert>
std::optional<std::invoke_result_t<Convert, const Wire&>> read_next(dds_entity_t reader,
                                                                    Convert convert) {
    for (;;) {
        void* loan = nullptr;
        dds_sample_info_t info;
        if (dds_take(reader, &loan, &info, 1, 1) != 1) return std::nullopt;
        const auto give_back = [reader](void* held) { dds_return_loan(reader, &held, 1); };
        const std::unique_ptr<void, decltype(give_back)> guard(loan, give_back);
        if (info.valid_data) return convert(*static_cast<const Wire*>(loan));
    }
}

}  // namespace

dds_return_t write(dds_entity_t writer, const Hello& hello) {
    floe_wire_Hello out{};
    out.protocol = hello.protocol;
    out.host = hello.host;
    out.run = hello.run;
    out.big_endian = hello.big_endian;
    out.leaving = hello.leaving;
    put_text(out.name, hello.name);
    std::vector<char*> wants;
    wants.reserve(hello.wants.size());
    for (const std::string& glob : hello.wants) wants.push_back(const_cast<char*>(glob.c_str()));
    lend(out.wants, wants);
    lend(out.hears, hello.hears);
    return dds_write(writer, &out);
}

dds_return_t write(dds_entity_t writer, const Frame& frame) {
    floe_wire_Frame out{};
    out.host = frame.host;
    out.run = frame.run;
    out.kind = static_cast<std::uint32_t>(frame.kind);
    put_text(out.topic, frame.topic);
    out.flow = frame.flow;
    out.number = frame.number;
    out.base = frame.base;
    out.round = frame.round;
    std::vector<floe_wire_Source> sources;
    if (const Load* load = frame.load.get()) {
        out.roster = load->roster;
        out.lossless = load->lossless;
        out.header_size = load->header_size;
        sources.reserve(load->sources.size());
        for (const Source& one : load->sources)
            sources.push_back({one.id, one.history, one.offered, one.type_digest});
        lend(out.sources, sources);
        out.first = load->first;
        out.offset = load->offset;
        lend(out.sizes, load->sizes);
        lend(out.bytes, load->bytes);
    }
    std::vector<floe_wire_Type> type;
    if (frame.type) {
        put_type(type.emplace_back(), frame.type->sample);
        type[0].digest = frame.type->digest;
        lend(out.type, type);
    }
    return dds_write(writer, &out);
}

std::optional<Hello> read_hello(dds_entity_t reader) {
    return read_next<floe_wire_Hello>(reader, [](const floe_wire_Hello& in) {
        Hello hello{in.protocol, in.host, in.run, in.big_endian, in.leaving, in.name, {}, {}};
        hello.wants.assign(in.wants._buffer, in.wants._buffer + in.wants._length);
        hello.hears.assign(in.hears._buffer, in.hears._buffer + in.hears._length);
        return hello;
    });
}

std::optional<Frame> read_frame(dds_entity_t reader) {
    return read_next<floe_wire_Frame>(reader, [](const floe_wire_Frame& in) {
        const auto kind = static_cast<Kind>(in.kind);
        const bool has_load = kind == Kind::data || (kind == Kind::probe && in.roster);
        return Frame{in.host,     in.run,   kind,
                     in.topic,    in.flow,  in.number,
                     in.base,     in.round, has_load ? get_load(in) : nullptr,
                     get_type(in)};
    });
}

}  // namespace gateway
