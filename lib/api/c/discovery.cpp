#include "api/c/handles.hpp"
#include "api/c/options.hpp"
#include "api/c/types.hpp"
#include "floe/participant.hpp"

using namespace floe::detail::c;

namespace floe::detail::c {
namespace {

static_assert(FLOE_ROLE_PARTICIPANT == static_cast<int>(Role::participant) &&
              FLOE_RECOVERED == static_cast<int>(Happening::recovered));

/// A `floe_endpoint`, and all that it points to.
class ShownEndpoint {
public:
    explicit ShownEndpoint(EndpointInfo given) : info_(std::move(given)) {
        view_.role = static_cast<floe_role>(info_.role);
        view_.id = info_.id;
        view_.topic = info_.topic.c_str();
        if (const std::optional<SampleType>& type = info_.type) {
            view_.type = type_.emplace(type->payload, type->slice).root();
            if (type->header.size != 0) view_.header = header_.emplace(type->header, false).root();
            const Encoding& encoding = type->encoding;
            view_.encoding = {encoding.name.c_str(),
                              encoding.schema_name.c_str(),
                              encoding.schema_encoding.c_str(),
                              {encoding.schema.data(), encoding.schema.size()}};
        }
        if (info_.sent_type)
            view_.sent_type =
                sent_type_.emplace(info_.sent_type->payload, info_.sent_type->slice).root();
        view_.attributes = {info_.attributes.data(), info_.attributes.size()};
        view_.participant = info_.participant.id;
        view_.participant_name = info_.participant.name.c_str();
        view_.pid = info_.participant.pid;
        view_.is_responsive = info_.participant.state == Liveness::alive;
    }

    const floe_endpoint& view() const noexcept { return view_; }

private:
    EndpointInfo info_;
    std::optional<TypeTree> type_;
    std::optional<TypeTree> header_;
    std::optional<TypeTree> sent_type_;
    floe_endpoint view_{};
};

struct OpenDiscovery {
    Waitable& source() const noexcept { return Access::source(discovery); }

    Discovery discovery;
    std::unique_ptr<ShownEndpoint> last{};
};

Result<OpenDiscovery> to_open(Result<Discovery> opened) noexcept {
    FLOE_TRY(opened);
    return OpenDiscovery{std::move(*opened)};
}

}  // namespace
}  // namespace floe::detail::c

floe_status floe_find(floe_participant* participant, const char* pattern, floe_visitor* visit,
                      void* context) {
    FLOE_LOOK_UP(floe::Participant, self, participant);
    FLOE_NEED(pattern);
    FLOE_NEED(visit);
    return attempt([&]() -> floe::Result<void> {
        auto found = self->find(pattern);
        FLOE_TRY(found);
        for (floe::EndpointInfo& one : *found)
            visit(context, &ShownEndpoint(std::move(one)).view());
        return {};
    });
}

floe_status floe_find_participants(floe_participant* participant, const char* pattern,
                                   floe_visitor* visit, void* context) {
    FLOE_LOOK_UP(floe::Participant, self, participant);
    FLOE_NEED(pattern);
    FLOE_NEED(visit);
    return attempt([&]() -> floe::Result<void> {
        const auto found = self->participants(pattern);
        FLOE_TRY(found);
        for (const floe::ParticipantInfo& one : *found)
            visit(context,
                  &ShownEndpoint({floe::Role::participant, one.id, one.name, {}, one}).view());
        return {};
    });
}

floe_status floe_discovery_open(floe_participant* participant, const char* pattern,
                                floe_discovery** out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(floe::Participant, self, participant);
    FLOE_NEED(pattern);
    return open_handle<OpenDiscovery>(out, [&] { return to_open(self->discovery(pattern)); });
}

floe_status floe_participant_discovery_open(floe_participant* participant, const char* pattern,
                                            floe_discovery** out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(floe::Participant, self, participant);
    FLOE_NEED(pattern);
    return open_handle<OpenDiscovery>(
        out, [&] { return to_open(self->participant_discovery(pattern)); });
}

floe_status floe_discovery_take(floe_discovery* discovery, floe_duration timeout,
                                floe_change* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenDiscovery, open, discovery);
    return attempt([&]() -> floe::Result<void> {
        auto change =
            timeout <= 0 ? open->discovery.take() : open->discovery.take(to_timeout(timeout));
        FLOE_TRY(change);
        open->last = std::make_unique<ShownEndpoint>(std::move(change->endpoint));
        *out = {static_cast<floe_happening>(change->what), open->last->view()};
        return {};
    });
}
