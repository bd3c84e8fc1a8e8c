#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <floe/id.hpp>

namespace gateway {

/// A random number that is not 0.
std::uint64_t random_identity();

/// How far each remote publisher's samples have been published on this host. It is a mapped file,
/// so it outlives a killed gateway, and its lock keeps a second gateway out.
class Ledger {
public:
    static constexpr std::size_t capacity = 4096;

    struct Entry {
        std::uint64_t host;  ///< 0 if the entry is free.
        std::uint64_t topic;
        floe::Id publisher;
        floe::Id witness;  ///< The youngest local subscriber that may have seen its samples.
        std::uint64_t claimed;
        /// Twice the next sequence, plus one while the sample before it is being published. 0
        /// before the first. One word, so that a kill leaves no half of an update.
        std::atomic<std::uint64_t> position;
    };
    /// An entry is not reused while its claim exists. The ledger must outlive it.
    using Claim = std::shared_ptr<Entry>;

    /// Creates the file if there is none. Throws if it cannot be used.
    explicit Ledger(const std::string& path);
    Ledger(const Ledger&) = delete;
    Ledger& operator=(const Ledger&) = delete;
    ~Ledger();

    /// The name of this host among gateways.
    std::uint64_t host() const;

    /// The publisher's entry, else a fresh one in place of the oldest. Null if all are claimed.
    Claim claim(std::uint64_t host, const std::string& topic, floe::Id publisher);
    /// The youngest witness of that host's publishers on the topic, or 0.
    floe::Id witness(std::uint64_t host, const std::string& topic) const;
    void forget_witnesses_after(floe::Id youngest);
    /// None of these entries may be claimed.
    void forget(std::uint64_t host, const std::string& topic);

private:
    struct File;
    void map(const std::string& path);

    int descriptor_;
    File* file_ = nullptr;
    std::vector<bool> in_use_ = std::vector<bool>(capacity);
};

}  // namespace gateway
