// What a language binding needs: types that are given at run time, attributes, and one queue of
// responses.

#include <cstring>

#include "support/domain.hpp"
#include "support/sleeper.hpp"

namespace floe::test {
namespace {

Result<std::uint64_t> ask(QueueClient<int, int>& client, int value) {
    auto loan = client.loan().value();
    *loan = value;
    return client.send(std::move(loan));
}

template <class Bytes>
int number_in(const Bytes& bytes) {
    int number = 0;
    verify(bytes.size() == sizeof number);
    std::memcpy(&number, bytes.data(), sizeof number);
    return number;
}

const std::byte* bytes_of(const int& number) {
    return reinterpret_cast<const std::byte*>(&number);
}

}  // namespace

TEST_CASE("servers and clients with run-time types meet typed ones, and refuse other sizes") {
    const TestDomain domain;
    const auto self = domain.join();
    const SampleType in = sample_type<int>();
    const SampleType out = sample_type<int[]>();
    const int seven = 7;
    {
        auto server = must(self.untyped_server("s", in, out));
        auto pending = must(must(self.client<int, int[]>("s")).send(6));
        const auto request = must(server.take());
        CHECK(number_in(request) == 6);
        expect_error(server.loan(request, 3), Errc::invalid_argument, {"multiple of 4"});
        must(server.respond(request, bytes_of(seven), sizeof seven));
        CHECK(must(pending.take())[0] == 7);
    }
    auto server = must(self.server<int, int[]>("s"));
    auto client = must(self.untyped_client("s", in, out));
    auto queued = must(self.untyped_queue_client("s", in, out));
    expect_error(client.loan(8), Errc::invalid_argument, {"exactly 4"});
    auto pending = must(client.send(bytes_of(seven), sizeof seven));
    must(queued.send(must(queued.loan(sizeof seven))));
    for (int left = 2; left != 0; --left) must(server.respond(must(server.take()), &seven, 1));
    CHECK((number_in(must(pending.take())) == 7 && number_in(must(queued.take())) == 7));

    expect_error(self.untyped_client("s", in, in), Errc::type_mismatch);
    expect_error(self.untyped_server("u", sample_type<int, char>(), out), Errc::invalid_argument,
                 {"user header"});
    expect_error(self.untyped_server("u", in, {}), Errc::invalid_argument, {"size"});
}

TEST_CASE("a subscriber and a Latest with a run-time type match only that type") {
    const TestDomain domain;
    const auto self = domain.join();
    auto out = must(self.publisher<int>("t", with_history(1)));
    auto in = must(self.untyped_subscriber("t", sample_type<int>(), keep_latest(1)));
    must(out.publish(5));
    auto latest = must(self.untyped_latest("t", sample_type<int>()));
    CHECK((number_in(must(in.take())) == 5 && number_in(*must(latest.sample())) == 5));
    expect_error(self.untyped_subscriber("t", sample_type<float>(), keep_latest(1)),
                 Errc::type_mismatch);
    expect_error(self.untyped_latest("t", sample_type<float>()), Errc::type_mismatch);
}

TEST_CASE("discovery shows each endpoint's attributes, and both types of a service") {
    const TestDomain domain;
    const auto self = domain.join();
    PublisherOptions sending;
    sending.attributes = std::string(max_attributes_size, '\0');
    ServerOptions serving;
    serving.attributes = "server";
    ClientOptions calling;
    calling.attributes = "client";
    const auto out = must(self.publisher<int>("t", sending));
    const auto in = must(self.subscriber<int>("t", lossless(1), {0, 1, forever, false, "reader"}));
    const auto server = must(self.server<int, char>("s", serving));
    const auto client = must(self.client<int, char>("s", calling));
    const auto found = must(self.find());
    REQUIRE(found.size() == 4);
    CHECK((found[0].attributes == sending.attributes && !found[0].sent_type));
    CHECK(found[1].attributes == "reader");
    CHECK((found[2].id == server.id() && found[2].attributes == "server"));
    CHECK((found[2].type == sample_type<int>() && found[2].sent_type == sample_type<char>()));
    CHECK((found[3].attributes == "client" && found[3].sent_type == sample_type<int>()));
    sending.attributes += '1';
    expect_error(self.publisher<int>("t", sending), Errc::invalid_argument, {"1025", "1024"});
}

TEST_CASE("a queue client gets all its responses in one queue, from one server after another") {
    const TestDomain domain;
    const auto self = domain.join();
    auto client = must(self.queue_client<int, int>("s"));
    auto set = must(self.wait_set());
    must(set.attach(client));
    expect_error(ask(client, 0), Errc::peer_gone);
    for (std::uint64_t first : {1U, 3U}) {
        auto server = must(self.server<int, int>("s"));
        CHECK((must(ask(client, 1)) == first && must(ask(client, 2)) == first + 1));
        const auto one = must(server.take());
        const auto two = must(server.take());
        CHECK_FALSE(server.is_abandoned(one));
        expect_error(set.wait(0s), Errc::timed_out);
        must(server.respond(two, 20));
        must(server.respond(one, 10));
        must(set.wait(0s));
        const auto response = must(client.take(patience));
        CHECK((*response == 20 && response.header().request == first + 1 && client.unread() == 1));
        CHECK(must(client.take()).header().request == first);
    }
}

TEST_CASE("queues of requests and responses may drop their oldest, or hold the server back") {
    const TestDomain domain;
    const auto self = domain.join();
    auto server = must(self.server<int, int>("s", {2, 8, 8, "", false, patience}));
    auto lax = must(self.queue_client<int, int>("s", {keep_latest(1)}));
    for (int value = 0; value < 5; ++value) must(ask(lax, value));
    CHECK((server.unread() == 2 && server.lost() == 3));
    while (const auto request = server.take()) must(server.respond(*request, **request));
    CHECK((*must(lax.take()) == 4 && lax.lost() == 1));

    auto strict = must(self.queue_client<int, int>("s", {lossless(1)}));
    must(ask(strict, 0));
    const auto request = must(server.take());
    must(server.respond(request, 1, Then::more));
    const Sleeper responder([&] { return server.respond(request, 2); });
    CHECK((*must(strict.take()) == 1 && *must(strict.take(patience)) == 2 && responder.succeeds()));
}

TEST_CASE("a server or a queue client that is withdrawn is hidden, and keeps what it was sent") {
    const TestDomain domain;
    const auto self = domain.join();
    ServerOptions options;
    options.offered = false;
    auto server = must(self.server<int, int>("s", options));
    auto client = must(self.queue_client<int, int>("s"));
    CHECK(must(self.find()).size() == 1);
    expect_error(ask(client, 1), Errc::peer_gone, {"offered"});
    expect_error(self.server<int, int>("s"), Errc::name_taken);
    {
        const Sleeper waiter([&] { return client.wait_for_server(forever); });
        server.offer();
        CHECK(waiter.succeeds());
    }
    must(ask(client, 1));
    server.withdraw();
    const auto request = must(server.take());
    must(server.respond(request, 2, Then::more));

    client.withdraw();
    CHECK((must(self.find()).empty() && !client.is_offered() && server.is_abandoned(request)));
    expect_error(ask(client, 1), Errc::not_offered);
    expect_error(server.respond(request, 3), Errc::peer_gone);
    CHECK(*must(client.take()) == 2);
    client.offer();
    must(server.respond(request, 4));
    CHECK(*must(client.take()) == 4);
}

TEST_CASE(
    "of many servers that have gone, a queue client loses the oldest's responses, or is told") {
    Config config = pools({{128, 4}});
    config.limits.publishers_per_topic = 4;
    const TestDomain domain(config);
    const auto self = domain.join();
    const bool is_lossless = GENERATE(false, true);
    auto client = must(self.queue_client<int, int>("s", {{is_lossless, 8}}));
    for (int value = 0; value < 20; ++value) {
        auto server = must(self.server<int, int>("s"));
        if (is_lossless && value >= 5) {
            expect_error(ask(client, 0), Errc::limit_reached, {"5 servers", "take them"});
            continue;
        }
        must(ask(client, 0));
        must(server.respond(must(server.take()), value));
    }
    std::vector<int> seen;
    while (const auto response = client.take()) seen.push_back(**response);
    CHECK(seen == (is_lossless ? range(0, 5) : range(15, 20)));
}

TEST_CASE("a send or a response that waits for room ends when the other side goes or withdraws") {
    const TestDomain domain;
    const auto self = domain.join();
    std::optional server = must(self.server<int, int>("s", {1, 8, 8, "", true, forever}));
    std::optional client = must(self.queue_client<int, int>("s", {lossless(1), 8, 8, forever}));
    must(ask(*client, 1));
    const bool closes = GENERATE(false, true);
    if (GENERATE(false, true)) {
        const Sleeper sender([&] { return ask(*client, 2); });
        closes ? server.reset() : server->withdraw();
        CHECK(sender.error() == Errc::peer_gone);
    } else {
        const auto request = must(server->take());
        must(server->respond(request, 1, Then::more));
        const Sleeper responder([&] { return server->respond(request, 2); });
        closes ? client.reset() : client->withdraw();
        CHECK(responder.error() == Errc::peer_gone);
    }
}

}  // namespace floe::test
