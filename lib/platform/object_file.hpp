#pragma once

#include <string>

#include "platform/private_descriptor.hpp"

namespace floe::detail {

/// The open file behind a shared-memory object. It stays usable, as far as the kernel allows, when
/// the application closes its descriptors or changes its root. Thread-safe once open.
class ObjectFile {
public:
    explicit ObjectFile(const std::string& name);

    /// Once, with the flags of `shm_open`. Returns an `errno` value.
    int open(int flags) noexcept;

    /// Its descriptor, opened again if the application has closed it. If that fails it is negative,
    /// and `errno` is `EMFILE`, `ENFILE` or `EBADF`.
    int descriptor() const noexcept;

    /// As they were when it was opened.
    const FileFacts& facts() const noexcept { return descriptor_.facts(); }
    /// By its descriptor, else by its name. Safe in a signal handler.
    std::optional<FileFacts> facts_now() const noexcept;

    /// Whether names still lead into the directory that holds it. After `chroot` they may lead
    /// nowhere, or to the objects of another domain.
    bool is_in_reach() const noexcept;
    /// Whether it is known to have lost its name.
    bool was_unlinked() const noexcept;

    const std::string& name() const noexcept { return name_; }

private:
    std::optional<FileFacts> facts_by_name() const noexcept;
    bool open_by_name(const Opening& opening, int flags) const noexcept;

    std::string name_;
    std::string path_;
    int flags_ = 0;
    FileFacts directory_{};
    mutable PrivateDescriptor descriptor_;
};

}  // namespace floe::detail
