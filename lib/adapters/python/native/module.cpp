// floe._native, which the package's Python files wrap. floe/_native.pyi lists what it has.

#include "endpoints.hpp"
#include "inputs.hpp"
#include "loan.hpp"
#include "sample.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): Python sets the name.
PYBIND11_MODULE(_native, module) {
    using namespace floe::python;
    module.attr("version") = FLOE_VERSION;
    // Not yet, since floe._values imports this module.
    module.def("find_helpers", [] { helpers = new Helpers(); });
    bind_errors(module);
    bind_layouts(module);
    bind_memory(module);
    bind_samples(module);
    bind_loans(module);
    bind_participants(module);
    bind_wait_sets(module);
    bind_topics(module);
    bind_services(module);
    bind_events(module);
    bind_discovery(module);
    bind_recordings(module);
}
