#pragma once

// Types that are hard to describe. Every compiler and standard must take them, and agree on them.

#include <array>
#include <bitset>
#include <chrono>
#include <complex>
#include <cstdint>
#include <optional>
#include <tuple>

#include <floe/floe.hpp>

namespace specimens {

enum class Gear : std::uint8_t { park, reverse, drive = 5 };
enum class Aliased { first, initial = 0, second };
enum Loose { loose_a, loose_b };
enum class Letter : char { open = '(', comma = ',' };

struct Wheel {
    float slip;
    bool locked;
};

struct Plain {
    std::int64_t time;
    Gear gear;
    Loose loose;
    Letter letter;
    Wheel wheels[4];
    std::array<std::array<double, 2>, 3> matrix;
    char text[5];
    floe::FixedString<7> frame;
    floe::FixedVector<Wheel, 2> spares;
    std::byte raw;
};

struct Huge {
    int number;
    std::uint8_t pixels[1080][1920][3];
    Wheel last;
};

struct Bits {
    std::uint8_t before;
    unsigned low : 3;
    int high : 7;
    bool flag : 1;
    unsigned : 0;
    std::uint16_t whole : 16;
    double after;
};

struct [[gnu::packed]] Packed {
    char tag;
    std::int32_t number;
    double numbers[2];
    std::array<std::uint16_t, 2> pair;
    float last;
};

#pragma pack(push, 2)
struct PragmaPacked {
    char tag;
    std::int64_t number;
};
#pragma pack(pop)

struct Aligned {
    char tag;
    alignas(32) float numbers[2];
};

struct WithUnion {
    int tag;
    union {
        int integer;
        float real;
    } value;
};

struct WithAnonymousUnion {
    int tag;
    union {
        int integer;
        float real;
    };
};

struct AroundAnonymousUnion {
    WithAnonymousUnion first;
    short second;
};

struct Empty {};
struct Stamped {
    std::int64_t time;
};
struct Inherited : Stamped {};
struct Tagged : Empty {
    int number;
    Empty nothing;
    float real;
};
struct Extended : Stamped {
    float speed;
};
struct ListedExtended : Stamped {
    float speed;
};
FLOE_FIELDS(ListedExtended, speed, time);

struct BaseAgain : Stamped {
    Stamped before;
};
FLOE_FIELDS(BaseAgain, time, before);
struct EmptyAgain : Empty {
    Empty nothing;
    int number;
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
struct Flexible {
    int length;
    char rest[];
};
#pragma GCC diagnostic pop

struct EnumBits {
    Gear gear : 8;
    std::max_align_t widest;
};

class Private {
public:
    int get() const { return hidden_; }

private:
    int hidden_ = 0;
};

template <class T>
class Befriending {
    T first_{};
    std::uint8_t second_ = 0;
    friend FLOE_FIELDS(Befriending, first_, second_);
};

/// An aggregate only before C++20.
struct Defaulted {
    Defaulted() = default;
    float x, y;
};

struct Constructed {
    explicit Constructed(int value) : number(value), forgotten(), real() {}
    int number;
    int forgotten[3];
    float real;
};
FLOE_FIELDS(Constructed, number, real);

struct NoDefault {
    short numbers[3];
    Constructed constructed;
    const int fixed;
};

struct Initialised {
    int number;
    Constructed pair[2]{Constructed(1), Constructed(2)};
};

struct Standard {
    std::chrono::milliseconds span;
    std::chrono::steady_clock::time_point time;
    std::optional<int> maybe;
    std::complex<float> complex;
    std::bitset<9> bits;
    Private hidden;
    long double wide;
    wchar_t letter;
    volatile int changing;
    volatile bool flag;
    mutable int cached = 3;
};

#define SPECIMEN_EIGHT(prefix) \
    prefix##0, prefix##1, prefix##2, prefix##3, prefix##4, prefix##5, prefix##6, prefix##7
#define SPECIMEN_64                                                                                \
    SPECIMEN_EIGHT(a), SPECIMEN_EIGHT(b), SPECIMEN_EIGHT(c), SPECIMEN_EIGHT(d), SPECIMEN_EIGHT(e), \
        SPECIMEN_EIGHT(g), SPECIMEN_EIGHT(h), SPECIMEN_EIGHT(i)
struct Wide {
    short SPECIMEN_64;
};
struct TooWide {
    short SPECIMEN_64, more;
};
struct ListedWide {
    short SPECIMEN_64, more;
};
#define SPECIMEN_FIELDS(...) FLOE_FIELDS(__VA_ARGS__)
SPECIMEN_FIELDS(ListedWide, SPECIMEN_64, more);

struct Handle {
    const void* address;
    int number;
};

struct alignas(16) Point {
    float x, y;
};
struct Lane {
    std::uint8_t id;
    floe::Vector<Point> points;
};
struct Scene {
    floe::String frame;
    floe::Vector<Lane> lanes;
    floe::Vector<floe::String> labels;
};

inline namespace v2 {
struct Pose {
    double x;
};
}  // namespace v2

template <class T, int N = 3>
struct Vec {
    T values[static_cast<unsigned>(N)];
};
template <unsigned char N, Gear G = Gear::drive, bool B = true>
struct Lanes {
    float widths[N];
};
template <class Unit = Empty>
struct Measure {
    double value;
};

}  // namespace specimens

template <>
struct floe::TypeTraits<specimens::Handle> {
    static constexpr bool safe_in_place = true;
};

namespace specimens {

/// Calls `use(type)` for each, always in the same order.
template <class Use>
void for_each(Use use) {
    const auto each = [&](auto*... none) {
        (use(floe::sample_type<std::remove_pointer_t<decltype(none)>>()), ...);
    };
    struct Local {
        int number;
    };
    std::apply(each,
               std::tuple<Plain*, Huge*, Bits*, Packed*, PragmaPacked*, Aligned*, WithUnion*,
                          WithAnonymousUnion*, AroundAnonymousUnion*, Empty*, Inherited*, Tagged*,
                          Extended*, ListedExtended*, BaseAgain*, EmptyAgain*, Flexible*, EnumBits*,
                          Initialised*, Private*, Befriending<double>*, Defaulted*, Constructed*,
                          NoDefault*, Standard*, Wide*, TooWide*, ListedWide*, Handle*, Scene*,
                          Local*, Pose*, Vec<float>*, Vec<Pose, 2>*, Lanes<4>*, Measure<>*,
                          std::chrono::steady_clock::time_point*, std::array<float, 3>*, Gear*,
                          Aliased*, floe::FixedString<3>*, float(*)[2][3]>());
}

}  // namespace specimens
