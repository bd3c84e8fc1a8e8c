// A server on a thread, which could as well be in another process, and a client.

#include <iostream>
#include <thread>

#include <floe/floe.hpp>

using namespace std::chrono_literals;

struct Route {
    int from;
    int to;
};
FLOE_FIELDS(Route, from, to);

void serve(floe::Server<Route, int> server) {
    for (int served = 0; served < 2; ++served) {
        const auto request = server.take(10s).value();
        for (int stop = request->from; stop < request->to; ++stop) {
            server.respond(request, stop, floe::Then::more).value();
        }
        server.respond(request, request->to).value();
    }
}

int main() {
    auto self = floe::Participant::join("navigation").value();
    std::thread serving(serve, self.server<Route, int>("Map/Main/Stops").value());

    auto client = self.client<Route, int>("Map/Main/Stops").value();
    std::cout << "only stop " << *client.call({7, 7}, 10s).value() << '\n';
    auto pending = client.send({1, 3}).value();
    while (const auto stop = pending.take(10s)) std::cout << "stop " << **stop << '\n';

    serving.join();
    std::cout << to_string(client.call({1, 2}, 10s).error().code()) << '\n';
}
