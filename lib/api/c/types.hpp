#pragma once

// Between C's trees of `floe_type` and the library's descriptions.

#include <optional>
#include <vector>

#include "floe/floe.h"
#include "floe/type.hpp"

namespace floe::detail::c {

/// `header` may be null. Fails with `invalid_argument`, and names the field at fault.
Result<SampleType> to_sample_type(const floe_type& payload, const floe_type* header);

/// A type as C sees it.
class TypeTree {
public:
    TypeTree(const TypeInfo& type, bool is_slice);
    TypeTree(const TypeTree&) = delete;
    TypeTree& operator=(const TypeTree&) = delete;

    const floe_type* root() const noexcept { return &types_.back(); }

private:
    Description description_;  ///< Holds the names.
    std::vector<floe_type> types_;
    std::vector<std::vector<floe_field>> fields_;
    std::vector<std::vector<floe_enumerator>> enumerators_;
};

}  // namespace floe::detail::c
