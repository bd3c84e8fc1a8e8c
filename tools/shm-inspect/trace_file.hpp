#pragma once

#include <cstdio>
#include <map>
#include <memory>
#include <set>

#include <floe/tracer.hpp>

#include "reports.hpp"

namespace tools::shm_inspect {

/// A trace in the JSON of Chrome's Trace Event Format, which Perfetto opens. A participant is a
/// process there, and has a thread for what it publishes, takes and holds of each topic.
class TraceFile {
public:
    /// Throws if the file exists and may not be replaced, and like each call at any failure.
    TraceFile(std::string path, bool may_replace);

    /// `origin` is the publisher's participant, and `subscriber` says whose stage it is.
    void add(const floe::Stage& stage, const floe::ParticipantInfo& origin,
             const Latency& subscriber);
    /// Forgets all but these endpoints.
    void keep_only(const std::set<floe::Id>& endpoints);
    void finish();

private:
    struct Thread {
        std::uint64_t process = 0;
        std::uint64_t number = 0;
        std::chrono::steady_clock::time_point busy_until{};
    };

    struct Endpoint {
        std::string name;  ///< Its topic's, as JSON.
        /// The first is for its publishes or takes. Holds may overlap, so each gets one that is
        /// free.
        std::vector<Thread> threads;
        std::set<std::uint64_t> drawn;  ///< A publisher's last samples, which several may take.
    };

    Endpoint& endpoint(floe::Id id, const floe::ParticipantInfo& owner, const std::string& topic,
                       const char* verb);
    Thread new_thread(const floe::ParticipantInfo& owner, const std::string& name);
    void add_hand_over(const floe::Stage& stage, Endpoint& publisher, const Endpoint& subscriber);
    /// `rest` is more keys, with a comma before each.
    void put(char phase, const Thread& thread, std::chrono::steady_clock::time_point time,
             const std::string& rest);
    void write(const std::string& text);

    std::string path_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
    std::map<floe::Id, std::uint64_t> processes_;
    std::map<floe::Id, Endpoint> endpoints_;
    std::uint64_t numbers_ = 0;  ///< Given to processes and threads.
    std::uint64_t arrows_ = 0;
    const char* separator_ = "";
};

}  // namespace tools::shm_inspect
