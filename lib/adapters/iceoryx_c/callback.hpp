#pragma once

namespace floe::iox {

/// A C callback with its arguments. Unlike a `std::function`, it is copied without allocating.
class Callback {
public:
    template <class CHandle>
    Callback(void (*function)(CHandle), CHandle origin) noexcept
        : function_(reinterpret_cast<void (*)()>(function)), origin_(origin) {
        call_ = [](const Callback& self) {
            reinterpret_cast<void (*)(CHandle)>(self.function_)(static_cast<CHandle>(self.origin_));
        };
    }

    template <class CHandle>
    Callback(void (*function)(CHandle, void*), CHandle origin, void* context) noexcept
        : function_(reinterpret_cast<void (*)()>(function)), origin_(origin), context_(context) {
        call_ = [](const Callback& self) {
            reinterpret_cast<void (*)(CHandle, void*)>(self.function_)(
                static_cast<CHandle>(self.origin_), self.context_);
        };
    }

    Callback() noexcept = default;

    /// The C handle of the source.
    void* origin() const noexcept { return origin_; }
    explicit operator bool() const noexcept { return function_ != nullptr; }

    /// Does nothing if the function is null.
    void operator()() const {
        if (function_ != nullptr) call_(*this);
    }

private:
    void (*call_)(const Callback&) = nullptr;
    void (*function_)() = nullptr;
    void* origin_ = nullptr;
    void* context_ = nullptr;
};

}  // namespace floe::iox
