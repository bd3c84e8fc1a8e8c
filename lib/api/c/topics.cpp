#include "api/c/messages.hpp"
#include "api/c/options.hpp"
#include "api/c/types.hpp"

using namespace floe::detail::c;

namespace floe::detail::c {
namespace {

struct OpenPublisher {
    UntypedPublisher publisher;
    LoanForm form;
};

struct OpenSubscriber {
    Waitable& source() const noexcept { return Access::source(subscriber); }

    UntypedSubscriber subscriber;
};

struct OpenLatest {
    explicit OpenLatest(UntypedLatest&& opened) noexcept : latest(std::move(opened)) {}
    OpenLatest(OpenLatest&&) noexcept = default;
    ~OpenLatest() { end_view(); }

    Waitable& source() const noexcept { return Access::source(latest); }
    void end_view() noexcept {
        if (Slot* slot = Slot::find(std::exchange(view, nullptr))) slot->vacate();
    }

    UntypedLatest latest;
    const void* view = nullptr;  ///< The handle of the last sample that it gave.
};

}  // namespace
}  // namespace floe::detail::c

floe_status floe_publisher_open(floe_participant* participant, const char* topic,
                                const floe_type* type, const floe_publisher_options* options,
                                floe_publisher** out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(floe::Participant, self, participant);
    FLOE_NEED(topic);
    FLOE_NEED(type);
    const auto given = given_or_zeros(options);
    return open_handle<OpenPublisher>(out, [&]() -> floe::Result<OpenPublisher> {
        floe::PublisherOptions chosen;
        chosen.history = given.history;
        set_if_given(chosen.max_loans, given.max_loans);
        set_if_given(chosen.max_block, given.max_block);
        chosen.segment = text_of(given.segment);
        chosen.allow_lossless_readers = given.allow_lossless_readers;
        chosen.never_block = given.never_block;
        chosen.exclusive = given.exclusive;
        chosen.timestamps = given.timestamps;
        chosen.offered = !given.withdrawn;
        set_if_given(chosen.wait_for_backlog, given.wait_for_backlog);
        FLOE_TRY(set_bytes(chosen.attributes, given.attributes));
        FLOE_TRY(set_encoding(chosen.encoding, given.encoding));
        const auto carried = to_sample_type(*type, given.header);
        FLOE_TRY(carried);
        auto opened = self->untyped_publisher(topic, *carried, chosen);
        FLOE_TRY(opened);
        return OpenPublisher{std::move(*opened), LoanForm(*carried)};
    });
}

floe_status floe_publisher_loan(floe_publisher* publisher, size_t size, floe_loan* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenPublisher, open, publisher);
    return hand_out_loan(*open_slot, publisher, open->form, HeaderOf::user, *out, [&](auto& raw) {
        return floe::detail::loan(floe::detail::Access::core(open->publisher), size, raw);
    });
}

floe_status floe_publish(floe_publisher* publisher, floe_loan* loan) {
    FLOE_LOOK_UP(OpenPublisher, open, publisher);
    FLOE_NEED(loan);
    return hand_over(__func__, publisher, *loan, [&](auto& raw) {
        return status_of(floe::detail::publish(floe::detail::Access::core(open->publisher), raw));
    });
}

floe_status floe_publish_copy(floe_publisher* publisher, const void* data, size_t size) {
    FLOE_LOOK_UP(OpenPublisher, open, publisher);
    if (size != 0) FLOE_NEED(data);
    return status_of(open->publisher.publish(static_cast<const std::byte*>(data), size));
}

floe_status floe_publisher_subscriber_count(floe_publisher* publisher, size_t* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenPublisher, open, publisher);
    *out = open->publisher.subscriber_count();
    return FLOE_OK;
}

floe_status floe_wait_for_subscribers(floe_publisher* publisher, size_t count,
                                      floe_duration timeout) {
    FLOE_LOOK_UP(OpenPublisher, open, publisher);
    return status_of(open->publisher.wait_for_subscribers(to_timeout(timeout), count));
}

floe_status floe_publisher_set_offered(floe_publisher* publisher, bool offered) {
    FLOE_LOOK_UP(OpenPublisher, open, publisher);
    offered ? open->publisher.offer() : open->publisher.withdraw();
    return FLOE_OK;
}

floe_status floe_publisher_id(floe_publisher* publisher, floe_id* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenPublisher, open, publisher);
    *out = open->publisher.id();
    return FLOE_OK;
}

floe_delivery floe_keep_latest(uint32_t depth) {
    return {false, depth};
}

floe_delivery floe_lossless(uint32_t depth) {
    return {true, depth};
}

floe_status floe_subscriber_open(floe_participant* participant, const char* topic,
                                 const floe_type* type, floe_delivery delivery,
                                 const floe_subscriber_options* options, floe_subscriber** out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(floe::Participant, self, participant);
    FLOE_NEED(topic);
    FLOE_NEED(type);
    const auto given = given_or_zeros(options);
    return open_handle<OpenSubscriber>(out, [&]() -> floe::Result<OpenSubscriber> {
        floe::SubscriberOptions chosen;
        chosen.history = given.history;
        set_if_given(chosen.max_held, given.max_held);
        set_if_given(chosen.deadline, given.deadline);
        chosen.ignore_own = given.ignore_own;
        chosen.timestamps = given.timestamps;
        FLOE_TRY(set_bytes(chosen.attributes, given.attributes));
        FLOE_TRY(set_encoding(chosen.encoding, given.encoding));
        const auto carried = to_sample_type(*type, given.header);
        FLOE_TRY(carried);
        auto opened =
            self->untyped_subscriber(topic, *carried, {delivery.lossless, delivery.depth}, chosen);
        FLOE_TRY(opened);
        return OpenSubscriber{std::move(*opened)};
    });
}

floe_status floe_take(floe_subscriber* subscriber, floe_duration timeout, floe_sample* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenSubscriber, open, subscriber);
    return hand_out_sample(*open_slot, subscriber, HeaderOf::user, *out, [&](auto& raw) {
        return take_within(floe::detail::Access::core(open->subscriber), timeout, raw);
    });
}

floe_status floe_subscriber_unread(floe_subscriber* subscriber, size_t* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenSubscriber, open, subscriber);
    *out = open->subscriber.unread();
    return FLOE_OK;
}

floe_status floe_subscriber_lost(floe_subscriber* subscriber, uint64_t* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenSubscriber, open, subscriber);
    *out = open->subscriber.lost();
    return FLOE_OK;
}

floe_status floe_subscriber_publisher_count(floe_subscriber* subscriber, size_t* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenSubscriber, open, subscriber);
    *out = open->subscriber.publisher_count();
    return FLOE_OK;
}

floe_status floe_wait_for_publishers(floe_subscriber* subscriber, size_t count,
                                     floe_duration timeout) {
    FLOE_LOOK_UP(OpenSubscriber, open, subscriber);
    return status_of(open->subscriber.wait_for_publishers(to_timeout(timeout), count));
}

floe_status floe_subscriber_descriptor(floe_subscriber* subscriber, int* out) {
    FLOE_NEED(out);
    *out = -1;
    FLOE_LOOK_UP(OpenSubscriber, open, subscriber);
    return status_of(open->subscriber.descriptor(), out);
}

floe_status floe_latest_open(floe_participant* participant, const char* topic,
                             const floe_type* type, const floe_type* header, floe_latest** out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(floe::Participant, self, participant);
    FLOE_NEED(topic);
    FLOE_NEED(type);
    return open_handle<OpenLatest>(out, [&]() -> floe::Result<OpenLatest> {
        const auto carried = to_sample_type(*type, header);
        FLOE_TRY(carried);
        auto opened = self->untyped_latest(topic, *carried);
        FLOE_TRY(opened);
        return OpenLatest(std::move(*opened));
    });
}

floe_status floe_latest_get(floe_latest* latest, floe_sample* out) {
    FLOE_EMPTY_OUT(out);
    FLOE_LOOK_UP(OpenLatest, open, latest);
    open->end_view();
    const auto newest = open->latest.sample();
    if (!newest) return fail(newest.error());
    const floe_status status =
        hand_out_sample(*open_slot, latest, HeaderOf::user, *out, [&](auto& raw) {
            raw = floe::detail::Access::raw(**newest);
            raw.core = nullptr;
            return nullptr;
        });
    open->view = out->handle;
    return status;
}
