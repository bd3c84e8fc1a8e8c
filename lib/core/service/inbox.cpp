#include "core/service/inbox.hpp"

#include <utility>

#include "platform/closing.hpp"
#include "protocol/sleep.hpp"

namespace floe::detail {

Inbox::Inbox(Endpoint<Connection> connection, u32 max_in_flight)
    : connection_(std::move(connection)),
      participant_(&connection_->participant()),
      responses_(&connection_->responses()),
      shared_(participant_->registry().service_of(responses_->subscription())),
      awaited_(
          participant_->tables().heap.find<Atomic<u32>>(shared_.awaited.load(), max_in_flight)),
      pendings_(max_in_flight) {}

void Inbox::set_all_aside() noexcept {
    const std::lock_guard lock(mutex_);
    collect_all();
}

bool Inbox::find_unused() noexcept {
    for (std::size_t left = pendings_.size(); left != 0; --left) {
        if (!pendings_[latest_].in_use_.load(acquire)) return true;  // Pairs with `forget`.
        latest_ = (latest_ + 1) % pendings_.size();
    }
    return false;
}

Result<Endpoint<PendingCore>> Inbox::expect(u64& request) noexcept {
    // First, so that this sees whether the place's last request was abandoned.
    const bool has_room = find_unused();
    // If any was, responses may come that no take will clear away.
    if (shared_.has_abandoned.load(relaxed) != 0) set_all_aside();
    if (!has_room) {
        return Error(Errc::limit_reached,
                     "the client of '{s}' has all its {0} requests in flight; drop a Pending, or "
                     "raise ClientOptions::max_in_flight (up to {1})",
                     connection_->service(), {pendings_.size(), max_handles});
    }
    PendingCore& pending = pendings_[latest_];
    pending.in_use_.store(true, relaxed);
    pending.inbox_ = this;
    pending.server_ = connection_->session().server;
    pending.finished_ = pending.told_of_loss_ = false;
    request = ++sent_ * max_handles + latest_;
    set_request(pending, request);  // Whoever sees the request, or a response to it, sees this.
    handles_.issued();
    return Endpoint<PendingCore>(&pending);
}

void Inbox::forget(PendingCore& pending) noexcept {
    if (participant_->fork_guard().inherited()) return;
    // A plain call needs no lock, and is spared the system call in `close_safely`.
    if (pending.finished_ && !pending.was_attached()) return vacate(pending);
    close_safely(
        [](void* object) {
            auto& one = *static_cast<PendingCore*>(object);
            one.leave_wait_set();
            if (!one.finished_) one.inbox_->abandon(one);
            one.inbox_->vacate(one);
        },
        &pending);
}

void Inbox::abandon(PendingCore& pending) noexcept {
    const std::lock_guard lock(mutex_);
    shared_.has_abandoned.store(1, relaxed);
    discard(pending);
}

void Inbox::vacate(PendingCore& pending) noexcept {
    pending.in_use_.store(false, release);
    if (handles_.returned()) {
        close_safely([](void* last) { delete static_cast<Inbox*>(last); }, this);
    }
}

void Inbox::close() noexcept {
    if (handles_.closed()) delete this;
}

void Inbox::set_request(PendingCore& pending, u64 request) noexcept {
    pending.request_.store(request, relaxed);
    if (awaited_ == nullptr) return;
    awaited_[&pending - pendings_.data()].store(request != 0 ? await_mark(request) : 0, relaxed);
}

/// Drops the responses that wait for `pending`, and those that come later.
void Inbox::discard(PendingCore& pending) noexcept {
    set_request(pending, 0);
    while (pending.waiting_ != 0) give_back(*responses_, pop(pending).pin);
}

const RawSample& Inbox::pop(PendingCore& pending) noexcept {
    const SetAside& first = set_aside_[pending.first_];
    pending.first_ = first.next;
    --pending.waiting_;
    return first.sample;
}

/// Takes responses until `wanted` wait for `pending`, and sets each aside for its request.
Failure Inbox::collect(const PendingCore& pending, u32 wanted) noexcept {
    // Bounded, since a server may be streaming to a request that was dropped.
    for (u32 left = 2 * max_depth; pending.waiting_ < wanted; --left) {
        if (left == 0) return responses_->give_up();
        RawSample sample;
        if (const Failure failure = detail::take(*responses_, sample)) return failure;
        set_aside(sample);
    }
    return nullptr;
}

void Inbox::set_aside(const RawSample& sample) noexcept {
    const u64 request = read_call(sample.header).request;
    const u32 index = place_of(request);
    if (request == 0 || index >= pendings_.size() ||
        pendings_[index].request_.load(relaxed) != request) {
        return give_back(*responses_, sample.pin);
    }
    PendingCore& owner = pendings_[index];
    set_aside_[sample.pin].sample = sample;
    (owner.waiting_++ == 0 ? owner.first_ : set_aside_[owner.last_].next) = sample.pin;
    owner.last_ = sample.pin;
    ++owner.received_;
}

/// The next response for `pending`. Usually that is the next to come, which then needs no copy.
Failure Inbox::next(PendingCore& pending, RawSample& out) noexcept {
    if (pending.waiting_ == 0) {
        if (const Failure failure = detail::take(*responses_, out)) return failure;
        if (read_call(out.header).request == pending.request_.load(relaxed)) {
            ++pending.received_;
            return nullptr;
        }
        set_aside(std::exchange(out, {}));
        if (const Failure failure = collect(pending)) return failure;
    }
    out = pop(pending);
    return nullptr;
}

void Inbox::collect_all() noexcept {
    keep_for_take(collect(pendings_.front(), max_handles));
}

void Inbox::keep_for_take(Failure failure) noexcept {
    if (failure == nullptr || responses_->is_empty(failure) || responses_->is_at_limit(failure))
        return;
    unreported_ = *failure;
    ++errors_;
}

Failure Inbox::take(PendingCore& pending, RawSample& out) noexcept {
    if (participant_->fork_guard().inherited()) return &inherited_handle();
    const std::lock_guard lock(mutex_);
    if (pending.finished_) {
        return &pending.error_.emplace(
            Errc::finished, "this request to '{s}' has had its last response; drop its Pending",
            connection_->service());
    }
    // Asked first, so that all that the server sent before it went is collected.
    const bool served = pending.has_server();
    const Failure failure = next(pending, out);
    if (failure == nullptr) {
        unreported_.reset();
        pending.finished_ = read_call(out.header).last != 0;
        if (pending.finished_) discard(pending);
        return nullptr;
    }
    if (unreported_) return &pending.error_.emplace(*std::exchange(unreported_, std::nullopt));
    if (!served && is_drained(failure)) {
        pending.told_of_loss_ = true;
        return &pending.error_.emplace(
            Errc::peer_gone,
            "the server of '{s}' closed or died before it had answered; send the request again",
            connection_->service());
    }
    if (responses_->is_empty(failure)) return failure;
    if (!responses_->is_at_limit(failure)) return &pending.error_.emplace(*failure);
    return &pending.error_.emplace(Errc::limit_reached,
                                   "the client of '{s}' holds {0} responses, those for its other "
                                   "requests among them; take and release some",
                                   connection_->service(), Error::Figures{max_handles});
}

/// Whether no response was left unread, given how the last look for one ended.
bool Inbox::is_drained(Failure failure) noexcept {
    return responses_->is_empty(failure) || responses_->backlog().waiting == 0;
}

Failure Inbox::take(PendingCore& pending, Deadline deadline, Timeout timeout,
                    RawSample& out) noexcept {
    if (participant_->fork_guard().inherited()) return &inherited_handle();
    Failure failure = nullptr;
    const auto found = [&] {
        failure = participant_->is_shut_down() ? &shut_down_error() : take(pending, out);
        return !responses_->is_empty(failure);
    };
    if (found() || poll_for(participant_->polling_until(deadline), found)) return failure;
    // Between naps it asks whether the server lives, in case no heartbeat thread finds that out.
    constexpr std::chrono::milliseconds longest(20);
    for (std::chrono::milliseconds nap(5); !has_passed(deadline);
         nap = std::min(2 * nap, longest)) {
        if (sleep_until(
                responses_->subscription()->bell, std::min(deadline, deadline_after(nap)),
                [this] { responses_->arm(); }, found) ||
            (participant_->cleaner().check(pending.server_.tenancy.owner()) && found())) {
            return failure;
        }
    }
    return &pending.error_.emplace(
        Errc::timed_out,
        "the server of '{s}' lives, but has not answered within {0} ms; wait longer, or look at it "
        "with shm-inspect",
        connection_->service(), Error::Figures{in_milliseconds(timeout)});
}

bool Inbox::is_ready(PendingCore& pending) noexcept {
    const std::lock_guard lock(mutex_);
    if (pending.finished_ || pending.told_of_loss_) return false;
    const bool served = pending.has_server();
    const Failure failure = responses_->is_ready() ? collect(pending) : nullptr;
    keep_for_take(failure);
    return pending.waiting_ != 0 || unreported_ || (!served && is_drained(failure));
}

Arrivals Inbox::arrivals(PendingCore& pending) noexcept {
    const std::lock_guard lock(mutex_);
    const bool served = pending.has_server();
    if (responses_->is_ready()) collect_all();
    return {pending.received_ + errors_ + (served ? 0 : 1)};
}

bool Inbox::connect(const Outlet& outlet) noexcept {
    const std::lock_guard lock(mutex_);
    if (outlet.wait_set == nullptr) {
        if (--attached_ == 0) responses_->connect(outlet);
        return true;
    }
    if (attached_ != 0 && outlet.wait_set != wait_set_) return false;
    wait_set_ = outlet.wait_set;
    ++attached_;
    return responses_->connect(outlet);
}

bool PendingCore::is_ready() noexcept {
    return inbox_->is_ready(*this);
}

std::optional<Arrivals> PendingCore::arrivals() noexcept {
    return inbox_->arrivals(*this);
}

Deadline PendingCore::arm() noexcept {
    return inbox_->responses().arm();
}

bool PendingCore::connect(const Outlet& outlet) noexcept {
    return inbox_->connect(outlet);
}

const ParticipantCore* PendingCore::participant() const noexcept {
    return &inbox_->participant();
}

Failure take(PendingCore& core, RawSample& out) noexcept {
    return core.inbox().take(core, out);
}

Failure take(PendingCore& core, Timeout timeout, RawSample& out) noexcept {
    return core.inbox().take(core, deadline_after(timeout), timeout, out);
}

Waitable& waitable(PendingCore& core) noexcept {
    return core;
}

void close_core(PendingCore* core) noexcept {
    core->inbox().forget(*core);
}

}  // namespace floe::detail
