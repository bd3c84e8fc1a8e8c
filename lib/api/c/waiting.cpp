#include "api/c/handles.hpp"
#include "api/c/options.hpp"
#include "core/wait/wait_set_core.hpp"
#include "floe/participant.hpp"
#include "floe/timer.hpp"
#include "floe/trigger.hpp"

using namespace floe::detail::c;

namespace floe::detail::c {
namespace {

struct OpenWaitSet {
    WaitSet set;
    std::vector<std::uint64_t> tags;  ///< With room for every source.
};

struct OpenTimer {
    Waitable& source() const noexcept { return Access::source(timer); }

    Timer timer;
};

struct OpenTrigger {
    Waitable& source() const noexcept { return Access::source(trigger); }

    Trigger trigger;
};

Slot* find_source(const void* handle) noexcept {
    Slot* slot = Slot::find(handle);
    return slot != nullptr && slot->type().source != nullptr ? slot : nullptr;
}

}  // namespace
}  // namespace floe::detail::c

floe_status floe_wait_set_open(floe_participant* participant, floe_wait_set** out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(floe::Participant, self, participant);
    return open_handle<OpenWaitSet>(out, [&]() -> floe::Result<OpenWaitSet> {
        auto opened = self->wait_set();
        FLOE_TRY(opened);
        return OpenWaitSet{std::move(*opened), std::vector<uint64_t>(floe::max_sources)};
    });
}

floe_status floe_attach(floe_wait_set* set, void* source, uint64_t tag, floe_report when) {
    FLOE_LOOK_UP(OpenWaitSet, open, set);
    Slot* slot = find_source(source);
    if (slot == nullptr) return wrong_handle(__func__, "source", source);
    if (number_of(when) > FLOE_ON_ARRIVAL)
        return refuse(__func__, "when", "is unknown; give FLOE_WHILE_READY or FLOE_ON_ARRIVAL");
    const auto report =
        when == FLOE_ON_ARRIVAL ? floe::Report::on_arrival : floe::Report::while_ready;
    return status_of(floe::detail::Access::core(open->set).attach(slot->source(), tag, report));
}

floe_status floe_detach(floe_wait_set* set, void* source) {
    FLOE_LOOK_UP(OpenWaitSet, open, set);
    Slot* slot = find_source(source);
    if (slot == nullptr) return wrong_handle(__func__, "source", source);
    floe::detail::Access::core(open->set).detach(slot->source());
    return FLOE_OK;
}

floe_status floe_wait(floe_wait_set* set, floe_duration timeout, floe_ready* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenWaitSet, open, set);
    const auto ready = open->set.wait(to_timeout(timeout));
    if (!ready) return fail(ready.error());
    for (const floe::Ready::Entry& entry : *ready) open->tags[out->count++] = entry.tag;
    out->tags = open->tags.data();
    return FLOE_OK;
}

floe_status floe_wait_set_descriptor(floe_wait_set* set, int* out) {
    FLOE_NEED(out);
    *out = -1;
    FLOE_LOOK_UP(OpenWaitSet, open, set);
    return status_of(open->set.descriptor(), out);
}

floe_status floe_timer_open(floe_duration period, floe_timer** out) {
    FLOE_EMPTY_OUT(out);
    return open_handle<OpenTimer>(out, [&]() -> floe::Result<OpenTimer> {
        auto opened = floe::Timer::every(to_timeout(period));
        FLOE_TRY(opened);
        return OpenTimer{std::move(*opened)};
    });
}

floe_status floe_timer_periods(floe_timer* timer, uint64_t* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenTimer, open, timer);
    *out = open->timer.periods();
    return FLOE_OK;
}

floe_status floe_trigger_open(floe_trigger** out) {
    FLOE_EMPTY_OUT(out);
    return open_handle<OpenTrigger>(out, []() -> floe::Result<OpenTrigger> {
        auto opened = floe::Trigger::create();
        FLOE_TRY(opened);
        return OpenTrigger{std::move(*opened)};
    });
}

floe_status floe_fire(floe_trigger* trigger) {
    const auto* open = content_of<OpenTrigger>(trigger);
    if (open == nullptr) return FLOE_INVALID_ARGUMENT;
    open->trigger.fire();
    return FLOE_OK;
}
