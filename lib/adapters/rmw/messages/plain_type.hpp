#pragma once

#include <optional>
#include <string>
#include <vector>

#include <floe/type.hpp>

#include "messages/message_type.hpp"

namespace floe::ros {

/// A message with no string and no sequence. It is the same struct in C and in C++, and is sent as
/// it lies in memory, so that it can be loaned.
class PlainType {
public:
    /// None for any other message, and for one with more fields than floe can describe.
    static std::optional<PlainType> of(const MessageType& type);

    const SampleType& sample_type() const { return sample_type_; }

    /// Whether each `bool` in it is 0 or 1. No other field can be wrong.
    bool is_valid(const std::byte* message) const;
    /// Makes it so. C's initialisation leaves a `bool` with no default as it finds it.
    void make_valid(std::byte* message) const;

    /// Gives a loan its default values. It leaves out each long array whose default is zeros, so
    /// that the time does not depend on the size.
    void initialise(std::byte* message);

private:
    struct Range {
        std::size_t offset;
        std::size_t size;
    };
    struct Defaults {
        std::size_t offset;
        std::string bytes;
    };

    explicit PlainType(const MessageType& type) : type_(type) {}

    /// Returns whether it has found a `bool`.
    template <class Members>
    bool survey(const Members& members, std::size_t offset);
    void find_defaults();

    MessageType type_;
    SampleType sample_type_;
    std::vector<Range> flags_;        ///< Each run of `bool`s.
    std::vector<Range> long_arrays_;  ///< Those with no `bool`, in order.
    std::vector<Defaults> defaults_;  ///< Found at the first loan.
};

}  // namespace floe::ros
