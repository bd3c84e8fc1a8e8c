#pragma once

#include <string>

#include <floe/participant.hpp>

namespace demo {

/// A domain that only this run of the demo uses. Making it creates nothing: the first to join does.
class Domain {
public:
    Domain();
    Domain(const Domain&) = delete;
    Domain& operator=(const Domain&) = delete;
    /// Clears what is left if the last participant was killed.
    ~Domain();

    const std::string& name() const { return options_.domain; }
    floe::Participant join(const std::string& participant) const;
    bool exists() const;

private:
    floe::ParticipantOptions options_;
};

}  // namespace demo
