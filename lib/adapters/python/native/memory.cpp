#include "memory.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <cstring>

#include "threads.hpp"

namespace floe::python {
namespace {

/// Whether this thread's next fork is Python's, which holds the GIL and goes on to run Python.
thread_local bool is_pythons_fork = false;

/// Puts private pages under `bytes`, with this content and the rest of those pages as it is. The
/// process must have one thread. If there is no memory for them, the pages stay.
void make_private(Bytes bytes, const char* content) {
    if (bytes.empty()) return;
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t before = reinterpret_cast<std::uintptr_t>(bytes.data()) % page;
    const std::size_t length = (before + bytes.size() + page - 1) / page * page;
    void* fresh = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (fresh == MAP_FAILED) return;
    std::byte* start = bytes.data() - before;
    std::byte* inside = static_cast<std::byte*>(fresh) + before;
    std::memcpy(fresh, start, before);
    std::memcpy(inside, content, bytes.size());
    std::memcpy(inside + bytes.size(), bytes.end(), length - before - bytes.size());
    mremap(fresh, length, length, MREMAP_MAYMOVE | MREMAP_FIXED, start);
}

}  // namespace

Memory::Memory(std::size_t payload_size, std::size_t header_size) {
    constexpr std::size_t alignment = alignof(std::max_align_t);
    const std::size_t start = (header_size + alignment - 1) / alignment * alignment;
    std::byte* bytes = owner.emplace<0>(new std::byte[start + payload_size]).get();
    header = {bytes, header_size};
    payload = {bytes + start, payload_size};
}

void Memory::enlist() {
    link_ = &first;
    next_ = std::exchange(first, this);
    if (next_ != nullptr) next_->link_ = &next_;
}

Memory::~Memory() {
    if (link_ == nullptr) return;
    *link_ = next_;
    if (next_ != nullptr) next_->link_ = link_;
}

void Memory::before_fork() {
    if (!is_pythons_fork) return;
    try {
        for (Memory* one = first; one != nullptr; one = one->next_)
            one->at_fork_.assign(as_text(one->header)).append(as_text(one->payload));
    } catch (const std::bad_alloc&) {
        // Nothing can stop the fork. The rest stay shared.
    }
}

void Memory::after_fork_in_parent() {
    if (!std::exchange(is_pythons_fork, false)) return;
    for (Memory* one = first; one != nullptr; one = one->next_) std::string().swap(one->at_fork_);
}

void Memory::after_fork_in_child() {
    ++fork_depth;
    if (!std::exchange(is_pythons_fork, false)) return;
    while (Memory* one = first) {
        if (const std::string& kept = one->at_fork_;
            kept.size() == one->header.size() + one->payload.size()) {
            make_private(one->header, kept.data());
            make_private(one->payload, kept.data() + one->header.size());
        }
        std::string().swap(one->at_fork_);
        first = one->next_;
        one->link_ = nullptr;
    }
}

void Memory::watch_forks() {
    // The copies cannot be made in Python's own hook, since other threads may run after that.
    const py::cpp_function announce([] { is_pythons_fork = true; });
    py::module_::import("os").attr("register_at_fork")(py::arg("before") = announce);
    if (pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) != 0)
        throw std::bad_alloc();
}

void bind_memory(py::module_& module) {
    py::class_<Window>(module, "Window", py::buffer_protocol()).def_buffer([](Window& self) {
        return py::buffer_info(reinterpret_cast<std::uint8_t*>(self.bytes.data()),
                               static_cast<py::ssize_t>(self.bytes.size()),
                               !self.memory->is_writable);
    });
    Memory::watch_forks();
}

}  // namespace floe::python
