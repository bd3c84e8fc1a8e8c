#include <thread>

#include "outlet.hpp"
#include "sample.hpp"

namespace floe::python {
namespace {

using ServiceLoan = Memory::ServiceLoan;

class Answerer : public SourceOf<UntypedServer> {
public:
    Answerer(UntypedServer opened, std::shared_ptr<Layout> requests, Outlet responses)
        : SourceOf(std::move(opened)),
          outlet(std::move(responses)),
          requests_(std::move(requests)),
          id_(handle.share()->id()) {}

    py::object take(py::handle timeout) {
        auto request = take_from(handle, timeout);
        return request ? py::cast(Received(std::move(*request), requests_, id_)) : py::none();
    }

    Call call_of(const Received& request) const {
        if (request.server != id_)
            throw Error(Errc::invalid_argument,
                        "the request was not taken from this server; answer it where it came from");
        return request.call;
    }

    auto borrower(const Call& call) {
        return [this, call](std::size_t size) {
            return handle.use([&](UntypedServer& server) { return server.loan(call, size); });
        };
    }

    void respond(const Received& request, py::handle message, bool is_last) {
        const Call call = call_of(request);
        if (py::isinstance<Draft>(message)) check_loan(message.cast<const Draft&>(), call);
        static_cast<void>(outlet.send(message, py::none(), borrower(call), [&](ServiceLoan& loan) {
            return handle.use_slowly([&](UntypedServer& server) {
                return server.respond(std::move(loan), is_last ? Then::finished : Then::more);
            });
        }));
    }

    Outlet outlet;

private:
    static void check_loan(const Draft& draft, const Call& call) {
        const auto* loan = std::get_if<ServiceLoan>(&draft.open_memory()->owner);
        const auto key = [](const Call& one) {
            return std::tie(one.request, one.generation, one.channel);
        };
        if (loan != nullptr && key(loan->header()) == key(call)) return;
        throw Error(Errc::invalid_argument,
                    "the loan is for another request; respond with the one that it was lent for");
    }

    std::shared_ptr<Layout> requests_;
    Id id_;
};

/// Only one of a client's pendings may sleep at a time. The others poll meanwhile, so that one slow
/// call does not hold up those of other threads.
class ThreadedPending : public Pending<std::byte[]> {
public:
    ThreadedPending(Pending&& pending, std::shared_ptr<std::mutex> sleeper)
        : Pending(std::move(pending)), sleeper_(std::move(sleeper)) {}

    using Pending::take;
    Result<Response<std::byte[]>> take(Timeout timeout) {
        using namespace std::chrono_literals;
        const auto end = std::chrono::steady_clock::now() + timeout;
        for (auto nap = 50us;; nap = std::min(2 * nap, 1000us)) {
            const Timeout left = end - std::chrono::steady_clock::now();
            if (const std::unique_lock alone(*sleeper_, std::try_to_lock); alone)
                return Pending::take(left);
            auto response = Pending::take(Timeout::zero());
            if (!is_error(response, Errc::timed_out) || left == Timeout::zero()) return response;
            std::this_thread::sleep_for(nap);
        }
    }

private:
    std::shared_ptr<std::mutex> sleeper_;
};

class Responses : public SourceOf<ThreadedPending> {
public:
    Responses(ThreadedPending pending, std::shared_ptr<Layout> layout)
        : SourceOf(std::move(pending)), layout_(std::move(layout)) {}

    py::object take(py::handle timeout) {
        auto response = take_from(handle, timeout);
        return response ? py::cast(Received(std::move(*response), layout_)) : py::none();
    }

private:
    std::shared_ptr<Layout> layout_;
};

struct Caller {
    auto borrower() {
        return [this](std::size_t size) {
            return handle.use([&](UntypedClient& client) { return client.loan(size); });
        };
    }

    std::unique_ptr<Responses> send(py::handle message, py::handle timeout) {
        const auto attempt = [this](ServiceLoan& loan) {
            return handle.use_slowly(
                [&](UntypedClient& client) { return client.send(std::move(loan)); });
        };
        auto pending = outlet.send(message, py::none(), borrower(), attempt,
                                   Patience::parse(timeout, "timeout"));
        return std::make_unique<Responses>(ThreadedPending(std::move(*pending), sleeper),
                                           responses);
    }

    Guarded<UntypedClient> handle;
    Outlet outlet;
    std::shared_ptr<Layout> responses;
    std::shared_ptr<std::mutex> sleeper = std::make_shared<std::mutex>();
};

std::unique_ptr<Answerer> open_server(const Node& node, py::handle service,
                                      const std::shared_ptr<Layout>& in,
                                      const std::shared_ptr<Layout>& out, const py::dict& given) {
    const Options options(given);
    ServerOptions chosen;
    chosen.queue = options.count("queue");
    chosen.max_held = options.count("max_held");
    chosen.max_loans = options.count("max_loans");
    chosen.segment = options.text("segment");
    chosen.lossless = options.flag("lossless");
    chosen.max_block = Outlet::capped(options.seconds("max_block"));
    chosen.attributes = options.bytes("attributes");
    const Topic name = from_text(service, "the service");
    auto opened = make_on(node, [&](const Participant& self) {
        return self.untyped_server(name, in->type, out->type, chosen);
    });
    return std::make_unique<Answerer>(
        std::move(opened), in, Outlet(out, options.seconds("max_block"), Errc::limit_reached));
}

Caller open_client(const Node& node, py::handle service, const std::shared_ptr<Layout>& in,
                   const std::shared_ptr<Layout>& out, const py::dict& given) {
    const Options options(given);
    ClientOptions chosen;
    chosen.queue = options.count("queue");
    chosen.max_in_flight = options.count("max_in_flight");
    chosen.max_loans = options.count("max_loans");
    chosen.max_block = Outlet::capped(options.seconds("max_block"));
    chosen.segment = options.text("segment");
    chosen.attributes = options.bytes("attributes");
    const Topic name = from_text(service, "the service");
    auto opened = make_on(node, [&](const Participant& self) {
        return self.untyped_client(name, in->type, out->type, chosen);
    });
    return {Guarded(std::move(opened)), Outlet(in, options.seconds("max_block"), Errc::timed_out),
            out};
}

}  // namespace

void bind_services(py::module_& module) {
    py::class_<Answerer, Source>(module, "Server")
        .def(py::init(&open_server))
        .def("take", &Answerer::take)
        .def("respond", &Answerer::respond)
        .def("loan",
             [](Answerer& self, const Received& request, py::handle amount) {
                 return self.outlet.loan(amount, self.borrower(self.call_of(request)));
             })
        .def("is_abandoned",
             [](Answerer& self, const Received& request) {
                 return self.handle.use([call = self.call_of(request)](UntypedServer& server) {
                     return server.is_abandoned(call);
                 });
             })
        .def("copied_loans", [](const Answerer& self) { return self.outlet.copied_loans; })
        .def("lost",
             [](Answerer& self) { return self.handle.use(std::mem_fn(&UntypedServer::lost)); });

    py::class_<Responses, Source>(module, "Pending").def("take", &Responses::take);

    py::class_<Caller>(module, "Client")
        .def(py::init(&open_client))
        .def("send", &Caller::send)
        .def("loan", [](Caller& self,
                        py::handle amount) { return self.outlet.loan(amount, self.borrower()); })
        .def("copied_loans", [](const Caller& self) { return self.outlet.copied_loans; })
        .def("wait_for_server",
             [](Caller& self, py::handle timeout) {
                 return wait_until(self.handle, timeout,
                                   std::mem_fn(&UntypedClient::wait_for_server));
             })
        .def("check_open", [](const Caller& self) { self.handle.check_open(); })
        .def("close", [](Caller& self) { self.handle.close(); });
}

}  // namespace floe::python
