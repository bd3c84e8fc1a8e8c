#include "program.hpp"

#include <iostream>

#include <floe/log.hpp>

namespace tools {
namespace {

const char* program_name = "floe";

}  // namespace

void complain(std::string_view message) {
    std::cerr << program_name + (": " + floe::printable(message)) + '\n';
}

Status fail(const floe::Error& error) {
    complain(error.message());
    return error.code() == floe::Errc::bad_name ? Status::wrong_usage : Status::problem;
}

int run_program(const char* name, const std::function<Status()>& body) {
    program_name = name;
    try {
        const Status status = body();
        if (std::cout.flush()) return static_cast<int>(status);
        complain("cannot write to standard output");
    } catch (const std::invalid_argument& error) {
        complain(error.what());
        std::cerr << "Run " << name << " --help for the usage.\n";
        return static_cast<int>(Status::wrong_usage);
    } catch (const std::exception& error) {
        complain(error.what());
    }
    return static_cast<int>(Status::problem);
}

}  // namespace tools
