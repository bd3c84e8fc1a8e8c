#pragma once

// The bytes of a message. Every numpy view shares in owning them, so that none can outlive them.

#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include <floe/untyped.hpp>

#include "errors.hpp"

namespace floe::python {

using Bytes = Span<std::byte>;

inline std::string_view as_text(Bytes bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// It is made and dropped with the GIL.
class Memory {
public:
    using ServiceLoan = CallLoan<std::byte[]>;
    using Owner = std::variant<std::unique_ptr<std::byte[]>, UntypedSample, Request<std::byte[]>,
                               UntypedLoan, ServiceLoan>;

    /// Bytes of this process's own, which are not zeroed.
    Memory(std::size_t payload_size, std::size_t header_size);
    /// A sample or a loan.
    template <class Handle>
    explicit Memory(Handle handle) : payload(bytes_at(handle.data(), handle.size())) {
        if constexpr (std::is_pointer_v<decltype(handle.header())>)
            header = bytes_at(handle.header(), handle.header_size());
        is_writable = detail::is_loan<Handle>;
        owner = std::move(handle);
        enlist();
    }
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;
    ~Memory();

    /// A small sample is a copy anyway. It is given back at once, so a program may keep any number.
    template <class Handle>
    static std::shared_ptr<Memory> of_sample(Handle sample) {
        if (sample.size() + sample.header_size() > max_copied_size)
            return std::make_shared<Memory>(std::move(sample));
        constexpr bool has_header = std::is_pointer_v<decltype(sample.header())>;
        auto copy = std::make_shared<Memory>(sample.size(), has_header ? sample.header_size() : 0);
        std::copy(sample.begin(), sample.end(), copy->payload.data());
        if constexpr (has_header)
            std::copy_n(sample.header(), sample.header_size(), copy->header.data());
        return copy;
    }

    /// A forked child inherits the views, but its parent may give the chunks back. So the child
    /// gets private pages in their place, with the bytes as they were at the fork.
    static void watch_forks();

    Bytes payload;
    Bytes header;
    bool is_writable = false;
    Owner owner;

private:
    static Bytes bytes_at(const std::byte* data, std::size_t size) {
        return {const_cast<std::byte*>(data), size};
    }
    void enlist();
    static void before_fork();
    static void after_fork_in_parent();
    static void after_fork_in_child();

    /// The list of those that hold a chunk.
    static inline Memory* first = nullptr;
    Memory* next_ = nullptr;
    Memory** link_ = nullptr;  ///< What points to this one.

    std::string at_fork_;  ///< The header, and then the payload.
};

/// A Python buffer over some of a `Memory`. It is the `base` of the views.
struct Window {
    std::shared_ptr<Memory> memory;
    Bytes bytes;
};

void bind_memory(py::module_& module);

}  // namespace floe::python
