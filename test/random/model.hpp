#pragma once

#include <deque>
#include <map>
#include <set>
#include <stdexcept>
#include <vector>

#include "random/command.hpp"

namespace floe::test::random_programs {

/// floe has done what the model does not allow.
struct Violation : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// What the manual promises, as plain queues.
class Model {
public:
    /// A message, and its place among all that any sender has sent.
    struct Sent {
        Message message;
        std::uint64_t order;
    };

    /// One sender's unread messages at one source.
    using Queue = std::deque<Sent>;

    struct Endpoint {
        Kind kind;
        std::size_t actor;
        std::uint32_t name;
        bool is_open = true;
        std::uint32_t sent = 0;

        bool lossless = false;
        std::uint32_t depth = 0;
        std::uint32_t max_held = 0;
        std::uint32_t held = 0;
        std::map<Handle, Queue> queues{};
        std::uint64_t lost = 0;
        std::vector<Message> unanswered{};  ///< A server's.

        Handle client = 0;  ///< A `Pending`'s, like the next four.
        Handle server = 0;
        Message request{};
        bool has_last = false;  ///< Whether its last response was sent.
        bool is_over = false;   ///< Whether a take has given that, or `peer_gone`.

        std::optional<std::uint32_t> waiter{};
        bool on_arrival = false;
        bool has_news = false;  ///< Since its last report.

        bool is_source() const { return kind >= Kind::subscriber; }
        std::size_t unread() const;
    };

    /// Closed ones too. Later ones have higher handles.
    const std::map<Handle, Endpoint>& endpoints() const { return endpoints_; }
    /// The open ones of a kind on a name.
    std::vector<Handle> open_at(Kind kind, std::uint32_t name) const;
    /// How many senders of the name have closed with messages unread.
    std::size_t draining(Kind sender, std::uint32_t name) const;
    /// How many of the domain's `publishers` are taken, once no message is unread and no client
    /// open.
    std::size_t channels() const;

    /// Each throws a `Violation` if the reply is wrong.
    void follow(std::size_t actor, const Command& command, const Reply& reply);
    void kill(std::size_t actor);

private:
    void open(std::size_t actor, const Command& command, const Reply& reply);
    void close(Handle handle);
    void send(const Command& command, const Reply& reply);
    std::optional<Errc> deliver(Handle sender, Message message);
    void take(Endpoint& source, bool holds, const Reply& reply);
    void take_response(Endpoint& pending, const Reply& reply);
    void respond(const Command& command, const Reply& reply);
    void look(std::size_t actor, const Reply& reply);
    bool is_ready(const Endpoint& source) const;
    /// A closed client's channels last as long as its requests.
    bool is_present(Handle sender) const;

    std::map<Handle, Endpoint> endpoints_;
    std::uint64_t sent_ = 0;
};

}  // namespace floe::test::random_programs
