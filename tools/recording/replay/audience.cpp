#include "replay/audience.hpp"

#include <algorithm>

#include "program.hpp"
#include "stop.hpp"
#include "text.hpp"

namespace tools::recording {
namespace {

const std::vector<floe::SubscriberInfo>& subscribers_of(const floe::Snapshot& snapshot,
                                                        const Name& name) {
    static const std::vector<floe::SubscriberInfo> none;
    const auto& all = name.is_event ? snapshot.events : snapshot.topics;
    const auto found = std::lower_bound(
        all.begin(), all.end(), name.text,
        [](const floe::TopicInfo& one, const std::string& text) { return one.name < text; });
    return found != all.end() && found->name == name.text ? found->subscribers : none;
}

std::size_t count_audience(const floe::Snapshot& snapshot, const Name& name) {
    const auto selects = [&](const floe::PatternInfo& pattern) {
        return (pattern.events || !name.is_event) && pattern.filter.selects(name.text);
    };
    return subscribers_of(snapshot, name).size() +
           static_cast<std::size_t>(
               std::count_if(snapshot.patterns.begin(), snapshot.patterns.end(), selects));
}

}  // namespace

bool await_subscribers(const floe::Participant& self, const std::set<Name>& names) {
    using namespace std::chrono_literals;
    // A program makes its subscribers one after another, and may want only some of the topics.
    constexpr auto pause_with_all = 200ms;
    constexpr auto pause_with_some = 2s;
    std::optional<std::size_t> known;
    for (auto since = Clock::now();;) {
        const floe::Snapshot snapshot = must(self.snapshot());
        std::size_t count = 0;
        std::vector<std::string> unheard;
        for (const Name& name : names) {
            const std::size_t own = count_audience(snapshot, name);
            count += own;
            if (own == 0) unheard.push_back((name.is_event ? "event " : "") + quote(name.text));
        }
        if (!known && !unheard.empty()) complain("waiting for subscribers of " + listed(unheard));
        if (std::exchange(known, count) != count) since = Clock::now();
        if (count != 0 &&
            Clock::now() - since >= (unheard.empty() ? pause_with_all : pause_with_some)) {
            if (!unheard.empty()) complain("starting with no subscriber of " + listed(unheard));
            return true;
        }
        if (!sleep_until(Clock::now() + 20ms)) return false;
    }
}

std::optional<floe::SampleType> wanted_type(const floe::Snapshot& snapshot,
                                            const std::string& topic) {
    std::optional<floe::SampleType> wanted;
    for (const floe::SubscriberInfo& one : subscribers_of(snapshot, {topic, false})) {
        if (!one.type) continue;
        if (wanted && *wanted != *one.type) {
            throw std::runtime_error(
                concat("the subscribers of ", quote(topic), " have different types: ",
                       floe::first_difference(*wanted, "at one", *one.type, "at another"),
                       "; end those of one type"));
        }
        // The longer description is the one that knows the names of the fields.
        if (!wanted || one.type->payload.description.size() > wanted->payload.description.size())
            wanted = one.type;
    }
    return wanted;
}

}  // namespace tools::recording
