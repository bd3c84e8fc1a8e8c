#include "pool/segment.hpp"

#include <unistd.h>

#include <algorithm>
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

Segment::Segment(const SegmentConfig& config, std::string prefix, Grant grant, uid_t creator,
                 Rights rights, PoolRecord* records, const SharedObject& registry)
    : config_(config),
      prefix_(std::move(prefix)),
      grant_(std::move(grant)),
      creator_(creator),
      user_(geteuid()),
      rights_(rights),
      records_(records),
      registry_(registry),
      geometries_(config.pools.begin(), config.pools.end()) {}

Segment::~Segment() {
    for (const auto& pool : pools_) delete pool.load(relaxed);
}

Result<const Pool*> Segment::map(u32 number) {
    const std::lock_guard lock(mutex_);
    if (const Pool* known = pools_[number].load(relaxed)) return known;
    if (rights_ == Rights::none) return refusal("read", Rights::read);
    if (!registry_.is_in_reach()) {
        return out_of_reach(number, concat("has left its ", backend::directory, ", as by chroot"));
    }
    auto pool = open_as_member(number);
    if (!pool && pool.error().code() == Errc::permission_denied && geteuid() != user_) {
        return out_of_reach(number, concat("has changed from ", describe_user(user_), " to ",
                                           describe_user(geteuid())));
    }
    if (!pool) return pool.error();
    pools_[number].store(pool->get(), release);
    return pool->release();
}

Result<std::unique_ptr<Pool>> Segment::open_as_member(u32 number) const {
    const bool writer = rights_ == Rights::write;
    if (writer && records_[number].token.load(relaxed) == 0) FLOE_TRY(create(number));
    // Mapped too early, it would be neither prefaulted nor locked. Nothing can refer to it yet.
    if (!writer && config_.commit == Commit::eager && records_[number].whole.load(acquire) == 0) {
        return unmade_pool();
    }
    auto pool = open(number, writer ? SharedObject::Mode::write : SharedObject::Mode::read);
    if (!pool) return pool.error();
    const SharedObject& object = (*pool)->object();
    // Nor can anything refer to one that has no size yet. It would be kept with no mapping.
    const Geometry& geometry = (*pool)->geometry();
    if (object.mapped_length() < geometry.extent(geometry.count())) return unmade_pool();
    // A segment with no writer group is its creator's. In any other, the creator may be a reader.
    if (!grant_.writers.empty() || object.facts().owner != creator_) {
        FLOE_TRY(check_maker(object.facts(), grant_, object.name()));
    }
    if (config_.commit == Commit::eager) {
        if (writer) FLOE_TRY(commit_all(**pool));
        object.prefault();
    }
    if (config_.lock && object.lock_in_memory() != 0) {
        return Error(Errc::out_of_memory,
                     concat("cannot lock the ", geometry.extent(geometry.count()), " bytes of ",
                            path_of(object.name()), " in segment '", name(),
                            "' in memory; raise the limit (ulimit -l), or set lock = false"));
    }
    return pool;
}

Result<std::unique_ptr<Pool>> Segment::inspect(u32 number) const {
    return open(number, SharedObject::Mode::inspect);
}

std::string Segment::path(u32 number) const {
    const u64 token = records_[number].token.load(relaxed);
    return token == 0 ? "" : path_of(object_name(token));
}

Result<void> Segment::prepare() {
    if (config_.commit != Commit::eager || rights_ == Rights::none) return {};
    for (u32 number = 0; number < pool_count(); ++number) {
        const bool complete = records_[number].whole.load(acquire) != 0;
        if (rights_ == Rights::write || complete) FLOE_TRY(pool(number));
    }
    return {};
}

bool Segment::was_unlinked() const {
    return std::any_of(pools_.begin(), pools_.end(), [](const auto& cell) {
        const Pool* pool = cell.load(acquire);  // Pairs with `map`.
        return pool != nullptr && pool->object().was_unlinked();
    });
}

Error Segment::refusal(const char* action, Rights needed) const {
    std::string who = grant_.writers.empty()   ? concat("as ", describe_user(creator_))
                      : config_.writer.empty() ? "in the group that [general] names"
                                               : concat("in group ", quote(config_.writer));
    if (needed == Rights::read && !config_.reader.empty()) {
        who += concat(" or in group ", quote(config_.reader));
    }
    return {Errc::permission_denied,
            concat(describe_user(geteuid()), " may not ", action, " segment '", name(), "' (",
                   path_of(prefix_), "*) of a domain made by ", describe_user(creator_),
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
    const auto object = SharedObject::create(object_name(token), grant_);
    if (!object) return object.error();
    // With no writer group the other participants can open only what their own user has made.
    if (grant_.writers.empty() && (*object)->facts().owner != creator_) {
        remove_object(object_name(token));
        return refusal("make a pool in", Rights::write);
    }
    u64 none = 0;
    if (!records_[number].token.compare_exchange_strong(none, token, relaxed)) {
        remove_object(object_name(token));
    }
    return {};
}

Result<std::unique_ptr<Pool>> Segment::open(u32 number, SharedObject::Mode mode) const {
    const Geometry& geometry = geometries_[number];
    const u64 token = records_[number].token.load(relaxed);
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
    FLOE_TRY((*object)->map(geometry.extent(geometry.count())));
    return std::make_unique<Pool>(number, geometry, records_[number], std::move(*object));
}

Result<void> Segment::commit_all(const Pool& pool) const {
    const Geometry& geometry = pool.geometry();
    if (pool.record().whole.load(acquire) != 0) return {};
    const int reason = pool.object().commit(0, geometry.extent(geometry.count()));
    if (reason == 0) {
        pool.record().whole.store(1, release);  // Pairs with all who then use any chunk.
        return {};
    }
    if (reason != ENOSPC && reason != ENOMEM) {
        return object_error("commit", pool.object().name(), reason);
    }
    return Error(Errc::out_of_memory,
                 concat("segment '", name(), "' needs ", geometry.extent(geometry.count()),
                        " bytes for its ", geometry.count(), " chunks of ", geometry.size(),
                        " bytes, and ", backend::directory,
                        " has no room for them; enlarge it, lower the count, or set commit = "
                        "\"lazy\""));
}

}  // namespace floe::detail
