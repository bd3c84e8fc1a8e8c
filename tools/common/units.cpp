#include "units.hpp"

#include <array>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace tools {
namespace {

// Enough for every 64-bit number.
constexpr std::array<const char*, 7> units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};

std::string scaled_size(double figure) {
    std::size_t unit = 0;
    for (; figure >= 1024 && unit + 1 < units.size(); ++unit) figure /= 1024;
    return decimal(figure, unit == 0 ? 0 : 1) + ' ' + units.at(unit);
}

}  // namespace

std::string exact_size(std::uint64_t bytes) {
    std::size_t unit = 0;
    for (; bytes != 0 && bytes % 1024 == 0; bytes /= 1024) ++unit;
    return std::to_string(bytes) + ' ' + units.at(unit);
}

std::string rounded_size(std::uint64_t bytes) {
    return scaled_size(static_cast<double>(bytes));
}

std::string decimal(double figure, int decimals) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(decimals) << figure;
    return text.str();
}

std::string frequency(double hertz) {
    if (hertz >= 1e6) return decimal(hertz / 1e6, 1) + " MHz";
    if (hertz >= 1e4) return decimal(hertz / 1e3, 1) + " kHz";
    return decimal(hertz, hertz > 0 && hertz < 1 ? 2 : 1) + " Hz";
}

std::string time_span(double seconds) {
    constexpr std::array<const char*, 4> names{"ns", "us", "ms", "s"};
    double figure = seconds * 1e9;
    std::size_t unit = 0;
    for (; figure >= 999.5 && unit + 1 < names.size(); ++unit) figure /= 1000;
    return decimal(figure, unit == 0 || figure >= 99.95 ? 0
                           : figure >= 9.995            ? 1
                                                        : 2) +
           ' ' + names.at(unit);
}

std::string bandwidth(double bytes_per_second) {
    return scaled_size(bytes_per_second) + "/s";
}

std::string percent(std::uint64_t part, std::uint64_t whole) {
    if (whole == 0) return "-";
    const double share = 100 * static_cast<double>(part) / static_cast<double>(whole);
    return decimal(std::floor(share), 0) + '%';
}

std::string counted(std::uint64_t count, const std::string& noun) {
    return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

}  // namespace tools
