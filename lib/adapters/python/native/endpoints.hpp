#pragma once

// What the endpoints' bindings share.

#include <floe/floe.hpp>

#include "threads.hpp"

namespace floe::python {

using Node = Guarded<Participant>;

/// Keyword arguments, with errors that name them.
class Options {
public:
    explicit Options(py::dict given) : given_(std::move(given)) {}

    std::uint32_t count(const char* name) const;
    bool flag(const char* name) const { return py::bool_(given_[name]); }
    Timeout seconds(const char* name) const { return Patience::parse(given_[name], name); }
    std::string text(const char* name) const { return from_text(given_[name], name); }
    std::string bytes(const char* name) const;

private:
    py::dict given_;
};

std::uint32_t to_uint32(py::handle given, const char* name);

/// Runs `make(participant)`, which may wait for the registry.
template <class Make>
auto make_on(const Node& node, Make make) {
    const std::shared_ptr<Participant> participant = node.share();
    return must(without_gil([&] { return make(*participant); }));
}

/// Anything that a wait set can hold.
class Source {
public:
    virtual ~Source() = default;
    virtual void attach_to(WaitSet& set, std::uint64_t tag) = 0;
    virtual void detach_from(WaitSet& set) = 0;
    virtual void check_open() const = 0;
    virtual void close() = 0;
};

template <class T>
class SourceOf : public Source {
public:
    explicit SourceOf(T opened) : handle(std::move(opened)) {}

    void attach_to(WaitSet& set, std::uint64_t tag) override {
        must(handle.use([&](T& source) { return set.attach(source, tag); }));
    }
    void detach_from(WaitSet& set) override {
        handle.use([&](T& source) { set.detach(source); });
    }
    void check_open() const override { handle.check_open(); }
    void close() override { handle.close(); }

    Guarded<T> handle;
};

/// Says so where Python's views may be what has used up a limit.
[[noreturn]] void raise_with_views_in_mind(const Error& error);

/// The next item, or none if none comes in time. `note(handle, item)` runs in the same turn.
template <class T, class Note>
auto take_from(Guarded<T>& guarded, Timeout timeout, Note note) {
    Patience patience(timeout);
    const auto noted = [&](T& handle, auto&& taken) {
        if (taken) note(handle, *taken);
        return std::forward<decltype(taken)>(taken);
    };
    // A step of no length still reports a shutdown.
    auto taken = guarded.use([&](T& handle) {
        return noted(handle, patience.is_zero() ? handle.take() : handle.take(Timeout::zero()));
    });
    if (is_error(taken, Errc::timed_out))
        taken = wait_on(guarded, patience,
                        [&](T& handle, Timeout step) { return noted(handle, handle.take(step)); });
    using Item = std::decay_t<decltype(*taken)>;
    if (taken) return std::optional<Item>(std::move(*taken));
    if (!is_error(taken, Errc::empty) && !is_error(taken, Errc::timed_out))
        raise_with_views_in_mind(taken.error());
    return std::optional<Item>();
}

template <class T>
auto take_from(Guarded<T>& guarded, py::handle timeout) {
    return take_from(guarded, Patience::parse(timeout, "timeout"), [](auto&&...) {});
}

void bind_participants(py::module_& module);
void bind_topics(py::module_& module);
void bind_services(py::module_& module);
void bind_events(py::module_& module);
void bind_discovery(py::module_& module);
void bind_wait_sets(py::module_& module);
void bind_recordings(py::module_& module);

}  // namespace floe::python
