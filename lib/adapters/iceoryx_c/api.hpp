#pragma once

// iceoryx's own declarations, so that the compiler checks each definition against them.

#include <cstdint>
#include <ctime>

#pragma GCC visibility push(default)
extern "C" {
#include <iceoryx_binding_c/api.h>
}
#pragma GCC visibility pop

namespace floe::iox {

// iceoryx's limits for one endpoint, which programs size their own tables by.
inline constexpr std::uint32_t most_loans = 8;
inline constexpr std::uint32_t most_held = 256;
inline constexpr std::uint32_t most_history = 16;
inline constexpr std::uint32_t most_queued = 256;
inline constexpr std::uint32_t most_requests = 1024;
inline constexpr std::uint32_t most_responses = 16;
inline constexpr std::uint32_t most_attachments = 256;
inline constexpr std::uint32_t longest_name = IOX_CONFIG_SERVICE_STRING_SIZE - 1;

}  // namespace floe::iox
