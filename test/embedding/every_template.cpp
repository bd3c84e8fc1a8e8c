// Instantiates every public template, for the compilers to warn about. As a program it is one side
// of a topic whose type is hard to name.

#include <array>
#include <cstdio>

#include <floe/floe.hpp>

namespace car {
enum class Side : unsigned char { left, right };

template <class T, Side S, long N>
struct Scan {
    std::array<T, static_cast<unsigned long>(N)> points;
    floe::FixedString<8> label;
};
}  // namespace car

using Scan = car::Scan<unsigned long long, car::Side::right, 4>;
using namespace std::chrono_literals;

void use_topics(const floe::Participant& self) {
    auto out = self.publisher<int, double>("t").value();
    auto slices = self.publisher<char[]>({"a", "b", "c"}).value();
    auto in = self.subscriber<int, double>("t", floe::lossless(1)).value();
    out.emplace(1).value();
    out.publish_with([](int& value, double& header) { header = value = 1; }).value();
    out.publish_batch(2, [](std::size_t, int&, double&) {}).value();
    slices.publish("abc", 3).value();
    slices.publish_with(3, [](auto& loan) { loan.shrink(1); }).value();
    in.drain([](const auto& sample) { static_cast<void>(sample.timestamp()); }).value();
    in.take_batch(2, [](int, double) {}).value();
    self.latest<int>("t").value().get().value();
    self.untyped_publisher("t", floe::sample_type<int>()).value().loan(4).value().header();
    self.untyped_subscriber("t", floe::keep_latest(1)).value().take().value().size();

    auto set = self.wait_set().value();
    set.attach(in).value();
    if (set.wait(1s).value().contains(in)) set.detach(in);
    auto listener = self.listener().value();
    listener.attach(in, [] {}).value();
    listener.detach(in);
    set.attach(in, [&] { self.shutdown(); }).value();
    set.run().value();
}

void use_calls(const floe::Participant& self) {
    auto server = self.server<int, char[]>("s").value();
    auto client = self.client<char[], int>("s").value();
    server.respond(server.take().value(), "a", 1, floe::Then::more).value();
    server.respond(server.loan(server.take(1s).value(), 1).value()).value();
    static_cast<void>(server.is_abandoned(server.take().value().header()));
    client.send("a", 1).value().take().value();
    client.call(client.loan(1).value(), 1s).value();
    self.client<int, int>("s").value().call(1, 1s).value();
    self.server<int, int>("s").value().respond(floe::Call{}, 1).value();
    auto queued = self.queue_client<int, char[]>("s").value();
    queued.send(queued.loan().value()).value();
    queued.take(1s).value();
    const floe::SampleType type = floe::sample_type<int>();
    self.untyped_server("s", type, type).value().loan(floe::Call{}, 4).value();
    self.untyped_client("s", type, type).value().loan(4).value();
    self.untyped_queue_client("s", type, type).value().loan(4).value();
    self.untyped_latest("t", type).value().sample().value();
}

bool use_containers() {
    floe::FixedVector<int, 4> numbers;
    floe::FixedString<4> text = "ab";
    floe::FixedVector<floe::FixedString<4>, 3> words = {"a", "b"};
    words.erase(words.begin());
    text = {};
    text = "ab";
    const auto count = [&] { return words.size(); };
    const auto twice = [](std::size_t size) { return floe::Result<std::size_t>(2 * size); };
    const auto recover = [](const floe::Error&) { return floe::Result<std::size_t>(0); };
    return words.emplace_back("c").transform(count).and_then(twice).or_else(recover).value() == 4 &&
           words.insert(words.end(), text) && *words.back().c_str() == 'a' &&
           numbers.push_back(1) && numbers.resize(2) && text.append("c") && numbers == numbers &&
           text == floe::FixedString<4>("abc") && text != "x";
}

int main(int argc, char** /*argv*/) {
    const auto self = floe::Participant::join("side").value();
    if (argc > 1) {
        auto out = self.publisher<Scan>("t").value();
        out.wait_for_subscribers(60s).value();
        return out.publish({{1, 2, 3, 4}, "radar"}) && use_containers() ? 0 : 1;
    }
    const auto sample = self.subscriber<Scan>("t", floe::lossless(1)).value().take(60s).value();
    std::printf("%llu\n", sample->points[3]);
}
