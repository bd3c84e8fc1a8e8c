#include "value_input.hpp"

#include <cmath>
#include <cstring>
#include <iostream>
#include <iterator>
#include <limits>
#include <set>
#include <stdexcept>

#include "field_path.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools {
namespace {

using Input = nlohmann::json;

/// For a message, so that it stays short.
std::string brief(const Input& value) {
    constexpr std::size_t longest = 60;
    if (value.is_structured()) return value.is_array() ? "a list" : "an object";
    const std::string text = value.dump();
    return text.size() <= longest ? text : text.substr(0, longest) + "...";
}

/// An integer of either sign.
struct Whole {
    bool is_negative;
    std::uint64_t bits;  ///< In two's complement.
};

std::optional<Whole> as_whole(const Input& value) {
    if (value.is_number_unsigned()) return Whole{false, value.get<std::uint64_t>()};
    // Up to here a number such as 1e6 or 2.0 is exact.
    constexpr double exact = 9'007'199'254'740'991;
    const bool is_whole = value.is_number_float() && std::abs(value.get<double>()) <= exact &&
                          value.get<double>() == std::trunc(value.get<double>());
    if (!value.is_number_integer() && !is_whole) return std::nullopt;
    const auto number = value.get<std::int64_t>();
    return Whole{number < 0, static_cast<std::uint64_t>(number)};
}

class PayloadWriter {
public:
    explicit PayloadWriter(floe::Description description) : description_(std::move(description)) {}

    std::string write(const Input& value, bool is_slice) {
        if (!is_slice) {
            extend(1, description_.root());
            put(value, description_.root(), 0);
            return std::move(bytes_);
        }
        floe::Shape slice{floe::Kind::vector};
        slice.element = static_cast<std::uint32_t>(description_.shapes.size() - 1);
        extend(count_of(value, slice), description_.root());
        put_elements(value, slice, 0);
        return std::move(bytes_);
    }

private:
    [[noreturn]] void refuse(const floe::Shape& shape, const std::string& given,
                             const std::string& wanted) const {
        const std::string spelled = shape.size != 0 ? description_.spell(shape) : "a slice";
        throw std::runtime_error(concat(subject_of(path_), " is ", spelled, ", and cannot take ",
                                        given, "; give ", wanted));
    }

    /// Adds room for the elements at the end, and returns where that starts.
    std::uint64_t extend(std::uint64_t count, const floe::Shape& element) {
        const std::uint64_t start =
            (bytes_.size() + element.alignment - 1) / element.alignment * element.alignment;
        if (start > floe::max_variable_size ||
            count > (floe::max_variable_size - start) / element.size) {
            throw std::runtime_error(subject_of(path_) +
                                     " makes the payload 4 GiB or more; send less");
        }
        bytes_.resize(static_cast<std::size_t>(start + count * element.size));
        return start;
    }

    void copy(std::uint64_t at, std::string_view bytes) {
        bytes.copy(bytes_.data() + at, bytes.size());
    }

    template <class T>
    void store(std::uint64_t at, T value) {
        std::memcpy(bytes_.data() + at, &value, sizeof value);
    }

    void put(const Input& value, const floe::Shape& shape, std::uint64_t at) {
        switch (shape.kind) {
            case floe::Kind::opaque: return put_opaque(value, shape, at);
            case floe::Kind::boolean:
                if (!value.is_boolean()) refuse(shape, brief(value), "true or false");
                return store(at, value.get<bool>());
            case floe::Kind::character:
                if (value.is_number()) return put_integer(value, shape, shape, at);
                if (!value.is_string() || value.get_ref<const std::string&>().size() > 1) {
                    refuse(shape, brief(value), "a string of one byte");
                }
                return copy(at, value.get_ref<const std::string&>());
            case floe::Kind::signed_integer:
            case floe::Kind::unsigned_integer: return put_integer(value, shape, shape, at);
            case floe::Kind::floating: return put_floating(value, shape, at);
            case floe::Kind::enumeration: return put_enum(value, shape, at);
            case floe::Kind::structure: return put_fields(value, shape, at);
            default: return put_sequence(value, shape, at);
        }
    }

    void put_opaque(const Input& value, const floe::Shape& shape, std::uint64_t at) {
        const auto bytes = value.is_string() ? from_hex(value.get<std::string>()) : std::nullopt;
        if (!bytes || bytes->size() != shape.size) {
            refuse(shape, brief(value), concat("a string of ", 2 * shape.size, " hex digits"));
        }
        copy(at, *bytes);
    }

    void put_integer(const Input& value, const floe::Shape& shown, const floe::Shape& number,
                     std::uint64_t at) {
        const bool is_signed = number.kind == floe::Kind::signed_integer;
        const std::uint64_t most =
            ~std::uint64_t{0} >> (64 - 8 * number.size + (is_signed ? 1 : 0));
        const auto whole = as_whole(value);
        if (!whole ||
            (whole->is_negative ? !is_signed || ~whole->bits > most : whole->bits > most)) {
            refuse(shown, brief(value),
                   concat("a whole number from ", is_signed ? static_cast<std::int64_t>(~most) : 0,
                          " to ", most));
        }
        switch (number.size) {
            case 1: return store(at, static_cast<std::uint8_t>(whole->bits));
            case 2: return store(at, static_cast<std::uint16_t>(whole->bits));
            case 4: return store(at, static_cast<std::uint32_t>(whole->bits));
            default: return store(at, whole->bits);
        }
    }

    void put_floating(const Input& value, const floe::Shape& shape, std::uint64_t at) {
        constexpr double infinity = std::numeric_limits<double>::infinity();
        double number = std::nan("");
        if (value.is_number()) {
            number = value.get<double>();
        } else if (value == "Infinity" || value == "-Infinity") {
            number = value == "Infinity" ? infinity : -infinity;
        } else if (value != "NaN") {
            refuse(shape, brief(value), R"(a number, "NaN", "Infinity" or "-Infinity")");
        }
        if (shape.size == sizeof(double)) return store(at, number);
        constexpr double rounds_to_infinity = 0x1.ffffffp127;
        if (std::isfinite(number) && std::abs(number) >= rounds_to_infinity) {
            refuse(shape, brief(value), "a number from -3.4e38 to 3.4e38");
        }
        if (number != 0 && static_cast<float>(number) == 0)
            refuse(shape, brief(value), "0, or a number of at least 1.4e-45");
        store(at, static_cast<float>(number));
    }

    void put_enum(const Input& value, const floe::Shape& shape, std::uint64_t at) {
        const floe::Shape& number = description_.shapes[shape.element];
        if (!value.is_string()) return put_integer(value, shape, number, at);
        std::vector<std::string> names;
        for (const floe::Enumerator& one : shape.enumerators) {
            if (value == one.name) return put_integer(one.value, shape, number, at);
            names.push_back(quote(one.name));
        }
        refuse(shape, brief(value),
               concat("a number", names.empty() ? "" : ", or one of ", listed(names, 32)));
    }

    void put_fields(const Input& value, const floe::Shape& shape, std::uint64_t at) {
        if (!value.is_object()) refuse(shape, brief(value), "an object of its fields");
        const std::string owner = path_;
        std::set<std::size_t> given;
        for (const auto& item : value.items()) {
            const auto index = find_field(shape, item.key());
            if (!index) throw std::runtime_error(no_such_field(owner, shape, item.key()));
            path_ = path_to(owner, floe::field_name(shape, *index));
            if (!given.insert(*index).second)
                throw std::runtime_error(path_ + " is given twice; drop one");
            const floe::Field& field = shape.fields[*index];
            put(item.value(), description_.shapes[field.shape], at + field.offset);
        }
        path_ = owner;
    }

    bool is_text(const floe::Shape& sequence) const {
        return description_.shapes[sequence.element].kind == floe::Kind::character;
    }

    std::uint64_t count_of(const Input& value, const floe::Shape& sequence) const {
        if (!value.is_array() && !(is_text(sequence) && value.is_string())) {
            refuse(sequence, brief(value), is_text(sequence) ? "a string" : "a list");
        }
        return value.is_string() ? value.get_ref<const std::string&>().size() : value.size();
    }

    void put_sequence(const Input& value, const floe::Shape& shape, std::uint64_t at) {
        const std::uint64_t count = count_of(value, shape);
        const auto length = static_cast<std::uint32_t>(count);
        if (shape.is_part()) {
            if (count == 0) return;
            const std::uint64_t start = extend(count, description_.shapes[shape.element]);
            store(at, floe::Part{static_cast<std::uint32_t>(start), length, length});
            return put_elements(value, shape, start);
        }
        if (count > shape.length) {
            refuse(shape, counted(count, is_text(shape) ? "byte" : "element"),
                   concat("at most ", shape.length));
        }
        if (shape.kind != floe::Kind::array) store(at, length);
        put_elements(value, shape, at + description_.elements_offset(shape));
    }

    void put_elements(const Input& value, const floe::Shape& sequence, std::uint64_t at) {
        if (value.is_string()) return copy(at, value.get_ref<const std::string&>());
        const floe::Shape& element = description_.shapes[sequence.element];
        const std::size_t length = path_.size();
        for (std::size_t index = 0; index < value.size(); ++index, path_.resize(length)) {
            path_ += '[' + std::to_string(index) + ']';
            put(value[index], element, at + index * element.size);
        }
    }

    floe::Description description_;
    std::string bytes_;
    std::string path_;  ///< To what is being written.
};

}  // namespace

Input parse_json_argument(const std::string& argument) {
    const std::string text =
        argument != "-" ? argument : std::string(std::istreambuf_iterator<char>(std::cin), {});
    // The parser itself would keep the last of two values, and say nothing.
    std::vector<std::set<std::string>> keys;
    const auto check_keys = [&](int /*depth*/, Input::parse_event_t event, const Input& parsed) {
        if (event == Input::parse_event_t::object_start) keys.emplace_back();
        if (event == Input::parse_event_t::object_end) keys.pop_back();
        if (event == Input::parse_event_t::key &&
            !keys.back().insert(parsed.get<std::string>()).second) {
            throw std::invalid_argument(
                concat("the value gives ", brief(parsed), " twice; drop one"));
        }
        return true;
    };
    try {
        return Input::parse(text, check_keys);
    } catch (const Input::exception& error) {
        constexpr std::size_t longest = 300;
        const std::string_view why = error.what();  // It starts with an id in brackets.
        throw std::invalid_argument(concat("the value is not JSON, such as '{\"speed\": 13.9}': ",
                                           why.substr(why.find("] ") + 2, longest)));
    }
}

std::string bytes_from_json(const Input& value, floe::Description type, bool is_slice) {
    return PayloadWriter(std::move(type)).write(value, is_slice);
}

}  // namespace tools
