// Whether two types match, and if not, where they first differ.

#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "floe/type.hpp"
#include "types/checking.hpp"
#include "types/coding.hpp"
#include "types/naming.hpp"

namespace floe {
namespace detail {
namespace {

/// "<subject> is <a> at one side and <b> at the other".
struct Difference {
    std::string subject;
    std::string a;
    std::string b;
};

/// Whether both are known, and differ.
bool disagree(std::string_view a, std::string_view b) {
    return !a.empty() && !b.empty() && a != b;
}

/// A last underscore marks a private member or avoids a keyword, and does not count.
std::string_view significant_name(const Field& field) {
    std::string_view name = field.name;
    if (name.size() > 1 && name.back() == '_') name.remove_suffix(1);
    return name;
}

/// A declaration made from a description with no names calls the field at index 2 "f2". That agrees
/// with any real name, but not with "f3".
bool names_disagree(const Shape& a, std::size_t in_a, const Shape& b, std::size_t in_b) {
    const std::string_view of_a = significant_name(a.fields[in_a]);
    const std::string_view of_b = significant_name(b.fields[in_b]);
    const auto is_numbered = [](std::string_view name) {
        return name.size() > 1 && name[0] == 'f' &&
               name.find_first_not_of("0123456789", 1) == std::string_view::npos;
    };
    if (!disagree(of_a, of_b)) return false;
    if (is_numbered(of_a) && is_numbered(of_b)) return true;
    return of_a != concat("f", in_a) && of_b != concat("f", in_b);
}

/// Walks two checked descriptions side by side. Each step returns true once it has found a
/// difference.
class Comparison {
public:
    Difference found;

    Comparison(const Description& a, const Description& b, std::string root)
        : a_(a), b_(b), root_(std::move(root)) {}

    bool shapes(const Shape& a, const Shape& b) {
        // One compiler or standard may see into a class that another cannot.
        const auto is_class = [](const Shape& one) {
            return one.kind == Kind::opaque || one.kind == Kind::structure;
        };
        const bool is_unseen = a.kind != b.kind && is_class(a) && is_class(b);
        if (!is_unseen && (a.kind != b.kind || a.length != b.length)) return as_spelled(a, b);
        if (a.kind == Kind::structure && !is_unseen && fields(a, b)) return true;
        if (a.is_sequence() && elements(a, b)) return true;
        if (a.kind == Kind::enumeration && enumerators(a, b)) return true;
        if (disagree(a.unit, b.unit))
            return differ(concat("the unit of ", subject()), a.unit, b.unit);
        if (a.size == b.size) return false;
        if (!is_class(a) && !a.is_sequence()) return as_spelled(a, b);
        return differ(subject(), concat(a.size, " bytes"), concat(b.size, " bytes"));
    }

private:
    /// One step from the root: to a field of a struct, or with no struct to an element.
    struct Step {
        const Shape* structure;
        std::size_t field;
    };

    std::string path() const {
        std::string text;
        for (const Step& step : path_) {
            text += step.structure == nullptr
                        ? "[]"
                        : (text.empty() ? "" : ".") + field_name(*step.structure, step.field);
        }
        return text;
    }
    std::string subject() const { return path_.empty() ? root_ : path(); }

    bool differ(std::string subject, std::string a, std::string b) {
        found = {std::move(subject), std::move(a), std::move(b)};
        return true;
    }

    bool as_spelled(const Shape& a, const Shape& b) {
        return differ(subject(), a_.spell(a), b_.spell(b));
    }

    bool elements(const Shape& a, const Shape& b) {
        const Shape& in_a = a_.shapes[a.element];
        const Shape& in_b = b_.shapes[b.element];
        path_.push_back({nullptr, 0});
        if (shapes(in_a, in_b)) return true;
        if (a.is_part() && in_a.alignment != in_b.alignment) {
            return differ(path(), concat("aligned to ", in_a.alignment),
                          concat("aligned to ", in_b.alignment));
        }
        path_.pop_back();
        return false;
    }

    /// Either may have enumerators that the other lacks. But a name must not have two values, nor a
    /// value two names, and two enums with nothing in common are two enums.
    bool enumerators(const Shape& a, const Shape& b) {
        if (a_.shapes[a.element].kind != b_.shapes[b.element].kind) return as_spelled(a, b);
        const std::vector<u64> hashes = hash_names(b.enumerators);
        bool share_a_name = false;
        for (const Enumerator& one : a.enumerators) {
            const auto at = std::find(hashes.begin(), hashes.end(), stable_hash(one.name));
            if (at == hashes.end()) {
                const auto has_value = [&](const Enumerator& other) {
                    return other.value == one.value;
                };
                const auto other =
                    std::find_if(b.enumerators.begin(), b.enumerators.end(), has_value);
                if (other == b.enumerators.end()) continue;
                return differ(concat("the value ", one.value, " of ", subject()), one.name,
                              other->name);
            }
            const Enumerator& other = b.enumerators[static_cast<std::size_t>(at - hashes.begin())];
            share_a_name = true;
            if (one.value == other.value) continue;
            return differ(concat("the enumerator ", one.name, " of ", subject()), concat(one.value),
                          concat(other.value));
        }
        if (!share_a_name && !a.enumerators.empty() && !b.enumerators.empty()) {
            return differ(concat("the first enumerator of ", subject()), a.enumerators[0].name,
                          b.enumerators[0].name);
        }
        return false;
    }

    /// The first field from `index` on that is to be compared.
    static std::size_t next_field(const Description& description, const Shape& shape,
                                  std::size_t index) {
        while (index < shape.fields.size() &&
               description.shapes[shape.fields[index].shape].unit == unlisted_unit)
            ++index;
        return index;
    }

    bool fields(const Shape& a, const Shape& b) {
        for (std::size_t i = 0, j = 0;; ++i, ++j, path_.pop_back()) {
            i = next_field(a_, a, i);
            j = next_field(b_, b, j);
            const bool in_a = i < a.fields.size();
            const bool in_b = j < b.fields.size();
            if (!in_a && !in_b) return false;
            if (in_a && in_b && names_disagree(a, i, b, j)) {
                return differ(concat("the field at byte ", a.fields[i].offset,
                                     path_.empty() ? "" : " of ", path()),
                              a.fields[i].name, b.fields[j].name);
            }
            const bool is_named_by_a = in_a && (!in_b || b.fields[j].name.empty());
            path_.push_back(is_named_by_a ? Step{&a, i} : Step{&b, j});
            if (!in_a || !in_b) {
                return differ(path(), in_a ? a_.spell(a_.shapes[a.fields[i].shape]) : "missing",
                              in_b ? b_.spell(b_.shapes[b.fields[j].shape]) : "missing");
            }
            if (shapes(a_.shapes[a.fields[i].shape], b_.shapes[b.fields[j].shape])) return true;
            if (a.fields[i].offset != b.fields[j].offset) {
                return differ(path(), concat("at byte ", a.fields[i].offset),
                              concat("at byte ", b.fields[j].offset));
            }
        }
    }

    const Description& a_;
    const Description& b_;
    std::string root_;
    std::vector<Step> path_;  ///< To the shapes that are being compared.
};

/// `what` is "the payload" or "the user header".
bool find_difference(const TypeInfo& a, const TypeInfo& b, const char* what, Difference& out) {
    const auto differ = [&](std::string subject, std::string in_a, std::string in_b) {
        out = {std::move(subject), std::move(in_a), std::move(in_b)};
        return true;
    };
    Description of_a;
    Description of_b;
    const bool is_described =
        a.description != b.description && !a.description.empty() && !b.description.empty();
    if (is_described || a.name != b.name) {
        const bool is_a_bad =
            !a.description.empty() && read_description(a.description, of_a) != nullptr;
        const bool is_b_bad =
            !b.description.empty() && read_description(b.description, of_b) != nullptr;
        if (is_a_bad || is_b_bad) {
            return differ(concat("the description of ", what), is_a_bad ? "faulty" : "sound",
                          is_b_bad ? "faulty" : "sound");
        }
    }
    const bool names_agree =
        a.name == b.name || (of_a.may_lack_namespaces != of_b.may_lack_namespaces &&
                             (of_a.may_lack_namespaces ? lacks_only_namespaces(a.name, b.name)
                                                       : lacks_only_namespaces(b.name, a.name)));
    const auto is_seen = [](const Description& one) {
        return !one.shapes.empty() && one.root().kind != Kind::opaque;
    };
    const bool goes_by_fields = (a.name == TypeInfo::unnamed || b.name == TypeInfo::unnamed) &&
                                is_seen(of_a) && is_seen(of_b);
    if (!names_agree && !goes_by_fields)
        return differ(what, a.size != 0 ? a.name : "missing", b.size != 0 ? b.name : "missing");
    if (a.version != b.version && !goes_by_fields)
        return differ(concat("the version of ", what), concat(a.version), concat(b.version));
    if (is_described) {
        Comparison comparison(of_a, of_b, what);
        if (comparison.shapes(of_a.root(), of_b.root())) {
            out = std::move(comparison.found);
            return true;
        }
    }
    if (a.size != b.size) return differ(what, concat(a.size, " bytes"), concat(b.size, " bytes"));
    return a.alignment != b.alignment &&
           differ(what, concat("aligned to ", a.alignment), concat("aligned to ", b.alignment));
}

const char* form_of(const SampleType& type) {
    return type.slice ? "a slice" : type.variable ? "a message with parts" : "of fixed size";
}

bool find_difference(const SampleType& a, const SampleType& b, Difference& out) {
    if (find_difference(a.payload, b.payload, "the payload", out)) return true;
    if (a.slice != b.slice || a.variable != b.variable) {
        out = {"the payload", form_of(a), form_of(b)};
    } else if (disagree(a.encoding.name, b.encoding.name)) {
        out = {"the encoding", a.encoding.name, b.encoding.name};
    } else if (disagree(a.encoding.schema_name, b.encoding.schema_name)) {
        out = {"the schema", a.encoding.schema_name, b.encoding.schema_name};
    } else if (!find_difference(a.header, b.header, "the user header", out)) {
        return false;
    } else if (out.subject.find("the user header") == std::string::npos) {
        out.subject += " in the user header";
    }
    return true;
}

}  // namespace
}  // namespace detail

bool operator==(const SampleType& a, const SampleType& b) noexcept try {
    detail::Difference difference;
    return !detail::find_difference(a, b, difference);
} catch (const std::bad_alloc&) {
    return false;
}

std::string first_difference(const SampleType& a, std::string_view at_a, const SampleType& b,
                             std::string_view at_b) noexcept try {
    detail::Difference found;
    if (!detail::find_difference(a, b, found)) return {};
    return detail::concat(found.subject, " is ", found.a, " ", at_a, " and ", found.b, " ", at_b);
} catch (const std::bad_alloc&) {
    return "no memory";
}

}  // namespace floe
