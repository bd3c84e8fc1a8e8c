#include "log.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "api.hpp"

namespace floe::iox {
namespace {

std::atomic<iox_LogLevel> log_level{Iceoryx_LogLevel_Warn};

void print_line(const char* label, std::string_view text) noexcept {
    std::fprintf(stderr, "floe (iceoryx drop-in): %s%.*s\n", label, static_cast<int>(text.size()),
                 text.data());
}

void print_at(iox_LogLevel level, const char* label, std::string_view text) noexcept {
    const iox_LogLevel least = log_level.load(std::memory_order_relaxed);
    if (least != Iceoryx_LogLevel_Off && level >= least) print_line(label, text);
}

}  // namespace

void log_info(std::string_view text) noexcept {
    print_at(Iceoryx_LogLevel_Info, "", text);
}

void log_warning(std::string_view text) noexcept {
    print_at(Iceoryx_LogLevel_Warn, "warning: ", text);
}

void log_error(std::string_view text) noexcept {
    print_at(Iceoryx_LogLevel_Error, "error: ", text);
}

void die(std::string_view text) noexcept {
    print_line("fatal: ", text);
    std::abort();
}

}  // namespace floe::iox

void iox_set_loglevel(iox_LogLevel level) {
    floe::iox::log_level.store(level, std::memory_order_relaxed);
}
