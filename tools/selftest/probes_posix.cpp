// The posix back end assumes nothing beyond the common probes.

#include <unistd.h>

#include <cerrno>

#include "selftest.hpp"

namespace selftest {

int grow(int descriptor, std::size_t bytes) {
    return ftruncate(descriptor, static_cast<off_t>(bytes)) == 0 ? 0 : errno;
}

std::vector<Check> backend_probes() {
    return {};
}

}  // namespace selftest
