// Between rmw's QoS profiles and floe's.

#include <cstdio>

#include <rmw/qos_profiles.h>

#include "layer/boundary.hpp"

namespace floe::ros {
namespace {

/// ROS writes "not specified" as 0.
Duration period_of(rmw_time_t time) {
    const Duration period(rmw_time_total_nsec(time));
    return period.count() > 0 ? period : infinite;
}

/// A policy that the profile leaves open gets its strongest or its weakest value.
Qos resolve(const rmw_qos_profile_t& profile, bool strongest) {
    const auto either = [&](auto value, auto strong, auto weak) {
        return value == strong || (value != weak && strongest);
    };
    Qos qos;
    qos.reliable = either(profile.reliability, RMW_QOS_POLICY_RELIABILITY_RELIABLE,
                          RMW_QOS_POLICY_RELIABILITY_BEST_EFFORT);
    qos.transient_local = either(profile.durability, RMW_QOS_POLICY_DURABILITY_TRANSIENT_LOCAL,
                                 RMW_QOS_POLICY_DURABILITY_VOLATILE);
    qos.manual_liveliness = either(profile.liveliness, RMW_QOS_POLICY_LIVELINESS_MANUAL_BY_TOPIC,
                                   RMW_QOS_POLICY_LIVELINESS_AUTOMATIC);
    qos.keep_all = profile.history == RMW_QOS_POLICY_HISTORY_KEEP_ALL;
    qos.depth = std::max<std::uint64_t>(profile.depth, 1);
    qos.deadline = period_of(profile.deadline);
    qos.lifespan = period_of(profile.lifespan);
    qos.lease = period_of(profile.liveliness_lease_duration);
    qos.avoids_conventions = profile.avoid_ros_namespace_conventions;
    return qos;
}

const char* describe_conflict(Policy policy) {
    switch (policy) {
        case Policy::reliability: return "the subscription is reliable, and the publisher is not";
        case Policy::durability:
            return "the subscription is transient local, and the publisher is not";
        case Policy::deadline: return "the subscription's deadline is shorter than the publisher's";
        default: return "the subscription's liveliness is stricter than the publisher's";
    }
}

}  // namespace

Qos from_rmw(const rmw_qos_profile_t& profile) {
    if (profile.history >= RMW_QOS_POLICY_HISTORY_UNKNOWN ||
        profile.reliability >= RMW_QOS_POLICY_RELIABILITY_UNKNOWN ||
        profile.durability >= RMW_QOS_POLICY_DURABILITY_UNKNOWN ||
        profile.liveliness >= RMW_QOS_POLICY_LIVELINESS_UNKNOWN) {
        refuse_argument("QoS profile", "has an unknown policy");
    }
    Qos qos = resolve(profile, false);
    qos.reliable = profile.reliability != RMW_QOS_POLICY_RELIABILITY_BEST_EFFORT;
    return qos;
}

rmw_qos_profile_t to_rmw(const Qos& qos) {
    return {
        qos.keep_all ? RMW_QOS_POLICY_HISTORY_KEEP_ALL : RMW_QOS_POLICY_HISTORY_KEEP_LAST,
        static_cast<std::size_t>(qos.depth),
        qos.reliable ? RMW_QOS_POLICY_RELIABILITY_RELIABLE : RMW_QOS_POLICY_RELIABILITY_BEST_EFFORT,
        qos.transient_local ? RMW_QOS_POLICY_DURABILITY_TRANSIENT_LOCAL
                            : RMW_QOS_POLICY_DURABILITY_VOLATILE,
        rmw_time_from_nsec(qos.deadline.count()),
        rmw_time_from_nsec(qos.lifespan.count()),
        qos.manual_liveliness ? RMW_QOS_POLICY_LIVELINESS_MANUAL_BY_TOPIC
                              : RMW_QOS_POLICY_LIVELINESS_AUTOMATIC,
        rmw_time_from_nsec(qos.lease.count()),
        qos.avoids_conventions};
}

}  // namespace floe::ros

using namespace floe::ros;

rmw_ret_t rmw_qos_profile_check_compatible(const rmw_qos_profile_t offered,
                                           const rmw_qos_profile_t requested,
                                           rmw_qos_compatibility_type_t* verdict, char* reason,
                                           std::size_t reason_size) {
    return answer([&] {
        require(verdict, "compatibility");
        if (reason_size != 0) require(reason, "reason");
        const Policy at_best = first_conflict(resolve(offered, true), resolve(requested, false));
        const Policy at_worst = first_conflict(resolve(offered, false), resolve(requested, true));
        *verdict = RMW_QOS_COMPATIBILITY_OK;
        std::string text;
        if (at_best != Policy::none) {
            *verdict = RMW_QOS_COMPATIBILITY_ERROR;
            text = std::string("ERROR: ") + describe_conflict(at_best);
        } else if (at_worst != Policy::none) {
            *verdict = RMW_QOS_COMPATIBILITY_WARNING;
            text = std::string("WARNING: a policy is left to the middleware, so it may be that ") +
                   describe_conflict(at_worst);
        }
        std::snprintf(reason, reason_size, "%s", text.c_str());
    });
}
