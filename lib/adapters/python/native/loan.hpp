#pragma once

// A loan that Python fills in place.

#include "layout.hpp"
#include "memory.hpp"

namespace floe::python {

struct Draft {
    /// `its_lender` tells endpoints apart. Nothing is written yet.
    template <class Handle>
    Draft(Handle loan, std::shared_ptr<Layout> its_layout, std::uint64_t its_lender)
        : layout(std::move(its_layout)),
          memory(std::make_shared<Memory>(std::move(loan))),
          used(memory->payload.size()),
          lender(its_lender) {}

    /// Makes the payload zero and empty, but for large arrays.
    void start();
    void write_payload(py::handle value);
    void write_header(py::handle value);

    /// Throws if it has been published or discarded.
    std::shared_ptr<Memory> open_memory() const;
    /// Gives up its share of the memory, and makes the arrays that it has given out read-only.
    void end();

    std::shared_ptr<Layout> layout;
    std::shared_ptr<Memory> memory;  ///< Null while it is being published, and from then on.
    std::size_t used;                ///< Of the payload's bytes.
    std::uint64_t lender;
    std::vector<py::weakref> arrays;
};

/// The bytes of a loan with this many elements, or this much room for parts, or with `None` of a
/// type of fixed size.
std::size_t loan_size(const Layout& layout, py::handle amount);

void bind_loans(py::module_& module);

}  // namespace floe::python
