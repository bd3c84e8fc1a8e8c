#include "inbox.hpp"
#include "names.hpp"
#include "options.hpp"
#include "runtime.hpp"

namespace floe::iox {
namespace {

Inbox::Settings subscriber_settings(const iox_sub_options_t& options) {
    const std::uint32_t depth =
        clamp_option("queueCapacity", options.queueCapacity, 1, most_queued);
    return {{options.queueFullPolicy == QueueFullPolicy_BLOCK_PRODUCER, depth},
            clamp_option("historyRequest", options.historyRequest, 0, depth),
            options.requirePublisherHistorySupport};
}

class IoxSubscriber final : public Inbox {
public:
    IoxSubscriber(Service name, const iox_sub_options_t& options)
        : Inbox(Kind::subscriber, name.topic(), subscriber_settings(options)),
          service_(std::move(name)) {
        if (options.subscribeOnCreate) open();
    }

    ~IoxSubscriber() override { leave_reactors(); }

    const Service& service() const noexcept { return service_; }

    void open() noexcept {
        const Lock lock(mutex_);
        if (!subscriber_) subscribe();
    }

    /// What is queued can still be taken.
    void close() noexcept {
        const Lock lock(mutex_);
        watch_.reset();
        if (!subscriber_) return;
        set_queue_aside();
        subscriber_.reset();
        nudge();
    }

    iox_SubscribeState state() noexcept {
        const Lock lock(mutex_);
        retry();
        if (subscriber_) return SubscribeState_SUBSCRIBED;
        return watch_ ? SubscribeState_WAIT_FOR_OFFER : SubscribeState_NOT_SUBSCRIBED;
    }

private:
    void subscribe() noexcept {
        const auto joined = participant();
        auto made = joined->subscriber<Bytes, ChunkHeader>(service_.topic(), settings().delivery,
                                                           {settings().history, most_held});
        if (made) {
            subscriber_ = std::move(*made);
            watch_.reset();
            return wire(subscriber_, true);
        }
        if (!is_refusal(made.error().code())) die(made.error().message());
        complaints_.add(made.error());
        if (watch_) return;
        watch_ = or_die(joined->discovery(literal_pattern(service_.topic())));
        wire(watch_, true);
        // The publisher may have gone before the watch began.
        subscribe();
    }

    void retry() noexcept override {
        if (!watch_) return;
        bool changed = false;
        while (watch_->take()) changed = true;
        if (changed) subscribe();
    }

    bool has_queue() noexcept override { return subscriber_.has_value(); }
    std::size_t queued() noexcept override { return subscriber_->unread(); }
    std::uint64_t overflowed() noexcept override { return subscriber_->lost(); }

    Result<Received> receive() noexcept override {
        auto taken = subscriber_->take();
        if (!taken) return taken.error();
        const void* payload =
            checked_payload(taken->data(), taken->size(), taken->header().payload_offset);
        return Received{payload, std::move(*taken), {}};
    }

    void wire_all(bool on) noexcept override {
        wire(subscriber_, on);
        wire(watch_, on);
    }

    void close_endpoints() noexcept override {
        watch_.reset();
        subscriber_.reset();
    }

    Service service_;
    std::optional<Subscriber<Bytes, ChunkHeader>> subscriber_;
    /// While floe refuses the subscriber because of a publisher: tells when to try again.
    std::optional<Discovery> watch_;
};

}  // namespace
}  // namespace floe::iox

using namespace floe::iox;

void iox_sub_options_init(iox_sub_options_t* options) {
    iox_sub_options_t defaults{};
    defaults.queueCapacity = most_queued;
    defaults.subscribeOnCreate = true;
    defaults.queueFullPolicy = QueueFullPolicy_DISCARD_OLDEST_DATA;
    seal(options, defaults);
}

bool iox_sub_options_is_initialized(const iox_sub_options_t* options) {
    return is_sealed(options);
}

iox_sub_t iox_sub_init(iox_sub_storage_t* storage, const char* service, const char* instance,
                       const char* event, const iox_sub_options_t* options) {
    return create<iox_sub_t, IoxSubscriber>(storage, Service(service, instance, event),
                                            options_or_defaults(options, iox_sub_options_init));
}

void iox_sub_deinit(iox_sub_t self) {
    destroy(self);
}

void iox_sub_subscribe(iox_sub_t self) {
    object<IoxSubscriber>(self).open();
}

void iox_sub_unsubscribe(iox_sub_t self) {
    object<IoxSubscriber>(self).close();
}

iox_SubscribeState iox_sub_get_subscription_state(iox_sub_t self) {
    return object<IoxSubscriber>(self).state();
}

iox_ChunkReceiveResult iox_sub_take_chunk(iox_sub_t self, const void** payload) {
    return object<Inbox>(self).take(output(payload));
}

void iox_sub_release_chunk(iox_sub_t self, const void* payload) {
    object<Inbox>(self).release(payload);
}

void iox_sub_release_queued_chunks(iox_sub_t self) {
    object<Inbox>(self).release_queued();
}

bool iox_sub_has_chunks(iox_sub_t self) {
    return object<Inbox>(self).has_data();
}

bool iox_sub_has_lost_chunks(iox_sub_t self) {
    return object<Inbox>(self).take_loss();
}

iox_service_description_t iox_sub_get_service_description(iox_sub_t self) {
    return object<IoxSubscriber>(self).service().description();
}
