#include "types/coding.hpp"

#include "base/guarded.hpp"
#include "base/numbers.hpp"
#include "types/checking.hpp"

namespace floe {
namespace detail {
namespace {

constexpr u64 description_version = 1;

struct DescriptionWriter {
    std::string bytes;

    void wide(u64 value) {
        for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
        bytes += static_cast<char>(value);
    }
    template <class T>
    void number(T value) {
        wide(static_cast<u64>(value));
    }
    void text(const std::string& value) {
        wide(value.size());
        bytes += value;
    }
    template <class T, class Each>
    void list(const std::vector<T>& items, Each each) {
        wide(items.size());
        for (const T& item : items) each(item);
    }
};

/// After a fault it reads zeros.
struct DescriptionReader {
    std::string_view bytes;
    bool has_failed = false;

    u64 fail() {
        has_failed = true;
        bytes = {};
        return 0;
    }
    u64 wide() {
        u64 value = 0;
        for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
            const auto byte = static_cast<u8>(bytes.front());
            bytes.remove_prefix(1);
            value |= u64{byte & 0x7fU} << shift;
            if (byte < 0x80) return value;
        }
        return fail();
    }
    /// Each item takes a byte at least.
    std::size_t count() {
        const u64 value = wide();
        return static_cast<std::size_t>(value <= bytes.size() ? value : fail());
    }

    template <class T>
    void number(T& value) {
        const u64 read = wide();
        value = static_cast<T>(read);
        if (static_cast<u64>(value) != read) fail();
    }
    void text(std::string& value) {
        const std::size_t size = count();
        value = bytes.substr(0, size);
        bytes.remove_prefix(size);
    }
    /// It grows with what is there, and not with what the count claims.
    template <class T, class Each>
    void list(std::vector<T>& items, Each each) {
        for (std::size_t left = count(); left != 0 && !has_failed; --left)
            each(items.emplace_back());
    }
};

template <class Io, class Value>
void transfer_description(Io& io, Value& description) {
    io.number(description.may_lack_namespaces);
    io.list(description.shapes, [&](auto& shape) {
        io.number(shape.kind);
        io.number(shape.size);
        io.number(shape.alignment);
        io.text(shape.name);
        io.text(shape.unit);
        io.number(shape.element);
        io.number(shape.length);
        io.list(shape.fields, [&](auto& field) {
            io.text(field.name);
            io.number(field.offset);
            io.number(field.shape);
        });
        io.list(shape.enumerators, [&](auto& enumerator) {
            io.text(enumerator.name);
            io.number(enumerator.value);
        });
    });
}

}  // namespace

std::string write_description(const Description& description) {
    DescriptionWriter writer;
    writer.wide(description_version);
    transfer_description(writer, description);
    return std::move(writer.bytes);
}

const char* read_description(std::string_view bytes, Description& out) {
    if (bytes.size() > Description::max_encoded_size) {
        return "a type's description may have 64 KiB; use fewer or shorter names, or make a part "
               "of it opaque with floe::TypeTraits";
    }
    if (bytes == failed_description(Undescribed::too_deep)) return too_deep_fault;
    if (bytes == failed_description(Undescribed::no_memory)) {
        return "there was no memory to describe the type; give this process more";
    }
    if (bytes == failed_description(Undescribed::static_member)) {
        return "a FLOE_FIELDS in it lists a static member; list the fields, and only those";
    }
    DescriptionReader reader{bytes};
    if (reader.wide() != description_version) {
        return "a type's description is of an unknown version; use one release of floe";
    }
    transfer_description(reader, out);
    if (reader.has_failed || !reader.bytes.empty()) {
        return "a type's description is malformed; make it with floe::Description::encode";
    }
    return find_fault(out);
}

}  // namespace detail

Result<Description> Description::decode(std::string_view bytes) noexcept {
    return detail::guarded([&]() -> Result<Description> {
        Description description;
        const char* fault = detail::read_description(bytes, description);
        if (fault != nullptr) return Error(Errc::invalid_argument, std::string(fault));
        return description;
    });
}

Result<std::string> Description::encode() const noexcept {
    return detail::guarded([&]() -> Result<std::string> {
        std::string bytes = detail::write_description(*this);
        FLOE_TRY(decode(bytes));
        return bytes;
    });
}

}  // namespace floe
