#include "tool.hpp"

#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

namespace demo {

std::string Tool::run(const std::string& arguments) const {
    // Through the environment, the path needs no quoting.
    ::setenv("FLOE_TOOL", path, 1);
    std::FILE* pipe = ::popen(("exec \"$FLOE_TOOL\" " + arguments).c_str(), "r");
    if (pipe == nullptr) throw std::runtime_error(std::string("cannot start ") + path);
    std::string output;
    for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) output += static_cast<char>(c);
    if (::pclose(pipe) != 0) throw std::runtime_error(name + (" failed: " + output));
    return output;
}

void Tool::show(const std::string& arguments) const {
    std::printf("\n$ %s %s\n", name, arguments.c_str());
    std::istringstream output(run(arguments + " 2>&1"));
    for (std::string line; std::getline(output, line);) {
        std::printf("%s%s\n", line.empty() ? "" : "  ", line.c_str());
    }
}

}  // namespace demo
