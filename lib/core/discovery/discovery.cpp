// A discovery is told only that something has changed. It finds out what by comparing the tables
// with its own copy, so no queue in shared memory can overflow or be left half-written.

#include <deque>
#include <mutex>

#include "api/arguments.hpp"
#include "base/guarded.hpp"
#include "core/discovery/listing.hpp"
#include "core/wait/waitable.hpp"
#include "floe/detail/core.hpp"
#include "platform/closing.hpp"
#include "protocol/sleep.hpp"

namespace floe {
namespace detail {

class DiscoveryCore final : public Waitable {
public:
    DiscoveryCore(std::shared_ptr<ParticipantCore> participant, Topic pattern)
        : participant_(std::move(participant)), pattern_(std::move(pattern)) {}

    Result<void> open() {
        const auto entry = participant_->with_registry([](const EndpointContext& context) {
            return occupy_subscription(context, {discovery_address});
        });
        if (!entry) return entry.error();
        entry_ = *entry;
        // Whoever misses this entry has made their change where the first look will see it.
        fence(Fence::watch);
        look();
        return {};
    }

    void close() noexcept {
        if (participant_->fork_guard().inherited()) return;
        leave_wait_set();
        if (entry_) entry_.slot->tenancy.move(entry_.tenancy, Phase::closed);
        delete this;
    }

    Result<Change> take() noexcept {
        if (participant_->fork_guard().inherited()) return inherited_handle();
        const std::lock_guard lock(mutex_);
        FLOE_TRY(catch_up());
        if (changes_.empty()) {
            return Error(Errc::empty, "nothing has changed; try again, or take with a timeout",
                         nullptr);
        }
        Change change = std::move(changes_.front());
        changes_.pop_front();
        return change;
    }

    Result<Change> take(Timeout timeout) noexcept {
        if (participant_->fork_guard().inherited()) return inherited_handle();
        const auto found = [this] { return participant_->is_shut_down() || is_ready(); };
        const bool ended = sleep_until(
            entry_->bell, deadline_after(timeout), [] {}, found);
        if (participant_->is_shut_down()) return shut_down_error();
        if (ended) return take();
        return Error(Errc::timed_out, "no endpoint has changed within {0} ms; wait longer", nullptr,
                     {in_milliseconds(timeout)});
    }

    bool is_ready() noexcept override {
        const std::lock_guard lock(mutex_);
        return !catch_up() || !changes_.empty();
    }
    std::optional<Arrivals> arrivals() noexcept override {
        return Arrivals{entry_->changes.load(acquire)};
    }
    bool connect(const Outlet& outlet) noexcept override {
        set_route(entry_, outlet.route);
        return true;
    }
    const ParticipantCore* participant() const noexcept override { return participant_.get(); }

private:
    /// One slot at the last look.
    struct Seen {
        Tenancy listed;                        ///< Closed if it was not listed.
        std::optional<EndpointInfo> endpoint;  ///< If it matched.
    };

    // It looks only once the user has taken everything, which bounds the queue.
    Result<void> catch_up() noexcept {
        if (!changes_.empty() || entry_->changes.load(acquire) == looked_at_) return {};
        return guarded([this] {
            look();
            return Result<void>();
        });
    }

    void look() {
        const u32 changes = entry_->changes.load(acquire);  // Pairs with `notify`.
        compare(participant_->tables().channels, channels_);
        compare(participant_->tables().subscribers, subscribers_);
        looked_at_ = changes;
        // Ids rise, so a predecessor's end comes before its successor's start.
        std::stable_sort(changes_.begin(), changes_.end(), [](const Change& a, const Change& b) {
            return a.endpoint.id < b.endpoint.id;
        });
    }

    template <class Entry>
    void compare(const Table<Entry>& table, std::vector<Seen>& slots) {
        table.for_each([&](const Occupant<Entry>& entry) {
            if (entry.index >= slots.size()) slots.resize(entry.index + 1);
            Seen& seen = slots[entry.index];
            const Tenancy listed = is_listed(entry) ? entry.tenancy : Tenancy();
            if (listed != seen.listed) {
                if (seen.endpoint) {
                    const bool died = entry.tenancy.was_buried(seen.listed.generation());
                    if (died) seen.endpoint->participant.state = Liveness::dead;
                    changes_.push_back({died ? Happening::died : Happening::left, *seen.endpoint});
                }
                seen = {};
                auto endpoint = listed.is_open() ? describe_endpoint(*participant_, entry, pattern_)
                                                 : std::nullopt;
                if (endpoint) changes_.push_back({Happening::appeared, *endpoint});
                seen = {listed, std::move(endpoint)};
            } else if (seen.endpoint) {
                compare_pulse(*seen.endpoint, participant_->is_silent(listed.owner()));
            }
        });
    }

    void compare_pulse(EndpointInfo& endpoint, bool silent) {
        const Liveness state = silent ? Liveness::unresponsive : Liveness::alive;
        if (std::exchange(endpoint.participant.state, state) == state) return;
        changes_.push_back({silent ? Happening::unresponsive : Happening::recovered, endpoint});
    }

    std::shared_ptr<ParticipantCore> participant_;
    Topic pattern_;
    Subscription entry_;

    Mutex mutex_;
    u32 looked_at_ = 0;
    std::vector<Seen> channels_;
    std::vector<Seen> subscribers_;
    std::deque<Change> changes_;
};

Waitable& waitable(DiscoveryCore& core) noexcept {
    return core;
}

void close_core(DiscoveryCore* core) noexcept {
    close_safely(core);
}

}  // namespace detail

Result<Discovery> Participant::discovery(const Topic& pattern) const noexcept {
    using namespace detail;
    return guarded([&]() -> Result<Discovery> {
        FLOE_TRY(check_pattern(pattern.name()));
        FLOE_TRY(health());
        Endpoint<DiscoveryCore> core(new DiscoveryCore(core_, pattern));
        FLOE_TRY(core->open());
        return Access::wrap<Discovery, DiscoveryCore>(std::move(core));
    });
}

Result<Change> Discovery::take() noexcept {
    return detail::live(core_).take();
}

Result<Change> Discovery::take(Timeout timeout) noexcept {
    return detail::live(core_).take(timeout);
}

}  // namespace floe
