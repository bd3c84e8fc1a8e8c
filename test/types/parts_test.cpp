#include <algorithm>
#include <csignal>
#include <cstring>
#include <random>

#include "support/allocations.hpp"
#include "support/domain.hpp"
#include "types/specimens.hpp"

namespace floe::test {
namespace {

using specimens::Lane;
using specimens::Point;
using specimens::Scene;

/// A `Scene` on the heap. Each point is known by its x.
struct SceneModel {
    std::string frame;
    std::vector<std::vector<float>> lanes;

    bool operator==(const SceneModel& other) const {
        return frame == other.frame && lanes == other.lanes;
    }
};

/// Also checks that each part is aligned, and lies in the payload.
template <class Handle>
SceneModel read_scene(const Handle& scene) {
    const auto inside = [&](const auto& span) {
        const auto start = reinterpret_cast<std::uintptr_t>(span.data());
        const auto payload = reinterpret_cast<std::uintptr_t>(scene.data());
        verify(span.empty() ||
               (start % alignof(decltype(span[0])) == 0 && start >= payload + sizeof(Scene) &&
                start + span.size() * sizeof span[0] <= payload + scene.size_bytes()));
        return span;
    };
    SceneModel model{std::string(inside(scene.get(scene->frame))), {}};
    for (const Lane& lane : inside(scene.get(scene->lanes))) {
        auto& points = model.lanes.emplace_back();
        for (const Point& point : inside(scene.get(lane.points))) points.push_back(point.x);
    }
    return model;
}

template <class Header>
void fill_scene(Loan<Scene, Header>& loan, const SceneModel& model) {
    loan.assign(loan->frame, model.frame).value();
    loan.resize(loan->lanes, model.lanes.size()).value();
    for (std::size_t index = 0; index < model.lanes.size(); ++index) {
        for (const float x : model.lanes[index])
            loan.push_back(loan.get(loan->lanes)[index].points, {x, 0}).value();
    }
}

std::size_t room_for_scene(const SceneModel& model) {
    std::size_t room = room_for<char>(model.frame.size()) + room_for<Lane>(model.lanes.size());
    for (const auto& points : model.lanes) room += room_for<Point>(points.size());
    return room;
}

SceneModel scene_of_size(std::size_t size) {
    SceneModel model{std::string(size, 'a'), {}};
    for (std::size_t lane = 0; lane < size; ++lane)
        model.lanes.emplace_back(lane, static_cast<float>(size));
    return model;
}

}  // namespace

TEST_CASE("messages with parts cross processes whole, copied or shared, and take their content") {
    const TestDomain domain;
    auto in = must(domain.join().subscriber<Scene, char>("t", lossless(4)));
    const std::size_t sizes[] = {0, 1, 2, 3, 30, 1, 500};
    Child sender([&] {
        auto out = domain.join().publisher<Scene, char>("t", blocking_for(forever)).value();
        for (const std::size_t size : sizes) {
            const SceneModel model = scene_of_size(size);
            out.publish_with(room_for_scene(model), [&](auto& loan) { fill_scene(loan, model); })
                .value();
        }
    });
    for (const std::size_t size : sizes) {
        const auto sample = must(in.take(patience));
        CHECK(read_scene(sample) == scene_of_size(size));
        const std::size_t content =
            sizeof(Scene) + size + size * sizeof(Lane) + (size * size - size) / 2 * sizeof(Point);
        CHECK(sample.size_bytes() - content < alignof(Lane) + alignof(Point));
        CHECK(sample.size() == 1);
    }
    CHECK(sender.succeeds());
}

TEST_CASE("going past the loan fails, and changes no byte") {
    const TestDomain domain;
    auto out = must(domain.join().publisher<Scene>("t"));
    auto loan = must(out.loan(200));
    std::memset(reinterpret_cast<std::byte*>(loan.data()) + sizeof(Scene), 0, 200);
    fill_scene(loan, {"abc", {{1, 2}, {3}}});
    const auto bytes = [&] {
        return std::string(reinterpret_cast<const char*>(loan.data()), sizeof(Scene) + 200);
    };
    const std::string before = bytes();
    const std::size_t room = loan.room();
    expect_error(loan.assign(loan->frame, std::string(room + 1, 'x')), Errc::too_large,
                 {"room_for"});
    expect_error(loan.resize(loan->lanes, 20), Errc::too_large, {"20 elements"});
    expect_error(loan.reserve(loan->labels, SIZE_MAX), Errc::too_large);
    expect_error(loan.resize(loan.get(loan->lanes)[1].points, SIZE_MAX / sizeof(Point) + 2),
                 Errc::too_large);
    CHECK((bytes() == before && loan.room() == room));
    must(loan.assign(loan->frame, std::string(room, 'x')));
    CHECK(loan.room() == 0);
    expect_error(loan.emplace_back(loan->labels), Errc::too_large);
    expect_error(out.loan(SIZE_MAX), Errc::too_large);
    expect_error(out.loan(room_for<Point>(SIZE_MAX) + room_for<char>(SIZE_MAX)), Errc::too_large);
}

TEST_CASE("an error from publish_with's function publishes nothing") {
    const TestDomain domain;
    const Participant self = domain.join();
    auto in = must(self.subscriber<String>("t", lossless(1)));
    auto out = must(self.publisher<String>("t"));
    const auto fill = [](auto& loan) { return loan.assign(*loan, "hello"); };
    expect_error(out.publish_with(4, fill), Errc::too_large);
    expect_error(in.take(), Errc::empty);
    must(out.publish_with(5, fill));
    const auto sample = must(in.take());
    CHECK(sample.get(*sample) == "hello");
}

TEST_CASE("a part of another message is refused") {
    const TestDomain domain;
    auto out = must(domain.join().publisher<Scene>("t"));
    auto one = must(out.loan(100));
    auto other = must(out.loan(100));
    String local;
    expect_error(one.assign(other->frame, "a"), Errc::invalid_argument, {"not its own"});
    expect_error(one.assign(local, "a"), Errc::invalid_argument);
    expect_error(Loan<Scene>().assign(one->frame, "a"), Errc::invalid_argument);
    Child reader([&] { one.get(other->frame); });
    CHECK(WTERMSIG(reader.wait()) == SIGABRT);
}

TEST_CASE("a change through a reference to an element that has moved is refused") {
    const TestDomain domain;
    auto out = must(domain.join().publisher<Scene>("t"));
    auto loan = must(out.loan(1000));
    Lane* first = must(loan.emplace_back(loan->lanes));
    must(loan.push_back(first->points, {1, 0}));
    must(loan.emplace_back(loan->lanes));
    expect_error(loan.push_back(first->points, {2, 0}), Errc::invalid_argument, {"has moved"});
    CHECK(read_scene(loan) == SceneModel{"", {{1}, {}}});
}

TEST_CASE("parts that grow in any order keep their elements, as vectors do") {
    const TestDomain domain;
    auto out = must(domain.join().publisher<Scene>("t"));
    for (unsigned seed = 0; seed < 40; ++seed) {
        std::mt19937 random(seed);
        auto loan = must(out.loan(random() % 4000));
        SceneModel model;
        for (int step = 0; step < 200; ++step) {
            const std::size_t count = random() % 12;
            const std::size_t lane = model.lanes.empty() ? 0 : random() % model.lanes.size();
            const auto points = [&]() -> Vector<Point>& {
                return loan.get(loan->lanes)[lane].points;
            };
            const auto x = static_cast<float>(step);
            switch (model.lanes.empty() ? 0 : random() % 8) {
                case 0:
                    if (loan.emplace_back(loan->lanes)) model.lanes.emplace_back();
                    break;
                case 1:
                    if (loan.assign(loan->frame, std::string(count, 'f')))
                        model.frame.assign(count, 'f');
                    break;
                case 2:
                    if (loan.resize(points(), count)) model.lanes[lane].resize(count);
                    break;
                case 3:
                    std::swap(points(), loan.get(loan->lanes)[0].points);
                    std::swap(model.lanes[lane], model.lanes[0]);
                    break;
                case 4: loan = Loan<Scene>(std::move(loan)); break;
                default:
                    if (loan.push_back(points(), {x, 0})) model.lanes[lane].push_back(x);
            }
            if (!(read_scene(loan) == model)) FAIL("seed " << seed << ", step " << step);
        }
        CHECK(read_scene(loan) == model);
    }
}

TEST_CASE("two parts that grow in turns take room in proportion to their content") {
    const TestDomain domain;
    auto out = must(domain.join().publisher<Scene>("t"));
    constexpr std::size_t count = 1000;
    auto loan = must(out.loan(4 * (room_for<Lane>(count) + room_for<Point>(count) + count)));
    for (std::size_t index = 0; index < count; ++index) {
        Lane* lane = must(loan.emplace_back(loan->lanes));
        must(loan.push_back(lane->points, {1, 2}));
        must(loan.push_back(loan->frame, 'a'));
    }
    CHECK(read_scene(loan) ==
          SceneModel{std::string(count, 'a'), std::vector(count, std::vector{1.0F})});
}

TEST_CASE("no bytes lead a reader outside its sample, even if they change while it reads") {
    const TestDomain domain;
    const Participant self = domain.join();
    auto in = must(self.subscriber<Scene>("t", lossless(1)));
    auto out = must(self.untyped_publisher("t", sample_type<Scene>()));
    expect_error(out.loan(sizeof(Scene) - 1), Errc::invalid_argument, {"from 36 bytes"});
    std::mt19937 random(1);
    std::size_t lanes = 0;
    for (int round = 0; round < 2000; ++round) {
        auto loan = must(out.loan(sizeof(Scene) + 4 * (random() % 100)));
        auto* words = reinterpret_cast<std::uint32_t*>(loan.data());
        const std::size_t count = loan.size() / 4;
        const auto scribble = [&] {
            const std::uint32_t choices[] = {0, 1, 2, 3, 35, 48, 64, 400, 0x1000'0000, 0xffff'fff0};
            std::generate_n(words, count, [&] { return choices[random() % std::size(choices)]; });
        };
        scribble();
        must(out.publish(std::move(loan)));
        const auto sample = must(in.take());
        lanes += read_scene(sample).lanes.size();
        scribble();
        lanes += read_scene(sample).lanes.size();
    }
    CHECK(lanes > 100);
}

TEST_CASE("requests, responses and latest values can have parts") {
    const TestDomain domain;
    const Participant self = domain.join();
    auto server = must(self.server<String, Scene>("s"));
    auto client = must(self.client<String, Scene>("s"));
    auto asking = must(client.loan(2));
    must(asking.assign(*asking, "20"));
    auto pending = must(client.send(std::move(asking)));
    const auto request = must(server.take());
    const SceneModel model = scene_of_size(std::stoul(std::string(request.get(*request))));
    auto answer = must(server.loan(request, room_for_scene(model)));
    fill_scene(answer, model);
    must(server.respond(std::move(answer)));
    CHECK(read_scene(must(pending.take())) == scene_of_size(20));

    auto out = must(self.publisher<Scene>("t", with_history(1)));
    must(out.publish_with(room_for_scene(model), [&](auto& loan) { fill_scene(loan, model); }));
    auto latest = must(self.latest<Scene>("t"));
    CHECK(read_scene(*must(latest.sample())) == model);
}

TEST_CASE("building and reading parts allocates nothing, nor does running out of room") {
    SKIP_UNLESS(can_count_allocations, "a sanitizer has its own allocator");
    const QuietDomain domain(pools({{4096, 8}}));
    const Participant self = domain.join();
    auto in = must(self.subscriber<Scene>("t", lossless(1)));
    auto out = must(self.publisher<Scene>("t"));
    const SceneModel model = scene_of_size(5);
    const auto turn = [&] {
        auto loan = out.loan(1000).value();
        fill_scene(loan, model);
        verify_error(loan.resize(loan->lanes, 1000), Errc::too_large);
        out.publish(std::move(loan)).value();
        const auto sample = in.take().value();
        verify(sample.get(sample.get(sample->lanes)[4].points).size() == 4);
    };
    turn();
    const std::size_t when_warm = allocations();
    for (int left = 100; left != 0; --left) turn();
    CHECK(allocations() == when_warm);
}

}  // namespace floe::test
