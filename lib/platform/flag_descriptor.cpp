#include "platform/flag_descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace floe::detail {

Result<std::unique_ptr<FlagDescriptor>> FlagDescriptor::open() {
    auto flag = std::make_unique<FlagDescriptor>();
    const Opening opening;
    if (int ends[2]; pipe(ends) == 0) {
        for (const int end : ends) {
            fcntl(end, F_SETFD, FD_CLOEXEC);
            fcntl(end, F_SETFL, O_NONBLOCK);
        }
        const bool can_read = flag->read_end_.adopt(opening, ends[0]);
        if (flag->write_end_.adopt(opening, ends[1]) && can_read) return flag;
    }
    if (errno == ENOSYS) {
        return Error(Errc::system_error, "cannot make a pipe; start QNX's pipe manager", nullptr);
    }
    return Error(Errc::limit_reached,
                 "cannot make a pipe; close some descriptors or raise their limit (ulimit -n)",
                 nullptr);
}

void FlagDescriptor::set(bool raised) noexcept {
    if (raised == raised_) return;
    raised_ = raised;
    const int read_end = read_end_.get();
    if (read_end < 0) return;  // A write would raise SIGPIPE.
    char byte = 0;
    [[maybe_unused]] const auto fails_only_if_closed =
        raised ? write(write_end_.get(), &byte, 1) : read(read_end, &byte, 1);
}

}  // namespace floe::detail
