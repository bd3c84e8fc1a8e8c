// What only the linux back end assumes.

#include <sys/file.h>

#include "object.hpp"

namespace selftest {
namespace {

void file_locks() {
    const Object object;
    require_success(flock(object.descriptor(), LOCK_EX | LOCK_NB) == 0 ? 0 : errno, "flock",
                    "build the kernel with CONFIG_FILE_LOCKING=y");
    require(flock(Object::open(), LOCK_EX | LOCK_NB) != 0,
            "two could lock one object; build the kernel with CONFIG_FILE_LOCKING=y");
}

}  // namespace

int grow(int descriptor, std::size_t bytes) {
    return posix_fallocate(descriptor, 0, static_cast<off_t>(bytes));
}

std::vector<Check> backend_probes() {
    return {{"objects take file locks", file_locks}};
}

}  // namespace selftest
