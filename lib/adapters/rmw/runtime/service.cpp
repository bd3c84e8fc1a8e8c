#include "runtime/service.hpp"

#include "runtime/patience.hpp"

namespace floe::ros {
namespace {

std::unique_ptr<CallQueue<UntypedServer>> take_seat(const Node& node, const std::string& name,
                                                    const ServiceType& type, const Qos& qos) {
    ServerOptions options;
    options.queue = qos.shared_depth();
    options.lossless = qos.is_strict();
    options.max_held = max_handles / 4;
    for (Address address{name};; ++address.seat) {
        options.attributes =
            Announcement{Announcement::Kind::service, node.name(), type.name, qos, address.seat}
                .encode();
        auto server = node.context()->participant()->untyped_server(
            address.name(), call_type(type.request), call_type(type.response), options);
        if (server || server.error().code() != Errc::name_taken || address.seat == most_seats)
            return std::make_unique<CallQueue<UntypedServer>>(checked(std::move(server)));
    }
}

}  // namespace

Service::Service(const Node& node, const std::string& name, ServiceType type, const Qos& qos)
    : context_(node.context()),
      type_(std::move(type)),
      qos_(qos),
      inbox_(context_->make_inbox("service '" + name + "'", qos, false)),
      server_(inbox_->add(take_seat(node, name, type_, qos)).endpoint) {}

std::optional<Envelope> Service::take(void* request) {
    const auto info = take_call(*inbox_, type_.request, request);
    if (!info) return std::nullopt;
    const auto lock = inbox_->lock();
    callers_[info->envelope.client] = info->call;
    if (callers_.size() >= tidy_at_) {
        for (auto one = callers_.begin(); one != callers_.end();)
            one = server_.is_abandoned(one->second) ? callers_.erase(one) : std::next(one);
        tidy_at_ = std::max(tidy_at_, 2 * callers_.size());
    }
    return info->envelope;
}

void Service::respond(const Envelope& request, const void* response) {
    const std::size_t size = call_size(type_.response, response);
    const Envelope envelope{request.client, request.sequence, wall_time()};
    // One client that has stopped must not hold up the others for long.
    for (Patience patience(*context_, std::chrono::milliseconds(500));;) {
        auto lock = inbox_->lock();
        const auto caller = callers_.find(request.client);
        if (caller == callers_.end()) return;
        const auto sent =
            server_.loan(caller->second, size).and_then([&](CallLoan<std::byte[]> loan) {
                fill_call(loan, envelope, type_.response, response);
                return server_.respond(std::move(loan));
            });
        lock.unlock();
        if (sent || sent.error().code() == Errc::peer_gone) return;
        patience.bear(sent.error(), Errc::limit_reached);
    }
}

}  // namespace floe::ros
