#include <rmw/event.h>

#include "layer/boundary.hpp"
#include "layer/release.hpp"
#include "runtime/publisher.hpp"
#include "runtime/subscription.hpp"

using namespace floe::ros;

namespace {

Status* event_of(Publisher& publisher, rmw_event_type_t type) {
    switch (type) {
        case RMW_EVENT_LIVELINESS_LOST: return publisher.watch().lease.lost.get();
        case RMW_EVENT_OFFERED_DEADLINE_MISSED: return publisher.watch().deadline_missed.get();
        case RMW_EVENT_OFFERED_QOS_INCOMPATIBLE:
            return publisher.watch().matches.incompatible_qos.get();
        default: return later_status(publisher.watch().matches, type, Entity::Kind::publisher);
    }
}

Status* event_of(Subscription& subscription, rmw_event_type_t type) {
    switch (type) {
        case RMW_EVENT_LIVELINESS_CHANGED: return &subscription.liveliness_changed();
        case RMW_EVENT_REQUESTED_DEADLINE_MISSED: return subscription.inbox().deadline_missed.get();
        case RMW_EVENT_REQUESTED_QOS_INCOMPATIBLE:
            return subscription.watch().matches.incompatible_qos.get();
        case RMW_EVENT_MESSAGE_LOST: return subscription.inbox().message_lost.get();
        default:
            return later_status(subscription.watch().matches, type, Entity::Kind::subscription);
    }
}

template <class Object, class Handle>
rmw_ret_t init_event(rmw_event_t* event, const Handle* handle, rmw_event_type_t type) {
    return answer([&] {
        require(event, "event");
        auto& endpoint = object_of<Object>(handle, "endpoint");
        Status* status = event_of(endpoint, type);
        if (status == nullptr) return unsupported("this event on such an endpoint");
        // Programs ask for these two to act on them. The others about peers are there by default,
        // to warn.
        if (type == RMW_EVENT_LIVELINESS_CHANGED ||
            status == endpoint.watch().matches.matched.get())
            endpoint.context().monitor().hurry_for(status->shared_from_this());
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed.
        *event = {identifier, reinterpret_cast<void*>(status->key()), type};
        return RMW_RET_OK;
    });
}

std::shared_ptr<Status> living_status(const rmw_event_t* event) {
    auto status = status_of(ours(event, "event"));
    if (!status)
        refuse_argument("event",
                        "has no endpoint; use it only while its publisher or subscription exists");
    return status;
}

rmw_qos_policy_kind_t kind_of(Policy policy) {
    switch (policy) {
        case Policy::reliability: return RMW_QOS_POLICY_RELIABILITY;
        case Policy::durability: return RMW_QOS_POLICY_DURABILITY;
        case Policy::deadline: return RMW_QOS_POLICY_DEADLINE;
        case Policy::liveliness: return RMW_QOS_POLICY_LIVELINESS;
        default: return RMW_QOS_POLICY_INVALID;
    }
}

void write_info(void* out, rmw_event_type_t type, const Status::Values& values) {
    const auto narrow = [](std::int64_t number) { return static_cast<std::int32_t>(number); };
    const Status::Count& count = values.count;
    switch (type) {
        case RMW_EVENT_LIVELINESS_CHANGED:
            *static_cast<rmw_liveliness_changed_status_t*>(out) = {
                narrow(count.total), narrow(values.second.total), narrow(count.change),
                narrow(values.second.change)};
            break;
        case RMW_EVENT_REQUESTED_DEADLINE_MISSED:
            write_count<rmw_requested_deadline_missed_status_t>(out, count);
            break;
        case RMW_EVENT_OFFERED_DEADLINE_MISSED:
            write_count<rmw_offered_deadline_missed_status_t>(out, count);
            break;
        case RMW_EVENT_MESSAGE_LOST: write_count<rmw_message_lost_status_t>(out, count); break;
        case RMW_EVENT_LIVELINESS_LOST:
            write_count<rmw_liveliness_lost_status_t>(out, count);
            break;
        case RMW_EVENT_REQUESTED_QOS_INCOMPATIBLE:
        case RMW_EVENT_OFFERED_QOS_INCOMPATIBLE:
            write_count<rmw_qos_incompatible_event_status_t>(out, count).last_policy_kind =
                kind_of(values.last_policy);
            break;
        default: write_later_info(out, type, values);
    }
}

}  // namespace

rmw_ret_t rmw_publisher_event_init(rmw_event_t* event, const rmw_publisher_t* publisher,
                                   rmw_event_type_t type) {
    return init_event<Publisher>(event, publisher, type);
}

rmw_ret_t rmw_subscription_event_init(rmw_event_t* event, const rmw_subscription_t* subscription,
                                      rmw_event_type_t type) {
    return init_event<Subscription>(event, subscription, type);
}

rmw_ret_t rmw_take_event(const rmw_event_t* event, void* info, bool* taken) {
    return answer([&] {
        const auto status = living_status(event);
        require(info, "event info");
        given(taken, "taken") = true;
        write_info(info, event->event_type, status->take());
    });
}

rmw_ret_t rmw_event_set_callback(rmw_event_t* event, rmw_event_callback_t callback,
                                 const void* user_data) {
    return answer([&] {
        // A callback goes with its endpoint, so there is nothing left to clear after that.
        const auto status =
            callback != nullptr ? living_status(event) : status_of(ours(event, "event"));
        if (status) status->set_callback(callback_for(callback, user_data));
    });
}
