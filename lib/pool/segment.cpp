#include "pool/segment.hpp"

#include <unistd.h>

#include <cerrno>
#include <mutex>

#include "base/guarded.hpp"
#include "base/text.hpp"
#include "platform/accounts.hpp"
#include "platform/backend.hpp"
#include "platform/process.hpp"

namespace floe::detail {
namespace {

Error unmade_pool() noexcept {
    return {Errc::corrupted, "a sample names a pool that no writer has made", nullptr};
}

}  // namespace

Segment::Segment(SegmentConfig config, std::string prefix, Access access,
                 const SharedObject& registry)
    : config_(std::move(config)),
      prefix_(std::move(prefix)),
      access_(std::move(access)),
      user_(geteuid()),
      page_(config_.commit == Commit::lazy ? backend::return_unit() : 0),
      registry_(registry) {
    config_.pools.clear();
}

void Segment::add_pool(const PoolConfig& pool, PoolRecord& record) {
    const u32 number = pool_count();
    entries_[number] = std::make_unique<Entry>(Geometry(pool, page_), record);
    std::atomic<u32>* link = &smallest_;
    while (*link != no_pool && geometry(*link).size() <= pool.size) link = &entries_[*link]->next;
    entries_[number]->next.store(*link, relaxed);
    count_.store(number + 1, release);
    link->store(number, release);
}

Result<const MappedPool*> Segment::map(u32 number) noexcept try {
    const std::lock_guard lock(mutex_);
    if (const MappedPool* known = mapped(number)) return known;
    if (rights() == Rights::none) return refusal("read", Rights::read);
    if (!registry_.is_in_reach()) {
        return out_of_reach(number, concat("has left its ", backend::directory, ", as by chroot"));
    }
    auto pool = open_as_member(number);
    if (!pool && pool.error().code() == Errc::permission_denied && geteuid() != user_) {
        return out_of_reach(number, concat("has changed from ", describe_user(user_), " to ",
                                           describe_user(geteuid())));
    }
    if (!pool) return pool.error();
    entries_[number]->mapped.store(pool->get(), release);
    return pool->release();
} catch (...) {
    return caught();
}

Result<std::unique_ptr<MappedPool>> Segment::open_as_member(u32 number) const {
    const bool writer = rights() == Rights::write;
    if (writer && record(number).token.load(relaxed) == 0) FLOE_TRY(create(number));
    // Mapped too early, it would be neither prefaulted nor locked. Nothing can refer to it yet.
    if (!writer && config_.commit == Commit::eager && record(number).whole.load(acquire) == 0) {
        return unmade_pool();
    }
    auto parts = open(number, writer ? SharedObject::Mode::write : SharedObject::Mode::read);
    if (!parts) return parts.error();
    const SharedObject& object = *parts->object;
    // Nor can anything refer to one that has no size yet. It would be kept with no mapping.
    const u64 length = geometry(number).length(geometry(number).count());
    if (!shrinks() && object.mapped_length() < length) return unmade_pool();
    // A segment with no writer group is its creator's. In any other, the creator may be a reader.
    if (!access_.grant.writers.empty() || object.facts().owner != access_.creator) {
        FLOE_TRY(check_maker(object.facts(), access_.grant, object.name()));
    }
    auto pool = std::make_unique<MappedPool>(std::move(*parts));
    if (config_.commit == Commit::eager) {
        if (writer) FLOE_TRY(commit_all(*pool));
        object.prefault();
    }
    if (config_.lock && object.lock_in_memory() != 0) {
        return Error(Errc::out_of_memory,
                     concat("cannot lock the ", length, " bytes of ", path_of(object.name()),
                            " in segment '", name(),
                            "' in memory; raise the limit (ulimit -l), or set lock = false"));
    }
    return pool;
}

Result<std::unique_ptr<Pool>> Segment::inspect(u32 number) const {
    auto parts = open(number, SharedObject::Mode::inspect);
    if (!parts) return parts.error();
    return std::make_unique<Pool>(std::move(*parts));
}

std::string Segment::path(u32 number) const {
    const u64 token = record(number).token.load(relaxed);
    return token == 0 ? "" : path_of(object_name(token));
}

Result<void> Segment::prepare(u32 from) noexcept {
    if (config_.commit != Commit::eager || rights() == Rights::none) return {};
    for (u32 number = from; number < pool_count(); ++number) {
        const bool complete = record(number).whole.load(acquire) != 0;
        if (rights() == Rights::write || complete) FLOE_TRY(pool(number));
    }
    return {};
}

void Segment::map_committed() noexcept {
    if (config_.commit != Commit::eager || rights() == Rights::none) return;
    for (u32 number = 0; number < pool_count(); ++number) {
        if (mapped(number) == nullptr && record(number).whole.load(acquire) != 0 &&
            !entries_[number]->was_tried.exchange(true, relaxed)) {
            static_cast<void>(map(number));
        }
    }
}

bool Segment::was_unlinked() const {
    for (u32 number = 0; number < pool_count(); ++number) {
        const Pool* pool = mapped(number);
        if (pool != nullptr && pool->object().was_unlinked()) return true;
    }
    return false;
}

Error Segment::refusal(const char* action, Rights needed) const {
    std::string who = access_.grant.writers.empty() ? concat("as ", describe_user(access_.creator))
                      : config_.writer.empty()      ? "in the group that [general] names"
                                                    : concat("in group ", quote(config_.writer));
    if (needed == Rights::read && !config_.reader.empty()) {
        who += concat(" or in group ", quote(config_.reader));
    }
    return {Errc::permission_denied,
            concat(describe_user(geteuid()), " may not ", action, " segment '", name(), "' (",
                   path_of(prefix_), "*) of a domain made by ", describe_user(access_.creator),
                   "; run this process ", who)};
}

Error Segment::out_of_reach(u32 number, const std::string& cause) const {
    return {Errc::permission_denied,
            concat("cannot open the pool of ", geometry(number).size(), "-byte chunks in segment '",
                   name(), "': since it joined, this process ", cause,
                   "; join after that, or use an eager segment, which is opened when joining")};
}

std::string Segment::object_name(u64 token) const {
    return concat(prefix_, token);
}

// The object is complete before the registry names it, and empty until then. So a maker who dies
// or loses the race leaves no more than an empty file, which goes with the domain.
Result<void> Segment::create(u32 number) const {
    const u64 token = unique_number();
    const auto object = SharedObject::create(object_name(token), access_.grant);
    if (!object) return object.error();
    // With no writer group the other participants can open only what their own user has made.
    if (access_.grant.writers.empty() && (*object)->facts().owner != access_.creator) {
        remove_object(object_name(token));
        return refusal("make a pool in", Rights::write);
    }
    u64 none = 0;
    if (!record(number).token.compare_exchange_strong(none, token, relaxed)) {
        remove_object(object_name(token));
    }
    return {};
}

Result<Pool::Parts> Segment::open(u32 number, SharedObject::Mode mode) const {
    const Geometry& geometry = this->geometry(number);
    const u64 token = record(number).token.load(relaxed);
    auto object = SharedObject::open(object_name(token), mode);
    if (!object && object.error().code() == Errc::no_such_domain) {
        return Error(
            token == 0 ? Errc::corrupted : Errc::domain_deleted,
            concat("the pool of ", geometry.size(), "-byte chunks in segment '", name(),
                   "' is missing: ", path_of(object_name(token)),
                   " was deleted while the domain ran; restart every participant, and keep "
                   "clean-up jobs such as systemd's RemoveIPC away from it"));
    }
    if (!object) return object.error();
    SharedObject::Part headers;
    if (shrinks()) {
        headers = (*object)->reserve(0, geometry.slab(0));
        if (!headers) return object_error("map", (*object)->name(), errno);
    } else {
        FLOE_TRY((*object)->map(geometry.length(geometry.count())));
    }
    return Pool::Parts{number, geometry, record(number), std::move(*object), std::move(headers)};
}

Result<void> Segment::commit_all(const Pool& pool) const {
    const Geometry& geometry = pool.geometry();
    if (pool.record().whole.load(acquire) != 0) return {};
    const int reason = pool.object().commit(0, geometry.length(geometry.count()));
    if (reason == 0) {
        pool.record().whole.store(1, release);  // Pairs with all who then use any chunk.
        return {};
    }
    if (reason != ENOSPC && reason != ENOMEM) {
        return object_error("commit", pool.object().name(), reason);
    }
    return Error(Errc::out_of_memory,
                 concat("segment '", name(), "' needs ", geometry.length(geometry.count()),
                        " bytes for its ", geometry.count(), " chunks of ", geometry.size(),
                        " bytes, and ", backend::directory,
                        " has no room for them; enlarge it, lower the count, or set commit = "
                        "\"lazy\""));
}

}  // namespace floe::detail
