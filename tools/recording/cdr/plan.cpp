#include "cdr/plan.hpp"

#include <algorithm>
#include <set>

#include "cdr/encoder.hpp"
#include "field_path.hpp"
#include "text.hpp"
#include "value_input.hpp"

namespace tools::recording::cdr {
namespace {

using floe::Kind;
using floe::Shape;

/// The field's name as it is matched, or empty if it has none.
std::string_view matched_name(const Shape& structure, std::size_t index) {
    std::string_view name = structure.fields[index].name;
    if (!name.empty() && name.back() == '_') name.remove_suffix(1);
    return name;
}

/// As for endpoints, "f0", "f1" and so on stand for any names.
bool lacks_names(const Shape& structure) {
    for (std::size_t index = 0; index < structure.fields.size(); ++index) {
        if (floe::field_name(structure, index) != concat('f', index)) return false;
    }
    return true;
}

bool is_byte(const Shape& shape) {
    return shape.size == 1 && shape.kind >= Kind::character && shape.kind <= Kind::unsigned_integer;
}

}  // namespace

struct Plan::Planner {
    Plan& plan;
    const Settings& settings;
    std::set<std::string> applied{};
    /// A type may use one struct very often, so steps that no setting touches are shared.
    std::map<std::pair<const Shape*, const Shape*>, const Step*> shared{};

    const Step* start(bool was_recorded) {
        const Layout& from = plan.from_;
        const Shape& to = plan.to_.root();
        const Step* root = nullptr;
        if (settings.count("") != 0 && !plan.to_.is_slice() && !from.is_slice()) {
            Step& whole = plan.steps_.emplace_back(*step(from, from.root(), nullptr, ""));
            whole.given.push_back(give(to, 0, ""));
            whole.block_alignment = 0;
            root = &whole;
        } else if (!was_recorded && to.kind != Kind::structure) {
            throw Unconvertible("", "is not in the recording");
        } else if (from.is_slice() != plan.to_.is_slice()) {
            throw Unconvertible("", from.is_slice()
                                        ? "was recorded as a slice, and is none now"
                                        : "is a slice now, and was not recorded as one");
        } else {
            root = step(from, from.root(), &to, "");
        }
        for (const auto& [path, value] : settings) {
            if (applied.count(path) != 0) continue;
            throw std::invalid_argument(concat("there is no field ", quote(path), " to set"));
        }
        return root;
    }

    bool has_setting_within(const std::string& path) const {
        const std::string start = path.empty() ? "" : path + '.';
        const auto next = settings.lower_bound(start);
        return next != settings.end() && next->first.compare(0, start.size(), start) == 0;
    }

    /// `source` is the layout that `from` belongs to. For a given value that is today's.
    const Step* step(const Layout& source, const Shape& from, const Shape* to,
                     const std::string& path) {
        const bool is_plain = to == nullptr || to == &from || !has_setting_within(path);
        if (const auto known = shared.find({&from, to}); is_plain && known != shared.end())
            return known->second;
        Step made{&from, to};
        if (to != nullptr && !from.unit.empty() && !to->unit.empty() && from.unit != to->unit) {
            throw Unconvertible(path, concat("was recorded in ", quote(from.unit), ", and is in ",
                                             quote(to->unit), " now"));
        }
        bool is_same = false;
        if (from.kind == Kind::structure) {
            is_same = plan_struct(made, source, path);
        } else if (from.is_sequence()) {
            is_same = plan_sequence(made, source, path);
        } else {
            is_same = to == nullptr || plan_scalar(made, source, path);
        }
        if (to == nullptr || (is_same && from.size == to->size))
            made.block_alignment = source.block_alignment(from);
        const Step* kept = &plan.steps_.emplace_back(std::move(made));
        if (is_plain) shared[{&from, to}] = kept;
        return kept;
    }

    [[noreturn]] void refuse(const Step& made, const Layout& source,
                             const std::string& path) const {
        throw Unconvertible(path, concat("was recorded as ", source.description().spell(*made.from),
                                         ", which cannot be converted to ",
                                         plan.to_.description().spell(*made.to)));
    }

    // Each of the next three returns whether the value's bytes stay as they are.

    bool plan_scalar(Step& made, const Layout& source, const std::string& path) {
        const Shape& from = *made.from;
        const Shape& to = *made.to;
        if (!is_number(from) || !is_number(to)) {
            if ((from.kind == to.kind && from.size == to.size) || (is_byte(from) && is_byte(to)))
                return true;
            refuse(made, source, path);
        }
        const Shape& old_number = from.kind == Kind::enumeration ? source.element_of(from) : from;
        const Shape& new_number = to.kind == Kind::enumeration ? plan.to_.element_of(to) : to;
        if (new_number.kind == Kind::floating ? from.kind == Kind::enumeration
                                              : from.kind == Kind::floating)
            refuse(made, source, path);
        made.element = &plan.steps_.emplace_back(Step{&old_number, &new_number});
        if (!to.enumerators.empty()) match_enumerators(made);
        return old_number.kind == new_number.kind && made.enumerators.empty();
    }

    static void match_enumerators(Step& made) {
        const auto& now = made.to->enumerators;
        for (const floe::Enumerator& old : made.from->enumerators) {
            const auto found = std::find_if(now.begin(), now.end(),
                                            [&](const auto& one) { return one.name == old.name; });
            std::optional<std::int64_t>& value = made.enumerators[old.value];
            if (found != now.end()) value = found->value;
        }
        const auto has_stayed = [](const auto& one) { return one.second == one.first; };
        if (std::all_of(made.enumerators.begin(), made.enumerators.end(), has_stayed))
            made.enumerators.clear();
    }

    bool plan_sequence(Step& made, const Layout& source, const std::string& path) {
        const Shape& from = *made.from;
        const Shape& element = source.element_of(from);
        if (made.to == nullptr) {
            made.element = step(source, element, nullptr, path);
            return true;
        }
        const Shape& to = *made.to;
        if (!to.is_sequence()) refuse(made, source, path);
        const Shape& new_element = plan.to_.element_of(to);
        const bool is_text = element.kind == Kind::character && new_element.kind == Kind::character;
        if (from.kind == Kind::array && !to.is_part() && !is_text &&
            (to.kind == Kind::array ? from.length != to.length : from.length > to.length)) {
            refuse(made, source, path);
        }
        made.element = step(source, element, &new_element, path);
        if (!to.is_part()) made.elements_offset = plan.to_.description().elements_offset(to);
        return to.kind == Kind::array && made.element->block_alignment != 0;
    }

    /// Whether both have fields of the same sizes in the same places.
    bool lie_alike(const Layout& source, const Shape& from, const Shape& to) const {
        return std::equal(from.fields.begin(), from.fields.end(), to.fields.begin(),
                          to.fields.end(), [&](const floe::Field& a, const floe::Field& b) {
                              return a.offset == b.offset &&
                                     source.shape(a.shape).size == plan.to_.shape(b.shape).size;
                          });
    }

    /// The recorded field that today's with this index comes from.
    std::optional<std::size_t> origin_of(const Shape& from, const Shape& to, std::size_t index,
                                         bool are_alike, bool have_names) const {
        const std::string_view name = matched_name(to, index);
        if (are_alike && (!have_names || from.fields[index].name == to.fields[index].name))
            return index;
        for (std::size_t at = 0; have_names && !name.empty() && at < from.fields.size(); ++at) {
            if (matched_name(from, at) == name) return at;
        }
        // Such as a bit-field, which has a name only from the macro.
        if (are_alike && (name.empty() || from.fields[index].name.empty())) return index;
        return std::nullopt;
    }

    bool plan_struct(Step& made, const Layout& source, const std::string& path) {
        const Shape& from = *made.from;
        made.members.resize(from.fields.size());
        if (made.to != nullptr) match_fields(made, source, path);
        bool is_same = made.given.empty();
        for (std::size_t index = 0; index < from.fields.size(); ++index) {
            Step::Member& member = made.members[index];
            if (member.step == nullptr)
                member.step = step(source, source.shape(from.fields[index].shape), nullptr, path);
            is_same = is_same && member.step->to != nullptr && member.step->block_alignment != 0 &&
                      member.offset == from.fields[index].offset;
        }
        return is_same;
    }

    void match_fields(Step& made, const Layout& source, const std::string& path) {
        const Shape& from = *made.from;
        const Shape& to = *made.to;
        if (to.kind != Kind::structure) refuse(made, source, path);
        const bool are_alike = lie_alike(source, from, to);
        const bool have_names = from.fields.empty() || (!lacks_names(from) && !lacks_names(to));
        for (std::size_t index = 0; index < to.fields.size(); ++index) {
            const floe::Field& field = to.fields[index];
            const Shape& shape = plan.to_.shape(field.shape);
            const std::string name = floe::field_name(to, index);
            const std::string inner = path_to(path, name);
            if (&from != &to && settings.count(inner) != 0) {
                made.given.push_back(give(shape, field.offset, inner));
                continue;
            }
            const auto origin = origin_of(from, to, index, are_alike, have_names);
            if (origin && made.members[*origin].step == nullptr) {
                const Shape& old = source.shape(from.fields[*origin].shape);
                made.members[*origin] = {step(source, old, &shape, inner), field.offset, name};
            } else if (have_names) {
                throw Unconvertible(inner, "is not in the recording");
            } else {
                throw Unconvertible(
                    inner, concat("cannot be found: its struct has changed, and ",
                                  lacks_names(from) ? "was recorded with" : "has",
                                  " no names for its fields, which FLOE_FIELDS would give"));
            }
        }
    }

    Step::Given give(const Shape& shape, std::uint64_t offset, const std::string& path) {
        applied.insert(path);
        const auto& shapes = plan.to_.description().shapes;
        const Layout own({{shapes.data(), &shape + 1}});
        Buffer cdr;
        try {
            encode(own, bytes_from_json(settings.at(path), own.description(), false), cdr);
        } catch (const std::runtime_error& error) {
            throw std::invalid_argument(concat("cannot set ", quote(path), ": ", error.what()));
        }
        return {step(plan.to_, shape, &shape, path), offset, std::string(cdr.view())};
    }
};

Plan::Plan(std::optional<Layout> from, Layout to, const Settings& settings)
    : from_(from ? std::move(*from) : Layout({{{Kind::structure, 1}}})),
      to_(std::move(to)),
      has_fixed_size_(!to_.is_slice() && !to_.description().has_parts()) {
    root_ = Planner{*this, settings}.start(from.has_value());
}

}  // namespace tools::recording::cdr
