#include "endpoints.hpp"
#include "text.hpp"

namespace floe::python {
namespace {

Node join(py::handle given_name, const py::dict& given) {
    const Options options(given);
    const std::string name = from_text(given_name, "the participant's name");
    ParticipantOptions chosen;
    chosen.domain = options.text("domain");
    chosen.config_path = options.text("config_path");
    chosen.registry_timeout = options.seconds("registry_timeout");
    chosen.poll_before_sleep = options.seconds("poll_before_sleep");
    const bool creates = given["wait_for_domain"].is_none();
    for (Patience patience(options.seconds("wait_for_domain"));;) {
        if (!creates) chosen.wait_for_domain = patience.step();
        auto joined = without_gil([&] { return Participant::join(name, chosen); });
        if (creates || !is_error(joined, Errc::timed_out)) return Node(must(std::move(joined)));
        if (!patience.has_more())
            throw Error(Errc::timed_out, tools::concat("for ", patience.seconds(),
                                                       " s in all: ", joined.error().message()));
    }
}

}  // namespace

void bind_participants(py::module_& module) {
    py::class_<Node>(module, "Participant")
        .def(py::init(&join))
        .def("id", [](const Node& self) { return self.share()->id(); })
        .def("domain", [](const Node& self) { return self.share()->domain(); })
        .def("check_health", [](const Node& self) { must(self.share()->health()); })
        .def("shutdown", [](const Node& self) { self.share()->shutdown(); })
        .def("is_shut_down", [](const Node& self) { return self.share()->is_shut_down(); })
        .def("close", &Node::close);
}

}  // namespace floe::python
