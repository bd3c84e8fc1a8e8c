#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <floe/type.hpp>

namespace gateway {

/// Copies only the content of a payload or user header. A chunk is never zeroed, so its padding and
/// the unused room of its containers hold what other topics have left there.
class Scrubber {
public:
    /// A type with no description is all content, and one with a faulty description has none.
    Scrubber(const floe::TypeInfo& type, bool is_slice);

    /// Whether a plain copy would do.
    bool is_all_content() const { return plans_.back().is_all_content; }

    /// `to` holds zeros. `from` may hold anything, and may change meanwhile. A part that does not
    /// lie within it is made empty.
    void copy(const std::byte* from, std::byte* to, std::size_t size) const;

private:
    /// Some bytes of a struct that are all content, or one field that is not.
    struct Step {
        std::uint64_t offset;
        std::uint64_t size;
        std::uint32_t shape;
        bool is_all_content;
    };

    struct Plan {
        bool is_all_content = true;
        std::vector<Step> steps;
        bool is_optional =
            false;  ///< Whether its first field is content only if its second is set.
    };

    struct Job {
        const std::byte* from;
        std::byte* to;
        std::uint64_t size;
        /// What parts may still take. Without this bound, parts that overlap could make it endless.
        std::uint64_t unvisited;

        void copy(std::uint64_t offset, std::uint64_t bytes) const;
    };

    Plan plan_for(const floe::Shape& shape) const;
    void copy_elements(Job& job, std::uint32_t index, std::uint64_t offset,
                       std::uint64_t count) const;
    void copy_value(Job& job, std::uint32_t index, std::uint64_t offset) const;

    floe::Description description_;
    std::vector<Plan> plans_;  ///< One for each shape.
    bool is_slice_;
};

}  // namespace gateway
