#include "platform/shared_object.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <boost/interprocess/mapped_region.hpp>
#include <cerrno>
#include <limits>

#include "base/guarded.hpp"
#include "platform/backend.hpp"

namespace floe::detail {

namespace ipc = boost::interprocess;

namespace {

/// Boost's own `shared_memory_object` would close its descriptor even after the application had
/// given that number to another file.
struct Mappable {
    ipc::mapping_handle_t get_mapping_handle() const noexcept {
        return ipc::ipcdetail::mapping_handle_from_file_handle(descriptor);
    }

    int descriptor;
};

}  // namespace

struct SharedObject::Mapping {
    ipc::mapped_region region;
};

SharedObject::SharedObject(const std::string& name, bool writes) : file_(name), writes_(writes) {}

SharedObject::~SharedObject() = default;

Result<std::unique_ptr<SharedObject>> SharedObject::create(const std::string& name,
                                                           const Grant& grant) {
    std::unique_ptr<SharedObject> object(new SharedObject(name, true));
    if (const int reason = object->file_.open(O_RDWR | O_CREAT | O_EXCL)) {
        // Here a missing file is a missing directory, and no absent domain.
        return object_error("create", name, reason == ENOENT ? ENOTDIR : reason);
    }
    if (const auto applied = object->apply(grant); !applied) {
        remove_object(name);
        return applied.error();
    }
    return object;
}

Result<std::unique_ptr<SharedObject>> SharedObject::open(const std::string& name, Mode mode) {
    // Looked at first, since opening a pipe would block.
    auto facts = facts_at(path_of(name));
    if (!facts) return object_error("open", name, errno);
    const bool writes = mode == Mode::write || mode == Mode::maintain;
    if ((mode == Mode::inspect || mode == Mode::maintain) && geteuid() == 0) facts->owner = 0;
    FLOE_TRY(check_plausible(*facts, name));

    std::unique_ptr<SharedObject> object(new SharedObject(name, writes));
    if (const int reason = object->file_.open(writes ? O_RDWR : O_RDONLY)) {
        return object_error("open", name, reason);
    }
    if (!object->facts().same_file(*facts)) return object_error("open", name, ENOENT);
    return object;
}

Result<void> SharedObject::map(u64 length) {
    if (length > std::numeric_limits<std::size_t>::max())
        return object_error("map", name(), ENOMEM);
#ifdef __QNX__  // Its documentation does not promise a mapping past the end.
    if (!writes_) {
        length = std::min(length, file_.facts_now().value_or(facts()).size);
        if (length == 0) return {};
    } else if (const int reason = backend::commit(file_.descriptor(), 0, length, length)) {
        return object_error("size", name(), reason);
    }
#endif
    try {
        mapping_.reset(
            new Mapping{{Mappable{file_.descriptor()}, writes_ ? ipc::read_write : ipc::read_only,
                         0, static_cast<std::size_t>(length)}});
    } catch (const ipc::interprocess_exception& failure) {
        return object_error("map", name(), failure.get_native_error());
    }
    data_ = static_cast<std::byte*>(mapping_->region.get_address());
    length_ = length;
    covered_.store(std::min(facts().size, length), std::memory_order_relaxed);
    return {};
}

void SharedObject::Unmap::operator()(std::byte* start) const noexcept {
    munmap(start, length);
}

// Boost's regions cannot be mapped without access.
SharedObject::Part SharedObject::reserve(u64 offset, u64 length) const noexcept {
    const auto bytes = static_cast<std::size_t>(std::min<u64>(length, SIZE_MAX));
    const int descriptor = file_.descriptor();
    if (descriptor < 0) return {};
    void* start =
        mmap(nullptr, bytes, PROT_NONE, MAP_SHARED, descriptor, static_cast<off_t>(offset));
    return {start != MAP_FAILED ? static_cast<std::byte*>(start) : nullptr, Unmap{bytes}};
}

bool SharedObject::expose(std::byte* start, u64 length) const noexcept {
    return mprotect(start, static_cast<std::size_t>(length),
                    writes_ ? PROT_READ | PROT_WRITE : PROT_READ) == 0;
}

void SharedObject::punch(u64 from, u64 to) const noexcept {
    backend::punch(file_.descriptor(), from, to);
}

u64 SharedObject::room() const noexcept {
    struct statvfs space {};
    // A tmpfs with no limit has no blocks.
    if (fstatvfs(file_.descriptor(), &space) != 0 || space.f_blocks == 0) return ~u64{0};
    return u64{space.f_bavail} * space.f_frsize;
}

u64 SharedObject::size_or(u64 claimed) const noexcept {
    const auto now = file_.facts_now();
    return now ? now->size : claimed;
}

int SharedObject::commit(u64 from, u64 to) const noexcept {
    const int descriptor = file_.descriptor();
    const auto now = descriptor >= 0 ? facts_of(descriptor) : std::nullopt;
    if (!now) return errno;
    // From the real end at the latest, since `from` may have come from shared memory.
    return backend::commit(descriptor, std::min(from, now->size), to, length_);
}

int SharedObject::commit_only(u64 from, u64 to) const noexcept {
    const int descriptor = file_.descriptor();
    return descriptor >= 0 ? backend::commit(descriptor, from, to, length_) : errno;
}

bool SharedObject::starts_blank() const noexcept {
    u64 word = 0;
    return pread(file_.descriptor(), &word, sizeof word, 0) >= 0 && word == 0;
}

void SharedObject::prefault() const noexcept {
    const u64 end = measure();
    const volatile u64 zero = 0;  // Clang turns the addition of a known 0 into a read.
    for (u64 at = 0; at < end; at += ipc::mapped_region::get_page_size()) {
        auto* word = reinterpret_cast<volatile u64*>(data_ + at);
        __atomic_load_n(word, __ATOMIC_RELAXED);  // A read maps the neighbouring pages too.
        // Armv8.0 and older also fault at a page's first write. Adding 0 disturbs no other writer.
        if (writes_) __atomic_fetch_add(word, zero, __ATOMIC_RELAXED);
    }
}

int SharedObject::lock_in_memory() const noexcept {
    return mlock(data_, static_cast<std::size_t>(measure())) == 0 ? 0 : errno;
}

Result<void> SharedObject::apply(const Grant& grant) const {
    return detail::apply(grant, file_.descriptor(), name());
}

u64 SharedObject::measure() const noexcept {
    const u64 end = std::min(size_or(length_), length_);
    covered_.store(end, std::memory_order_relaxed);
    return end;
}

}  // namespace floe::detail
