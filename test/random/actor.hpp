#pragma once

#include <semaphore.h>

#include "random/command.hpp"
#include "support/domain.hpp"

namespace floe::test::random_programs {

/// A process in the domain that does what it is told, one command at a time, and sleeps in between.
/// Destroying this kills it.
class Actor {
public:
    explicit Actor(const TestDomain& domain);

    Reply run(const Command& command);

private:
    struct Desk {
        Desk();

        sem_t asked;
        sem_t answered;
        Command command;
        Reply reply;
    };

    Shared<Desk> desk_;
    Child child_;
};

}  // namespace floe::test::random_programs
