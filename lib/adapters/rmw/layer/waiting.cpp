// Guard conditions and wait sets.

#include <rmw/event.h>

#include "layer/boundary.hpp"
#include "runtime/client.hpp"
#include "runtime/service.hpp"
#include "runtime/subscription.hpp"
#include "runtime/wait_set.hpp"

using namespace floe::ros;

namespace {

using SharedGuard = std::shared_ptr<Guard>;

/// Waits for the slots of rmw's five arrays as one list.
class Waiter {
public:
    explicit Waiter(Context& context) : set_(context.borrow_wait_set()) {}

    void clear() {
        slots_.clear();
        waitables_.clear();
        held_.clear();
    }

    /// Keeps it until the wait has ended.
    Status* hold(std::shared_ptr<Status> status) {
        return held_.emplace_back(std::move(status)).get();
    }

    /// `find` gives the waitable of what a slot points to.
    template <class Object, class Find>
    void add(void** slots, std::size_t count, Find find) {
        for (void*& slot : floe::Span(slots, count)) {
            if (slot == nullptr) continue;
            slots_.push_back(&slot);
            waitables_.push_back(find(*static_cast<Object*>(slot)));
        }
    }

    /// Clears the slots that are not ready.
    bool wait(Duration timeout) {
        const bool found = set_->wait(waitables_, timeout);
        for (std::size_t at = 0; at < slots_.size(); ++at) {
            if (waitables_[at] == nullptr) *slots_[at] = nullptr;
        }
        held_.clear();
        return found;
    }

private:
    std::shared_ptr<WaitSet> set_;
    std::vector<void**> slots_;
    std::vector<Waitable*> waitables_;
    std::vector<std::shared_ptr<Status>> held_;
};

}  // namespace

rmw_guard_condition_t* rmw_create_guard_condition(rmw_context_t* context) {
    return answer_with([&]() -> rmw_guard_condition_t* {
        inside_of(context);
        auto* made = new Owner<rmw_guard_condition_t, SharedGuard>({}, std::make_shared<Guard>());
        made->context = context;
        return made;
    });
}

rmw_ret_t rmw_destroy_guard_condition(rmw_guard_condition_t* guard) {
    return answer([&] {
        delete static_cast<Owner<rmw_guard_condition_t, SharedGuard>*>(
            &ours(guard, "guard condition"));
    });
}

rmw_ret_t rmw_trigger_guard_condition(const rmw_guard_condition_t* guard) {
    // A copy, since the thread that this wakes may destroy the guard condition at once.
    return answer(
        [&] { SharedGuard(object_of<SharedGuard>(guard, "guard condition"))->trigger(); });
}

rmw_wait_set_t* rmw_create_wait_set(rmw_context_t* context, std::size_t) {
    return answer_with([&]() -> rmw_wait_set_t* {
        return new Owner<rmw_wait_set_t, Waiter>({}, *context_of(context));
    });
}

rmw_ret_t rmw_destroy_wait_set(rmw_wait_set_t* set) {
    return answer([&] {
        // ROS's tests want a plain error here.
        if (set == nullptr) throw Failure("wait set is null");
        delete static_cast<Owner<rmw_wait_set_t, Waiter>*>(&ours(set, "wait set"));
    });
}

rmw_ret_t rmw_wait(rmw_subscriptions_t* subscriptions, rmw_guard_conditions_t* guards,
                   rmw_services_t* services, rmw_clients_t* clients, rmw_events_t* events,
                   rmw_wait_set_t* set, const rmw_time_t* timeout) {
    return answer([&] {
        auto& waiter = object_of<Waiter>(set, "wait set");
        const auto inbox_of = [](auto& owner) { return &owner.inbox(); };
        waiter.clear();
        if (subscriptions != nullptr)
            waiter.add<Subscription>(subscriptions->subscribers, subscriptions->subscriber_count,
                                     inbox_of);
        if (services != nullptr)
            waiter.add<Service>(services->services, services->service_count, inbox_of);
        if (clients != nullptr)
            waiter.add<Client>(clients->clients, clients->client_count, inbox_of);
        if (guards != nullptr) {
            waiter.add<SharedGuard>(guards->guard_conditions, guards->guard_condition_count,
                                    [](const SharedGuard& guard) { return guard.get(); });
        }
        if (events != nullptr) {
            waiter.add<rmw_event_t>(
                events->events, events->event_count,
                [&](const rmw_event_t& event) { return waiter.hold(status_of(event)); });
        }
        return waiter.wait(timeout != nullptr ? Duration(rmw_time_total_nsec(*timeout)) : infinite)
                   ? RMW_RET_OK
                   : RMW_RET_TIMEOUT;
    });
}
