#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "floe/log.hpp"
#include "floe/result.hpp"

namespace floe {

/// A pool of equal chunks. A loan uses the smallest pool that fits.
struct PoolConfig {
    /// The upper bounds of `size` and `count`, which start at 1.
    static constexpr std::uint64_t max_size = std::uint64_t{1} << 40;
    static constexpr std::uint64_t max_count = std::uint64_t{1} << 26;

    std::uint64_t size = 0;   ///< Usable bytes in each chunk. A user header above 32 bytes counts.
    std::uint64_t count = 0;  ///< Number of chunks.
};

/// When a segment's memory is taken from the system.
enum class Commit : std::uint8_t {
    eager,  ///< All of it at join, so a shortage shows at start and no page fault comes later.
    lazy,   ///< Each chunk when it is needed. On Linux, memory that is idle for 10 s goes back.
};

/// A set of pools with one set of access rights.
struct SegmentConfig {
    static constexpr std::size_t max_name_length = 64;  ///< For groups too.
    static constexpr std::size_t max_pools = 63;        ///< Of different sizes.

    /// Unique. Empty: "default" if no other is unnamed or has that name, else its writer's name if
    /// that is free, else "segment<N>".
    std::string name;
    std::string reader;  ///< The POSIX group, by name or number, that may only subscribe.
    std::string writer;  ///< The POSIX group that may publish too. Empty: `Config::group`.
    Commit commit = Commit::eager;
    std::vector<PoolConfig> pools;  ///< At least one, in any order. Equal sizes are merged.
    bool lock = false;  ///< Whether each participant locks it in memory. It must be eager.
};

/// The sizes of the registry's parts. Past one, joining or making an endpoint fails with
/// `limit_reached`. The counts are at least 1.
struct Limits {
    static constexpr std::uint32_t max_entries = 65535;   ///< For the first three.
    static constexpr std::uint32_t max_per_topic = 4096;  ///< For the next two.
    static constexpr std::uint32_t max_registry_mib = 4095;

    std::uint32_t participants = 512;
    /// A notifier takes one too, and a client two.
    std::uint32_t publishers = 2048;
    /// Every other receiving endpoint takes one too, as do a client, a wait set, a listener, a
    /// discovery and a subscriber's descriptor.
    std::uint32_t subscribers = 4096;
    /// Open ones. As many again may have closed with samples unread.
    std::uint32_t publishers_per_topic = 512;
    std::uint32_t subscribers_per_topic = 512;
    /// MiB for the names, types and rings of all endpoints. 0 is the system's default: 512 on
    /// Linux, where only what is used takes memory, 128 with 32 bits, and 4 on QNX.
    std::uint32_t registry_mib = 0;
};

/// Everything that the participants of a domain agree on. Joiners may add chunks, pools and
/// segments to the creator's. The rest holds until the last one leaves.
struct FLOE_API Config {
    /// Past these bounds, or those of its parts, `join` and `load` fail with `bad_config`.
    static constexpr std::size_t max_segments = 100;
    static constexpr std::size_t max_pools = 512;  ///< In all segments together.
    static constexpr std::chrono::milliseconds max_heartbeat{10'000};

    /// The POSIX group that may join. Empty: the segments' groups, else this user only.
    std::string group;
    /// How often each participant shows that it runs, and looks for dead peers. At least 1 ms.
    std::chrono::milliseconds heartbeat{100};
    Limits limits;
    std::vector<SegmentConfig> segments;  ///< Empty: the built-in segment.

    /// One lazy segment, "default", with chunks from 128 bytes to 64 MiB.
    static Config builtin() noexcept;

    /// Reads and checks a TOML file, and creates nothing. Fails with `bad_config`, which names the
    /// line. A near miss of a key is such a fault, and other unknown keys are reported to `log`.
    static Result<Config> load(const std::string& path, const Log& log = {}) noexcept;

    /// The file that `join` reads for `domain` if its options give no configuration: the one that
    /// `FLOE_CONFIG` names, else `/etc/floe/<domain>.toml` if that exists. Empty if there is none.
    static Result<std::string> default_path(const std::string& domain) noexcept;

    /// What joining with this would add to a domain that runs with `running`: segments that list
    /// only the chunks that it lacks. Fails with `config_mismatch`, which names the first
    /// difference that cannot be merged, or with `bad_config`.
    Result<std::vector<SegmentConfig>> additions_to(const Config& running) const noexcept;
};

}  // namespace floe
