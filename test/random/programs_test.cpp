// Seeded random programs in three processes, checked step by step against a model.
//
// FLOE_RANDOM_SEEDS=N runs the seeds below N, and FLOE_RANDOM_SEEDS=M-N those from M on.

#include <random>

#include "platform/backend.hpp"
#include "random/actor.hpp"
#include "random/model.hpp"
#include "support/memory.hpp"

namespace floe::test::random_programs {
namespace {

constexpr std::size_t actors = 3;
constexpr std::uint32_t channels = 200;
constexpr std::uint32_t subscriptions = 100;

Config roomy_domain() {
    Config config = pools({{128, 1 << 16}}, 1ms);
    config.segments[0].commit = Commit::lazy;
    config.limits.publishers = channels;
    config.limits.subscribers = subscriptions;
    return config;
}

/// One program. Each seed leans on other kinds of steps, since an even mix keeps every queue short.
class Program {
public:
    explicit Program(unsigned seed) : random_(seed) {
        for (auto& actor : actors_) actor.emplace(domain_);
        // Topics, events, services, or all three.
        const std::uint32_t pattern = pick(5);
        for (std::uint32_t one = 0; one < 3; ++one) {
            if (pattern >= 3 ? pattern == 3 || one == 0 : one == pattern) patterns_.push_back(one);
        }
        for (std::uint32_t step = 0; step < std::size(steps); ++step) {
            const bool is_vital = step < 4;
            const std::uint32_t weight = is_vital ? 2U << pick(3) : pick(3);
            menu_.insert(menu_.end(), weight, steps[step]);
        }
    }

    void play() {
        for (const std::uint32_t pattern : patterns_) open(static_cast<Kind>(pattern + 3), 0);
        for (int left = 150; left != 0 && next_handle_ < most_handles; --left) {
            (this->*any_of(menu_))();
        }
        check_that_all_returns();
    }

private:
    using Endpoint = Model::Endpoint;
    using Step = void (Program::*)();

    std::uint32_t pick(std::size_t count) { return static_cast<std::uint32_t>(random_() % count); }

    template <class T>
    T any_of(const std::vector<T>& choices) {
        return choices[pick(choices.size())];
    }

    template <class Wanted>
    std::vector<Handle> all_open(Wanted wanted) const {
        std::vector<Handle> found;
        for (const auto& [handle, one] : model_.endpoints()) {
            if (one.is_open && wanted(one)) found.push_back(handle);
        }
        return found;
    }

    /// 0 if there is none.
    template <class Wanted>
    Handle any_open(Wanted wanted) {
        const std::vector<Handle> found = all_open(wanted);
        return found.empty() ? 0 : any_of(found);
    }

    const Endpoint& at(Handle handle) const { return model_.endpoints().at(handle); }

    void tell(std::size_t actor, const Command& command) {
        model_.follow(actor, command, actors_[actor]->run(command));
        look();
    }

    void tell(const Command& command) {
        if (command.handle != 0) tell(at(command.handle).actor, command);
    }

    void look() {
        for (std::size_t actor = 0; actor < actors; ++actor) {
            if (!all_open([&](auto& one) { return one.actor == actor && one.waiter; }).empty()) {
                model_.follow(actor, {}, actors_[actor]->run({}));
            }
        }
    }

    /// 0 if it opens nothing.
    Handle open(Kind kind, std::uint32_t name) {
        const bool receives = kind >= Kind::subscriber;
        // This stays below the limits for closed senders with unread messages.
        if (next_handle_ == most_handles ||
            model_.open_at(kind, name).size() >= (receives ? 2U : 4U) ||
            (!receives && model_.draining(kind, name) >= 16)) {
            return 0;
        }
        const Handle handle = next_handle_++;
        tell(pick(actors), {Verb::open, handle, kind, name, any_of<std::uint32_t>({1, 2, 8, 40}),
                            pick(3) == 0, static_cast<Handle>(1 + pick(3))});
        if (model_.endpoints().count(handle) == 0) return 0;
        if (receives && pick(4) != 0) attach(handle);
        return handle;
    }

    void open() {
        const std::uint32_t side = pick(3) == 0 ? 3 : 0;
        const auto kind = static_cast<Kind>(any_of(patterns_) + side);
        open(kind, pick(4) == 0 ? 1 : 0);
    }

    void close() {
        const bool source = pick(4) == 0;
        tell({Verb::close, any_open([&](auto& one) { return one.is_source() == source; })});
    }

    void send(Handle sender, std::uint32_t count) {
        if (sender == 0) return;
        Command command{Verb::send, sender};
        command.first = Message::of(sender, at(sender).sent);
        command.count = count;
        if (at(sender).kind == Kind::client) {
            if (next_handle_ == most_handles) return;
            const auto pendings = all_open([&](auto& one) { return one.client == sender; });
            if (pendings.size() >= 8) tell({Verb::close, pendings[0]});
            command.count = 1;
            command.other = next_handle_++;
        }
        tell(command);
    }

    Handle any_sender() {
        return any_open([](auto& one) { return !one.is_source(); });
    }

    /// Some bursts end at the powers of two at which counters and rings wrap.
    void burst(Handle sender) {
        if (sender == 0) return;
        const std::uint32_t to_wrap = 256 - at(sender).sent % 256;
        send(sender, any_of<std::uint32_t>({1, 1, 1, 3, to_wrap, to_wrap + 1, to_wrap + 1,
                                            pick(8) == 0 ? 1100U : 2U}));
    }

    void send() { burst(any_sender()); }

    void take(Handle source, bool holds = false) {
        Command command{Verb::take, source};
        command.flag = holds && source != 0 && at(source).kind != Kind::pending;
        tell(command);
    }

    Handle any_source() {
        return any_open([](auto& one) { return one.is_source(); });
    }

    void take() { take(any_source()); }
    void hold() { take(any_source(), true); }
    void release() {
        tell({Verb::release, any_open([](auto& one) { return one.held != 0; })});
    }

    void drain(Handle source, std::size_t most) {
        while (at(source).held != 0) tell({Verb::release, source});
        for (; most != 0 && at(source).unread() != 0; --most) take(source);
    }

    void drain() {
        if (const Handle source = any_source()) drain(source, 50);
    }

    /// One sender keeps its source as busy as that can be.
    void crowd() {
        for (const Handle one : all_open([](auto& open) { return !open.is_source(); }))
            send(one, 1);
        const Handle source = any_open([](auto& one) {
            return one.kind != Kind::pending && one.queues.size() > 1 && one.held == 0;
        });
        const Handle sender = source != 0 ? at(source).queues.begin()->first : 0;
        for (int left = 60; left != 0 && sender != 0 && at(sender).is_open; --left) {
            send(sender, 1);
            take(source);
        }
    }

    /// A sender has its last word and is replaced, and perhaps a stranger comes in between.
    void restart() {
        const Handle old = any_sender();
        if (old == 0) return;
        burst(old);
        for (const Handle source :
             all_open([&](auto& one) { return one.queues.count(old) != 0; })) {
            drain(source, 50);
        }
        tell({Verb::close, old});
        if (pick(2) == 0) open(at(old).kind, 1 - at(old).name);
        burst(open(at(old).kind, at(old).name));
    }

    void respond() {
        const Handle server = any_open([](auto& one) { return !one.unanswered.empty(); });
        if (server == 0) return;
        Command command{Verb::respond, server};
        command.first = any_of(at(server).unanswered);
        command.flag = pick(3) != 0;
        tell(command);
    }

    void attach(Handle source) {
        if (source == 0) return;
        Command command{Verb::attach, source};
        // All of one client's go to one waiter.
        command.count = (at(source).client != 0 ? at(source).client : pick(waiters)) % waiters;
        command.flag = pick(2) == 0;
        tell(command);
    }

    void attach() { attach(any_source()); }

    void hand_over() {
        const Handle source = any_open([](auto& one) { return one.waiter.has_value(); });
        tell({Verb::detach, source});
        if (pick(4) != 0) attach(source);
    }

    void kill(std::size_t actor) {
        actors_[actor].reset();
        verify(eventually([&] {
            observer_.housekeep();
            return observer_.snapshot().value().participants.size() == actors;
        }));
        model_.kill(actor);
        actors_[actor].emplace(domain_);
        look();
    }

    void kill() {
        if (pick(3) == 0) kill(pick(actors));
    }

    /// Time passes. What the pool then has must follow what is in use now, whatever came before.
    void idle() {
        if (!linux_backend()) return;
        let_idle(domain_);
        const PoolInfo pool = pool_for(observer_, 128);
        const detail::Geometry geometry({pool.size, pool.count},
                                        static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)));
        const std::uint64_t slabs = std::min(*pool.used, pool.committed / geometry.slab_chunks());
        const std::uint64_t headers =
            geometry.header(static_cast<std::uint32_t>(pool.peak)) + detail::backend::return_unit();
        if (resident_bytes(pool.object) > slabs * geometry.slab_bytes() + headers) {
            throw Violation("leak: an idle slab has kept its memory");
        }
    }

    template <class Open>
    static std::size_t count_free(Open open) {
        std::vector<decltype(open(""))> taken;
        do {
            taken.push_back(open("free " + std::to_string(taken.size())));
        } while (taken.back());
        verify_error(taken.back(), Errc::limit_reached);
        return taken.size() - 1;
    }

    /// The clients close or die after their servers' last call, which so cannot be what frees them.
    void check_that_all_returns() {
        for (const Handle one : all_open([](auto& open) { return open.is_source(); })) {
            if (at(one).unread() > 100) tell({Verb::close, one});
            if (at(one).is_open) drain(one, 100);
        }
        for (const Handle client : all_open([](auto& one) { return one.kind == Kind::client; })) {
            if (pick(2) == 0) kill(at(client).actor);
        }
        for (const Handle one : all_open([](auto& open) {
                 return open.kind == Kind::client || open.kind == Kind::pending;
             })) {
            tell({Verb::close, one});
        }
        const auto require = [](bool condition, const char* what) {
            if (!condition) throw Violation(what);
        };
        require(chunks_used(observer_) == 0, "leak: a chunk has not come back");
        idle();
        require(count_free([&](const std::string& name) { return observer_.notifier(name); }) ==
                    channels - model_.channels(),
                "leak: a publisher's entry has not come back");
        const std::size_t sources = all_open([](auto& one) { return one.is_source(); }).size();
        require(count_free([&](const std::string& name) {
                    return observer_.event_subscriber(name);
                }) == subscriptions - actors * waiters - sources,
                "leak: a subscriber's entry has not come back");
    }

    static constexpr Step steps[] = {&Program::open,    &Program::close,     &Program::send,
                                     &Program::take,    &Program::hold,      &Program::release,
                                     &Program::drain,   &Program::crowd,     &Program::respond,
                                     &Program::attach,  &Program::hand_over, &Program::kill,
                                     &Program::restart, &Program::idle};

    std::mt19937 random_;
    QuietDomain domain_{roomy_domain()};
    Participant observer_ = domain_.join("observer");
    std::array<std::optional<Actor>, actors> actors_;
    std::vector<std::uint32_t> patterns_;
    std::vector<Step> menu_;
    Model model_;
    Handle next_handle_ = 1;
};

}  // namespace

TEST_CASE("random programs keep order, readiness and counts, and give everything back") {
    SKIP_IF_EMULATED();
    const char* variable = std::getenv("FLOE_RANDOM_SEEDS");
    const std::string wanted = variable != nullptr ? variable : slow ? "20" : "150";
    const std::size_t dash = wanted.find('-');
    const auto from = static_cast<unsigned>(dash != std::string::npos ? std::stoul(wanted) : 0);
    const auto to = static_cast<unsigned>(std::stoul(wanted.substr(dash + 1)));
    for (unsigned seed = from; seed < to; ++seed) {
        CAPTURE(seed);
        CHECK_NOTHROW(Program(seed).play());
    }
    record_note(std::to_string(to - from) + " seeds");
}

}  // namespace floe::test::random_programs
