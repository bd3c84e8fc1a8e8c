#include "cdr/decoder.hpp"

#include <cmath>

#include "bytes.hpp"
#include "field_path.hpp"
#include "text.hpp"
#include "units.hpp"

namespace tools::recording::cdr {
namespace {

using floe::Kind;
using floe::Shape;
using std::uint64_t;

/// An integer of either sign.
struct Whole {
    bool is_negative;
    uint64_t bits;  ///< In two's complement.

    uint64_t magnitude() const { return is_negative ? 0 - bits : bits; }
    std::string text() const { return concat(is_negative ? "-" : "", magnitude()); }

    bool fits(const Shape& number) const {
        if (number.kind == Kind::floating) {
            const int digits = number.size == sizeof(float) ? 24 : 53;
            return bits == 0 || magnitude() >> __builtin_ctzll(magnitude()) >> digits == 0;
        }
        const bool is_signed = number.kind == Kind::signed_integer;
        const uint64_t most = ~uint64_t{0} >> (64 - 8 * number.size + (is_signed ? 1 : 0));
        return is_negative ? is_signed && ~bits <= most : bits <= most;
    }
};

/// One pass over one message. With nowhere to write, it only measures.
class Decoder {
public:
    Decoder(const Plan& plan, std::byte* out) : plan_(plan), out_(out) {}

    std::optional<uint64_t> run(std::string_view cdr) {
        if (cdr.substr(0, 2) != header.substr(0, 2) || cdr.size() < header.size())
            return std::nullopt;
        start(cdr);
        const Step& root = plan_.root();
        const Shape& target = plan_.target().root();
        if (plan_.reads_slice()) {
            const uint64_t count = read_count();
            make_room(count, target, root);
            take_elements(root, 0, count);
        } else {
            make_room(1, target, root);
            take(root, 0);
        }
        // Other writers pad a message to four bytes.
        return in_ && in_.rest().size() < 4 ? std::optional(end_) : std::nullopt;
    }

private:
    void start(std::string_view cdr) {
        in_ = Fields(cdr.substr(header.size()));
        size_ = in_.rest().size();
    }

    uint64_t misalignment(uint64_t alignment) const {
        return (in_.rest().size() - size_) & (alignment - 1);
    }
    void align(uint64_t alignment) { in_.bytes(misalignment(alignment)); }

    /// Each element takes a byte at least, which bounds all work by the message's size.
    uint64_t read_count() {
        align(sizeof(std::uint32_t));
        const auto count = in_.number<std::uint32_t>();
        if (count > in_.rest().size()) in_.bytes(count);
        return in_ ? count : 0;
    }

    void write(uint64_t offset, const void* bytes, uint64_t count) {
        if (out_ != nullptr && count != 0)
            std::memcpy(out_ + offset, bytes, static_cast<std::size_t>(count));
    }

    void copy(const Step& step, uint64_t offset, uint64_t count) {
        const std::string_view bytes = in_.bytes(count);
        if (step.to != nullptr) write(offset, bytes.data(), bytes.size());
    }

    /// Adds room at the sample's end, and returns where that starts.
    uint64_t make_room(uint64_t count, const Shape& element, const Step& step) {
        const uint64_t start =
            (end_ + element.alignment - 1) / element.alignment * element.alignment;
        if (start > floe::max_variable_size ||
            count > (floe::max_variable_size - start) / element.size)
            throw Unconvertible("", "would make a sample of 4 GiB or more");
        const uint64_t gap = std::exchange(end_, start + count * element.size);
        const bool is_overwritten = step.to != nullptr && step.block_alignment != 0;
        if (out_ != nullptr)
            std::memset(out_ + gap, 0,
                        static_cast<std::size_t>((is_overwritten ? start : end_) - gap));
        return start;
    }

    void take(const Step& step, uint64_t offset) {
        const Shape& from = *step.from;
        if (is_number(from)) align(from.size);
        if (step.block_alignment != 0 && misalignment(step.block_alignment) == 0)
            return copy(step, offset, from.size);
        if (from.kind == Kind::structure) {
            take_fields(step, offset);
        } else if (from.is_sequence()) {
            take_sequence(step, offset);
        } else if (step.to == nullptr) {
            in_.bytes(from.size);
        } else if (from.kind == Kind::boolean) {
            const bool value = in_.number<char>() != 0;
            write(offset, &value, sizeof value);
        } else {
            take_number(step, offset);
        }
        for (const Step::Given& given : step.given) {
            const std::pair saved(in_, size_);
            start(given.cdr);
            take(*given.step, offset + given.offset);
            std::tie(in_, size_) = saved;
        }
    }

    void take_fields(const Step& step, uint64_t offset) {
        if (step.members.empty()) in_.bytes(1);
        for (const Step::Member& member : step.members) {
            try {
                if (in_) take(*member.step, offset + member.offset);
            } catch (Unconvertible& error) {
                error.path = error.path.empty() ? member.name : path_to(member.name, error.path);
                throw;
            }
        }
    }

    void take_sequence(const Step& step, uint64_t offset) {
        const Shape& from = *step.from;
        const bool has_characters = step.element->from->kind == Kind::character;
        uint64_t count = from.kind == Kind::array ? from.length : read_count();
        uint64_t unused = 0;  // Bytes after the elements.
        if (is_string(from)) {
            unused = std::min<uint64_t>(count, 1);
        } else if (from.kind == Kind::array && has_characters && step.to != nullptr &&
                   step.element->to->kind == Kind::character &&
                   (is_string(*step.to) ||
                    (step.to->kind == Kind::array && step.to->length < count))) {
            unused = count - std::min<uint64_t>(count, in_.rest().find('\0'));
        }
        count -= unused;
        if (from.kind != Kind::array && !from.is_part() && count > from.length)
            in_.bytes(~uint64_t{0});
        if (!in_) return;
        take_elements(*step.element, step.to != nullptr ? place(step, offset, count) : 0, count);
        in_.bytes(unused);
    }

    /// Gives today's sequence its length, and returns where its elements go.
    uint64_t place(const Step& step, uint64_t offset, uint64_t count) {
        const Shape& to = *step.to;
        const Shape& element = *step.element->to;
        const auto length = static_cast<std::uint32_t>(count);
        if (to.is_part()) {
            if (count == 0) return 0;
            const uint64_t start = make_room(count, element, *step.element);
            const floe::Part part{static_cast<std::uint32_t>(start), length, length};
            write(offset, &part, sizeof part);
            return start;
        }
        const bool must_be_full = to.kind == Kind::array && element.kind != Kind::character;
        if (must_be_full ? count != to.length : count > to.length) {
            throw Unconvertible("",
                                concat("has ", counted(count, "element"), " in a sample, and is ",
                                       plan_.target().description().spell(to), " now"));
        }
        if (to.kind != Kind::array) write(offset, &length, sizeof length);
        return offset + step.elements_offset;
    }

    void take_elements(const Step& step, uint64_t offset, uint64_t count) {
        const uint64_t size = step.from->size;
        const bool are_blocks = step.block_alignment != 0 && size % step.block_alignment == 0;
        for (; count != 0 && in_; --count, offset += step.to != nullptr ? step.to->size : 0) {
            if (are_blocks && misalignment(step.block_alignment) == 0)
                return copy(step, offset,
                            count <= in_.rest().size() / size ? count * size : ~uint64_t{0});
            take(step, offset);
        }
    }

    void take_number(const Step& step, uint64_t offset) {
        const Shape& from = *step.element->from;
        const Shape& to = *step.element->to;
        if (from.kind == Kind::floating)
            return put_floating(
                from.size == sizeof(float) ? in_.number<float>() : in_.number<double>(), to,
                offset);

        uint64_t bits = 0;
        in_.bytes(from.size).copy(reinterpret_cast<char*>(&bits), sizeof bits);
        const uint64_t sign =
            from.kind == Kind::signed_integer ? uint64_t{1} << (8 * from.size - 1) : 0;
        Whole whole{(bits & sign) != 0, (bits ^ sign) - sign};
        if (!in_) return;
        if (const auto moved = step.enumerators.find(static_cast<std::int64_t>(whole.bits));
            moved != step.enumerators.end()) {
            if (!moved->second) refuse_enumerator(*step.from, moved->first);
            whole = {*moved->second < 0 && to.kind == Kind::signed_integer,
                     static_cast<uint64_t>(*moved->second)};
        }
        if (!whole.fits(to)) refuse_value(whole.text(), to);
        if (to.kind != Kind::floating) return write(offset, &whole.bits, to.size);
        put_floating(static_cast<double>(whole.magnitude()) * (whole.is_negative ? -1 : 1), to,
                     offset);
    }

    void put_floating(double value, const Shape& to, uint64_t offset) {
        constexpr double rounds_to_infinity = 0x1.ffffffp127;
        if (to.size == sizeof value) return write(offset, &value, sizeof value);
        if (std::isfinite(value) && std::abs(value) >= rounds_to_infinity)
            refuse_value(concat(value), to);
        const auto narrow = static_cast<float>(value);
        write(offset, &narrow, sizeof narrow);
    }

    [[noreturn]] void refuse_value(const std::string& value, const Shape& to) const {
        throw Unconvertible("", concat("is ", value, " in a sample, which does not fit ",
                                       plan_.target().description().spell(to)));
    }

    [[noreturn]] static void refuse_enumerator(const Shape& from, std::int64_t value) {
        const auto old =
            std::find_if(from.enumerators.begin(), from.enumerators.end(),
                         [&](const floe::Enumerator& one) { return one.value == value; });
        throw Unconvertible("",
                            concat("is ", old->name, " in a sample, which its enum no longer has"));
    }

    const Plan& plan_;
    std::byte* out_;
    Fields in_{{}};
    std::size_t size_ = 0;  ///< Of the message, from where alignment counts.
    uint64_t end_ = 0;      ///< Of the sample so far.
};

}  // namespace

std::optional<uint64_t> measure(const Plan& plan, std::string_view cdr) {
    if (plan.has_fixed_size()) return plan.target().root().size;
    return Decoder(plan, nullptr).run(cdr);
}

bool decode(const Plan& plan, std::string_view cdr, std::byte* out) {
    return Decoder(plan, out).run(cdr).has_value();
}

}  // namespace tools::recording::cdr
