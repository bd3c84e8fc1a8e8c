#pragma once

// A frame names each publisher's type by a digest. The type itself goes ahead of the first frame
// that needs it, in a frame of its own that has no number. Samples whose type the receiver lacks
// are sent again, and then the sender starts afresh with its types too.

#include <cstdint>
#include <deque>
#include <map>
#include <memory>

#include <floe/type.hpp>

namespace gateway {

struct FlowType {
    /// Of all that the type says. The sender chooses it, so nothing's safety may rest on it.
    std::uint64_t digest = 0;
    floe::SampleType sample;
};
using SharedType = std::shared_ptr<const FlowType>;

/// More than the memory of any valid type, and than its bytes in a frame.
inline constexpr std::size_t largest_type =
    2 * floe::Description::max_encoded_size + floe::Encoding::max_schema_size + 8192;

SharedType share(floe::SampleType type);

/// Whether they say exactly the same. Types that merely match may differ in what they know.
bool are_identical(const SharedType& a, const SharedType& b);

/// The last types of a flow. Both ends add the same ones in the same order, so the receiver has all
/// that the sender has.
class TypeTable {
public:
    void add(SharedType type);
    /// Null if it is not there.
    SharedType find(std::uint64_t digest) const;

private:
    std::deque<SharedType> types_;  ///< The oldest first.
    std::size_t bytes_ = 0;
};

/// The receiver's table. Stand-ins and waiting frames keep types that have left it, so it also
/// bounds the memory of those.
class ReceivedTypes {
public:
    /// Past that bound it does nothing.
    void add(const FlowType& type);
    SharedType find(std::uint64_t digest) const { return table_.find(digest); }

    /// As `==` of their samples' types, which it spares decoding them each time.
    bool match(const FlowType& a, const FlowType& b);

private:
    TypeTable table_;
    std::shared_ptr<std::size_t> live_bytes_ = std::make_shared<std::size_t>(0);
    std::map<std::pair<std::uint64_t, std::uint64_t>, bool> matches_;  ///< By digests.
};

}  // namespace gateway
