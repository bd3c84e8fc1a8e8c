#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>

#include "base/numbers.hpp"
#include "floe/result.hpp"
#include "platform/grant.hpp"
#include "platform/object_file.hpp"

namespace floe::detail {

/// An open shared-memory object. It is mapped at its full length but may be shorter, so ask
/// `covers` before touching any offset that came from shared memory. Thread-safe once mapped.
class SharedObject {
public:
    enum class Mode {
        read,      ///< As a participant.
        write,     ///< As a participant.
        inspect,   ///< Read-only, and whoever owns it, as far as the kernel allows.
        maintain,  ///< The same for writing.
    };

    struct Unmap {
        void operator()(std::byte* start) const noexcept;
        std::size_t length;
    };
    using Part = std::unique_ptr<std::byte, Unmap>;

    /// A new, empty object. The name must be unused.
    static Result<std::unique_ptr<SharedObject>> create(const std::string& name,
                                                        const Grant& grant);
    static Result<std::unique_ptr<SharedObject>> open(const std::string& name, Mode mode);

    SharedObject(const SharedObject&) = delete;
    SharedObject& operator=(const SharedObject&) = delete;
    ~SharedObject();

    /// Maps `length` bytes, in place of any earlier mapping.
    Result<void> map(u64 length);
    std::byte* data() const noexcept { return data_; }
    /// On QNX less than was asked for, if the object was shorter and this process cannot size it.
    u64 mapped_length() const noexcept { return length_; }

    /// For an object with holes: gives `length` bytes from `offset` an address, where they can be
    /// touched only after `expose`. That way `mlockall` fills no hole while they are being mapped,
    /// and later only those that are exposed. Null if it fails, and `errno` says why.
    Part reserve(u64 offset, u64 length) const noexcept;
    /// For the first `length` bytes of a part. False if it fails, and `errno` says why.
    bool expose(std::byte* start, u64 length) const noexcept;

    /// Whether every byte below `end` is mapped and exists.
    bool covers(u64 end) const noexcept {
        return end <= covered_.load(std::memory_order_relaxed) || end <= measure();
    }

    /// Gives memory to the bytes from `from` to `to`. Returns an `errno` value.
    int commit(u64 from, u64 to) const noexcept;
    /// The same, but if the object ends before `from` the bytes in between become a hole. They must
    /// be committed before they are touched.
    int commit_only(u64 from, u64 to) const noexcept;

    /// Whether it can still be resized, and mapped in parts.
    bool has_descriptor() const noexcept { return file_.descriptor() >= 0; }
    /// The reverse of `commit_only`.
    void punch(u64 from, u64 to) const noexcept;
    /// The bytes that its file system has left. Huge if that is not known.
    u64 room() const noexcept;
    /// Its size now. With neither descriptor nor name, that is `claimed`: believing shared memory
    /// is safer than overlooking a peer.
    u64 size_or(u64 claimed) const noexcept;
    /// The bytes of it that have memory. 0 if that is not known.
    u64 resident() const noexcept { return file_.facts_now().value_or(FileFacts{}).resident; }

    /// Whether its first word is 0 or missing. An emptied object is all holes, and to read one
    /// through the mapping raises SIGBUS when the file system is full.
    bool starts_blank() const noexcept;

    /// Touches every existing page, so that none faults later.
    void prefault() const noexcept;

    /// Keeps every existing page from being swapped out. Returns an `errno` value.
    int lock_in_memory() const noexcept;

    Result<void> apply(const Grant& grant) const;

    bool is_in_reach() const noexcept { return file_.is_in_reach(); }
    bool was_unlinked() const noexcept { return file_.was_unlinked(); }
    const std::string& name() const noexcept { return file_.name(); }
    /// As they were when it was opened.
    const FileFacts& facts() const noexcept { return file_.facts(); }

private:
    struct Mapping;

    SharedObject(const std::string& name, bool writes);
    u64 measure() const noexcept;

    std::byte* data_ = nullptr;
    mutable std::atomic<u64> covered_{0};
    u64 length_ = 0;
    ObjectFile file_;
    bool writes_;
    std::unique_ptr<Mapping> mapping_;
};

}  // namespace floe::detail
