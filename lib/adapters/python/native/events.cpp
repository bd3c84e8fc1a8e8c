#include "endpoints.hpp"

namespace floe::python {

void bind_events(py::module_& module) {
    using Sender = Guarded<Notifier>;
    py::class_<Sender>(module, "Notifier")
        .def(py::init([](const Node& node, py::handle name) {
            return Sender(make_on(
                node, [text = from_text(name, "the event's name")](const Participant& self) {
                    return self.notifier(text);
                }));
        }))
        .def("notify",
             [](Sender& self, py::handle id) {
                 self.use([number = to_uint32(id, "id")](Notifier& notifier) {
                     notifier.notify(number);
                 });
             })
        .def("close", &Sender::close);

    using Receiver = SourceOf<EventSubscriber>;
    py::class_<Receiver, Source>(module, "EventSubscriber")
        .def(py::init([](const Node& node, py::handle name) {
            return std::make_unique<Receiver>(make_on(
                node, [text = from_text(name, "the event's name")](const Participant& self) {
                    return self.event_subscriber(text);
                }));
        }))
        .def("take",
             [](Receiver& self, py::handle timeout) -> py::object {
                 const auto event = take_from(self.handle, timeout);
                 if (!event) return py::none();
                 return py::make_tuple(event->id, event->origin);
             })
        .def("lost",
             [](Receiver& self) { return self.handle.use(std::mem_fn(&EventSubscriber::lost)); });
}

}  // namespace floe::python
