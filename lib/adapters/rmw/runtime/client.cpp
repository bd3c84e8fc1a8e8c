#include "runtime/client.hpp"

#include "runtime/patience.hpp"

namespace floe::ros {

Client::Client(const Node& node, std::string service, ServiceType type, const Qos& qos)
    : context_(node.context()),
      service_(std::move(service)),
      type_(std::move(type)),
      qos_(qos),
      inbox_(context_->make_inbox("service '" + service_ + "'", qos, false)) {
    // Its first connection stands for it in the graph.
    for (std::uint64_t seat = 1; id_ == 0; ++seat) {
        const Announcement own{Announcement::Kind::client, node.name(), type_.name, qos, seat};
        if (const UntypedQueueClient* connection = connect(seat, own.encode()))
            id_ = connection->id();
    }
}

UntypedQueueClient* Client::connect(std::uint64_t seat, std::string attributes) {
    if (const auto known = by_seat_.find(seat); known != by_seat_.end()) return known->second;
    QueueClientOptions options;
    options.responses = {qos_.is_strict(), qos_.shared_depth()};
    options.max_held = max_handles / 4;
    options.max_block = Timeout::zero();
    options.attributes = std::move(attributes);
    auto opened = context_->participant()->untyped_queue_client(Address{service_, seat}.name(),
                                                                call_type(type_.request),
                                                                call_type(type_.response), options);
    if (!opened && opened.error().code() == Errc::type_mismatch) return nullptr;
    auto queue = std::make_unique<CallQueue<UntypedQueueClient>>(checked(std::move(opened)));
    return by_seat_[seat] = &inbox_->add(std::move(queue)).endpoint;
}

std::vector<std::uint64_t> Client::find_seats() const {
    std::vector<std::uint64_t> seats;
    for (const auto& peer : context_->graph().named(service_)) {
        // Each side offers in one direction, and requests in the other.
        if (peer->kind == Entity::Kind::service && peer->type == type_.name &&
            peer->qos.avoids_conventions == qos_.avoids_conventions &&
            first_conflict(qos_, peer->qos) == Policy::none &&
            first_conflict(peer->qos, qos_) == Policy::none) {
            seats.push_back(peer->number);
        }
    }
    return seats;
}

std::int64_t Client::send(const void* request) {
    const std::lock_guard lock(sending_);
    if (const std::uint64_t version = context_->graph().version(); version != graph_version_) {
        targets_.clear();
        for (const std::uint64_t seat : find_seats()) {
            if (UntypedQueueClient* connection = connect(seat)) targets_.push_back(connection);
        }
        graph_version_ = version;
    }
    const Envelope envelope{id_, ++sent_, wall_time()};
    for (UntypedQueueClient* connection : targets_) send_to(*connection, envelope, request);
    return envelope.sequence;
}

void Client::send_to(UntypedQueueClient& connection, const Envelope& envelope,
                     const void* request) {
    const std::size_t size = call_size(type_.request, request);
    for (Patience patience(*context_, infinite);;) {
        auto lock = inbox_->lock();
        const auto sent = connection.loan(size).and_then([&](CallLoan<std::byte[]> loan) {
            fill_call(loan, envelope, type_.request, request);
            return connection.send(std::move(loan));
        });
        lock.unlock();
        // The server may have gone since the look at the graph, and another may have its seat.
        if (sent || sent.error().code() == Errc::peer_gone ||
            sent.error().code() == Errc::type_mismatch)
            return;
        patience.bear(sent.error(), Errc::timed_out);
    }
}

}  // namespace floe::ros
