#pragma once

#include <cstdint>
#include <string>

namespace tools {

/// In the largest unit that loses nothing: "6 MiB", "32704 B". For sizes that a payload must fit.
std::string exact_size(std::uint64_t bytes);

/// To one decimal: "31.9 KiB". For totals.
std::string rounded_size(std::uint64_t bytes);

/// With `decimals` digits after the point.
std::string decimal(double figure, int decimals);

/// Events in a second: "29.9 Hz", "1.2 MHz".
std::string frequency(double hertz);

/// To three digits: "870 ns", "12.5 us", "1.20 s".
std::string time_span(double seconds);

/// "178.0 MiB/s".
std::string bandwidth(double bytes_per_second);

/// `part` of `whole`, rounded down, so that only all of it is "100%".
std::string percent(std::uint64_t part, std::uint64_t whole);

/// "1 topic", "2 topics".
std::string counted(std::uint64_t count, const std::string& noun);

}  // namespace tools
