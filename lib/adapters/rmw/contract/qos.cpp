#include "contract/qos.hpp"

#include <algorithm>
#include <array>

namespace floe::ros {
namespace {

struct Level {
    Policy policy;
    std::uint64_t strength;
};

/// A shorter period is the stronger promise.
std::uint64_t strength_of(Duration period) {
    return static_cast<std::uint64_t>((infinite - period).count());
}

std::array<Level, 5> levels_of(const Qos& qos) {
    return {{{Policy::reliability, qos.reliable},
             {Policy::durability, qos.transient_local},
             {Policy::deadline, strength_of(qos.deadline)},
             {Policy::liveliness, qos.manual_liveliness},
             {Policy::liveliness, strength_of(qos.lease)}}};
}

Terms terms_for(const std::string& type, const Qos& qos, bool strict, bool others) {
    Terms terms{(qos.avoids_conventions ? "ros2 raw " : "ros2 ") + type, {strict, others}};
    for (const Level& level : levels_of(qos)) terms.levels.push_back(level.strength);
    return terms;
}

}  // namespace

Policy first_conflict(const Qos& offered, const Qos& requested) {
    const auto given = levels_of(offered);
    const auto needed = levels_of(requested);
    for (std::size_t at = 0; at < given.size(); ++at) {
        if (given[at].strength < needed[at].strength) return given[at].policy;
    }
    return Policy::none;
}

Qos best_request(const std::vector<Qos>& offers) {
    Qos best;
    best.transient_local = best.manual_liveliness = true;
    if (!offers.empty()) best.deadline = best.lease = Duration::zero();
    for (const Qos& one : offers) {
        best.reliable = best.reliable && one.reliable;
        best.transient_local = best.transient_local && one.transient_local;
        best.manual_liveliness = best.manual_liveliness && one.manual_liveliness;
        best.deadline = std::max(best.deadline, one.deadline);
        best.lease = std::max(best.lease, one.lease);
    }
    return best;
}

Qos best_offer(const std::vector<Qos>& requests) {
    Qos best;
    best.transient_local = true;
    for (const Qos& one : requests) {
        best.manual_liveliness = best.manual_liveliness || one.manual_liveliness;
        best.deadline = std::min(best.deadline, one.deadline);
        best.lease = std::min(best.lease, one.lease);
    }
    return best;
}

Terms offer(const std::string& type, const Qos& qos) {
    return terms_for(type, qos, qos.is_strict(), !qos.is_strict());
}

Terms request(const std::string& type, const Qos& qos, Publishers publishers) {
    return terms_for(type, qos, publishers == Publishers::strict, publishers == Publishers::others);
}

}  // namespace floe::ros
