#pragma once

#include <memory>

#include "floe/result.hpp"
#include "platform/private_descriptor.hpp"

namespace floe::detail {

/// A descriptor that is readable while it is raised. One thread at a time raises and lowers it.
class FlagDescriptor {
public:
    static Result<std::unique_ptr<FlagDescriptor>> open();

    /// Negative if the application has closed either end of its pipe.
    int get() const noexcept { return write_end_.get() >= 0 ? read_end_.get() : -1; }
    bool is_raised() const noexcept { return raised_; }
    void set(bool raised) noexcept;

private:
    PrivateDescriptor read_end_;
    PrivateDescriptor write_end_;
    bool raised_ = false;
};

}  // namespace floe::detail
