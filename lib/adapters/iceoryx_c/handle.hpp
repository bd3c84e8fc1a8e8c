#pragma once

#include "log.hpp"

namespace floe::iox {

/// An object that a C handle points to.
class Handle {
public:
    Handle() noexcept = default;
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    virtual ~Handle() = default;

    /// What the C program gets.
    void* address() noexcept { return &front_.self; }

    /// At exit, first for all handles: ends the threads and waits that use other handles. False if
    /// one goes on.
    virtual bool stop() noexcept { return true; }
    /// Then: lets go of the domain. Other threads may still call it, and find it idle.
    virtual void leave() noexcept {}

private:
    struct {
        void* callers;  ///< Cyclone DDS keeps a pointer just before a subscriber's handle.
        Handle* self;
    } front_{nullptr, this};
};

template <class T>
T& object(void* handle) noexcept {
    if (handle == nullptr) die("a handle is NULL; pass what its iox_*_init returned");
    return static_cast<T&>(**static_cast<Handle**>(handle));
}

/// Where a call puts its result.
template <class T>
T& output(T* pointer) noexcept {
    if (pointer == nullptr) die("an output argument is NULL; pass the address of a variable");
    return *pointer;
}

}  // namespace floe::iox
