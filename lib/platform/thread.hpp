#pragma once

#include <functional>
#include <thread>

#include "floe/options.hpp"
#include "floe/result.hpp"

namespace floe::detail {

/// Starts a thread that receives none of the application's signals. `name` is used if the options
/// have none. If they cannot be applied, `body` never runs.
Result<std::thread> start_thread(const char* name, const ThreadOptions& options,
                                 std::function<void()> body);

/// Waits for the thread, if there is one, to end. Called on that thread, it lets it go instead.
void end_thread(std::thread& thread) noexcept;

}  // namespace floe::detail
