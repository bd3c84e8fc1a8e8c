#include "sample.hpp"

#include "reader.hpp"
#include "text.hpp"
#include "threads.hpp"

namespace floe::python {
namespace {

template <class Time>
py::object nanoseconds_of(const std::optional<Time>& time) {
    if (!time) return py::none();
    return py::int_(std::chrono::nanoseconds(time->time_since_epoch()).count());
}

}  // namespace

py::object read_payload(const Layout& layout, const std::shared_ptr<Memory>& memory) {
    return Reader(layout.payload, memory, memory->payload).read_all();
}

py::object read_header(const Layout& layout, const std::shared_ptr<Memory>& memory) {
    if (!layout.header || memory->header.empty()) return py::none();
    return Reader(*layout.header, memory, memory->header).read_all();
}

void bind_samples(py::module_& module) {
    py::class_<Received> type(
        module, "Sample",
        "One message. It holds its chunk for as long as it, or any view of it, is alive.");
    type.def_property_readonly(
            "value",
            [](Received& self) {
                if (!self.value) self.value = read_payload(*self.layout, self.memory);
                return self.value;
            },
            "The payload: a dict for a struct, and read-only numpy views for arrays.")
        .def_property_readonly(
            "header", [](const Received& self) { return read_header(*self.layout, self.memory); },
            "The user header in the same form, or None.")
        .def_property_readonly(
            "type",
            [](const Received& self) {
                return call_python(sibling("_types").attr("wrap"), py::cast(self.layout));
            },
            "The Type that it was published with.")
        .def_property_readonly(
            "nbytes", [](const Received& self) { return self.memory->payload.size(); },
            "The size of the payload.")
        .def_readonly("sequence", &Received::sequence,
                      "How many samples its publisher had published before.")
        .def_readonly("origin", &Received::origin, "The id of the participant that published it.")
        .def_readonly("publisher", &Received::publisher, "The id of its publisher.")
        .def_property_readonly(
            "timestamp_ns", [](const Received& self) { return nanoseconds_of(self.timestamp); },
            "When it was published, by time.monotonic_ns. None without `timestamps`.")
        .def_property_readonly(
            "original_time_ns",
            [](const Received& self) { return nanoseconds_of(self.original_time); },
            "When a replayed sample was first published, by time.time_ns. Otherwise None.")
        .def("__repr__", [](const Received& self) {
            return tools::concat("<floe.Sample ", self.sequence, " of ",
                                 printable(self.layout->type.payload.name), '>');
        });
}

}  // namespace floe::python
