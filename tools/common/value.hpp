#pragma once

// Reading a sample by its description. The bytes may be anything, and may change meanwhile.

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include <floe/type.hpp>

namespace tools {

/// The type's fields. One with no description is opaque. Throws if the description is faulty.
floe::Description describe(const floe::TypeInfo& type);

class Message;

/// A field or an element in a message, or all of it.
class Value {
public:
    /// The elements of a sequence.
    struct Elements {
        Value operator[](std::uint64_t index) const;
        /// For characters. In an array they end at the first NUL.
        std::string_view text() const;

        Message* message;
        const floe::Shape* sequence;
        std::uint64_t start;
        std::uint64_t count;
    };

    Value(Message& message, const floe::Shape& shape, std::uint64_t offset)
        : message_(&message), shape_(&shape), offset_(offset) {}

    const floe::Shape& shape() const { return *shape_; }
    /// Of a sequence or an enum.
    const floe::Shape& element_shape() const;
    bool is_slice() const;
    bool is_text() const {
        return shape_->is_sequence() && element_shape().kind == floe::Kind::character;
    }

    /// From the start of the message.
    std::uint64_t offset() const { return offset_; }
    std::string_view bytes() const;
    /// Each is for one kind of number.
    std::uint64_t as_unsigned() const;
    std::int64_t as_signed() const;
    double as_exact_floating() const {
        return shape_->size == sizeof(double) ? load<double>() : load<float>();
    }
    /// A float32 gives the double with the fewest digits that stands for it.
    double as_floating() const;
    /// An enum's number, and its name if that is known.
    Value underlying() const { return {*message_, element_shape(), offset_}; }
    std::string enumerator() const;

    Value field(std::size_t index) const;
    /// None for a part that lies outside the message, or that others have used its bytes up for.
    std::optional<Elements> elements() const;

private:
    template <class T>
    T load() const {
        T value;
        std::memcpy(&value, bytes().data(), sizeof value);
        return value;
    }

    Message* message_;
    const floe::Shape* shape_;
    std::uint64_t offset_;
};

/// A payload or a user header.
class Message {
public:
    /// Both arguments must outlive it. Throws if the bytes are too few.
    Message(const floe::Description& description, std::string_view bytes, bool is_slice);
    Message(const Message&) = delete;
    Message& operator=(const Message&) = delete;

    /// Starts a walk, which may visit each part once.
    Value root();

private:
    friend class Value;

    const floe::Description& description_;
    std::string_view bytes_;
    std::optional<floe::Shape> slice_;  ///< As an array.
    /// What parts may still take. Without this bound, parts that overlap could make a walk endless.
    std::uint64_t unvisited_ = 0;
};

}  // namespace tools
