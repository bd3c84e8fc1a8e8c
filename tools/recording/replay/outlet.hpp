#pragma once

#include <floe/participant.hpp>

#include "replay/conversion.hpp"

namespace tools::recording {

/// The publishers of one replayed topic, or the notifier of one event.
class Outlet {
public:
    using Warn = std::function<void(const std::string&)>;

    Outlet(const floe::Participant& self, Name name, std::string segment, Warn warn)
        : self_(self),
          name_(std::move(name)),
          segment_(std::move(segment)),
          warn_(std::move(warn)) {}

    /// Opens a publisher for the track, unless it has one. Null stands for an event's conversion.
    void open(const Track& track, const Conversion* conversion);

    enum class Outcome { sent, malformed, stopped };
    /// It waits for as long as a lossless subscriber holds it back.
    Outcome send(const Entry& entry, const Conversion* conversion);

private:
    floe::UntypedPublisher& publisher_for(const Track& track, const Conversion& conversion);
    /// Repeats `attempt` while it fails for want of room. False if a stop was requested first.
    template <class Attempt>
    bool persist(Attempt attempt);

    const floe::Participant& self_;
    Name name_;
    std::string segment_;
    Warn warn_;
    std::optional<floe::Notifier> notifier_;
    /// Those whose type the publishers have.
    std::set<const Conversion*> current_;
    /// One for each recorded publisher, up to a few. Any others share these.
    std::vector<std::pair<floe::Id, floe::UntypedPublisher>> publishers_;
    bool has_told_of_wait_ = false;
};

}  // namespace tools::recording
