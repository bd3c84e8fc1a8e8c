#pragma once

#include "endpoints.hpp"
#include "inputs.hpp"
#include "loan.hpp"
#include "text.hpp"
#include "writer.hpp"

namespace floe::python {

/// The sending side of a publisher, client or server. Each call takes `borrow(size)`, which gives a
/// loan of the endpoint.
class Outlet {
public:
    /// An endpoint waits no longer than this at a time, so that Ctrl-C can end a longer
    /// `max_block`.
    static Timeout capped(Timeout max_block) {
        return std::min<Timeout>(max_block, std::chrono::milliseconds(100));
    }

    /// `full` is the error of a send that has waited in vain.
    Outlet(std::shared_ptr<Layout> its_layout, Timeout max_block, Errc full)
        : layout(std::move(its_layout)), max_block_(max_block), full_(full) {}

    template <class Borrow>
    std::shared_ptr<Draft> loan(py::handle amount, Borrow borrow) {
        auto draft =
            std::make_shared<Draft>(checked_loan(borrow(loan_size(*layout, amount))), layout, id_);
        draft->start();
        return draft;
    }

    /// Sends a value or a loan with `send(loan)`, and returns what that gives.
    template <class Borrow, class Send>
    auto send(py::handle message, py::handle header, Borrow borrow, Send send,
              Timeout longest = forever) {
        const auto fresh = [&](std::size_t size) {
            return Draft(checked_loan(borrow(size)), layout, id_);
        };
        using Handle = decltype(checked_loan(borrow(0)));
        if (!py::isinstance<Draft>(message)) {
            Draft draft = fresh(size_for(layout->payload, message));
            draft.write_payload(message);
            if (!header.is_none()) draft.write_header(header);
            return deliver<Handle>(*draft.memory, draft.used, send, longest);
        }

        auto& draft = message.cast<Draft&>();
        if (draft.lender != id_)
            throw Error(Errc::invalid_argument,
                        "the loan is another endpoint's; give it to the one that lent it");
        if (!header.is_none()) draft.write_header(detached(header));
        const Leave leave(draft);
        // A send that has failed has shrunk the loan for good.
        const bool has_grown = draft.used > std::get<Handle>(leave.memory->owner).size();
        if (leave.memory.use_count() == 1 && !has_grown)
            return leave.after(deliver<Handle>(*leave.memory, draft.used, send, longest));

        // A view is alive, and could write to the chunk for as long as it is. So it keeps the
        // chunk, and a copy goes out.
        const Draft copy = fresh(draft.used);
        std::copy_n(leave.memory->payload.data(), draft.used, copy.memory->payload.data());
        std::copy(leave.memory->header.begin(), leave.memory->header.end(),
                  copy.memory->header.data());
        auto sent = deliver<Handle>(*copy.memory, draft.used, send, longest);
        ++copied_loans;
        return leave.after(std::move(sent));
    }

    std::shared_ptr<Layout> layout;
    std::uint64_t copied_loans = 0;

private:
    /// Keeps other threads out of a loan that is being sent. If that fails, the loan is as before.
    struct Leave {
        explicit Leave(Draft& sent) : draft(sent), memory(sent.open_memory()) {
            draft.memory.reset();
        }
        ~Leave() {
            if (!is_sent) draft.memory = memory;
        }
        template <class T>
        T after(T outcome) const {
            is_sent = true;
            memory->is_writable = false;
            draft.end();
            return outcome;
        }

        Draft& draft;
        std::shared_ptr<Memory> memory;
        mutable bool is_sent = false;
    };

    template <class Handle>
    static Handle checked_loan(Result<Handle> loaned) {
        if (!loaned) raise_with_views_in_mind(loaned.error());
        return std::move(*loaned);
    }

    template <class Handle, class Send>
    auto deliver(Memory& memory, std::size_t size, Send send, Timeout longest) {
        auto& loan = std::get<Handle>(memory.owner);
        loan.shrink(size);
        Patience patience(std::min(max_block_, longest));
        for (patience.step();;) {
            auto sent = send(loan);
            if (sent) return sent;
            if (!is_error(sent, full_) || max_block_ == capped(max_block_))
                throw Error(sent.error());
            if (patience.has_more()) continue;
            throw Error(full_, tools::concat("for ", patience.seconds(),
                                             " s in all: ", sent.error().message()));
        }
    }

    static inline std::uint64_t last_id = 0;
    std::uint64_t id_ = ++last_id;
    Timeout max_block_;
    Errc full_;
};

}  // namespace floe::python
