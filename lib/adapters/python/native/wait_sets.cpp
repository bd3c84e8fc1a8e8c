#include <fcntl.h>

#include "endpoints.hpp"

namespace floe::python {
namespace {

using Waiter = Guarded<WaitSet>;

/// The tags of the sources that are ready. None are if the time has run out.
py::list wait_for_any(Waiter& self, py::handle timeout) {
    std::vector<std::uint64_t> tags;
    wait_until(self, timeout, [&](WaitSet& set, Timeout step) {
        return set.wait(step).transform([&](const Ready& ready) {
            for (const Ready::Entry& entry : ready) tags.push_back(entry.tag);
        });
    });
    py::list list;
    for (const std::uint64_t tag : tags) list.append(tag);
    return list;
}

/// Within the turn, since another thread may close the set.
int copy_descriptor(Waiter& self) {
    const int copy =
        self.use([](WaitSet& set) { return fcntl(must(set.descriptor()), F_DUPFD_CLOEXEC, 3); });
    if (copy < 0)
        throw Error(Errc::limit_reached, "the process has no descriptors left; raise ulimit -n");
    return copy;
}

}  // namespace

void bind_wait_sets(py::module_& module) {
    py::class_<Source>(module, "Source")
        .def("check_open", &Source::check_open)
        .def("close", &Source::close);

    py::class_<Waiter>(module, "WaitSet")
        .def(py::init([](const Node& node) {
            return Waiter(make_on(node, std::mem_fn(&Participant::wait_set)));
        }))
        .def("attach", [](Waiter& self, Source& source,
                          std::uint64_t tag) { source.attach_to(*self.share(), tag); })
        .def("detach", [](Waiter& self, Source& source) { source.detach_from(*self.share()); })
        .def("wait", &wait_for_any)
        .def("descriptor",
             [](Waiter& self) { return must(self.use(std::mem_fn(&WaitSet::descriptor))); })
        .def("copy_of_descriptor", &copy_descriptor)
        .def("close", &Waiter::close);
}

}  // namespace floe::python
