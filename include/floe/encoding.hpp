#pragma once

#include <cstddef>
#include <string>

namespace floe {

/// What the bytes of a topic are, in MCAP's terms. floe reads neither the samples nor the schema,
/// and passes this on to tools. Two endpoints that both give a `name`, or both a `schema_name`,
/// match only if those are equal. Their schemas may differ.
struct Encoding {
    static constexpr std::size_t max_name_length = 512;      ///< Of each of the first three.
    static constexpr std::size_t max_schema_size = 131'072;  ///< In bytes.

    std::string name{};             ///< Such as "protobuf", "flatbuffer" or "cdr". Empty for none.
    std::string schema_name{};      ///< The message's type, such as "car.Plan".
    std::string schema_encoding{};  ///< Such as "protobuf", "flatbuffer" or "ros2msg".
    std::string schema{};           ///< Any bytes, such as a `FileDescriptorSet`.

    bool empty() const noexcept {
        return name.empty() && schema_name.empty() && schema_encoding.empty() && schema.empty();
    }
};

}  // namespace floe
