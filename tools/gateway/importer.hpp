#pragma once

#include <deque>
#include <map>
#include <optional>

#include "stand_in.hpp"

namespace gateway {

/// The receiving end of one topic's flows from one other host. Its stand-ins outlive a flow, so a
/// sender that restarts or comes back goes on where it was.
class Importer {
public:
    Importer(Host& host, std::uint64_t origin, std::string topic);
    Importer(const Importer&) = delete;
    Importer& operator=(const Importer&) = delete;

    /// Takes a `data` frame, a `probe` or a `type`.
    void hear(const Frame& frame, Clock::time_point now);
    /// Publishes what has arrived, and returns when to call it again if nothing else happens.
    Clock::time_point deliver(Clock::time_point now);
    /// The next frame to send, without `host` and `run`.
    std::optional<Frame> next_frame();

    /// Ends the flow and withdraws the stand-ins, which keep their history.
    void suspend(std::string_view why);
    /// Suspends a silent flow. True once this has been silent for so long that it should go.
    bool expire(Clock::time_point now);

private:
    enum class Progress : std::uint8_t { finished, turn_over, blocked };

    struct Flow {
        std::uint64_t run;
        std::uint64_t id;
        std::uint64_t expected;  ///< The frames from `done` to here are in `waiting_`.
        std::uint64_t done;
        std::uint64_t round = 0;
        bool given_up = false;  ///< It is waiting for a new flow.
    };

    /// Samples that are refused for their type or size, with none between them that fits.
    struct Unfit {
        SharedType type;
        Clock::time_point since;
    };

    bool adopt(const Frame& frame);
    bool find_types(Load& load) const;
    bool is_witnessed() const;
    void review();
    Progress use(const Load& load, Clock::time_point until);
    bool has_waited_out(const SharedType& type);
    bool is_in_the_way(const Load& load, const StandIn& publisher);
    void apply_roster(const Load& load);
    StandIn& stand_in(const Source& source);
    void make_way_for(StandIn& newcomer);
    void discard_waiting();

    Host& host_;
    std::uint64_t origin_;
    std::string topic_;
    Tally& tally_;
    std::map<floe::Id, StandIn> stand_ins_;
    std::uint64_t version_ = 0;

    ReceivedTypes types_;
    std::optional<Flow> flow_;
    Clock::time_point heard_;
    bool ack_due_ = false;
    bool resend_due_ = false;
    bool wants_types_ = false;  ///< Whether to ask for a resend at the next probe.

    std::deque<std::shared_ptr<const Load>> waiting_;
    std::shared_ptr<const Load> latest_roster_;  ///< Of a probe that came after all of them.
    std::size_t waiting_cost_ = 0;
    std::size_t index_ = 0;  ///< The next sample of the first load,
    std::size_t at_ = 0;     ///< and where its bytes start.
    std::optional<Unfit> unfit_;
    Clock::time_point retry_at_;
    Clock::duration pause_{};
};

}  // namespace gateway
