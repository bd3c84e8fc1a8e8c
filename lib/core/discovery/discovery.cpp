// A discovery is told only that something has changed. It finds out what by comparing the tables
// with its own copy, so no queue in shared memory can overflow or be left half-written.

#include "core/discovery/discovery.hpp"

#include <deque>
#include <mutex>

#include "base/guarded.hpp"
#include "core/discovery/listing.hpp"
#include "core/wait/waitable.hpp"
#include "floe/detail/core.hpp"
#include "platform/closing.hpp"

namespace floe {
namespace detail {

class DiscoveryCore final : public Waitable {
public:
    DiscoveryCore(std::shared_ptr<ParticipantCore> participant, Topic pattern, Watched watched)
        : participant_(std::move(participant)), pattern_(std::move(pattern)), watched_(watched) {}

    Result<void> open() {
        const auto entry = participant_->with_registry([](const EndpointContext& context) {
            return open_doorbell(context, TopicKind::discovery);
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
        if (entry_) entry_.row->tenancy.move(entry_.tenancy, Phase::closed);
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
        const bool ended = participant_->wait_until(entry_->bell, deadline_after(timeout), found);
        if (participant_->is_shut_down()) return shut_down_error();
        if (ended) return take();
        return Error(Errc::timed_out, "nothing has changed within {0} ms; wait longer", nullptr,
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
        std::optional<u32> tenant;             ///< Its generation, if it was listed.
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
        if (watched_ == Watched::participants) {
            for_each_participant(participant_->registry(), [this](const ParticipantSlot& slot) {
                compare(slot, slot.index, participants_);
            });
        } else {
            participant_->tables().channels.for_each(
                [this](const Channel& one) { compare(one, one.tenancy.owner(), channels_); });
            participant_->tables().subscriptions.for_each([this](const Subscription& one) {
                compare(one, one.tenancy.owner(), subscriptions_);
            });
        }
        looked_at_ = changes;
        // Ids rise, so a predecessor's end comes before its successor's start.
        std::stable_sort(changes_.begin(), changes_.end(), [](const Change& a, const Change& b) {
            return a.endpoint.id < b.endpoint.id;
        });
    }

    template <class Entry>
    void compare(const Entry& entry, u32 owner, std::vector<Seen>& table) {
        if (entry.index >= table.size()) table.resize(entry.index + 1);
        Seen& seen = table[entry.index];
        const bool listed = is_listed(entry);
        if (listed && seen.tenant == entry.tenancy.generation()) {
            if (seen.endpoint) compare_pulse(*seen.endpoint, participant_->is_silent(owner));
            return;
        }
        if (seen.tenant && seen.endpoint) {
            const bool died = entry.tenancy.has_died(*seen.tenant);
            if (died) seen.endpoint->participant.state = Liveness::dead;
            changes_.push_back({died ? Happening::died : Happening::left, *seen.endpoint});
        }
        seen = {};
        if (!listed) return;
        auto endpoint = describe_listed(*participant_, entry, pattern_);
        if (endpoint) changes_.push_back({Happening::appeared, *endpoint});
        seen = {entry.tenancy.generation(), std::move(endpoint)};
    }

    void compare_pulse(EndpointInfo& endpoint, bool silent) {
        const Liveness state = silent ? Liveness::unresponsive : Liveness::alive;
        if (std::exchange(endpoint.participant.state, state) == state) return;
        changes_.push_back({silent ? Happening::unresponsive : Happening::recovered, endpoint});
    }

    std::shared_ptr<ParticipantCore> participant_;
    Topic pattern_;
    Watched watched_;
    Subscription entry_;

    Mutex mutex_;
    u32 looked_at_ = 0;
    std::vector<Seen> channels_;
    std::vector<Seen> subscriptions_;
    std::vector<Seen> participants_;
    std::deque<Change> changes_;
};

Result<Endpoint<DiscoveryCore>> make_discovery(const std::shared_ptr<ParticipantCore>& participant,
                                               const Topic& pattern, Watched watched) {
    Endpoint<DiscoveryCore> core(new DiscoveryCore(participant, pattern, watched));
    FLOE_TRY(core->open());
    return core;
}

Waitable& waitable(DiscoveryCore& core) noexcept {
    return core;
}

void close_core(DiscoveryCore* core) noexcept {
    close_safely(core);
}

}  // namespace detail

Result<Change> Discovery::take() noexcept {
    return detail::live(core_).take();
}

Result<Change> Discovery::take(Timeout timeout) noexcept {
    return detail::live(core_).take(timeout);
}

}  // namespace floe
