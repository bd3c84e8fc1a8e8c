#include "endpoints.hpp"
#include "layout.hpp"

namespace floe::python {
namespace {

// floe._discovery makes its classes of these tuples.

py::tuple to_python(const ParticipantInfo& info) {
    return py::make_tuple(info.id, to_text(info.name), info.pid, to_string(info.state));
}

py::tuple to_python(const EndpointInfo& info) {
    const auto layout = [](const std::optional<SampleType>& type) {
        return type ? std::make_shared<Layout>(*type) : nullptr;
    };
    return py::make_tuple(to_string(info.role), info.id, to_text(info.topic), layout(info.type),
                          layout(info.sent_type), py::bytes(info.attributes),
                          to_python(info.participant));
}

template <class Info>
py::list list_all(const Node& node, py::handle pattern,
                  Result<std::vector<Info>> (Participant::*find)(const Topic&) const) {
    const Topic glob = from_text(pattern, "the pattern");
    py::list found;
    for (const Info& one :
         make_on(node, [&](const Participant& self) { return (self.*find)(glob); }))
        found.append(to_python(one));
    return found;
}

}  // namespace

void bind_discovery(py::module_& module) {
    module.def("find", [](const Node& node, py::handle pattern) {
        return list_all<EndpointInfo>(node, pattern, &Participant::find);
    });
    module.def("participants", [](const Node& node, py::handle pattern) {
        return list_all<ParticipantInfo>(node, pattern, &Participant::participants);
    });

    using Watcher = SourceOf<Discovery>;
    py::class_<Watcher, Source>(module, "Discovery")
        .def(py::init([](const Node& node, py::handle pattern, bool of_participants) {
            const Topic glob = from_text(pattern, "the pattern");
            return std::make_unique<Watcher>(make_on(node, [&](const Participant& self) {
                return of_participants ? self.participant_discovery(glob) : self.discovery(glob);
            }));
        }))
        .def("take", [](Watcher& self, py::handle timeout) -> py::object {
            const auto change = take_from(self.handle, timeout);
            if (!change) return py::none();
            return py::make_tuple(to_string(change->what), to_python(change->endpoint));
        });
}

}  // namespace floe::python
