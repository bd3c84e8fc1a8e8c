// The program that measures floe through its C interface.

#include <floe/floe.h>

#include "harness.hpp"

namespace bench {
namespace {

void check(floe_status status, floe_status harmless = FLOE_OK) {
    if (status != FLOE_OK && status != harmless) fail(floe_error_message());
}

/// `FLOE_SLICE(FLOE_BYTE)`, which C++ cannot spell so.
struct ByteSlice {
    ByteSlice() {
        byte.kind = FLOE_KIND_UNSIGNED_INTEGER;
        byte.size = byte.alignment = 1;
        slice.kind = FLOE_KIND_SLICE;
        slice.element = &byte;
    }

    floe_type byte{};
    floe_type slice{};
};

class FloeC {
public:
    explicit FloeC(const Settings& settings)
        : bytes_(settings.bytes), delivery_{settings.lossless != 0, settings.depth} {}
    FloeC(const FloeC&) = delete;
    ~FloeC() { floe_close(participant_); }

    void join(Side side) { check(floe_join(name_of(side), nullptr, &participant_)); }

    class Writer {
    public:
        Writer(FloeC& owner, Route route) : bytes_(owner.bytes_) {
            check(floe_publisher_open(owner.participant_, name_of(route).c_str(),
                                      &owner.type_.slice, nullptr, &publisher_));
        }
        Writer(const Writer&) = delete;
        ~Writer() { floe_close(publisher_); }

        bool connected() const { return floe_wait_for_subscribers(publisher_, 1, 0) == FLOE_OK; }

        void send(std::uint64_t counter) {
            floe_loan loan;
            check(floe_publisher_loan(publisher_, bytes_, &loan));
            fill(loan.data, counter);
            while (const floe_status status = floe_publish(publisher_, &loan))
                check(status, FLOE_TIMED_OUT);
        }

    private:
        floe_publisher* publisher_ = nullptr;
        std::size_t bytes_;
    };

    class Reader {
    public:
        Reader(FloeC& owner, Route route) {
            check(floe_subscriber_open(owner.participant_, name_of(route).c_str(),
                                       &owner.type_.slice, owner.delivery_, nullptr, &subscriber_));
        }
        Reader(const Reader&) = delete;
        ~Reader() { floe_close(subscriber_); }

        bool connected() const { return floe_wait_for_publishers(subscriber_, 1, 0) == FLOE_OK; }

        bool poll(std::uint64_t& counter) { return take(0, counter); }

        std::uint64_t wait() {
            std::uint64_t counter = 0;
            take(FLOE_FOREVER, counter);
            return counter;
        }

    private:
        bool take(floe_duration timeout, std::uint64_t& counter) {
            floe_sample sample;
            if (const floe_status status = floe_take(subscriber_, timeout, &sample)) {
                check(status, FLOE_EMPTY);
                return false;
            }
            counter = counter_in(sample.data);
            floe_release(&sample);
            return true;
        }

        floe_subscriber* subscriber_ = nullptr;
    };

private:
    std::size_t bytes_;
    floe_delivery delivery_;
    ByteSlice type_;
    floe_participant* participant_ = nullptr;
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    return bench::run<bench::FloeC>(argc, argv);
}
