#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace floe::ros {

class WaitSet;

/// What a wait set waits for. Thread-safe, and several sets may wait for one at a time.
class Waitable : public std::enable_shared_from_this<Waitable> {
public:
    Waitable() = default;
    Waitable(const Waitable&) = delete;
    Waitable& operator=(const Waitable&) = delete;
    virtual ~Waitable() = default;

    /// Whether it is ready, as far as this process has been told.
    virtual bool poll() = 0;

    /// Between these two, `notify` wakes that set.
    virtual void enter(WaitSet& set);
    void leave(const WaitSet& set);
    /// Whether any set is waiting for it, apart from `other_than`.
    bool is_awaited(const WaitSet* other_than = nullptr);

protected:
    /// After `poll` has become true.
    void notify();

private:
    std::mutex sets_mutex_;
    std::vector<const WaitSet*> sets_;
};

/// A guard condition. It is ready from `trigger` until one wait has reported it.
class Guard : public Waitable {
public:
    void trigger() {
        is_triggered_ = true;
        notify();
    }
    bool poll() override { return is_triggered_.load() && is_triggered_.exchange(false); }

private:
    std::atomic<bool> is_triggered_{false};
};

/// Is told how many messages or events have come since its last call.
using Callback = std::function<void(std::size_t)>;

/// Unless the count is 0. It calls a copy, since the callback may replace itself. One that throws
/// is called again all the same, and nobody is there to be told.
inline void call_back(const Callback& callback, std::size_t count) noexcept {
    try {
        if (count != 0) std::invoke(Callback(callback), count);
    } catch (...) {
    }
}

}  // namespace floe::ros
