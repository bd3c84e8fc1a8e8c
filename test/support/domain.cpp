#include "support/domain.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <numeric>

#include "platform/backend.hpp"
#include "platform/objects.hpp"
#include "platform/process.hpp"

namespace floe::test {

bool linux_backend() {
    return std::string_view(detail::backend::name) == "linux";
}

Config pools(std::vector<PoolConfig> sizes, std::chrono::milliseconds heartbeat) {
    Config config;
    config.heartbeat = heartbeat;
    config.segments.emplace_back().pools = std::move(sizes);
    return config;
}

TestDomain::TestDomain(std::optional<Config> config) {
    options.domain = "test-" + std::to_string(detail::unique_number() | 1ULL << 63).substr(0, 12);
    options.config = std::move(config);
    options.registry_timeout = patience;
}

TestDomain::~TestDomain() {
    for (const std::string& path : files()) {
        if (std::uncaught_exceptions() == 0) FAIL_CHECK("left behind: " << path);
        std::remove(path.c_str());
    }
}

std::vector<std::string> TestDomain::files() const {
    std::vector<std::string> paths;
    for (const std::string& object : detail::list_objects("floe." + name())) {
        paths.push_back(detail::path_of(object));
    }
    return paths;
}

std::uint64_t TestDomain::resident_bytes() const {
    std::uint64_t bytes = 0;
    for (const std::string& path : files()) {
        struct stat status {};
        if (stat(path.c_str(), &status) == 0)
            bytes += static_cast<std::uint64_t>(status.st_blocks) * 512;
    }
    return bytes;
}

std::uint64_t chunks_used(const Participant& observer) {
    std::uint64_t used = 0;
    for (const SegmentInfo& segment : observer.snapshot().value().segments) {
        for (const PoolInfo& pool : segment.pools) used += pool.used.value();
    }
    return used;
}

std::optional<Liveness> state_of(const Snapshot& snapshot, const std::string& name) {
    for (const ParticipantInfo& participant : snapshot.participants) {
        if (participant.name == name) return participant.state;
    }
    return std::nullopt;
}

std::size_t count_loanable(const Participant& participant, std::size_t bytes,
                           const std::string& segment) {
    verify(bytes > max_copied_size);
    PublisherOptions options;
    options.segment = segment;
    options.max_loans = max_handles;
    auto publisher = participant.publisher<std::byte[]>("count_loanable", options).value();
    std::vector<Loan<std::byte[]>> loans;
    for (;;) {
        auto loan = publisher.loan(bytes);
        if (!loan) {
            verify_error(loan, Errc::pool_exhausted);
            return loans.size();
        }
        std::memset(loan->data(), 0xee, bytes);  // So that a wrongly shared chunk shows.
        loans.push_back(std::move(*loan));
    }
}

std::vector<int> range(int from, int to) {
    std::vector<int> values(static_cast<std::size_t>(to - from));
    std::iota(values.begin(), values.end(), from);
    return values;
}

}  // namespace floe::test
