#pragma once

#include "layout.hpp"
#include "memory.hpp"

namespace floe::python {

/// What `take` gives to Python.
struct Received {
    template <class Handle>
    Received(Handle sample, std::shared_ptr<Layout> its_layout, Id its_server = 0)
        : layout(std::move(its_layout)),
          sequence(sample.sequence()),
          origin(sample.origin()),
          publisher(sample.publisher()),
          timestamp(sample.timestamp()),
          original_time(sample.original_time()),
          server(its_server) {
        if constexpr (!std::is_pointer_v<decltype(sample.header())>) call = sample.header();
        memory = Memory::of_sample(std::move(sample));
    }

    std::shared_ptr<Layout> layout;
    std::uint64_t sequence;
    Id origin;
    Id publisher;
    std::optional<std::chrono::steady_clock::time_point> timestamp;
    std::optional<WallTime> original_time;
    Id server;    ///< For a request: who has taken it,
    Call call{};  ///< and whom to answer.
    std::shared_ptr<Memory> memory;
    py::object value;  ///< Once it has been asked for.
};

py::object read_payload(const Layout& layout, const std::shared_ptr<Memory>& memory);
/// None if the type has none.
py::object read_header(const Layout& layout, const std::shared_ptr<Memory>& memory);

void bind_samples(py::module_& module);

}  // namespace floe::python
