#include "random/model.hpp"

#include <algorithm>
#include <string>

#include "floe/options.hpp"

namespace floe::test::random_programs {
namespace {

void require(bool condition, const std::string& what) {
    if (!condition) throw Violation(what);
}

void require_outcome(const Reply& reply, std::optional<Errc> wanted) {
    const auto name = [](std::optional<Errc> code) { return code ? to_string(*code) : "success"; };
    require(reply.error == wanted,
            std::string("outcome: ") + name(reply.error) + " in place of " + name(wanted));
}

Kind receiver_of(Kind sender) {
    return sender == Kind::publisher  ? Kind::subscriber
           : sender == Kind::notifier ? Kind::event_subscriber
                                      : Kind::server;
}

}  // namespace

std::size_t Model::Endpoint::unread() const {
    std::size_t count = 0;
    for (const auto& [sender, queue] : queues) count += queue.size();
    return count;
}

std::vector<Handle> Model::open_at(Kind kind, std::uint32_t name) const {
    std::vector<Handle> found;
    for (const auto& [handle, one] : endpoints_) {
        if (one.is_open && one.kind == kind && one.name == name) found.push_back(handle);
    }
    return found;
}

std::size_t Model::draining(Kind sender, std::uint32_t name) const {
    std::set<Handle> closed;
    for (const Handle source : open_at(receiver_of(sender), name)) {
        for (const auto& [from, queue] : endpoints_.at(source).queues) {
            if (!is_present(from)) closed.insert(from);
        }
    }
    return closed.size();
}

bool Model::is_present(Handle sender) const {
    return endpoints_.at(sender).is_open ||
           std::any_of(endpoints_.begin(), endpoints_.end(), [&](const auto& one) {
               return one.second.is_open && one.second.client == sender;
           });
}

std::size_t Model::channels() const {
    return static_cast<std::size_t>(std::count_if(
        endpoints_.begin(), endpoints_.end(),
        [](const auto& one) { return one.second.is_open && !one.second.is_source(); }));
}

void Model::follow(std::size_t actor, const Command& command, const Reply& reply) {
    if (command.verb == Verb::look) return look(actor, reply);
    if (command.verb == Verb::open) return open(actor, command, reply);
    Endpoint& endpoint = endpoints_.at(command.handle);
    switch (command.verb) {
        case Verb::close: return close(command.handle);
        case Verb::send: return send(command, reply);
        case Verb::take:
            if (endpoint.kind == Kind::pending) return take_response(endpoint, reply);
            return take(endpoint, command.flag, reply);
        case Verb::release: --endpoint.held; return;
        case Verb::respond: return respond(command, reply);
        case Verb::attach:
            require_outcome(reply,
                            endpoint.waiter ? std::optional(Errc::invalid_argument) : std::nullopt);
            if (endpoint.waiter) return;
            endpoint.waiter = command.count;
            endpoint.on_arrival = command.flag || command.count >= wait_sets;
            endpoint.has_news = true;
            return;
        default: endpoint.waiter.reset();
    }
}

void Model::kill(std::size_t actor) {
    for (const auto& [handle, one] : endpoints_) {
        if (one.is_open && one.actor == actor) close(handle);
    }
}

void Model::open(std::size_t actor, const Command& command, const Reply& reply) {
    if (command.kind == Kind::server && !open_at(Kind::server, command.name).empty()) {
        return require_outcome(reply, Errc::name_taken);
    }
    require_outcome(reply, std::nullopt);
    Endpoint made{command.kind, actor, command.name};
    made.lossless =
        command.kind == Kind::server || (command.kind == Kind::subscriber && command.flag);
    made.depth = command.kind == Kind::server       ? request_queue
                 : command.kind == Kind::subscriber ? command.count
                                                    : max_depth;
    made.max_held = command.kind == Kind::server       ? requests_held
                    : command.kind == Kind::subscriber ? command.other
                                                       : 1;
    endpoints_.emplace(command.handle, made);
}

void Model::close(Handle handle) {
    endpoints_.at(handle).is_open = false;
    for (auto& [unused, one] : endpoints_) one.has_news = one.has_news || one.server == handle;
}

std::optional<Errc> Model::deliver(Handle sender, Message message) {
    const Endpoint& from = endpoints_.at(sender);
    const std::vector<Handle> sources = open_at(receiver_of(from.kind), from.name);
    if (from.kind == Kind::client && sources.empty()) return Errc::peer_gone;
    for (const Handle handle : sources) {
        const Endpoint& source = endpoints_.at(handle);
        const auto queue = source.queues.find(sender);
        if (source.lossless && queue != source.queues.end() &&
            queue->second.size() == source.depth) {
            return Errc::timed_out;
        }
    }
    for (const Handle handle : sources) {
        Endpoint& source = endpoints_.at(handle);
        Queue& messages = source.queues[sender];
        messages.push_back({message, ++sent_});
        source.has_news = true;
        if (messages.size() <= source.depth) continue;
        messages.pop_front();
        ++source.lost;
    }
    return std::nullopt;
}

void Model::send(const Command& command, const Reply& reply) {
    Endpoint& sender = endpoints_.at(command.handle);
    std::optional<Errc> error;
    std::uint32_t count = 0;
    while (count < command.count &&
           !(error = deliver(command.handle, {command.first.bits + count}))) {
        ++count;
    }
    require_outcome(reply, error);
    require(reply.count == count, "outcome: a lossless queue has another depth");
    sender.sent += count;
    if (sender.kind != Kind::client || error) return;
    Endpoint pending{Kind::pending, sender.actor, sender.name};
    pending.client = command.handle;
    pending.server = open_at(Kind::server, sender.name).at(0);
    pending.request = command.first;
    endpoints_.emplace(command.other, pending);
}

void Model::take(Endpoint& source, bool holds, const Reply& reply) {
    require(reply.lost == source.lost, "lost(): it is not exact");
    if (source.held == source.max_held) {
        source.has_news = true;
        return require_outcome(reply, Errc::limit_reached);
    }
    if (source.queues.empty()) return require_outcome(reply, Errc::empty);
    require_outcome(reply, std::nullopt);

    const auto queue = std::min_element(source.queues.begin(), source.queues.end(),
                                        [](const auto& a, const auto& b) {
                                            return a.second.front().order < b.second.front().order;
                                        });
    require(queue->second.front().message.bits == reply.message.bits,
            "order: a message is not the oldest");
    queue->second.pop_front();
    if (queue->second.empty()) source.queues.erase(queue);
    if (holds && source.kind != Kind::event_subscriber) ++source.held;
    if (source.kind == Kind::server) source.unanswered.push_back(reply.message);
}

void Model::take_response(Endpoint& pending, const Reply& reply) {
    if (pending.is_over && pending.has_last) return require_outcome(reply, Errc::finished);
    if (pending.queues.empty()) {
        pending.is_over = !endpoints_.at(pending.server).is_open;
        return require_outcome(reply, pending.is_over ? Errc::peer_gone : Errc::empty);
    }
    require_outcome(reply, std::nullopt);
    require(reply.message.bits == pending.request.bits, "order: a response is another request's");
    Queue& messages = pending.queues.begin()->second;
    messages.pop_front();
    if (!messages.empty()) return;
    pending.queues.clear();
    pending.is_over = pending.has_last;
}

void Model::respond(const Command& command, const Reply& reply) {
    const Message request = command.first;
    const bool has_client = is_present(request.sender());
    require_outcome(reply, has_client ? std::nullopt : std::optional(Errc::peer_gone));
    if (command.flag || !has_client) {
        std::vector<Message>& open = endpoints_.at(command.handle).unanswered;
        open.erase(std::find_if(open.begin(), open.end(),
                                [&](Message one) { return one.bits == request.bits; }));
    }
    for (auto& [handle, one] : endpoints_) {
        if (one.kind != Kind::pending || !one.is_open || one.request.bits != request.bits) continue;
        one.queues[command.handle].push_back({request, ++sent_});
        one.has_last = command.flag;
        one.has_news = true;
    }
}

bool Model::is_ready(const Endpoint& source) const {
    if (source.kind != Kind::pending)
        return !source.queues.empty() && source.held < source.max_held;
    return !source.is_over && (!source.queues.empty() || !endpoints_.at(source.server).is_open);
}

void Model::look(std::size_t actor, const Reply& reply) {
    std::size_t count = 0;
    for (auto& [handle, one] : endpoints_) {
        if (!one.is_open || one.actor != actor || !one.waiter) continue;
        const bool is_due = is_ready(one) && (!one.on_arrival || one.has_news);
        require(!is_due || reply.reported[handle],
                one.on_arrival ? "lost arrival: a source with news is not reported"
                               : "lost wake-up: a ready source is not reported");
        if (!is_due) continue;
        one.has_news = false;
        ++count;
    }
    require(reply.reported.count() == count, "readiness: a source with nothing new is reported");
}

}  // namespace floe::test::random_programs
