#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>

namespace demo {

/// Makes a new directory the working one, and removes that with its one file at the end.
class Scratch {
public:
    explicit Scratch(const char* file) : file_(file) {
        const char* parent = std::getenv("TMPDIR");
        path_ = std::string(parent != nullptr && parent[0] == '/' ? parent : "/tmp") +
                "/floe-demo-XXXXXX";
        if (::mkdtemp(path_.data()) == nullptr || ::chdir(path_.c_str()) != 0)
            throw std::system_error(errno, std::generic_category(), path_);
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        ::unlink(file_);
        ::rmdir(path_.c_str());
    }

private:
    const char* file_;
    std::string path_;
};

}  // namespace demo
