// What floe assumes of every system, one thing at a time.

#include <pthread.h>
#include <semaphore.h>
#include <sys/stat.h>

#include <atomic>
#include <thread>

#include "object.hpp"
#include "peer.hpp"

namespace selftest {
namespace {

using Identity = std::pair<dev_t, ino_t>;

Identity identity_of(int descriptor) {
    struct stat facts {};
    require_success(fstat(descriptor, &facts) == 0 ? 0 : errno, "fstat", "floe needs it");
    return {facts.st_dev, facts.st_ino};
}

Identity identity_by_path() {
    struct stat facts {};
    require_success(lstat((SHM_DIRECTORY + Object::name()).c_str(), &facts) == 0 ? 0 : errno,
                    "lstat", "objects must show in " SHM_DIRECTORY);
    return {facts.st_dev, facts.st_ino};
}

void stable_inode_numbers() {
    const Object object;
    const Identity first = identity_of(object.descriptor());
    const auto is_the_same = [&] {
        require(identity_of(object.descriptor()) == first && identity_of(Object::open()) == first &&
                    identity_by_path() == first,
                "one object in " SHM_DIRECTORY
                " shows several inode numbers, so floe takes it for another");
    };
    is_the_same();
    grow(object.descriptor(), Object::page);  // The next probe judges this call.
    require(Peer(is_the_same).wait() == 0, "that was in another process, after it had grown");
    Object::unlink();
    require(identity_of(Object().descriptor()) != first,
            "two objects in " SHM_DIRECTORY
            " share an inode number, so floe cannot tell that one was replaced");
}

void growing_an_object() {
    const Object object;
    volatile char* small = object.map<char>(1);
    small[0] = 1;
    volatile char* large = object.map<char>(2);
    require(large[0] == 1 && large[Object::page] == 0,
            "an object that has grown has lost its bytes, or its new ones are not zero");
    large[0] = 2;
    require(small[0] == 2, "a mapping no longer shows an object that has grown");
}

void owner_death() {
    struct Shared {
        pthread_mutex_t mutex;
        std::atomic<bool> is_held;
    };
    constexpr const char* advice =
        "floe needs robust, priority-inheriting mutexes (on Linux, CONFIG_FUTEX and "
        "CONFIG_FUTEX_PI)";
    Shared& shared = *Object().map<Shared>();
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    require_success(pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED),
                    "pthread_mutexattr_setpshared", advice);
    require_success(pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST),
                    "pthread_mutexattr_setrobust", advice);
    require_success(pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT),
                    "pthread_mutexattr_setprotocol", advice);
    require_success(pthread_mutex_init(&shared.mutex, &attributes), "pthread_mutex_init", advice);
    Peer owner([&] {
        require_success(pthread_mutex_lock(&shared.mutex), "pthread_mutex_lock", advice);
        shared.is_held = true;
        sleep_until_killed();
    });
    require(eventually([&] { return shared.is_held.load(); }), "a child could not lock a mutex");
    require(pthread_mutex_trylock(&shared.mutex) == EBUSY, "two processes could hold one mutex");
    owner.end();
    require(pthread_mutex_trylock(&shared.mutex) == EOWNERDEAD,
            "the mutex of a killed process does not give EOWNERDEAD, so one kill can block a "
            "domain; qemu-user is one such system");
    require_success(pthread_mutex_consistent(&shared.mutex), "pthread_mutex_consistent", advice);
    require_success(pthread_mutex_unlock(&shared.mutex), "pthread_mutex_unlock", advice);
}

void shared_semaphores() {
    constexpr const char* advice = "the posix back end sleeps on semaphores in shared memory";
    auto* semaphore = Object().map<sem_t>();
    require_success(sem_init(semaphore, 1, 0) == 0 ? 0 : errno, "sem_init", advice);
    const Peer poster([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));  // Likely to find it asleep.
        require_success(sem_post(semaphore) == 0 ? 0 : errno, "sem_post", advice);
    });
    require_success(sem_wait(semaphore) == 0 ? 0 : errno, "sem_wait", advice);
    sem_destroy(semaphore);
}

// Through the library, which knows how this system takes such a list, and what to advise.
void access_control_lists() {
    floe::ParticipantOptions options = domain();
    floe::SegmentConfig& segment = options.config->segments.front();
    segment.writer = segment.reader = std::to_string(getegid());
    must(floe::Participant::join("prober", options));
}

}  // namespace

std::vector<Check> system_probes() {
    return {
        {"objects have stable inode numbers", stable_inode_numbers},
        {"an object can grow", growing_an_object},
        {"a mutex reports its owner's death", owner_death},
        {"processes can share a semaphore", shared_semaphores},
        {"objects take ACLs, which only several groups or a reader need", access_control_lists},
    };
}

}  // namespace selftest
