#include "floe/participant.hpp"

#include "api/c/handles.hpp"
#include "api/c/options.hpp"

using namespace floe::detail::c;

floe_status floe_join(const char* name, const floe_participant_options* options,
                      floe_participant** out) {
    FLOE_EMPTY_OUT(out);
    FLOE_NEED(name);
    const auto given = given_or_zeros(options);
    if (given.thread_cpu_count != 0) FLOE_NEED(given.thread_cpus);
    return open_handle<floe::Participant>(out, [&] {
        floe::ParticipantOptions chosen;
        chosen.domain = text_of(given.domain);
        chosen.config_path = text_of(given.config_path);
        if (given.wait_for_domain != 0) chosen.wait_for_domain = to_timeout(given.wait_for_domain);
        set_if_given(chosen.registry_timeout, given.registry_timeout);
        set_if_given(chosen.poll_before_sleep, given.poll_before_sleep);
        chosen.background_thread = !given.no_background_thread;
        chosen.thread.name = text_of(given.thread_name);
        chosen.thread.priority = given.thread_priority;
        chosen.thread.cpus.assign(given.thread_cpus, given.thread_cpus + given.thread_cpu_count);
        if (given.log != nullptr) {
            chosen.log = [log = given.log, context = given.log_context](std::string_view line) {
                log(context, std::string(line).c_str());
            };
        }
        return floe::Participant::join(name, chosen);
    });
}

floe_status floe_participant_id(floe_participant* participant, floe_id* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(floe::Participant, self, participant);
    *out = self->id();
    return FLOE_OK;
}

floe_status floe_participant_domain(floe_participant* participant, const char** out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(floe::Participant, self, participant);
    *out = self->domain().c_str();
    return FLOE_OK;
}

floe_status floe_health(floe_participant* participant) {
    FLOE_LOOK_UP(floe::Participant, self, participant);
    return status_of(self->health());
}

floe_status floe_housekeep(floe_participant* participant) {
    FLOE_LOOK_UP(floe::Participant, self, participant);
    self->housekeep();
    return FLOE_OK;
}

floe_status floe_shutdown(floe_participant* participant) {
    const auto* self = content_of<floe::Participant>(participant);
    if (self == nullptr) return FLOE_INVALID_ARGUMENT;
    self->shutdown();
    return FLOE_OK;
}
