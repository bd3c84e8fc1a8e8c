#include "file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "bytes.hpp"
#include "text.hpp"

namespace tools::recording {

static_assert(is_little_endian, "recordings need a little-endian machine");
namespace {

[[noreturn]] void refuse(const char* action, const std::string& path) {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(),
                            concat("cannot ", action, ' ', quote(path)));
}

}  // namespace

File File::open(const std::string& path) {
    // Without O_NONBLOCK a named pipe would keep it waiting here.
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) refuse("open", path);
    File file(descriptor, path);
    struct stat status {};
    if (::fstat(descriptor, &status) != 0) refuse("open", path);
    if (!S_ISREG(status.st_mode)) {
        throw std::runtime_error(quote(path) + (S_ISDIR(status.st_mode)
                                                    ? " is a directory; name the .mcap files in it"
                                                    : " is no regular file; save it as one first"));
    }
    file.size_ = static_cast<std::uint64_t>(status.st_size);
    return file;
}

std::optional<File> File::create(const std::string& path, bool may_replace) {
    const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (may_replace ? O_TRUNC : O_EXCL);
    const int descriptor = ::open(path.c_str(), flags, 0666);
    if (descriptor >= 0) return File(descriptor, path);
    if (errno != EEXIST) refuse("create", path);
    return std::nullopt;
}

File File::scratch_beside(const std::string& path) {
    std::string name = path.substr(0, path.rfind('/') + 1) + ".floe-index-XXXXXX";
    const int descriptor = ::mkstemp(name.data());
    if (descriptor < 0) refuse("create", name);
    ::unlink(name.c_str());
    return {descriptor, path};
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      path_(std::move(other.path_)),
      size_(other.size_) {}

File::~File() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

void File::read(std::uint64_t offset, char* into, std::size_t count) const {
    while (count != 0) {
        const ssize_t got = ::pread(descriptor_, into, count, static_cast<off_t>(offset));
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) refuse("read", path_);
        if (got == 0) throw std::runtime_error(quote(path_) + " has shrunk while it was read");
        into += got;
        offset += static_cast<std::uint64_t>(got);
        count -= static_cast<std::size_t>(got);
    }
}

void File::write(std::initializer_list<std::string_view> parts) {
    for (std::string_view part : parts) {
        while (!part.empty()) {
            const ssize_t written = ::write(descriptor_, part.data(), part.size());
            if (written < 0 && errno == EINTR) continue;
            if (written < 0) refuse("write", path_);
            part.remove_prefix(static_cast<std::size_t>(written));
            size_ += static_cast<std::uint64_t>(written);
        }
    }
}

void File::sync() {
    if (::fsync(descriptor_) != 0) refuse("write", path_);
}

void File::close() {
    if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) refuse("write", path_);
}

std::string_view Window::at(std::uint64_t offset, std::size_t count) {
    constexpr std::size_t least = 8192;
    if (offset >= file_->size()) return {};
    const std::uint64_t left = file_->size() - offset;
    count = static_cast<std::size_t>(std::min<std::uint64_t>(count, left));
    if (offset < start_ || offset + count > start_ + bytes_.size()) {
        bytes_.resize(
            static_cast<std::size_t>(std::min<std::uint64_t>(std::max(count, least), left)));
        file_->read(start_ = offset, bytes_.data(), bytes_.size());
    }
    return std::string_view(bytes_).substr(static_cast<std::size_t>(offset - start_), count);
}

}  // namespace tools::recording
