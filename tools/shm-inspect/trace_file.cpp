#include "trace_file.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "json_text.hpp"
#include "text.hpp"

namespace tools::shm_inspect {
namespace {

std::string json_string(const std::string& text) {
    std::string json = dumped(text);
    json.pop_back();
    return json;
}

/// The format's unit, to the nanosecond.
std::string in_microseconds(std::chrono::nanoseconds time) {
    const std::int64_t count = std::max<std::int64_t>(time.count(), 0);
    return std::to_string(count / 1000) + '.' + std::to_string(1000 + count % 1000).substr(1);
}

}  // namespace

TraceFile::TraceFile(std::string path, bool may_replace)
    : path_(std::move(path)),
      file_(std::fopen(path_.c_str(), may_replace ? "w" : "wx"),
            [](std::FILE* file) { return std::fclose(file); }) {
    const int cause = errno;
    if (!file_ && cause == EEXIST)
        throw std::runtime_error(quote(path_) +
                                 " exists; choose another name, or replace it with --force");
    if (!file_)
        throw std::system_error(cause, std::generic_category(), "cannot create " + quote(path_));
    write(R"({"displayTimeUnit":"ns","traceEvents":[)");
}

void TraceFile::write(const std::string& text) {
    if (std::fputs(text.c_str(), file_.get()) >= 0) return;
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), "cannot write " + quote(path_));
}

void TraceFile::put(char phase, const Thread& thread, std::chrono::steady_clock::time_point time,
                    const std::string& rest) {
    write(std::exchange(separator_, ",") + ("\n{\"ph\":\"" + std::string(1, phase)) +
          R"(","pid":)" + std::to_string(thread.process) + R"(,"tid":)" +
          std::to_string(thread.number) + R"(,"ts":)" + in_microseconds(time.time_since_epoch()) +
          rest + '}');
}

TraceFile::Thread TraceFile::new_thread(const floe::ParticipantInfo& owner,
                                        const std::string& name) {
    const auto [process, is_new] = processes_.try_emplace(owner.id, numbers_ + 1);
    if (is_new) {
        const std::string label = owner.name.empty() ? concat("participant ", owner.id)
                                                     : concat(owner.name, " (pid ", owner.pid, ')');
        put('M', {++numbers_}, {},
            R"(,"name":"process_name","args":{"name":)" + json_string(label) + '}');
    }
    const Thread thread{process->second, ++numbers_};
    put('M', thread, {}, R"(,"name":"thread_name","args":{"name":)" + json_string(name) + '}');
    return thread;
}

TraceFile::Endpoint& TraceFile::endpoint(floe::Id id, const floe::ParticipantInfo& owner,
                                         const std::string& topic, const char* verb) {
    Endpoint& one = endpoints_[id];
    if (one.threads.empty()) one = {json_string(topic), {new_thread(owner, verb + topic)}, {}};
    return one;
}

void TraceFile::add(const floe::Stage& stage, const floe::ParticipantInfo& origin,
                    const Latency& subscriber) {
    Endpoint& taker =
        endpoint(stage.subscriber, subscriber.participant, subscriber.topic, "takes ");
    if (!stage.is_hold)
        return add_hand_over(
            stage, endpoint(stage.publisher, origin, subscriber.topic, "publishes "), taker);
    auto thread = std::find_if(taker.threads.begin() + 1, taker.threads.end(),
                               [&](const Thread& one) { return one.busy_until <= stage.from; });
    if (thread == taker.threads.end())
        thread = taker.threads.insert(
            thread, new_thread(subscriber.participant, "holds " + subscriber.topic));
    thread->busy_until = stage.to;
    put('X', *thread, stage.from,
        R"(,"cat":"hold","name":)" + taker.name + R"(,"dur":)" +
            in_microseconds(stage.to - stage.from) + R"(,"args":{"sequence":)" +
            std::to_string(stage.sequence) + '}');
}

// An arrow runs from one slice to another, so each of its ends gets one of a nanosecond.
void TraceFile::add_hand_over(const floe::Stage& stage, Endpoint& publisher,
                              const Endpoint& subscriber) {
    constexpr std::size_t most_remembered = 4096;
    const std::string slice = R"(,"name":)" + subscriber.name +
                              R"(,"dur":0.001,"args":{"sequence":)" +
                              std::to_string(stage.sequence);
    const std::string arrow =
        R"(,"cat":"hand-over","name":)" + subscriber.name + R"(,"id":)" + std::to_string(++arrows_);
    if (publisher.drawn.insert(stage.sequence).second)
        put('X', publisher.threads[0], stage.from, R"(,"cat":"publish")" + slice + '}');
    if (publisher.drawn.size() > most_remembered) publisher.drawn.erase(publisher.drawn.begin());
    put('s', publisher.threads[0], stage.from, arrow);
    put('X', subscriber.threads[0], stage.to,
        R"(,"cat":"take")" + slice + R"(,"waited_us":)" + in_microseconds(stage.to - stage.from) +
            '}');
    put('f', subscriber.threads[0], stage.to, arrow + R"(,"bp":"e")");
}

void TraceFile::keep_only(const std::set<floe::Id>& endpoints) {
    for (auto one = endpoints_.begin(); one != endpoints_.end();)
        one = endpoints.count(one->first) != 0 ? std::next(one) : endpoints_.erase(one);
}

void TraceFile::finish() {
    write("\n]}\n");
    if (std::fclose(file_.release()) == 0) return;
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), "cannot write " + quote(path_));
}

}  // namespace tools::shm_inspect
