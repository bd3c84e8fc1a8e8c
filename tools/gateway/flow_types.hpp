#pragma once

// A frame names its type by a digest. The type itself goes ahead of the first frame that needs it,
// in a frame of its own that has no number. A receiver that lacks one asks for a resend, after
// which the sender starts afresh.

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include <floe/type.hpp>

namespace gateway {

struct FlowType {
    std::uint64_t digest = 0;  ///< Of all that the type says.
    floe::SampleType sample;
};
using SharedType = std::shared_ptr<const FlowType>;

SharedType share(floe::SampleType type);

/// How many types the two ends of a flow remember. Its publishers' types match, but may differ in
/// what they know.
inline constexpr std::size_t most_flow_types = 8;

/// The types that a sender has sent.
class SentTypes {
public:
    /// True if the type has to be sent now.
    bool add(const FlowType& type);
    void clear() { digests_.clear(); }

private:
    std::vector<std::uint64_t> digests_;
};

/// The types that a receiver has got.
class ReceivedTypes {
public:
    /// It is not kept if all the others are in use, so that their memory stays bounded.
    void add(SharedType type);
    /// Null if it is not known.
    SharedType find(std::uint64_t digest) const;

private:
    std::deque<SharedType> types_;  ///< The oldest first.
};

}  // namespace gateway
