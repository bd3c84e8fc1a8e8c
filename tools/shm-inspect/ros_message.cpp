#include "ros_message.hpp"

#include "bytes.hpp"
#include "cdr/decoder.hpp"
#include "cdr/ros2msg_reader.hpp"

namespace tools::shm_inspect {

std::optional<std::string> RosMessageReader::read(const floe::Encoding& encoding,
                                                  std::string_view payload) {
    namespace cdr = recording::cdr;
    if (encoding.name != "cdr" || encoding.schema_encoding != "ros2msg" ||
        !recording::is_little_endian)
        return std::nullopt;
    if (encoding.schema_name != encoding_.schema_name || encoding.schema != encoding_.schema) {
        encoding_ = encoding;
        plan_.reset();
        if (const auto found = cdr::from_ros2msg(encoding.schema_name, encoding.schema))
            plan_.emplace(cdr::Layout(*found), cdr::Layout(*found), cdr::Settings());
    }
    if (!plan_) return std::nullopt;
    // A copy, since the two passes must see the same bytes.
    const std::string bytes(payload);
    // An empty string has four bytes in CDR and twelve here, which with padding is the most.
    constexpr std::uint64_t most_growth = 8;
    try {
        const auto size = cdr::measure(*plan_, bytes);
        if (!size || *size / most_growth > bytes.size()) return std::nullopt;
        std::string fields(static_cast<std::size_t>(*size), '\0');
        if (cdr::decode(*plan_, bytes, reinterpret_cast<std::byte*>(fields.data()))) return fields;
    } catch (const cdr::Unconvertible&) {
    }
    return std::nullopt;
}

}  // namespace tools::shm_inspect
