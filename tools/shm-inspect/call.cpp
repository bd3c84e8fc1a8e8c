#include <algorithm>

#include "commands.hpp"
#include "guest.hpp"
#include "lookup.hpp"
#include "program.hpp"
#include "sample_printer.hpp"
#include "stop.hpp"
#include "text.hpp"
#include "value.hpp"
#include "value_input.hpp"

namespace tools::shm_inspect {
namespace {

/// The types of the service's server. None if it has none, or with `wait` if a stop comes first.
floe::Result<std::optional<ServiceTypes>> await_server(const floe::Participant& self,
                                                       const std::string& service, bool wait) {
    for (;;) {
        const auto snapshot = self.snapshot();
        if (!snapshot) return snapshot.error();
        const auto is_served = [&](const floe::ServiceInfo& one) {
            return one.name == service && one.server;
        };
        if (std::any_of(snapshot->services.begin(), snapshot->services.end(), is_served))
            return best_types(*snapshot, service);
        if (!wait || !sleep_until(Clock::now() + longest_nap)) return std::optional<ServiceTypes>();
    }
}

/// Prints each response, up to the last.
Status print_responses(floe::Pending<std::byte[]>& pending, const floe::SampleType& type,
                       SamplePrinter& printer, const std::string& service, double timeout) {
    for (auto deadline = Clock::now() + from_seconds(timeout); !stop_requested();) {
        auto response =
            pending.take(std::min<Clock::duration>(longest_nap, deadline - Clock::now()));
        if (response) {
            emit(printer.print(std::move(*response), type, 0));
            deadline = Clock::now() + from_seconds(timeout);
        } else if (response.error().code() == floe::Errc::finished) {
            break;
        } else if (response.error().code() != floe::Errc::timed_out) {
            return fail(response.error());
        } else if (Clock::now() >= deadline) {
            complain(concat("the server of ", quote(service), " has not responded in ", timeout,
                            " s; raise --timeout, or run doctor"));
            return Status::problem;
        }
    }
    return Status::fine;
}

}  // namespace

Status run_call(const Options& options, const Visit& visit, const CallOptions& call,
                const EchoOptions& echo) {
    SamplePrinter printer(echo, options.json);
    const nlohmann::json value = parse_json_argument(call.value);
    catch_stop_signals();
    const auto self = join_as_guest("call", options, visit);
    if (!self) return fail_unless_stopped(self.error());
    const auto types = await_server(*self, visit.topic, visit.wait);
    if (!types) return fail(types.error());
    if (stop_requested()) return Status::fine;
    if (!*types) {
        complain(concat("service ", quote(visit.topic), " has no server; start it, or add --wait"));
        return Status::problem;
    }
    const auto& [request_type, response_type] = **types;
    const std::string request =
        bytes_from_json(value, describe(request_type.payload), request_type.slice);

    floe::ClientOptions calling;
    calling.segment = call.segment;
    auto client = self->untyped_client(visit.topic, request_type, response_type, calling);
    if (!client) return fail(client.error());
    auto pending = client->send(reinterpret_cast<const std::byte*>(request.data()), request.size());
    if (!pending) return fail(pending.error());
    return print_responses(*pending, response_type, printer, visit.topic, call.timeout);
}

}  // namespace tools::shm_inspect
