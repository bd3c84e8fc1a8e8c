// Comes before every source file of the imitation build, and bends Linux's headers towards QNX's.
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

#undef SA_RESTART

extern "C" {
int pthread_mutex_timedlock_monotonic(pthread_mutex_t* mutex, const timespec* until);
int sem_timedwait_monotonic(sem_t* semaphore, const timespec* until);
}
