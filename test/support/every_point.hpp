#pragma once

// Kills a process, and stops one, after each instruction of an operation that changed shared
// memory or made a system call. To cover a new operation, write a `Scene` for it.

#include <memory>
#include <optional>

#include "support/victim.hpp"

namespace floe::test {

enum class Fate { killed, stopped };

/// One operation and its surroundings. Each point gets a new one.
///
/// Whatever the scene, the harness checks that bystanders exchange data, that a newcomer joins,
/// that every pool can be loaned out in full, and that nothing is left at the end.
class Scene {
public:
    using Script = Victim::Script;

    /// Without `bystanders` the victim is alone, and the domain may not exist.
    explicit Scene(bool bystanders = true);
    virtual ~Scene() = default;

    /// In the victim: prepares, runs the operation, and checks that it came through unharmed.
    virtual void play(const Script& script) = 0;
    /// The victim is about to begin its operation.
    virtual void ready() {}
    /// The operation has gone to sleep, and needs a peer to wake it.
    virtual void nudge() {}
    /// The victim is stopped or dead. Nothing here may wait for it.
    virtual void meanwhile(Fate /*fate*/) {}
    /// The victim has finished or is dead. This must close whatever holds chunks.
    virtual void afterwards(Fate /*fate*/) {}

    /// Plays the scene once. `reach` brings the victim to a point.
    void run(Fate fate, const std::function<void(Victim&)>& reach);

    const TestDomain& stage() const { return domain; }
    bool sleeps = false;  ///< Whether it needs `nudge`.

protected:
    Participant join_as_victim() const { return domain.join("victim"); }
    /// Returns once the survivor has cleaned up after every participant of that name.
    void bury(const std::string& name = "victim") const;

    /// Whether a registry call succeeded. Only a stopped victim may fail one, and must be named.
    template <class T>
    bool got_through(const Result<T>& result) const {
        if (!result) check_blame(result.error());
        return result.has_value();
    }

    QuietDomain domain;
    std::optional<Participant> survivor;

private:
    void check_blame(const Error& error) const;
    void check_others();
    ParticipantOptions impatient() const;

    std::optional<Publisher<int>> out_;
    std::optional<Subscriber<int>> in_;
    pid_t stopped_ = 0;
};

/// The chunks of the scenes' pools. The first is eager, and the others are lazy.
inline constexpr PoolConfig small_chunks{128, 12};
inline constexpr PoolConfig lazy_chunks{256, 3};
inline constexpr PoolConfig grouped_chunks{512, 67};  ///< A slab of 64, and one of 3.
inline constexpr PoolConfig page_chunks{4096, 5};     ///< Each a slab.

void at_every_point(const std::function<std::unique_ptr<Scene>()>& make);

template <class SceneType, class... Arguments>
void at_every_point(Arguments... arguments) {
    at_every_point([&] { return std::make_unique<SceneType>(arguments...); });
}

inline PublisherOptions in_lazy_segment() {
    PublisherOptions options;
    options.segment = "lazy";
    return options;
}

}  // namespace floe::test
