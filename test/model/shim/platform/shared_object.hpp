#pragma once

// Takes the place of the library's header: the checker's threads share ordinary memory.

#include <cstddef>
#include <functional>
#include <memory>

#include "base/numbers.hpp"

namespace floe::detail {

class SharedObject {
public:
    using Part = std::unique_ptr<std::byte>;

    explicit SharedObject(void* data) noexcept : data_(static_cast<std::byte*>(data)) {}

    std::byte* data() const noexcept { return data_; }
    bool covers(u64 /*end*/) const noexcept { return true; }
    bool expose(std::byte* /*start*/, u64 /*length*/) const noexcept { return true; }
    u64 size_or(u64 claimed) const noexcept { return claimed; }
    u64 room() const noexcept { return ~u64{0}; }
    int commit_only(u64 /*from*/, u64 /*to*/) const noexcept { return 0; }
    void punch(u64 from, u64 to) const noexcept { on_punch(from, to); }

    std::function<void(u64, u64)> on_punch;

private:
    std::byte* data_;
};

}  // namespace floe::detail
