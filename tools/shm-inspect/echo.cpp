#include <algorithm>
#include <utility>

#include "commands.hpp"
#include "guest.hpp"
#include "program.hpp"
#include "sample_printer.hpp"
#include "stop.hpp"
#include "units.hpp"

namespace tools::shm_inspect {

Status run_echo(const Options& options, const Visit& visit, const EchoOptions& echo) {
    SamplePrinter printer(echo, options.json);
    catch_stop_signals();
    const auto self = join_as_guest("echo", options, visit);
    if (!self) return fail_unless_stopped(self.error());
    floe::SubscriberOptions wishes{echo.history, 1};
    wishes.timestamps = true;
    auto in = self->untyped_subscriber(
        visit.topic, floe::keep_latest(std::max(echo.depth, echo.history)), wishes);
    if (!in) return fail(in.error());
    mention_silence(*in, visit.topic);

    std::uint64_t lost = 0;
    for (std::uint64_t shown = 0; !stop_requested() && (echo.count == 0 || shown < echo.count);) {
        auto sample = in->take(longest_nap);
        if (!sample && sample.error().code() == floe::Errc::timed_out) continue;
        if (!sample) return fail(sample.error());
        const floe::SampleType type = in->last_type();  // It lasts only until the next call.
        const std::uint64_t skipped = in->lost() - lost;
        lost += skipped;
        const std::string text = printer.print(std::move(*sample), type, skipped);
        if (skipped != 0 && !options.json) complain("skipped " + counted(skipped, "sample"));
        emit(text);
        ++shown;
    }
    return Status::fine;
}

}  // namespace tools::shm_inspect
