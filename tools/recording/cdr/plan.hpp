#pragma once

// How the CDR of a recorded type becomes a sample of today's type. Fields are matched by name.

#include <deque>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>

#include <nlohmann/json.hpp>

#include "cdr/layout.hpp"

namespace tools::recording::cdr {

/// Values that the user gives, by the path of their field, such as "wheels.grip". The empty path is
/// the whole.
using Settings = std::map<std::string, nlohmann::json>;

/// A field that is missing, or a type or value that cannot be converted.
struct Unconvertible : std::runtime_error {
    Unconvertible(std::string field, const std::string& why)
        : runtime_error(why), path(std::move(field)) {}

    std::string path;  ///< As in `Settings`.
};

/// What to do with one recorded value.
struct Step {
    /// One field of a recorded struct.
    struct Member {
        const Step* step;
        std::uint64_t offset;  ///< In today's struct.
        std::string name;      ///< There.
    };

    /// One of today's fields that gets the user's value.
    struct Given {
        const Step* step;
        std::uint64_t offset;
        std::string cdr;
    };

    const floe::Shape* from = nullptr;
    const floe::Shape* to = nullptr;  ///< Null to skip the value.
    /// As `Layout::block_alignment`, if the value can be copied or skipped in one go.
    std::uint32_t block_alignment = 0;

    std::vector<Member> members{};
    std::vector<Given> given{};
    /// Of a sequence. For an enum or a number: between the numbers themselves.
    const Step* element = nullptr;
    std::uint64_t elements_offset = 0;  ///< In today's sequence.
    /// Where enumerators have moved or gone: today's value for each recorded one.
    std::map<std::int64_t, std::optional<std::int64_t>> enumerators{};
};

class Plan {
public:
    /// `from` is none for a user header that was not recorded. Throws `Unconvertible`.
    Plan(std::optional<Layout> from, Layout to, const Settings& settings);
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;

    /// For a slice, that of each element.
    const Step& root() const { return *root_; }
    const Layout& target() const { return to_; }
    bool has_fixed_size() const { return has_fixed_size_; }
    bool reads_slice() const { return from_.is_slice(); }

private:
    struct Planner;

    Layout from_;
    Layout to_;
    bool has_fixed_size_;
    std::deque<Step> steps_;
    const Step* root_ = nullptr;
};

}  // namespace tools::recording::cdr
