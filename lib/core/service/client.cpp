// A client sends through its connection, and its inbox sorts the responses.

#include "core/service/client.hpp"

#include "core/service/inbox.hpp"
#include "platform/closing.hpp"

namespace floe::detail {

class ClientCore {
public:
    ClientCore(Endpoint<Connection> connection, u32 max_in_flight)
        : connection_(*connection), inbox_(new Inbox(std::move(connection), max_in_flight)) {}

    void close() noexcept {
        if (!connection_.participant().fork_guard().inherited()) delete this;
    }

    Connection& connection() const noexcept { return connection_; }

    /// It waits as long as the options allow, and not past `deadline`.
    Result<Endpoint<PendingCore>> send(RawLoan& loan, Deadline deadline) noexcept {
        if (connection_.participant().fork_guard().inherited()) return inherited_handle();
        free_old_links();
        if (const Failure failure = connection_.reach_server(deadline)) return *failure;
        u64 request = 0;
        auto pending = inbox_->expect(request);
        if (!pending) return pending;
        if (const Failure failure = connection_.send(loan, request, deadline)) pending = *failure;
        return pending;
    }

    Failure call(RawLoan& loan, Timeout timeout, RawSample& out) noexcept {
        if (connection_.participant().fork_guard().inherited()) return &inherited_handle();
        if (connection_.participant().is_shut_down()) return &shut_down_error();
        const Deadline deadline = deadline_after(timeout);
        const auto pending = send(loan, deadline);
        const Failure failure =
            pending ? inbox_->take(**pending, deadline, timeout, out) : &pending.error();
        return failure != nullptr ? &error_.emplace(*failure) : nullptr;
    }

    Result<void> wait_for_server(Timeout timeout) noexcept {
        if (connection_.participant().fork_guard().inherited()) return inherited_handle();
        free_old_links();
        return connection_.wait_for_server(timeout);
    }

private:
    /// A server that has gone keeps its link for as long as a response of it is unread.
    void free_old_links() noexcept {
        if (!connection_.session().is_open()) inbox_->set_all_aside();
    }

    Connection& connection_;
    Endpoint<Inbox> inbox_;
    std::optional<Error> error_;
};

Result<Endpoint<ClientCore>> make_client(const std::shared_ptr<ParticipantCore>& participant,
                                         const std::string& service, const CallTypes& types,
                                         const ClientOptions& options) {
    auto connection = Connection::open(
        participant, service, types,
        {lossless(options.queue), max_handles, options.max_loans, options.max_block,
         options.segment, options.wait_for_backlog, options.attributes},
        options.max_in_flight);
    if (!connection) return connection.error();
    Endpoint<ClientCore> core(new ClientCore(std::move(*connection), options.max_in_flight));
    return core;
}

Failure loan(ClientCore& core, std::size_t count, RawLoan& out) noexcept {
    return core.connection().loan(count, out);
}

Result<Endpoint<PendingCore>> send(ClientCore& core, RawLoan& loan) noexcept {
    return core.send(loan, never);
}

Failure call(ClientCore& core, RawLoan& loan, Timeout timeout, RawSample& out) noexcept {
    return core.call(loan, timeout, out);
}

Result<void> wait_for_server(ClientCore& core, Timeout timeout) noexcept {
    return core.wait_for_server(timeout);
}

void close_core(ClientCore* core) noexcept {
    close_safely(core);
}

}  // namespace floe::detail
