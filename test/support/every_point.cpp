#include "support/every_point.hpp"

#include <map>

namespace floe::test {
namespace {

Config small_domain() {
    Config config;
    config.heartbeat = 1ms;
    config.limits = {6, 12, 12, 4, 4, 1};
    config.segments = {{"default", "", "", Commit::eager, {small_chunks}},
                       {"lazy", "", "", Commit::lazy, {lazy_chunks, grouped_chunks, page_chunks}}};
    return config;
}

/// Just after a system call, or just after the `visits`th run of one instruction since then.
struct Point {
    int system_calls = 0;
    std::uintptr_t instruction = 0;
    int visits = 0;

    void reach(Victim& victim) const {
        for (int call = 0; call < system_calls; ++call) victim.skip_system_call();
        if (visits == 0) return;
        for (int visit = victim.address() == instruction ? 1 : 0; visit < visits; ++visit) {
            victim.run_to(instruction);
        }
        victim.step();
    }
};

/// Single-steps the whole operation.
std::vector<Point> find_points(Victim& victim, const TestDomain& domain) {
    std::vector<Point> points(1);
    std::optional<MemoryWatch> memory(std::in_place, domain);
    std::map<std::uintptr_t, int> visits;
    for (int system_calls = 0;;) {
        const std::uintptr_t instruction = victim.address();
        const Victim::Step step = victim.step();
        if (step == Victim::Step::finished) return points;
        ++visits[instruction];
        if (step == Victim::Step::system_call) {
            points.push_back({++system_calls, 0, 0});
            memory.emplace(domain);
            visits.clear();
        } else if (memory->changed()) {
            points.push_back({system_calls, instruction, visits[instruction]});
        }
    }
}

}  // namespace

Scene::Scene(bool bystanders) : domain(small_domain()) {
    if (!bystanders) return;
    survivor = Participant::join("survivor", impatient()).value();
    out_ = survivor->publisher<int>("bystanders").value();
    in_ = survivor->subscriber<int>("bystanders", lossless(2)).value();
}

ParticipantOptions Scene::impatient() const {
    ParticipantOptions options = domain.options;
    options.registry_timeout = 1ms;
    return options;
}

void Scene::run(Fate fate, const std::function<void(Victim&)>& reach) {
    Victim victim([this](const Script& script) { play(script); });
    if (sleeps) victim.when_asleep = [this] { nudge(); };
    ready();
    reach(victim);
    if (fate == Fate::killed) {
        victim.kill();
    } else {
        stopped_ = victim.pid();
    }
    meanwhile(fate);
    check_others();
    if (fate == Fate::stopped) {
        victim.resume();
        if (sleeps) verify(eventually([&] { return victim.has_finished() || (nudge(), false); }));
        REQUIRE(victim.succeeds());
        stopped_ = 0;
    }
    afterwards(fate);
    check_others();

    const Participant counter = domain.join("counter");
    REQUIRE(count_loanable(counter, small_chunks.size) == small_chunks.count);
    REQUIRE(count_loanable(counter, lazy_chunks.size, "lazy") == lazy_chunks.count);
}

void Scene::check_others() {
    if (out_) {
        must(out_->publish(7));
        REQUIRE(take_all(*in_) == range(7, 8));
    }
    const auto newcomer = Participant::join("newcomer", impatient());
    if (!got_through(newcomer)) return;
    auto out = newcomer->publisher<int>("newcomer");
    if (!got_through(out)) return;
    auto in = survivor.has_value() ? survivor->subscriber<int>("newcomer", lossless(1))
                                   : newcomer->subscriber<int>("newcomer", lossless(1));
    if (!got_through(in)) return;
    must(out->publish(8));
    REQUIRE(take_all(*in) == range(8, 9));
}

void Scene::check_blame(const Error& error) const {
    INFO(error.message());
    REQUIRE(stopped_ != 0);
    REQUIRE(error.code() == Errc::timed_out);
    REQUIRE(error.message().find("pid " + std::to_string(stopped_)) != std::string::npos);
}

void Scene::bury(const std::string& name) const {
    REQUIRE(eventually([&] {
        survivor->housekeep();
        return !state_of(survivor->snapshot().value(), name);
    }));
}

void at_every_point(const std::function<std::unique_ptr<Scene>()>& make) {
    std::vector<Point> points;
    // A process does some things only the first time, and its children inherit that.
    make()->run(Fate::stopped, [](Victim&) {});
    {
        const auto scene = make();
        scene->run(Fate::killed, [&](Victim& one) { points = find_points(one, scene->stage()); });
    }
    REQUIRE(points.size() > 2);
    for (const Point& point : points) {
        for (const Fate fate : {Fate::killed, Fate::stopped}) {
            INFO((fate == Fate::killed ? "killed" : "stopped")
                 << " at point " << &point - points.data() << " of " << points.size() << ", after "
                 << point.system_calls << " system calls");
            make()->run(fate, [&](Victim& victim) { point.reach(victim); });
        }
    }
    record_note(std::to_string(points.size()) + " points, each killed and stopped");
}

}  // namespace floe::test
