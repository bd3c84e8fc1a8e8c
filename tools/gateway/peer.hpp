#pragma once

#include <map>
#include <optional>

#include "exporter.hpp"
#include "importer.hpp"
#include "outbox.hpp"

namespace gateway {

/// What the peers of one gateway share.
struct Context {
    Host& host;
    Network& network;
    const floe::Trigger& wake;
    std::uint64_t run;
    std::uint64_t flows = 0;  ///< How many this run has opened.
};

/// The gateway of one other host, through all its restarts, with the flows to and from it.
class Peer {
public:
    explicit Peer(Context& context) : context_(context) {}

    /// True if it has yet to learn that this gateway hears it.
    bool hear(Hello hello, Clock::time_point now);
    /// Takes a frame of a known kind that this host wrote.
    void hear(const Frame& frame, Clock::time_point now);

    /// Moves samples both ways, and returns when to call it again if nothing else happens.
    Clock::time_point work(Clock::time_point now, const floe::Ready& ready);
    /// True once nothing is left of it.
    bool tick(Clock::time_point now);

    /// Its run, if its hellos arrive.
    std::optional<std::uint64_t> audible(Clock::time_point now) const;
    /// Whether waiting would get nothing more across.
    bool is_idle() const;
    /// Ends all flows, and counts what they held.
    void disconnect(std::string_view why);

private:
    /// Subscribes to the topics that this host sends and the other wants.
    void follow_wants();
    /// Gives each new topic an exporter.
    void open_exporters();
    void open_exporter(floe::Match match);
    void retry();
    void tell_failure(const floe::Error& error);
    void hear_answer(const Frame& frame);
    void send();
    template <class Ends>
    void send_from(Ends& ends, std::string& last);

    Context& context_;
    Hello hello_;
    Clock::time_point heard_;
    Clock::time_point confirmed_;  ///< When it last showed that it hears this gateway.
    bool is_up_ = false;
    std::optional<Outbox> outbox_;

    std::optional<floe::PatternSubscriber> pattern_;
    bool wants_changed_ = true;
    /// Since each topic last had an exporter. The first is logged, and each tick tries again.
    std::uint64_t failures_ = 0;
    std::map<std::string, Exporter> exporters_;
    std::map<std::string, Importer> importers_;
    std::string last_exporter_;  ///< Whose turn it was.
    std::string last_importer_;
};

}  // namespace gateway
