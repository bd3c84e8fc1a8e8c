#include "random/actor.hpp"

#include <deque>
#include <map>
#include <mutex>
#include <variant>

namespace floe::test::random_programs {
namespace {

using Word = std::uint32_t;

/// A message as a slice. Every third is too long to be copied, and takes a chunk.
struct Words {
    explicit Words(Word bits) : data{bits}, size(bits % 3 == 0 ? std::size(data) : 1) {}

    Word data[max_copied_size / sizeof(Word) + 1];
    std::size_t size;
};

/// The handles of one actor.
class Stage {
public:
    explicit Stage(const TestDomain& domain) : self_(domain.join("actor")) {
        sem_init(&called_, 0, 0);
        for (Word index = 0; index < wait_sets; ++index) sets_.push_back(self_.wait_set().value());
        for (Word index = wait_sets; index < waiters; ++index) {
            listeners_.push_back(self_.listener().value());
            markers_.push_back(Trigger::create().value());
            listeners_.back().attach(markers_.back(), [this] { sem_post(&called_); }).value();
        }
    }

    Reply run(const Command& command) {
        reply_ = {};
        switch (command.verb) {
            case Verb::open: open(command); break;
            case Verb::close: close(command.handle); break;
            case Verb::send: send(command); break;
            case Verb::take: take(command); break;
            case Verb::release: held_[command.handle].pop_front(); break;
            case Verb::respond: respond(command); break;
            case Verb::attach: attach(command); break;
            case Verb::detach: detach(command.handle); break;
            case Verb::look: look(); break;
        }
        return reply_;
    }

private:
    using Sender = std::variant<Publisher<Word[]>, Notifier, Client<Word[], Word[]>>;
    using Source =
        std::variant<Subscriber<Word[]>, EventSubscriber, Server<Word[], Word[]>, Pending<Word[]>>;

    template <class T>
    bool note(const Result<T>& result) {
        if (!result) reply_.error = result.error().code();
        return result.has_value();
    }

    template <class Map, class T>
    void keep(Map& map, Handle handle, Result<T>&& made) {
        if (note(made)) map.emplace(handle, std::move(*made));
    }

    void open(const Command& command) {
        const Topic name = std::to_string(command.name);
        const Handle handle = command.handle;
        ClientOptions calling;
        calling.max_block = 0ms;
        switch (command.kind) {
            case Kind::publisher:
                return keep(senders_, handle, self_.publisher<Word[]>(name, blocking_for(0ms)));
            case Kind::notifier: return keep(senders_, handle, self_.notifier(name));
            case Kind::client:
                return keep(senders_, handle, self_.client<Word[], Word[]>(name, calling));
            case Kind::subscriber:
                return keep(sources_, handle,
                            self_.subscriber<Word[]>(name, {command.flag, command.count},
                                                     {0, command.other}));
            case Kind::event_subscriber:
                return keep(sources_, handle, self_.event_subscriber(name));
            case Kind::server:
                return keep(
                    sources_, handle,
                    self_.server<Word[], Word[]>(name, {request_queue, requests_held, 8, {}}));
            case Kind::pending: break;
        }
    }

    void close(Handle handle) {
        senders_.erase(handle);
        sources_.erase(handle);
        held_.erase(handle);  // Last, or the release could make the source ready for its listener.
    }

    void send(const Command& command) {
        Sender& sender = senders_.at(command.handle);
        for (Word bits = command.first.bits; reply_.count < command.count && !reply_.error;
             ++bits) {
            const Words words(bits);
            if (auto* out = std::get_if<Publisher<Word[]>>(&sender))
                note(out->publish(words.data, words.size));
            if (auto* notifier = std::get_if<Notifier>(&sender)) notifier->notify(bits);
            if (auto* client = std::get_if<Client<Word[], Word[]>>(&sender)) {
                keep(sources_, command.other, client->send(words.data, words.size));
            }
            if (!reply_.error) ++reply_.count;
        }
    }

    template <class Taken>
    void receive(const Command& command, Result<Taken>&& taken) {
        if (!note(taken)) return;
        reply_.message.bits = (*taken)[0];
        if constexpr (std::is_same_v<Taken, Request<Word[]>>) calls_[(*taken)[0]] = taken->header();
        if (command.flag) held_[command.handle].emplace_back(std::move(*taken));
    }

    void take(const Command& command) {
        Source& source = sources_.at(command.handle);
        if (auto* in = std::get_if<Subscriber<Word[]>>(&source)) {
            receive(command, in->take());
            reply_.lost = in->lost();
        } else if (auto* events = std::get_if<EventSubscriber>(&source)) {
            if (const auto event = events->take(); note(event)) reply_.message.bits = event->id;
            reply_.lost = events->lost();
        } else if (auto* server = std::get_if<Server<Word[], Word[]>>(&source)) {
            receive(command, server->take());
        } else {
            receive(command, std::get<Pending<Word[]>>(source).take());
        }
    }

    void respond(const Command& command) {
        const Word bits = command.first.bits;
        const Words words(bits);
        note(std::get<Server<Word[], Word[]>>(sources_.at(command.handle))
                 .respond(calls_.at(bits), words.data, words.size,
                          command.flag ? Then::finished : Then::more));
    }

    // A listener's callback takes nothing, so it is attached for arrivals only.
    void attach(const Command& command) {
        const auto attach_it = [&](auto& source) {
            if (command.count < wait_sets) {
                const Report when = command.flag ? Report::on_arrival : Report::while_ready;
                return sets_[command.count].attach(source, command.handle, when);
            }
            const auto report = [this, handle = command.handle] {
                const std::lock_guard lock(mutex_);
                heard_.set(handle);
            };
            return listeners_[command.count - wait_sets].attach(source, report, Report::on_arrival);
        };
        note(std::visit(attach_it, sources_.at(command.handle)));
    }

    void detach(Handle handle) {
        const auto detach_it = [&](auto& source) {
            for (WaitSet& set : sets_) set.detach(source);
            for (Listener& listener : listeners_) listener.detach(source);
        };
        std::visit(detach_it, sources_.at(handle));
    }

    void look() {
        // By a marker's second callback, its listener has been through all that was ready before.
        for (int round = 0; round < 2; ++round) {
            for (const Trigger& marker : markers_) marker.fire();
            for (std::size_t left = markers_.size(); left != 0; --left) sem_wait(&called_);
        }
        const std::lock_guard lock(mutex_);
        reply_.reported = std::exchange(heard_, {});
        for (WaitSet& set : sets_) {
            for (const Ready::Entry& entry : set.wait(0ms).value_or({nullptr, 0})) {
                reply_.reported.set(static_cast<std::size_t>(entry.tag));
            }
        }
    }

    Participant self_;
    std::map<Handle, Sender> senders_;
    std::map<Handle, Source> sources_;
    std::map<Handle, std::deque<std::variant<Sample<Word[]>, Request<Word[]>>>> held_;
    std::map<Word, Call> calls_;
    Reply reply_;

    std::mutex mutex_;
    std::bitset<most_handles> heard_;
    sem_t called_{};
    std::vector<Trigger> markers_;
    std::vector<WaitSet> sets_;
    std::vector<Listener> listeners_;
};

}  // namespace

Actor::Desk::Desk() : asked(), answered() {
    sem_init(&asked, 1, 0);
    sem_init(&answered, 1, 0);
}

Actor::Actor(const TestDomain& domain)
    : child_([&] {
          for (Stage stage(domain); sem_wait(&desk_->asked) == 0; sem_post(&desk_->answered)) {
              desk_->reply = stage.run(desk_->command);
          }
      }) {
    run({});
}

Reply Actor::run(const Command& command) {
    desk_->command = command;
    sem_post(&desk_->asked);
    const timespec latest{std::time(nullptr) + patience.count(), 0};
    if (sem_timedwait(&desk_->answered, &latest) != 0) FAIL("an actor has crashed or hangs");
    return desk_->reply;
}

}  // namespace floe::test::random_programs
