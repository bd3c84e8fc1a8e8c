#pragma once

#include <floe/untyped.hpp>

#include "replay/routes.hpp"

namespace tools::recording {

/// Turns the messages of one form into the samples that a topic's subscribers want.
class Conversion {
public:
    /// `wanted` is their type, if they have one. Throws, with the field's name, if that cannot be.
    Conversion(const Form& form, const std::string& topic, const Route& route,
               const std::optional<floe::SampleType>& wanted);

    /// What to publish under.
    floe::SampleType type() const { return changed_type_ ? *changed_type_ : form_.sample_type(); }

    // These two throw at a value that does not fit its field.

    /// In bytes. None if the entry is not of its form.
    std::optional<std::uint64_t> size_of(const Entry& entry) const;
    /// False for the same cause.
    bool fill(const Entry& entry, floe::UntypedLoan& loan) const;

private:
    /// Runs `work`, and words what it finds unconvertible.
    template <class Work>
    auto explaining(bool is_header, Work work) const;

    const Form& form_;
    std::string topic_;
    std::optional<floe::SampleType> changed_type_;
    std::optional<cdr::Plan> payload_;  ///< None if it is published as it was stored.
    std::optional<cdr::Plan> header_;
};

}  // namespace tools::recording
